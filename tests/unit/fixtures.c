// SPDX-License-Identifier: GPL-2.0-only
#include "fixtures.h"
#include "util/base.h"
#include "util/memory.h"

struct pcmon_topology *make_topology(const struct pcmon_node *nodes, size_t count)
{
	struct pcmon_node **copies = allocate(count + 1, sizeof(void *));
	struct pcmon_topology *topology = NULL;

	for (size_t i = 0; i < count; i++) {
		copies[i] = allocate(1, sizeof(struct pcmon_node));
		*copies[i] = nodes[i];
	}
	topology_build(copies, count, &topology);
	return topology;
}
