// SPDX-License-Identifier: GPL-2.0-only
/* Allocates a subscription's settings, and looks things up in them. netlink/ fills them in. */

#include <linux/slab.h>

#include "config.h"
#include "memory.h"
#include "topology/topology.h"

struct pcmon_sub_config *pcmon_config_alloc(unsigned int request_count)
{
	struct pcmon_sub_config *config;

	config = pcmon_reader_calloc(1, struct_size(config, requests, request_count));
	if (config)
		config->request_count = request_count;
	return config;
}

void pcmon_config_free(struct pcmon_sub_config *config)
{
	unsigned int i;

	for (i = 0; i < config->request_count; i++)
		kvfree(config->requests[i].nodes);
	kvfree(config->thresholds);
	kvfree(config);
}

/* Points each chosen node to its struct in the current topology. */
void pcmon_config_find_nodes(struct pcmon_sub_config *config)
{
	unsigned int i, j;

	for (i = 0; i < config->request_count; i++) {
		struct pcmon_request *request = &config->requests[i];

		for (j = 0; j < request->node_count; j++)
			request->nodes[j].node = pcmon_topology_find(request->nodes[j].id);
		cond_resched();
	}
}

/* Returns the threshold for the series on a node, or 0 if there is none. */
u64 pcmon_config_threshold(const struct pcmon_sub_config *config, u32 node)
{
	u64 fallback = 0;
	unsigned int i;

	for (i = 0; i < config->threshold_count; i++) {
		const struct pcmon_threshold *threshold = &config->thresholds[i];

		if (threshold->node == node)
			return threshold->rate;
		if (!threshold->node)
			fallback = threshold->rate;
	}
	return fallback;
}
