// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "machine.h"
#include "topology.h"

struct pcmon_topology pcmon_topology = {
	.nodes = LIST_HEAD_INIT(pcmon_topology.nodes),
};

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

static void free_nodes(struct list_head *nodes)
{
	struct pcmon_node *node, *next;

	list_for_each_entry_safe(node, next, nodes, list) {
		pci_dev_put(node->pci);
		kfree(node);
	}
	INIT_LIST_HEAD(nodes);
}

static int add_socket(struct list_head *nodes, struct pcmon_socket *socket)
{
	struct pcmon_node *parent = pcmon_node_add(nodes, NULL, PCMON_SCOPE_SOCKET, "");
	struct pcmon_box *box;

	if (!parent)
		return -ENOMEM;
	parent->socket = socket;
	snprintf(parent->name, sizeof(parent->name), "socket%u", socket->package);
	pcmon_for_each_box(box, socket) {
		struct pcmon_node *node;

		if (box->superseded)
			continue;
		node = pcmon_node_add(nodes, parent, box->type->scope, box->name);
		if (!node)
			return -ENOMEM;
		node->box = box;
	}
	return 0;
}

/* A node keeps its id for as long as its series keep their meaning. */
static bool is_same_node(const struct pcmon_node *a, const struct pcmon_node *b)
{
	return pcmon_node_parent_id(a) == pcmon_node_parent_id(b) && a->pci == b->pci &&
	       a->box == b->box && a->flags == b->flags && a->parts == b->parts &&
	       !strcmp(a->name, b->name);
}

/* Returns whether the nodes differ from the current ones. */
static bool assign_ids(struct list_head *nodes)
{
	static u32 last_id;
	struct pcmon_node *node, *old;
	unsigned int unmatched = 0;
	bool added = false;

	list_for_each_entry(old, &pcmon_topology.nodes, list)
		unmatched++;
	list_for_each_entry(node, nodes, list) {
		list_for_each_entry(old, &pcmon_topology.nodes, list) {
			if (is_same_node(node, old)) {
				node->id = old->id;
				unmatched--;
				break;
			}
		}
		if (!node->id) {
			node->id = ++last_id;
			added = true;
		}
		cond_resched();
	}
	return added || unmatched;
}

/* Builds the tree afresh. The generation grows if it has changed. */
int pcmon_topology_rescan(void)
{
	struct pcmon_socket *socket;
	LIST_HEAD(nodes);
	int err = 0;

	lockdep_assert_held(&pcmon_machine.lock);
	pcmon_for_each_socket(socket)
		err = err ?: add_socket(&nodes, socket);
	err = err ?: pcmon_stacks_populate(&nodes);
	if (!err && assign_ids(&nodes)) {
		free_nodes(&pcmon_topology.nodes);
		list_splice_init(&nodes, &pcmon_topology.nodes);
		pcmon_topology.generation++;
	}
	free_nodes(&nodes);
	return err;
}

void pcmon_topology_exit(void)
{
	free_nodes(&pcmon_topology.nodes);
}

/* A reference keeps a function's struct, but not the registers of a host bridge such as VMD. */
void pcmon_topology_forget(const struct pci_dev *dev)
{
	struct pcmon_node *node;

	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (node->pci == dev)
			node->gone = true;
}

struct pcmon_node *pcmon_node_find(u32 id)
{
	struct pcmon_node *node;

	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (node->id == id)
			return node;
	return NULL;
}

bool pcmon_node_is_within(const struct pcmon_node *node, u32 ancestor)
{
	while (node && node->id != ancestor)
		node = node->parent;
	return node;
}
