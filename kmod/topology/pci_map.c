// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds a node for each PCI function that Linux knows, below the stack and the port that count it.
 *
 * The probe has found each stack's root bus, and the CPU's port map says which part of the stack
 * counts which slot of that bus. A function on a root bus is looked up in that map. Any other
 * function goes below its bridge. Where a port's part has been measured, that then replaces the
 * map's. The parts that are left over form the stack's "unattributed" port.
 */

#include <linux/bitfield.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "cpudb/pci.h"
#include "node.h"
#include "pci_map.h"

#define STACK_LANES 16

/* Each part can have a root port, one that VMD has moved, and on-die devices. */
#define MAX_PORTS (3 * PCMON_MAX_PARTS)

/**
 * struct stack - a stack whose root bus is known, and what has been found on it so far
 * @list: Its place in the scan's list.
 * @node: Its node.
 * @on_die_ports: Its ports for on-die devices, indexed by their first part.
 * @ports: All its ports.
 * @port_count: How many those are.
 * @has_vmd: It has a VMD controller, which can hide root ports from Linux.
 */
struct stack {
	struct list_head list;
	struct pcmon_node *node;
	struct pcmon_node *on_die_ports[PCMON_MAX_PARTS];
	struct pcmon_node *ports[MAX_PORTS];
	unsigned int port_count;
	bool has_vmd;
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

/* @bus is relative to the stack's root bus. */
static struct cpudb_function describe(struct pci_dev *dev, unsigned int bus)
{
	return (struct cpudb_function){
		.bus = bus,
		.devfn = dev->devfn,
		.device = dev->device,
		.bridge = pci_is_bridge(dev),
	};
}

static int part_of_root_port(const struct cpudb_port_map *port_map, struct pci_dev *dev)
{
	return cpudb_root_port_part(port_map, describe(dev, 0));
}

static struct pcmon_port_record *record_of_root_port(struct pcmon_stack *stack, struct pci_dev *dev)
{
	unsigned int first = stack->domain == pci_domain_nr(dev->bus) ? 0 : PCMON_FIRST_VMD_RECORD;

	return &stack->records[first + part_of_root_port(stack->port_map, dev)];
}

static struct pcmon_port_record *record_of_on_die(struct pcmon_stack *stack,
						  const struct cpudb_on_die *rule)
{
	return rule && rule->behind_link ? &stack->records[PCMON_CHIPSET_RECORD] : NULL;
}

/* Gives a port the parts that the table has for it. */
static void place_port(struct stack *stack, struct pcmon_node *port, u8 parts)
{
	const struct pcmon_stack *hw = stack->node->stack;

	port->parts = parts;
	if (stack->node->flags & PCMON_NODE_UNVERIFIED || !hw->table_box ||
	    hw->port_map->guessed_parts & parts)
		port->flags |= PCMON_NODE_UNVERIFIED;
	if (stack->port_count < MAX_PORTS)
		stack->ports[stack->port_count++] = port;
}

static int add_root_port(struct scan *scan, struct stack *stack, struct pci_dev *dev)
{
	struct pcmon_node *port = add_function(scan, stack->node, PCMON_SCOPE_PORT, dev);
	struct pcmon_stack *hw = stack->node->stack;

	if (!port)
		return -ENOMEM;
	port->flags = PCMON_NODE_EMPTY;
	port->record = record_of_root_port(hw, dev);
	place_port(stack, port, BIT(part_of_root_port(hw->port_map, dev)));

	/* It is not documented which part counts a port that VMD has moved to its own domain. */
	if (hw->domain != pci_domain_nr(dev->bus))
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
		port->flags = PCMON_NODE_ON_DIE;
		port->record = record_of_on_die(stack->node->stack, rule);
		place_port(stack, port, rule->parts);
		stack->on_die_ports[__ffs(rule->parts)] = port;
	}
	return add_device(scan, port, dev);
}

bool pcmon_pci_map_locate(struct pci_dev *dev, struct pcmon_place *place)
{
	struct pci_dev *top = pci_upstream_bridge(dev) ?: dev;
	const struct cpudb_port_map *port_map;
	struct pci_bus *bus;

	/* A virtual function has no vendor id to read. */
	if (dev->is_virtfn || !pci_is_root_bus(top->bus))
		return false;
	bus = pcmon_real_root_bus(top->bus);
	place->stack = pcmon_stack_at(pci_domain_nr(bus), bus->number);
	if (!place->stack)
		return false;
	port_map = place->stack->port_map;
	if (cpudb_find_on_die(port_map->unplaced, describe(top, 0)))
		return false;
	if (part_of_root_port(port_map, top) >= 0)
		place->record = dev == top ? NULL : record_of_root_port(place->stack, top);
	else
		place->record = record_of_on_die(
			place->stack, cpudb_find_on_die(port_map->on_die, describe(top, 0)));
	return place->record;
}

