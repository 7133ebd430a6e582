// SPDX-License-Identifier: GPL-2.0-only
/* Looks for types of box in the topology. See boxes.h. */
#include <string.h>

#include "boxes.h"

struct pcmon_topology *fetch_boxes(void)
{
	struct pcmon_topology *topology = NULL;
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;

	if (!pcmon_connect(&connection) && !pcmon_get_info(connection, &info) &&
	    info->support == PCMON_SUPPORT_OK) {
		pcmon_defer_map(connection);
		pcmon_get_topology(connection, &topology);
	}
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return topology;
}

bool has_box(const struct pcmon_topology *topology, const char *type)
{
	const struct pcmon_node *root = topology ? pcmon_topology_root(topology) : NULL;

	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if (node->box_type && strcmp(node->box_type, type) == 0)
			return true;
	return false;
}
