// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds a node for each PCI function that Linux knows, below the stack and the port that count it.
 *
 * The probe has found each stack's root bus, and the CPU's port map says which part of the stack
 * counts which slot of that bus. A function on a root bus is looked up in that map. Any other
 * function goes below its bridge. The parts that are left over form the stack's "unattributed"
 * port.
 */

#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "node.h"
#include "pci_map.h"

#define STACK_LANES 16
#define MAX_PARTS BITS_PER_TYPE(u8)

/**
 * struct stack - a stack whose root bus is known, and what has been found on it so far
 * @list: Its place in the scan's list.
 * @node: Its node.
 * @on_die_ports: Its ports for on-die devices, indexed by their first part.
 * @last_port: The latest of its ports to be counted.
 * @port_count: How many ports it has.
 * @has_vmd: It has a VMD controller, which can hide root ports from Linux.
 * @populated_parts: A mask of the parts of those ports that have a device.
 */
struct stack {
	struct list_head list;
	struct pcmon_node *node;
	struct pcmon_node *on_die_ports[MAX_PARTS];
	struct pcmon_node *last_port;
	unsigned int port_count;
	bool has_vmd;
	u8 populated_parts;
};

/**
 * struct scan - one walk over Linux's PCI functions
 * @nodes: The tree that is being built.
 * @stacks: The list of struct stack.
 * @functions: The node of each function, by address_of(). There can be thousands of nodes, so the
 *	walk never searches their list.
 */
struct scan {
	struct list_head *nodes;
	struct list_head stacks;
	struct xarray functions;
};

static unsigned long address_of(struct pci_dev *dev)
{
	return (unsigned long)pci_domain_nr(dev->bus) << 16 | pci_dev_id(dev);
}

static struct pcmon_node *node_of(struct scan *scan, struct pci_dev *dev)
{
	struct pcmon_node *node = xa_load(&scan->functions, address_of(dev));

	/* Another function may have taken the address during the walk. */
	return node && node->pci == dev ? node : NULL;
}

static struct pcmon_node *add_function(struct scan *scan, struct pcmon_node *parent,
				       enum pcmon_scope scope, struct pci_dev *dev)
{
	struct pcmon_node *node = pcmon_node_add(scan->nodes, parent, scope, pci_name(dev));

	if (!node)
		return NULL;
	node->pci = pci_dev_get(dev);
	node->domain = pci_domain_nr(dev->bus);
	if (xa_is_err(xa_store(&scan->functions, address_of(dev), node, GFP_KERNEL)))
		return NULL;
	return node;
}

static int add_device(struct scan *scan, struct pcmon_node *parent, struct pci_dev *dev)
{
	struct pcmon_node *node = add_function(scan, parent, PCMON_SCOPE_DEVICE, dev);

	if (!node)
		return -ENOMEM;
	if (pci_is_bridge(dev))
		node->flags |= PCMON_NODE_BRIDGE;
	parent->flags &= ~PCMON_NODE_EMPTY;
	return 0;
}

static u32 unverified_if_guessed(const struct stack *stack, u8 parts)
{
	bool guessed = stack->node->flags & PCMON_NODE_UNVERIFIED ||
		       stack->node->box->location.port_map->guessed_parts & parts;

	return guessed ? PCMON_NODE_UNVERIFIED : 0;
}

static int add_root_port(struct scan *scan, struct stack *stack, struct pci_dev *dev)
{
	const struct pcmon_stack_location *location = &stack->node->box->location;
	struct pcmon_node *port = add_function(scan, stack->node, PCMON_SCOPE_PORT, dev);

	if (!port)
		return -ENOMEM;
	port->parts = BIT(location->port_map->first_part + PCI_SLOT(dev->devfn) -
			  location->port_map->first_slot);
	port->flags = PCMON_NODE_EMPTY | unverified_if_guessed(stack, port->parts);

	/* It is not documented which part counts a port that VMD has moved to its own domain. */
	if (location->domain != pci_domain_nr(dev->bus))
		port->flags |= PCMON_NODE_UNVERIFIED;
	return 0;
}

/* Adds an on-die device. Devices that are counted on the same parts share a port. */
static int add_on_die(struct scan *scan, struct stack *stack, const struct cpudb_on_die *rule,
		      struct pci_dev *dev)
{
	struct pcmon_node *port;

