/* SPDX-License-Identifier: GPL-2.0-only */
/* One node of the topology: a socket, a box, a port or a PCI function. */
#ifndef PCMON_NODE_H
#define PCMON_NODE_H

#include <linux/pci.h>

#include "hw/stack.h"

/**
 * struct pcmon_node - one node of the tree, which is valid only while the machine's lock is held
 * @list: Its place in the list of all nodes.
 * @id: The number by which clients name it. A rescan keeps the id, but replaces the struct.
 * @parent: The node above it, or NULL for a socket.
 * @scope: What kind of node it is.
 * @flags: A mask of enum pcmon_node_flag.
 * @socket: The socket that it belongs to.
 * @box: The box that it stands for or that counts it, or NULL for a socket.
 * @stack: For the node of a mapped stack, that stack. Otherwise NULL.
 * @record: For a port, what has been measured about it, or NULL if it cannot be measured.
 * @measurement: For a port, what came of that.
 * @parts: A mask of the IIO parts that a stack has or that a port takes.
 * @pci: The PCI function of a root port or a device, or NULL. The node holds a reference.
 * @domain: The PCI domain of that function.
 * @gone: The function has been removed, so its config space must not be read.
 * @name: Its name for users, which is unique among its siblings.
 * @by_name: During a rescan, its place in the hash table of the old tree.
 * @successor: During a rescan, the node of the new tree that replaces it.
 */
struct pcmon_node {
	struct list_head list;
	u32 id;
	struct pcmon_node *parent;
	enum pcmon_scope scope;
	u32 flags;
	struct pcmon_socket *socket;
	struct pcmon_box *box;
	struct pcmon_stack *stack;
	const struct pcmon_port_record *record;
	enum pcmon_measurement measurement;
	u8 parts;
	struct pci_dev *pci;
	u32 domain;
	bool gone;
	char name[PCMON_NAME_SIZE];

	struct hlist_node by_name;
	struct pcmon_node *successor;
};

static inline u32 pcmon_node_parent_id(const struct pcmon_node *node)
{
	return node->parent ? node->parent->id : 0;
}

/* Whether this is a box's own node, and not a port or a device that the box counts. */
static inline bool pcmon_node_is_box(const struct pcmon_node *node)
{
	return node->box && !node->parent->box;
}

struct pcmon_node *pcmon_node_add(struct list_head *nodes, struct pcmon_node *parent,
				  enum pcmon_scope scope, const char *name);
void pcmon_nodes_free(struct list_head *nodes);
bool pcmon_node_is_within(const struct pcmon_node *node, u32 ancestor);

#endif
