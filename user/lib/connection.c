// SPDX-License-Identifier: LGPL-2.1-or-later
/* The public calls that take a connection. Each passes its query on to the backend. */
#include <stdlib.h>

#include "choice.h"
#include "last_error.h"
#include "topology.h"

struct pcmon {
	const struct backend_ops *backend;
	void *state;
	bool measures_first; /* the next topology is measured before it is fetched */
};

const char *pcmon_version(void)
{
	return PCMON_VERSION;
}

int pcmon_connect(struct pcmon **connection)
{
	struct pcmon *opened = calloc(1, sizeof(*opened));
	int error;

	*connection = NULL;
	if (!opened)
		return pcmon_fail_memory();
	error = choice_connect(&opened->backend, &opened->state);
	if (error) {
		free(opened);
		return error;
	}
	/* The module has a table for the stacks, and remembers what any program has measured. */
	opened->measures_first = !(opened->backend->capabilities & PCMON_CAN_SHARE);
	*connection = opened;
	return 0;
}

void pcmon_disconnect(struct pcmon *connection)
{
	if (connection)
		connection->backend->disconnect(connection->state);
	free(connection);
}

int pcmon_get_info(struct pcmon *connection, struct pcmon_info **info)
{
	int error;

	*info = NULL;
	error = connection->backend->get_info(connection->state, info);
	if (error)
		return error;
	(*info)->backend = connection->backend->name;
	(*info)->capabilities = connection->backend->capabilities;
	return 0;
}

void pcmon_info_free(struct pcmon_info *info)
{
	free(info);
}

int pcmon_reset(struct pcmon *connection, uint32_t node)
{
	return connection->backend->reset(connection->state, node);
}

int pcmon_measure_map(struct pcmon *connection, uint32_t node, bool again)
{
	return connection->backend->measure_map(connection->state, node, again);
}

/* @result is the address of the caller's array pointer, whose type depends on @kind. */
static int get_list(struct pcmon *connection, enum backend_list kind, void *result)
{
	void **list = NULL;
	int count = connection->backend->get_list(connection->state, kind, &list);

	*(void **)result = list;
	return count;
}

int pcmon_get_metrics(struct pcmon *connection, struct pcmon_metric ***list)
{
	return get_list(connection, BACKEND_LIST_METRICS, list);
}

int pcmon_get_subscribers(struct pcmon *connection, struct pcmon_subscriber ***list)
{
	return get_list(connection, BACKEND_LIST_SUBSCRIBERS, list);
}

int pcmon_get_samplers(struct pcmon *connection, struct pcmon_sampler ***list)
{
	return get_list(connection, BACKEND_LIST_SAMPLERS, list);
}

int pcmon_get_boxes(struct pcmon *connection, struct pcmon_box ***list)
{
	return get_list(connection, BACKEND_LIST_BOXES, list);
}

void pcmon_defer_map(struct pcmon *connection)
{
	connection->measures_first = false;
}

int pcmon_get_topology(struct pcmon *connection, struct pcmon_topology **topology)
{
	struct pcmon_node **nodes;
	int count;

	/* If this fails, as without permission, the stacks are as Linux shows them, or unmapped. */
	if (connection->measures_first)
		pcmon_measure_map(connection, 0, false);
	connection->measures_first = false;
	count = get_list(connection, BACKEND_LIST_NODES, &nodes);
	*topology = NULL;
	if (count < 0)
		return count;
	return topology_build(nodes, count, topology);
}
