/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One node of the backend's topology, and the list that holds the nodes of one tree. */
#ifndef PCMON_PERF_NODE_H
#define PCMON_PERF_NODE_H

#include "stacks.h"

/**
 * struct perf_node - a socket, a box, a port or a PCI function; a rescan replaces every struct
 * @list: Its place in the tree's list, in which parents come before their children.
 * @id: The number by which callers name it. A rescan keeps that.
 * @parent: The node above it, or NULL for a socket.
 * @scope: What kind of node it is.
 * @flags: A mask of enum pcmon_node_flag.
 * @socket: The socket that it belongs to.
 * @box: The box that it stands for or that counts it, or NULL.
 * @stack: For the node of a mapped stack, that stack. Otherwise NULL.
 * @record: For a port, what has been measured about it, or NULL if it cannot be measured.
 * @measurement: For a port, what came of that.
 * @parts: A mask of the IIO parts that a stack has or that a port takes.
 * @function: The PCI function of a root port or a device, or NULL.
 * @name: Its name for users, which is unique among its siblings.
 * @successor: During a rescan, the node of the new tree that replaces it.
 */
struct perf_node {
	STAILQ_ENTRY(perf_node) list;
	uint32_t id;
	struct perf_node *parent;
	enum pcmon_scope scope;
	uint32_t flags;
	struct perf_socket *socket;
	struct perf_box *box;
	struct perf_stack *stack;
	const struct pcmon_port_record *record;
	enum pcmon_measurement measurement;
	uint8_t parts;
	struct perf_function *function;
	char name[PERF_NAME_SIZE];
	struct perf_node *successor;
};

STAILQ_HEAD(perf_node_list, perf_node);

/* Appends a node, which has the socket and the box of @parent. Returns NULL if memory is short. */
struct perf_node *perf_node_add(struct perf_node_list *nodes, struct perf_node *parent,
				enum pcmon_scope scope, const char *name);
void perf_nodes_free(struct perf_node_list *nodes);
/* Whether the node has this id, or is below the one that has. Every node is below id 0. */
bool perf_node_is_within(const struct perf_node *node, uint32_t ancestor);

/* Whether this is a box's own node, and not a port or a device that the box counts. */
static inline bool perf_node_is_box(const struct perf_node *node)
{
	return node->box && node->parent && !node->parent->box;
}

/* Describes a node as the library does, and reads its link. Returns one block, or NULL. */
struct pcmon_node *perf_node_export(const struct perf_node *node, uint32_t generation);

#endif