/* Returns the stack with the highest root bus that is not above this bus, or NULL. */
static struct stack *stack_of_bus(struct scan *scan, struct pci_bus *bus)
{
	struct stack *stack, *nearest = NULL;

	list_for_each_entry(stack, &scan->stacks, list) {
		const struct pcmon_stack *hw = stack->node->stack;

		if (hw->domain == pci_domain_nr(bus) && hw->bus <= bus->number &&
		    (!nearest || hw->bus > nearest->node->stack->bus))
			nearest = stack;
	}
	return nearest;
}

/* Most functions on a root bus are the CPU's own configuration registers, and get no node. */
static int map_on_root_bus(struct scan *scan, struct pci_dev *dev)
{
	struct pci_bus *bus = pcmon_real_root_bus(dev->bus);
	struct stack *stack = stack_of_bus(scan, bus);
	const struct pcmon_stack *hw;
	const struct cpudb_on_die *rule;
	struct cpudb_function function;

	if (!stack)
		return 0;
	hw = stack->node->stack;
	function = describe(dev, bus->number - hw->bus);

	/*
	 * Look first for a device whose parts are unknown, because its bridge can be in a slot that
	 * is otherwise a root port's.
	 */
	rule = cpudb_find_on_die(hw->port_map->unplaced, function);
	if (rule) {
		stack->node->flags |= PCMON_NODE_ON_DIE | PCMON_NODE_UNVERIFIED;
		return add_on_die(scan, stack, rule, dev);
	}
	if (cpudb_root_port_part(hw->port_map, function) >= 0)
		return add_root_port(scan, stack, dev);
	if (bus->number == hw->bus && pcmon_is_vmd(dev))
		stack->has_vmd = true;
	rule = cpudb_find_on_die(hw->port_map->on_die, function);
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

/*
 * Gives each port the part that was measured for it. If the table is wrong about one port of the
 * stack, it is no more than a guess about the others.
 */
static void apply_measurements(struct stack *stack)
{
	struct pcmon_claim claims[MAX_PORTS] = {};
	bool table_is_wrong;
	unsigned int i;

	for (i = 0; i < stack->port_count; i++) {
		const struct pcmon_node *port = stack->ports[i];

		claims[i].table = port->parts;
		if (port->record && stack->node->stack->measured)
			claims[i].measured = port->record->part;
	}
	table_is_wrong = pcmon_claims_settle(claims, stack->port_count);
	for (i = 0; i < stack->port_count; i++) {
		struct pcmon_node *port = stack->ports[i];

		port->parts = claims[i].granted ?: port->parts;
		port->measurement =
			pcmon_port_outcome(port->record, &claims[i], stack->node->stack->table_box);
		if (claims[i].measured)
			port->flags = (port->flags & ~PCMON_NODE_UNVERIFIED) | PCMON_NODE_MEASURED;
		else if (table_is_wrong || (port->record && port->record->box))
			port->flags |= PCMON_NODE_UNVERIFIED;
	}
}

static u8 populated_parts(const struct stack *stack)
{
	unsigned int i;
	u8 parts = 0;

	for (i = 0; i < stack->port_count; i++)
		if (!(stack->ports[i]->flags & PCMON_NODE_EMPTY))
			parts |= stack->ports[i]->parts;
	return parts;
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
	if (pcie_capability_read_dword(stack->ports[0]->pci, PCI_EXP_LNKCAP, &ability))
		return false;
	return FIELD_GET(PCI_EXP_LNKCAP_MLW, ability) == STACK_LANES;
}

/* Gives each of the stack's parts to some port, so that all its traffic is in some series. */
static int cover_parts(struct scan *scan, struct stack *stack)
{
	u8 rest = stack->node->parts & ~populated_parts(stack);
	struct pcmon_node *port;

	/* All traffic of such a stack belongs to its one port, whichever part counts it. */
	if (has_only_one_port(stack)) {
		stack->ports[0]->parts = stack->node->parts;
		if (populated_parts(stack))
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
	const struct pcmon_stack *hw = node->stack;
	struct stack *stack;

	node->parts = node->box->type->parts;
	if (!hw) {
		node->flags |= PCMON_NODE_UNMAPPED;
		return 0;
	}
	if (hw->unverified)
		node->flags |= PCMON_NODE_UNVERIFIED;
	if (hw->measured)
		node->flags |= PCMON_NODE_MEASURED;
	if (hw->port_map->on_die)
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

	list_for_each_entry(stack, &scan->stacks, list) {
		apply_measurements(stack);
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
