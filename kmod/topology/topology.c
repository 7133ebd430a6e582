// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "subscription/link_watch.h"
#include "hw/box.h"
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
		if (box->type->unverified)
			node->flags |= PCMON_NODE_UNVERIFIED;
	}
	return 0;
}

/* What a rescan has found to differ. */
struct changes {
	bool devices;
	bool others;
};

/* The nodes of the current tree, during a rescan. */
static DEFINE_HASHTABLE(current_nodes, 10);

static u32 name_hash(const struct pcmon_node *node)
{
	return jhash(node->name, strlen(node->name), pcmon_node_parent_id(node));
}

/* A port is known by its name alone, so that its series outlasts whatever happens to it. */
static bool is_same_node(const struct pcmon_node *a, const struct pcmon_node *b)
{
	return pcmon_node_parent_id(a) == pcmon_node_parent_id(b) && a->scope == b->scope &&
	       a->box == b->box && !strcmp(a->name, b->name) &&
	       (a->scope == PCMON_SCOPE_PORT || a->pci == b->pci);
}

static struct pcmon_node *find_predecessor(const struct pcmon_node *node)
{
	struct pcmon_node *old;

	hash_for_each_possible(current_nodes, old, by_name,
			       name_hash(node)) if (!old->successor &&
						    is_same_node(node, old)) return old;
	return NULL;
}

static void note_change(struct changes *changes, const struct pcmon_node *node)
{
	if (node->scope == PCMON_SCOPE_DEVICE)
		changes->devices = true;
	else
		changes->others = true;
}

static void succeed(struct pcmon_node *node, struct pcmon_node *old, struct changes *changes)
{
	node->id = old->id;
	old->successor = node;
	if (node->flags != old->flags || node->parts != old->parts || node->pci != old->pci)
		note_change(changes, node);
}

static void assign_ids(struct list_head *nodes, struct changes *changes)
{
	static u32 last_id;
	struct pcmon_node *node, *old;

	hash_init(current_nodes);
	list_for_each_entry(old, &pcmon_topology.nodes, list) {
		old->successor = NULL;
		hash_add(current_nodes, &old->by_name, name_hash(old));
	}
	list_for_each_entry(node, nodes, list) {
		old = find_predecessor(node);
		if (old) {
			succeed(node, old, changes);
		} else {
			node->id = ++last_id;
			note_change(changes, node);
		}
	}
}

/* Notes the nodes that are gone, and adds to the new tree the ports that must stay listed. */
static int handle_removed(struct list_head *nodes, struct changes *changes)
{
	struct pcmon_node *old, *port;

	list_for_each_entry(old, &pcmon_topology.nodes, list) {
		if (old->successor)
			continue;
		if (!pcmon_topology.keeps_ports || old->scope != PCMON_SCOPE_PORT ||
		    !old->parent->successor) {
			note_change(changes, old);
			continue;
		}
		port = pcmon_node_add(nodes, old->parent->successor, old->scope, old->name);
		if (!port)
			return -ENOMEM;
		port->flags = old->flags | PCMON_NODE_EMPTY | PCMON_NODE_REMOVED;
		succeed(port, old, changes);
	}
	return 0;
}

static int build_tree(struct list_head *nodes, struct changes *changes)
{
	struct pcmon_socket *socket;
	int err;

	pcmon_for_each_socket(socket) {
		err = add_socket(nodes, socket);
		if (err)
			return err;
	}
	err = pcmon_stacks_populate(nodes);
	if (err)
		return err;
	assign_ids(nodes, changes);
	return handle_removed(nodes, changes);
}

/* Builds the tree afresh. The generation grows if it has changed. */
int pcmon_topology_rescan(void)
{
	struct changes changes = {};
	LIST_HEAD(nodes);
	int err;

	lockdep_assert_held(&pcmon_machine.lock);
	err = build_tree(&nodes, &changes);
	if (!err && (changes.devices || changes.others)) {
		free_nodes(&pcmon_topology.nodes);
		list_splice_init(&nodes, &pcmon_topology.nodes);
		pcmon_topology.generation++;
		if (changes.others)
			pcmon_topology.layout = pcmon_topology.generation;
	}
	free_nodes(&nodes);
	return err;
}

/* Once no subscription is left. */
void pcmon_topology_drop_removed(void)
{
	struct pcmon_node *node, *next;

	pcmon_topology.keeps_ports = false;
	list_for_each_entry_safe(node, next, &pcmon_topology.nodes, list) {
		if (node->flags & PCMON_NODE_REMOVED) {
			list_del(&node->list);
			kfree(node);
			pcmon_topology.generation++;
		}
	}
}

/* Whether a new function could be the first one of its port. */
bool pcmon_topology_may_fill_port(struct pci_dev *dev)
{
	struct pci_dev *bridge = pci_upstream_bridge(dev);
	const struct pcmon_node *node;

	if (dev->is_virtfn)
		return false;
	if (!bridge)
		return !pci_is_bridge(dev);
	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (node->pci == bridge)
			return node->flags & PCMON_NODE_EMPTY;
	return true;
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
	pcmon_link_watches_forget(dev);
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
