// SPDX-License-Identifier: LGPL-2.1-or-later
/* Builds a new tree and compares it with the current one. A node that was there keeps its id. */
#include <stdio.h>
#include <string.h>

#include "last_error.h"
#include "ports.h"
#include "tree.h"

struct perf_tree perf_tree = { .nodes = STAILQ_HEAD_INITIALIZER(perf_tree.nodes) };

/* Which kinds of node a rescan has found to be new, gone or changed. */
struct changes {
	bool devices, others;
};

static bool add_box(struct perf_node_list *nodes, struct perf_node *parent, struct perf_box *box,
		    struct perf_stack *stack)
{
	struct perf_node *node = perf_node_add(nodes, parent, box->type->scope,
					       stack && stack->name ? stack->name : box->name);

	if (!node)
		return false;
	node->box = box;
	node->stack = stack;
	node->parts = box->type->parts;
	if (box->type->unverified || (stack && stack->unverified))
		node->flags |= PCMON_NODE_UNVERIFIED;
	if (!stack) {
		node->flags |= perf_box_is_iio(box) ? PCMON_NODE_UNMAPPED : 0;
		return true;
	}
	if (stack->measured)
		node->flags |= PCMON_NODE_MEASURED;
	if (stack->port_map->on_die)
		node->flags |= PCMON_NODE_ON_DIE;
	return perf_ports_add(nodes, node);
}

static bool is_listed_alone(const struct perf_box *box)
{
	if (cpudb_is_bank(box->type) || (perf_box_is_iio(box) && perf_stack_of_box(box)))
		return false;
	return !(perf_box_is_iio(box) || box->probe->method == CPUDB_PROBE_IRP) ||
	       perf_box_may_have_stack(box);
}

/* The mapped stacks come first, in an order that does not depend on which boxes count them. */
static bool add_socket(struct perf_node_list *nodes, struct perf_socket *socket)
{
	struct perf_node *parent = perf_node_add(nodes, NULL, PCMON_SCOPE_SOCKET, "");
	struct perf_stack *stack;
	struct perf_box *box;

	if (!parent)
		return false;
	parent->socket = socket;
	snprintf(parent->name, sizeof(parent->name), "socket%u", socket->package);
	STAILQ_FOREACH(stack, &perf_stacks, list)
		if (stack->socket == socket && stack->box &&
		    !add_box(nodes, parent, stack->box, stack))
			return false;
	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		if (box->socket == socket && is_listed_alone(box) &&
		    !add_box(nodes, parent, box, NULL))
			return false;
	return true;
}

static uint32_t parent_id(const struct perf_node *node)
{
	return node->parent ? node->parent->id : 0;
}

static uint32_t new_id(void)
{
	static uint32_t last_id;

	return ++last_id;
}

/* There can be thousands of devices, so each function remembers its own node's id. */
static void identify_device(struct perf_node *node, struct changes *changes)
{
	struct perf_function *function = node->function;

	if (!function->node || function->node_parent != parent_id(node)) {
		function->node = new_id();
		function->node_parent = parent_id(node);
		changes->devices = true;
	}
	node->id = function->node;
}

static void inherit_id(struct perf_node *node, struct perf_node *old, struct changes *changes)
{
	node->id = old->id;
	old->successor = node;
	changes->others |= node->flags != old->flags || node->parts != old->parts ||
			   node->function != old->function || node->box != old->box;
}

/* A port stays the same node even if its function is replaced, so that its series go on. */
static void identify(struct perf_node *node, struct changes *changes)
{
	struct perf_node *old;

	STAILQ_FOREACH(old, &perf_tree.nodes, list) {
		if (!old->successor && old->scope == node->scope &&
		    parent_id(old) == parent_id(node) && strcmp(old->name, node->name) == 0) {
			inherit_id(node, old, changes);
			return;
		}
	}
	node->id = new_id();
	changes->others = true;
}

static bool handle_removed(struct perf_node_list *nodes, bool keep_ports, struct changes *changes)
{
	struct perf_node *old, *kept;

	STAILQ_FOREACH(old, &perf_tree.nodes, list) {
		if (old->scope == PCMON_SCOPE_DEVICE) {
			changes->devices |= old->function->gone;
		} else if (!old->successor && keep_ports && old->parent && old->parent->successor) {
			kept = perf_node_add(nodes, old->parent->successor, old->scope, old->name);
			if (!kept)
				return false;
			kept->flags = old->flags | PCMON_NODE_EMPTY | PCMON_NODE_REMOVED;
			inherit_id(kept, old, changes);
		} else if (!old->successor) {
			changes->others = true;
		}
	}
	return true;
}

static bool build(struct perf_node_list *nodes, bool keep_ports, struct changes *changes)
{
	struct perf_socket *socket;
	struct perf_node *node;

	perf_stacks_assign_boxes();
	STAILQ_FOREACH(socket, &perf_machine.sockets, list)
		if (!add_socket(nodes, socket))
			return false;
	STAILQ_FOREACH(node, &perf_tree.nodes, list)
		node->successor = NULL;
	STAILQ_FOREACH(node, nodes, list) {
		if (node->scope == PCMON_SCOPE_DEVICE)
			identify_device(node, changes);
		else
			identify(node, changes);
	}
	return handle_removed(nodes, keep_ports, changes);
}

int perf_tree_rebuild(bool keep_ports)
{
	struct perf_node_list nodes = STAILQ_HEAD_INITIALIZER(nodes);
	struct changes changes = { 0 };

	if (!build(&nodes, keep_ports, &changes)) {
		perf_nodes_free(&nodes);
		return pcmon_fail_memory();
	}
	perf_nodes_free(&perf_tree.nodes);
	STAILQ_CONCAT(&perf_tree.nodes, &nodes);
	perf_tree.generation += changes.devices || changes.others;
	if (changes.others)
		perf_tree.series_generation = perf_tree.generation;
	return 0;
}

struct perf_node *perf_tree_find(uint32_t id)
{
	struct perf_node *node;

	STAILQ_FOREACH(node, &perf_tree.nodes, list)
		if (node->id == id)
			break;
	return node;
}
