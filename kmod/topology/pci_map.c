// SPDX-License-Identifier: GPL-2.0-only
/* Hangs the PCI functions that Linux knows on the stacks and ports that count them. */

#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "topology.h"

#define STACK_LANES 16
#define MAX_PARTS BITS_PER_TYPE(u8)

/* A stack whose root bus is known, and what has been found on it so far. */
struct stack {
	struct list_head list;
	struct pcmon_node *node;
	struct pcmon_node *on_die_ports[MAX_PARTS]; /* by their first part */
	struct pcmon_node *last_port;
	unsigned int port_count;
	bool has_vmd;
	u8 populated_parts;
};

/* One walk over Linux's PCI functions. No step of it searches the nodes, which can be thousands. */
struct scan {
	struct list_head *nodes;
	struct list_head stacks;
	struct xarray functions; /* the node of each function that has one, by address_of() */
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
	const struct pcmon_stack_location *place = &stack->node->box->location;
	struct pcmon_node *port = add_function(scan, stack->node, PCMON_SCOPE_PORT, dev);

	if (!port)
		return -ENOMEM;
	port->parts = BIT(place->port_map->first_part + PCI_SLOT(dev->devfn) -
			  place->port_map->first_slot);
	port->flags = PCMON_NODE_EMPTY | unverified_if_guessed(stack, port->parts);

	/* No source says which input counts a port that VMD has moved to a domain of its own. */
	if (place->domain != pci_domain_nr(dev->bus))
		port->flags |= PCMON_NODE_UNVERIFIED;
	return 0;
}

/* Devices that share an input share a port. */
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

/* VMD's device id differs between generations, but it always presents itself as RAID. */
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

/* The first of @rules that matches, or NULL. @bus is counted from the stack's own. */
static const struct cpudb_on_die *find_rule(const struct cpudb_on_die *rules, unsigned int bus,
					    struct pci_dev *dev)
{
	for (; rules && rules->name; rules++)
		if (matches(rules, bus, dev))
			return rules;
	return NULL;
}

/* VMD's made-up root bus stands for the bus that the VMD function itself is on. */
static struct pci_bus *real_root_bus(struct pci_bus *bus)
{
	struct device *host = bus->bridge->parent;

	return host && dev_is_pci(host) ? to_pci_dev(host)->bus : bus;
}

/* The stack whose first bus is this one, or else the nearest below. */
static struct stack *stack_of_bus(struct scan *scan, struct pci_bus *bus)
{
	struct stack *stack, *nearest = NULL;

	list_for_each_entry(stack, &scan->stacks, list) {
		const struct pcmon_stack_location *place = &stack->node->box->location;

		if (place->domain == pci_domain_nr(bus) && place->bus <= bus->number &&
		    (!nearest || place->bus > nearest->node->box->location.bus))
			nearest = stack;
	}
	return nearest;
}

/* Most functions on a root bus are the CPU's own configuration registers, and match nothing. */
static int place_on_root_bus(struct scan *scan, struct pci_dev *dev)
{
	struct pci_bus *bus = real_root_bus(dev->bus);
	struct stack *stack = stack_of_bus(scan, bus);
	const struct pcmon_stack_location *place;
	const struct cpudb_on_die *rule;

	if (!stack)
		return 0;
	place = &stack->node->box->location;

	/* The bridge to such a device can be in the slot of a root port, so this comes first. */
	rule = find_rule(place->port_map->unplaced, bus->number - place->bus, dev);
	if (rule) {
		stack->node->flags |= PCMON_NODE_ON_DIE | PCMON_NODE_UNVERIFIED;
		return add_on_die(scan, stack, rule, dev);
	}
	if (bus->number == place->bus && is_root_port(place->port_map, dev))
		return add_root_port(scan, stack, dev);
	if (bus->number == place->bus && is_vmd_function(dev))
		stack->has_vmd = true;
	rule = find_rule(place->port_map->on_die, bus->number - place->bus, dev);
	return rule ? add_on_die(scan, stack, rule, dev) : 0;
}

static int place_function(struct scan *scan, struct pci_dev *dev)
{
	struct pci_dev *bridge = pci_upstream_bridge(dev);
	struct pcmon_node *above;

	/* The walk starts again if the function on which it stands is removed. */
	if (node_of(scan, dev))
		return 0;
	if (bridge) {
		above = node_of(scan, bridge);
		return above ? add_device(scan, above, dev) : 0;
	}
	if (!dev->is_virtfn)
		return place_on_root_bus(scan, dev);

	/* A virtual function of an on-die device goes where that device went. */
	above = node_of(scan, pci_physfn(dev));
	return above ? add_device(scan, above->parent, dev) : 0;
}

/* Functions come in the order in which they were added, so each after its bridge. */
static int place_functions(struct scan *scan)
{
	struct pci_dev *dev = NULL;

	for_each_pci_dev(dev) {
		int err = place_function(scan, dev);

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
 * Firmware and VMD can hide root ports from Linux, and the devices below them still move data. Only
 * a port that has all of the stack's lanes leaves no room for such a port.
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

/* Sees to it that each of the stack's inputs belongs to a port, so that no traffic is dropped. */
static int cover_parts(struct scan *scan, struct stack *stack)
{
	u8 rest = stack->node->parts & ~stack->populated_parts;
	struct pcmon_node *port;

	/* All that such a stack sees is that port's, whichever input it arrives on. */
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
	const struct pcmon_stack_location *place = &node->box->location;
	struct stack *stack;

	node->parts = node->box->type->parts;
	if (place->unverified)
		node->flags |= PCMON_NODE_UNVERIFIED;
	if (!place->port_map) {
		node->flags |= PCMON_NODE_UNMAPPED;
		return 0;
	}
	if (place->port_map->on_die)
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

	err = place_functions(scan);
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

int pcmon_stacks_populate(struct list_head *nodes)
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