	if (!rule->parts)
		return add_device(scan, stack->node, dev);
	port = stack->on_die_ports[__ffs(rule->parts)];
	if (!port) {
		port = pcmon_node_add(scan->nodes, stack->node, PCMON_SCOPE_PORT, rule->name);
		if (!port)
			return -ENOMEM;
		port->parts = rule->parts;
		port->flags = PCMON_NODE_ON_DIE | unverified_if_guessed(stack, port->parts);
		stack->on_die_ports[__ffs(rule->parts)] = port;
	}
	return add_device(scan, port, dev);
}

static bool is_root_port(const struct cpudb_port_map *port_map, struct pci_dev *dev)
{
	unsigned int slot = PCI_SLOT(dev->devfn);

	return pci_is_bridge(dev) && !PCI_FUNC(dev->devfn) && slot >= port_map->first_slot &&
	       slot < port_map->first_slot + port_map->ports;
}

/* VMD's device id differs between CPU models, but its class is always RAID. */
static bool is_vmd_function(struct pci_dev *dev)
{
	return dev->vendor == PCI_VENDOR_ID_INTEL && dev->class >> 8 == PCI_CLASS_STORAGE_RAID;
}

static bool matches(const struct cpudb_on_die *rule, unsigned int bus, struct pci_dev *dev)
{
	unsigned int slot = PCI_SLOT(dev->devfn);

	return bus >= rule->first_bus && bus <= rule->last_bus && slot >= rule->first_slot &&
	       (!rule->last_slot || slot <= rule->last_slot) &&
	       (!rule->device || dev->device == rule->device) &&
	       (!rule->bridge || pci_is_bridge(dev));
}

/* Returns the first rule that matches, or NULL. @bus is relative to the stack's root bus. */
static const struct cpudb_on_die *find_rule(const struct cpudb_on_die *rules, unsigned int bus,
					    struct pci_dev *dev)
{
	for (; rules && rules->name; rules++)
		if (matches(rules, bus, dev))
			return rules;
	return NULL;
}

/* VMD creates a root bus of its own. For that one, this returns the bus of the VMD function. */
static struct pci_bus *real_root_bus(struct pci_bus *bus)
{
	struct device *host = bus->bridge->parent;

	return host && dev_is_pci(host) ? to_pci_dev(host)->bus : bus;
}

/* Returns the stack with the highest root bus that is not above this bus, or NULL. */
static struct stack *stack_of_bus(struct scan *scan, struct pci_bus *bus)
{
	struct stack *stack, *nearest = NULL;

	list_for_each_entry(stack, &scan->stacks, list) {
		const struct pcmon_stack_location *location = &stack->node->box->location;

		if (location->domain == pci_domain_nr(bus) && location->bus <= bus->number &&
		    (!nearest || location->bus > nearest->node->box->location.bus))
			nearest = stack;
	}
	return nearest;
}

/* Most functions on a root bus are the CPU's own configuration registers, and get no node. */
static int map_on_root_bus(struct scan *scan, struct pci_dev *dev)
{
	struct pci_bus *bus = real_root_bus(dev->bus);
	struct stack *stack = stack_of_bus(scan, bus);
	const struct pcmon_stack_location *location;
	const struct cpudb_on_die *rule;

	if (!stack)
		return 0;
	location = &stack->node->box->location;

	/*
	 * Look first for a device whose parts are unknown, because its bridge can be in a slot that
	 * is otherwise a root port's.
	 */
	rule = find_rule(location->port_map->unplaced, bus->number - location->bus, dev);
	if (rule) {
		stack->node->flags |= PCMON_NODE_ON_DIE | PCMON_NODE_UNVERIFIED;
		return add_on_die(scan, stack, rule, dev);
	}
	if (bus->number == location->bus && is_root_port(location->port_map, dev))
		return add_root_port(scan, stack, dev);
	if (bus->number == location->bus && is_vmd_function(dev))
		stack->has_vmd = true;
	rule = find_rule(location->port_map->on_die, bus->number - location->bus, dev);
	return rule ? add_on_die(scan, stack, rule, dev) : 0;
}

static int map_function(struct scan *scan, struct pci_dev *dev)
{
	struct pci_dev *bridge = pci_upstream_bridge(dev);
	struct pcmon_node *above;

	/* Linux restarts the walk if the current function is removed, so one can come twice. */
	if (node_of(scan, dev))
		return 0;
	if (bridge) {
		above = node_of(scan, bridge);
		return above ? add_device(scan, above, dev) : 0;
	}
	if (!dev->is_virtfn)
		return map_on_root_bus(scan, dev);

	/* A virtual function of an on-die device has the same parent as that device. */
	above = node_of(scan, pci_physfn(dev));
	return above ? add_device(scan, above->parent, dev) : 0;
}

