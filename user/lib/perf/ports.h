/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds the nodes below a stack: its ports, and the PCI functions that each of them counts. */
#ifndef PCMON_PERF_PORTS_H
#define PCMON_PERF_PORTS_H

#include "node.h"

/* @top is the node of a mapped stack. Returns false if memory is short. */
bool perf_ports_add(struct perf_node_list *nodes, struct perf_node *top);

#endif
