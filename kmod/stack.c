// SPDX-License-Identifier: GPL-2.0-only
/* Hangs the PCI functions that Linux knows on the stacks and ports that count them. */

#include "topology.h"

static struct pcmon_node *add_function(struct list_head *nodes, struct pcmon_node *parent,
				       enum pcmon_scope scope, struct pci_dev *dev)
{
	struct pcmon_node *node = pcmon_node_add(nodes, parent, scope, pci_name(dev));

	if (!node)
		return NULL;
	node->pci = pci_dev_get(dev);
	node->domain = pci_domain_nr(dev->bus);
	return node;
}

static int add_device(struct list_head *nodes, struct pcmon_node *parent, struct pci_dev *dev)
{
	struct pcmon_node *node = add_function(nodes, parent, PCMON_SCOPE_DEVICE, dev);

	if (!node)
		return -ENOMEM;
	if (pci_is_bridge(dev))
		node->flags |= PCMON_NODE_BRIDGE;
	parent->flags &= ~PCMON_NODE_EMPTY;
	return 0;
}

static int add_root_port(struct list_head *nodes, struct pcmon_node *stack, struct pci_dev *dev)
{
	const struct pcmon_stack_place *place = &stack->box->place;
	struct pcmon_node *port = add_function(nodes, stack, PCMON_SCOPE_PORT, dev);

	if (!port)
		return -ENOMEM;
	port->parts =
		BIT(place->wiring->first_part + PCI_SLOT(dev->devfn) - place->wiring->first_slot);
	port->flags = PCMON_NODE_EMPTY;

	/* No source says which input counts a port that VMD has moved to a domain of its own. */
	if (place->unverified || place->domain != pci_domain_nr(dev->bus))
		port->flags |= PCMON_NODE_UNVERIFIED;
	return 0;
}

/* Devices that share an input share a port. */
static int add_on_die(struct list_head *nodes, struct pcmon_node *stack,
		      const struct pcmon_on_die *rule, struct pci_dev *dev)
{
	struct pcmon_node *port;

	if (!rule->parts)
		return add_device(nodes, stack, dev);
	list_for_each_entry(port, nodes, list)
		if (port->parent == stack && port->parts == rule->parts)
			return add_device(nodes, port, dev);
	port = pcmon_node_add(nodes, stack, PCMON_SCOPE_PORT, rule->name);
	if (!port)
		return -ENOMEM;
	port->parts = rule->parts;
	port->flags = PCMON_NODE_ON_DIE | (stack->flags & PCMON_NODE_UNVERIFIED);
	return add_device(nodes, port, dev);
}

static bool is_root_port(const struct pcmon_wiring *wiring, struct pci_dev *dev)
{
	unsigned int slot = PCI_SLOT(dev->devfn);

	return pci_is_bridge(dev) && !PCI_FUNC(dev->devfn) && slot >= wiring->first_slot &&
	       slot < wiring->first_slot + wiring->ports;
}

static bool matches(const struct pcmon_on_die *rule, unsigned int bus, struct pci_dev *dev)
{
	unsigned int slot = PCI_SLOT(dev->devfn);

	return bus >= rule->first_bus && bus <= rule->last_bus && slot >= rule->first_slot &&
	       (!rule->last_slot || slot <= rule->last_slot) &&
	       (!rule->device || dev->device == rule->device) &&
	       (!rule->bridge || pci_is_bridge(dev));
}

/* VMD's made-up root bus stands for the bus that the VMD function itself is on. */
static struct pci_bus *real_root_bus(struct pci_bus *bus)
{
	struct device *host = bus->bridge->parent;

	return host && dev_is_pci(host) ? to_pci_dev(host)->bus : bus;
}

/* The stack whose first bus is this one, or else the nearest below. */
static struct pcmon_node *stack_of(struct list_head *nodes, struct pci_bus *bus)
{
	struct pcmon_node *node, *nearest = NULL;

	list_for_each_entry(node, nodes, list) {
		const struct pcmon_stack_place *place;

		if (node->scope != PCMON_SCOPE_STACK)
			continue;
		place = &node->box->place;
		if (place->wiring && place->domain == pci_domain_nr(bus) &&
		    place->bus <= bus->number && (!nearest || place->bus > nearest->box->place.bus))
			nearest = node;
	}
	return nearest;
}