/* Linux lists functions in the order in which it added them, so each comes after its bridge. */
static int map_functions(struct scan *scan)
{
	struct pci_dev *dev = NULL;

	for_each_pci_dev(dev) {
		int err = map_function(scan, dev);

		if (err) {
			pci_dev_put(dev);
			return err;
		}
		cond_resched();
	}
	return 0;
}

static void count_port(struct scan *scan, struct pcmon_node *port)
{
	struct stack *stack;

	list_for_each_entry(stack, &scan->stacks, list) {
		if (stack->node != port->parent)
			continue;
		stack->port_count++;
		stack->last_port = port;
		if (!(port->flags & PCMON_NODE_EMPTY))
			stack->populated_parts |= port->parts;
	}
}

/*
 * Whether the stack certainly has just one port. Firmware and VMD can hide root ports from Linux,
 * and the devices below those still move data. A hidden port is ruled out only if the visible one
 * has all of the stack's lanes.
 */
static bool has_only_one_port(const struct stack *stack)
{
	u32 ability;

	if (stack->port_count != 1 || stack->has_vmd || stack->node->flags & PCMON_NODE_ON_DIE)
		return false;

	/* A root port answers even while it is suspended, as an empty one often is. */
	if (pcie_capability_read_dword(stack->last_port->pci, PCI_EXP_LNKCAP, &ability))
		return false;
	return FIELD_GET(PCI_EXP_LNKCAP_MLW, ability) == STACK_LANES;
}

/* Gives each of the stack's parts to some port, so that all its traffic is in some series. */
static int cover_parts(struct scan *scan, struct stack *stack)
{
	u8 rest = stack->node->parts & ~stack->populated_parts;
	struct pcmon_node *port;

	/* All traffic of such a stack belongs to its one port, whichever part counts it. */
	if (has_only_one_port(stack)) {
		stack->last_port->parts = stack->node->parts;
		if (stack->populated_parts)
			return 0;
	}
	if (!rest)
		return 0;
	port = pcmon_node_add(scan->nodes, stack->node, PCMON_SCOPE_PORT, "unattributed");
	if (!port)
		return -ENOMEM;
	port->parts = rest;
	port->flags = PCMON_NODE_UNATTRIBUTED;
	return 0;
}

static int add_stack(struct scan *scan, struct pcmon_node *node)
{
	const struct pcmon_stack_location *location = &node->box->location;
	struct stack *stack;

	node->parts = node->box->type->parts;
	if (location->unverified)
		node->flags |= PCMON_NODE_UNVERIFIED;
	if (!location->port_map) {
		node->flags |= PCMON_NODE_UNMAPPED;
		return 0;
	}
	if (location->port_map->on_die)
		node->flags |= PCMON_NODE_ON_DIE;

	stack = kzalloc(sizeof(*stack), GFP_KERNEL);
	if (!stack)
		return -ENOMEM;
	stack->node = node;
	list_add_tail(&stack->list, &scan->stacks);
	return 0;
}

static int populate(struct scan *scan)
{
	struct pcmon_node *node;
	struct stack *stack;
	int err;

	list_for_each_entry(node, scan->nodes, list) {
		if (node->scope != PCMON_SCOPE_STACK)
			continue;
		err = add_stack(scan, node);
		if (err)
			return err;
	}

	err = map_functions(scan);
	if (err)
		return err;

	list_for_each_entry(node, scan->nodes, list)
		if (node->scope == PCMON_SCOPE_PORT)
			count_port(scan, node);
	list_for_each_entry(stack, &scan->stacks, list) {
		err = cover_parts(scan, stack);
		if (err)
			return err;
	}
	return 0;
}

int pcmon_pci_map_populate(struct list_head *nodes)
{
	struct scan scan = { .nodes = nodes };
	struct stack *stack, *next;
	int err;

	INIT_LIST_HEAD(&scan.stacks);
	xa_init(&scan.functions);
	err = populate(&scan);
	xa_destroy(&scan.functions);
	list_for_each_entry_safe(stack, next, &scan.stacks, list)
		kfree(stack);
	return err;
}
