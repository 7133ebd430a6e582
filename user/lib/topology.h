/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the tree that pcmon_get_topology() returns. */
#ifndef PCMON_TOPOLOGY_H
#define PCMON_TOPOLOGY_H

#include "pcmon.h"

/*
 * @nodes is a list for pcmon_list_free(), with parents before their children. The topology takes
 * ownership of the list, which is freed if the call fails.
 */
int topology_build(struct pcmon_node **nodes, size_t count, struct pcmon_topology **topology);

#endif
