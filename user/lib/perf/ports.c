// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Builds a stack's part of the tree by the module's rules, which kmod/topology/pci_map.c explains.
 * The tests compare the two trees on every machine.
 */
#include "pcie_link.h"
#include "ports.h"

#define STACK_LANES 16
/* Each part can have a root port, one that VMD has moved, and on-die devices. */
#define MOST_PORTS (3 * PCMON_MAX_PARTS)

/**
 * struct walk - one walk over the functions, for one stack
 * @nodes: The tree that is being built.
 * @top: The stack's node.
 * @ports: The ports that have been found.
 * @port_count: How many those are.
 * @has_vmd: The stack has a VMD controller, which can hide root ports from Linux.
 * @latest: The node of the latest function. The next one's bridge is that node or one above it.
 */
struct walk {
	struct perf_node_list *nodes;
	struct perf_node *top;
	struct perf_node *ports[MOST_PORTS];
	unsigned int port_count;
	bool has_vmd;
	struct perf_node *latest;
};

static bool add_device(struct walk *walk, struct perf_node *parent, struct perf_function *function)
{
	walk->latest = perf_node_add(walk->nodes, parent, PCMON_SCOPE_DEVICE, function->name);
	if (!walk->latest)
		return false;
	walk->latest->function = function;
	walk->latest->flags = perf_function_is_bridge(function) ? PCMON_NODE_BRIDGE : 0;
	parent->flags &= ~PCMON_NODE_EMPTY;
	return true;
}

static struct perf_node *add_port(struct walk *walk, const char *name, uint8_t parts,
				  const struct pcmon_port_record *record)
{
	struct perf_node *port = perf_node_add(walk->nodes, walk->top, PCMON_SCOPE_PORT, name);
	const struct perf_stack *stack = walk->top->stack;

	if (!port)
		return NULL;
	port->parts = parts;
	port->record = record;
	if (walk->top->flags & PCMON_NODE_UNVERIFIED || !stack->name ||
	    stack->port_map->guessed_parts & parts)
		port->flags = PCMON_NODE_UNVERIFIED;
	if (walk->port_count < MOST_PORTS)
		walk->ports[walk->port_count++] = port;
	return port;
}

static bool add_root_port(struct walk *walk, struct perf_function *function,
			  const struct perf_place *place)
{
	walk->latest = add_port(walk, function->name, 1 << place->part, place->record);
	if (!walk->latest)
		return false;
	walk->latest->function = function;
	walk->latest->flags |= PCMON_NODE_EMPTY;
	/* It is not documented which part counts a port that VMD has moved to its own domain. */
	if (function->domain != place->stack->domain)
		walk->latest->flags |= PCMON_NODE_UNVERIFIED;
	return true;
}

/* Devices that are counted on the same parts share a port. */
static bool add_on_die(struct walk *walk, struct perf_function *function,
		       const struct perf_place *place)
{
	struct perf_node *port = NULL;

	if (place->unplaced)
		walk->top->flags |= PCMON_NODE_ON_DIE | PCMON_NODE_UNVERIFIED;
	if (!place->rule->parts)
		return add_device(walk, walk->top, function);
	for (unsigned int i = 0; i < walk->port_count; i++)
		if (!walk->ports[i]->function && walk->ports[i]->parts == place->rule->parts)
			port = walk->ports[i];
	if (!port)
		port = add_port(walk, place->rule->name, place->rule->parts, place->record);
	if (!port)
		return false;
	port->flags |= PCMON_NODE_ON_DIE;
	return add_device(walk, port, function);
}

/* Most functions on a root bus are the CPU's own registers, and get no node. */
static bool add_function(struct walk *walk, struct perf_function *function)
{
	struct perf_node *above = walk->latest;
	struct perf_place place;

	if (function->bridge) {
		while (above && above->function != function->bridge)
			above = above->parent;
		return !above || add_device(walk, above, function);
	}
	/* A virtual function of an on-die device has the same parent as that device. */
	place = perf_place_of(function->physical);
	if (place.stack != walk->top->stack)
		return true;
	if (place.part >= 0)
		return add_root_port(walk, function, &place);
	walk->has_vmd |= perf_function_is_vmd(function);
	return !place.rule || add_on_die(walk, function, &place);
}

static void apply_measurements(const struct walk *walk)
{
	const struct perf_stack *stack = walk->top->stack;
	struct pcmon_claim claims[MOST_PORTS] = { 0 };
	bool table_is_wrong;

	for (unsigned int i = 0; i < walk->port_count; i++) {
		claims[i].table = walk->ports[i]->parts;
		if (walk->ports[i]->record && stack->measured)
			claims[i].measured = walk->ports[i]->record->part;
	}
	table_is_wrong = pcmon_claims_settle(claims, walk->port_count);
	for (unsigned int i = 0; i < walk->port_count; i++) {
		struct perf_node *port = walk->ports[i];

		port->parts = claims[i].granted ?: port->parts;
		port->measurement = pcmon_port_outcome(port->record, &claims[i], stack->table_box);
		if (claims[i].measured)
			port->flags = (port->flags & ~PCMON_NODE_UNVERIFIED) | PCMON_NODE_MEASURED;
		else if (table_is_wrong || (port->record && port->record->box))
			port->flags |= PCMON_NODE_UNVERIFIED;
	}
}

/* Gives each of the stack's parts to some port, so that all its traffic is in some series. */
static bool cover_parts(const struct walk *walk)
{
	struct perf_node *top = walk->top, *port = walk->ports[0];
	uint8_t rest = top->parts;

	/* A hidden port is ruled out only if the visible one has all of the stack's lanes. */
	if (walk->port_count == 1 && !walk->has_vmd && !(top->flags & PCMON_NODE_ON_DIE) &&
	    perf_link_maximum(port->function).width == STACK_LANES)
		port->parts = top->parts;
	for (unsigned int i = 0; i < walk->port_count; i++)
		if (!(walk->ports[i]->flags & PCMON_NODE_EMPTY))
			rest &= ~walk->ports[i]->parts;
	if (!rest)
		return true;
	port = perf_node_add(walk->nodes, top, PCMON_SCOPE_PORT, "unattributed");
	if (!port)
		return false;
	port->parts = rest;
	port->flags = PCMON_NODE_UNATTRIBUTED;
	return true;
}

bool perf_ports_add(struct perf_node_list *nodes, struct perf_node *top)
{
	struct walk walk = { .nodes = nodes, .top = top };

	perf_for_each_function(function)
		if (!add_function(&walk, function))
			return false;
	apply_measurements(&walk);
	return cover_parts(&walk);
}