/* Most functions on a root bus are the CPU's own configuration registers, and match nothing. */
static int place_on_root_bus(struct list_head *nodes, struct pci_dev *dev)
{
	struct pci_bus *bus = real_root_bus(dev->bus);
	struct pcmon_node *stack = stack_of(nodes, bus);
	const struct pcmon_stack_place *place;
	const struct pcmon_on_die *rule;

	if (!stack)
		return 0;
	place = &stack->box->place;
	if (bus->number == place->bus && is_root_port(place->wiring, dev))
		return add_root_port(nodes, stack, dev);
	for (rule = place->wiring->on_die; rule && rule->name; rule++)
		if (matches(rule, bus->number - place->bus, dev))
			return add_on_die(nodes, stack, rule, dev);
	return 0;
}

static struct pcmon_node *node_of(struct list_head *nodes, const struct pci_dev *dev)
{
	struct pcmon_node *node;

	list_for_each_entry(node, nodes, list)
		if (node->pci == dev)
			return node;
	return NULL;
}

static int place_function(struct list_head *nodes, struct pci_dev *dev)
{
	struct pci_dev *bridge = pci_upstream_bridge(dev);
	struct pcmon_node *above;

	/* The walk starts again if the function on which it stands is removed. */
	if (node_of(nodes, dev))
		return 0;
	if (!bridge && !dev->is_virtfn)
		return place_on_root_bus(nodes, dev);

	/* A virtual function of an on-die device goes where that device went. */
	above = node_of(nodes, bridge ?: pci_physfn(dev));
	if (!above)
		return 0;
	return add_device(nodes, bridge ? above : above->parent, dev);
}

/* Sees to it that each of the stack's inputs belongs to a port, so that no traffic is dropped. */
static int cover_parts(struct list_head *nodes, struct pcmon_node *stack)
{
	struct pcmon_node *node, *port = NULL;
	unsigned int ports = 0, rest = stack->parts;

	list_for_each_entry(node, nodes, list) {
		if (node->parent != stack || node->scope != PCMON_SCOPE_PORT)
			continue;
		ports++;
		if (!(node->flags & PCMON_NODE_EMPTY)) {
			port = node;
			rest &= ~node->parts;
		}
	}

	/* All that a stack with one port sees is that port's, whichever input it arrives on. */
	if (ports == 1 && port && !(stack->flags & PCMON_NODE_ON_DIE)) {
		port->parts = stack->parts;
		port->flags &= stack->flags | ~PCMON_NODE_UNVERIFIED;
		return 0;
	}
	if (!rest)
		return 0;
	port = pcmon_node_add(nodes, stack, PCMON_SCOPE_PORT, "unattributed");
	if (!port)
		return -ENOMEM;
	port->parts = rest;
	port->flags = PCMON_NODE_UNATTRIBUTED;
	return 0;
}

static void describe_stack(struct pcmon_node *stack)
{
	const struct pcmon_stack_place *place = &stack->box->place;

	stack->parts = stack->box->type->parts;
	if (!place->wiring)
		stack->flags |= PCMON_NODE_UNMAPPED;
	else if (place->wiring->on_die)
		stack->flags |= PCMON_NODE_ON_DIE;
	if (place->unverified)
		stack->flags |= PCMON_NODE_UNVERIFIED;
}

int pcmon_stacks_populate(struct list_head *nodes)
{
	struct pci_dev *dev = NULL;
	struct pcmon_node *node;
	int err = 0;

	list_for_each_entry(node, nodes, list)
		if (node->scope == PCMON_SCOPE_STACK)
			describe_stack(node);

	/* Functions come in the order in which they were added, so each after its bridge. */
	for_each_pci_dev(dev) {
		err = place_function(nodes, dev);
		if (err) {
			pci_dev_put(dev);
			return err;
		}
		cond_resched();
	}

	list_for_each_entry(node, nodes, list)
		if (node->scope == PCMON_SCOPE_STACK && !(node->flags & PCMON_NODE_UNMAPPED))
			err = err ?: cover_parts(nodes, node);
	return err;
}
