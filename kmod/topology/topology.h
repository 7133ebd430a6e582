/* SPDX-License-Identifier: GPL-2.0-only */
/* The tree of sockets, boxes, ports and devices that clients see. Under the machine's lock. */
#ifndef PCMON_TOPOLOGY_H
#define PCMON_TOPOLOGY_H

#include <linux/pci.h>

#include "hw/box.h"

struct pcmon_node {
	struct list_head list;
	u32 id;
	struct pcmon_node *parent; /* NULL for a socket */
	enum pcmon_scope scope;
	u32 flags; /* enum pcmon_node_flag */
	struct pcmon_socket *socket;
	struct pcmon_box *box; /* NULL for a socket */
	u8 parts;
	struct pci_dev *pci; /* of a root port or a device; holds a reference */
	u32 domain; /* of that */
	bool gone; /* it has been removed, and its config space may be unmapped */
	char name[PCMON_NAME_SIZE];

	/* Only during a rescan, in the tree that it replaces. */
	struct hlist_node by_name;
	struct pcmon_node *successor;
};

struct pcmon_topology {
	struct list_head nodes; /* parents before children */
	u32 generation;
	u32 layout; /* the latest generation that changed more than devices, and so may change series */
	bool keeps_ports; /* that have been removed, since a subscription may have series on them */
};

extern struct pcmon_topology pcmon_topology;

static inline u32 pcmon_node_parent_id(const struct pcmon_node *node)
{
	return node->parent ? node->parent->id : 0;
}

/* Ports and devices point to a box too, but lie below its node. */
static inline bool pcmon_node_is_box(const struct pcmon_node *node)
{
	return node->box && !node->parent->box;
}

int pcmon_topology_rescan(void);
void pcmon_topology_exit(void);
void pcmon_topology_drop_removed(void);
bool pcmon_topology_may_fill_port(struct pci_dev *dev);
void pcmon_topology_forget(const struct pci_dev *dev);
struct pcmon_node *pcmon_node_find(u32 id);
bool pcmon_node_is_within(const struct pcmon_node *node, u32 ancestor);

/* For building a tree. */
struct pcmon_node *pcmon_node_add(struct list_head *nodes, struct pcmon_node *parent,
				  enum pcmon_scope scope, const char *name);
int pcmon_stacks_populate(struct list_head *nodes);

#endif
