/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tree that clients see: sockets, their boxes, and below each IIO stack its ports and devices.
 * The machine's lock guards all of it. The timer never looks at it.
 */
#ifndef PCMON_TOPOLOGY_H
#define PCMON_TOPOLOGY_H

#include "node.h"

/**
 * struct pcmon_topology - the current tree
 * @nodes: The list of all nodes, with parents before their children.
 * @generation: The version of the tree, which grows with every change.
 * @series_generation: The latest generation in which more than devices changed. Only such a
 *	change can alter the series of a subscription.
 * @keeps_ports: A subscription exists, so a port that is removed must stay listed.
 */
struct pcmon_topology {
	struct list_head nodes;
	u32 generation;
	u32 series_generation;
	bool keeps_ports;
};

extern struct pcmon_topology pcmon_topology;

int pcmon_topology_rescan(void);
void pcmon_topology_exit(void);
void pcmon_topology_drop_removed(void);
bool pcmon_topology_may_fill_port(struct pci_dev *dev);
void pcmon_topology_forget(const struct pci_dev *dev);
struct pcmon_node *pcmon_topology_find(u32 id);

#endif
