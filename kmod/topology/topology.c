// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the tree of nodes up to date.
 *
 * A rescan builds a whole new tree and compares it with the current one. Each node that was there
 * before keeps its id. The new tree replaces the current one only if something differs.
 */

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "pci_map.h"
#include "topology.h"

struct pcmon_topology pcmon_topology = {
	.nodes = LIST_HEAD_INIT(pcmon_topology.nodes),
};

static int add_box(struct list_head *nodes, struct pcmon_node *socket, struct pcmon_box *box,
		   struct pcmon_stack *stack)
{
	struct pcmon_node *node = pcmon_node_add(nodes, socket, box->type->scope, box->name);

	if (!node)
		return -ENOMEM;
	node->box = box;
	node->stack = stack;
	if (box->type->unverified)
		node->flags |= PCMON_NODE_UNVERIFIED;
	return 0;
}

static bool is_listed_alone(const struct pcmon_box *box)
{
	if (box->superseded || cpudb_is_bank(box->type))
		return false;
	return !(pcmon_box_is_iio(box) && pcmon_stack_of_box(box));
}

/*
 * Adds the node of a socket, and below it a node for each of its boxes. The mapped stacks come
 * first, in an order that does not depend on which boxes count them.
 */
static int add_socket(struct list_head *nodes, struct pcmon_socket *socket)
{
	struct pcmon_node *parent = pcmon_node_add(nodes, NULL, PCMON_SCOPE_SOCKET, "");
	struct pcmon_stack *stack;
	struct pcmon_box *box;
	int err = 0;

	if (!parent)
		return -ENOMEM;
	parent->socket = socket;
	snprintf(parent->name, sizeof(parent->name), "socket%u", socket->package);
	pcmon_stacks_assign_boxes(socket);
	pcmon_for_each_stack(stack)
		if (!err && stack->socket == socket && stack->box)
			err = add_box(nodes, parent, stack->box, stack);
	pcmon_for_each_box(box, socket)
		if (!err && is_listed_alone(box))
			err = add_box(nodes, parent, box, NULL);
	return err;
}

/* Which kinds of node a rescan has found to be new, gone or changed. */
struct changes {
	bool devices;
	bool others;
};

/* The nodes of the current tree by parent and name. This is valid only during a rescan. */
static DEFINE_HASHTABLE(current_nodes, 10);

static u32 name_hash(const struct pcmon_node *node)
{
	return jhash(node->name, strlen(node->name), pcmon_node_parent_id(node));
}

static bool has_iio_box(const struct pcmon_node *node)
{
	return node->box && pcmon_box_is_iio(node->box);
}

/*
 * A port stays the same node even if its PCI function is replaced, and a stack and its ports even
 * if another box turns out to count them, so that their series go on.
 */
static bool is_same_node(const struct pcmon_node *a, const struct pcmon_node *b)
{
	if (pcmon_node_parent_id(a) != pcmon_node_parent_id(b) || a->scope != b->scope ||
	    strcmp(a->name, b->name))
		return false;
	if (a->scope == PCMON_SCOPE_DEVICE)
		return a->pci == b->pci;
	return a->scope == PCMON_SCOPE_PORT || a->box == b->box ||
	       (has_iio_box(a) && has_iio_box(b));
}

/* Returns the node of the current tree that this new node replaces, or NULL. */
static struct pcmon_node *find_predecessor(const struct pcmon_node *node)
{
	u32 bucket = hash_min(name_hash(node), HASH_BITS(current_nodes));
	struct hlist_node *entry;

	for (entry = current_nodes[bucket].first; entry; entry = entry->next) {
		struct pcmon_node *old = hlist_entry(entry, struct pcmon_node, by_name);

		if (!old->successor && is_same_node(node, old))
			return old;
	}
	return NULL;
}

static void note_change(struct changes *changes, const struct pcmon_node *node)
{
	if (node->scope == PCMON_SCOPE_DEVICE)
		changes->devices = true;
	else
		changes->others = true;
}

static void inherit_id(struct pcmon_node *node, struct pcmon_node *old, struct changes *changes)
{
	node->id = old->id;
	old->successor = node;
	if (node->flags != old->flags || node->parts != old->parts || node->pci != old->pci ||
	    node->box != old->box)
		note_change(changes, node);

	/* A measurement that has failed changes no series, and so needs no new generation. */
	old->measurement = node->measurement;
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
			inherit_id(node, old, changes);
		} else {
			node->id = ++last_id;
			note_change(changes, node);
		}
	}
}

/* Whether the node is a port or a stack, and not a placeholder for one. */
static bool may_have_series(const struct pcmon_node *node)
{
	return node->scope == PCMON_SCOPE_PORT ||
	       (node->scope == PCMON_SCOPE_STACK && (!node->box || has_iio_box(node)));
}

/*
 * Notes the nodes that are gone. While a subscription may have series on a port or a stack that is
 * gone, that is added to the new tree as empty and removed. A stack goes if a measurement shows its
 * box to be that of another.
 */
static int handle_removed(struct list_head *nodes, struct changes *changes)
{
	struct pcmon_node *old, *kept;

	list_for_each_entry(old, &pcmon_topology.nodes, list) {
		if (old->successor)
			continue;
		if (!pcmon_topology.keeps_ports || !may_have_series(old) ||
		    !old->parent->successor) {
			note_change(changes, old);
			continue;
		}
		kept = pcmon_node_add(nodes, old->parent->successor, old->scope, old->name);
		if (!kept)
			return -ENOMEM;
		kept->flags = old->flags | PCMON_NODE_EMPTY | PCMON_NODE_REMOVED;
		inherit_id(kept, old, changes);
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
	err = pcmon_pci_map_populate(nodes);
	if (err)
		return err;
	assign_ids(nodes, changes);
	return handle_removed(nodes, changes);
}

/* Builds the tree again. If it has changed, the generation grows and all node pointers go stale. */
int pcmon_topology_rescan(void)
{
	struct changes changes = {};
	LIST_HEAD(nodes);
	int err;

	lockdep_assert_held(&pcmon_machine.lock);
	err = build_tree(&nodes, &changes);
	if (!err && (changes.devices || changes.others)) {
		pcmon_nodes_free(&pcmon_topology.nodes);
		list_splice_init(&nodes, &pcmon_topology.nodes);
		pcmon_topology.generation++;
		if (changes.others)
			pcmon_topology.series_generation = pcmon_topology.generation;
	}
	pcmon_nodes_free(&nodes);
	return err;
}

/* Drops the nodes that were kept only for their series. Call this when no subscription is left. */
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

/* Whether a function that Linux has just added could be the first one on its port. */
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
	pcmon_nodes_free(&pcmon_topology.nodes);
	pcmon_stacks_remove(NULL);
}

/*
 * Marks a function as removed, so that its config space is not read before the next rescan. The
 * node's reference keeps the struct pci_dev, but a host bridge such as VMD may unmap the registers.
 */
void pcmon_topology_forget(const struct pci_dev *dev)
{
	struct pcmon_node *node;

	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (node->pci == dev)
			node->gone = true;
}

/* Returns the node with this id, or NULL. */
struct pcmon_node *pcmon_topology_find(u32 id)
{
	struct pcmon_node *node;

	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (node->id == id)
			return node;
	return NULL;
}
