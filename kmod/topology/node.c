// SPDX-License-Identifier: GPL-2.0-only
/* Creates and frees the nodes of which topology.c and pci_map.c build the tree. */

#include <linux/slab.h>

#include "node.h"

/* Appends a node to the list @nodes. It has its parent's socket and box, and no id yet. */
struct pcmon_node *pcmon_node_add(struct list_head *nodes, struct pcmon_node *parent,
				  enum pcmon_scope scope, const char *name)
{
	struct pcmon_node *node = kzalloc(sizeof(*node), GFP_KERNEL);

	if (!node)
		return NULL;
	node->parent = parent;
	node->scope = scope;
	if (parent) {
		node->socket = parent->socket;
		node->box = parent->box;
	}
	strscpy(node->name, name, sizeof(node->name));
	list_add_tail(&node->list, nodes);
	return node;
}

void pcmon_nodes_free(struct list_head *nodes)
{
	struct pcmon_node *node, *next;

	list_for_each_entry_safe(node, next, nodes, list) {
		pci_dev_put(node->pci);
		kfree(node);
	}
	INIT_LIST_HEAD(nodes);
}

/* Whether the node, which may be NULL, is the one with the id @ancestor or lies below it. */
bool pcmon_node_is_within(const struct pcmon_node *node, u32 ancestor)
{
	while (node && node->id != ancestor)
		node = node->parent;
	return node;
}
