/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The backend's tree of nodes. */
#ifndef PCMON_PERF_TREE_H
#define PCMON_PERF_TREE_H

#include "node.h"

/**
 * struct perf_tree - the current tree
 * @nodes: Its nodes.
 * @generation: Its version, which grows with each change.
 * @series_generation: The latest version in which anything but devices changed.
 */
struct perf_tree {
	struct perf_node_list nodes;
	uint32_t generation, series_generation;
};

extern struct perf_tree perf_tree;

/*
 * Builds the tree again, after which all pointers to nodes are stale. With @keep_ports, a port or a
 * stack that has gone stays as a removed one, since it may have series. Returns 0 or an error.
 */
int perf_tree_rebuild(bool keep_ports);
/* Returns the node with this id, or NULL. */
struct perf_node *perf_tree_find(uint32_t id);

#endif
