// SPDX-License-Identifier: GPL-2.0-only
/* Builds the made-up topologies of fixtures.h. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "fixtures.h"
#include "topology.h"

struct pcmon_topology *make_topology(const struct pcmon_node *nodes, size_t count)
{
	struct pcmon_node **copies = calloc(count + 1, sizeof(void *));
	struct pcmon_topology *topology = NULL;

	cr_assert_not_null(copies);
	for (size_t i = 0; i < count; i++) {
		copies[i] = calloc(1, sizeof(struct pcmon_node));
		cr_assert_not_null(copies[i]);
		*copies[i] = nodes[i];
	}
	topology_build(copies, count, &topology);
	return topology;
}
