// SPDX-License-Identifier: LGPL-2.1-or-later
/* The requests that the module answers at once: its info, the dumps, the reset and the bus map. */
#include <stdlib.h>

#include "netlink/channel.h"
#include "netlink/query.h"
#include "netlink/schemas.h"

/* If the topology changes during a dump, the dump is started again, up to this many times. */
#define DUMP_ATTEMPTS 8

static const struct dump {
	int command;
	const struct schema *schema;
} dumps[] = {
	[BACKEND_LIST_NODES] = { .command = PCMON_CMD_GET_NODES, .schema = &node_schema },
	[BACKEND_LIST_METRICS] = { .command = PCMON_CMD_GET_METRICS, .schema = &metric_schema },
	[BACKEND_LIST_SUBSCRIBERS] = { .command = PCMON_CMD_GET_SUBSCRIPTIONS,
				       .schema = &subscriber_schema },
	[BACKEND_LIST_SAMPLERS] = { .command = PCMON_CMD_GET_SAMPLERS, .schema = &sampler_schema },
	[BACKEND_LIST_BOXES] = { .command = PCMON_CMD_GET_BOXES, .schema = &box_schema },
};

struct record_list {
	void **items; /* always ends with NULL */
	size_t count;
};

int netlink_connect(void **connection)
{
	struct channel *channel;
	int error = channel_open(&channel);

	if (!error)
		*connection = channel;
	return error;
}

void netlink_disconnect(void *connection)
{
	channel_close(connection);
}

int netlink_get_info(void *connection, struct pcmon_info **info)
{
	struct nl_msg *request = channel_new_request(connection, PCMON_CMD_GET_INFO, 0, 0);
	struct message reply;
	int error = channel_call(connection, request, &reply);

	nlmsg_free(request);
	if (error)
		return error;
	return wire_new_record(&info_schema, reply.attributes, (void **)info);
}

int netlink_reset(void *connection, uint32_t node)
{
	struct nl_msg *request = channel_new_request(connection, PCMON_CMD_RESET, NLM_F_ACK,
						     nla_total_size(sizeof(node)));
	struct message reply;
	int error;

	if (!request || nla_put_u32(request, PCMON_A_BOX_NODE, node))
		error = pcmon_fail_memory();
	else
		error = channel_call(connection, request, &reply);
	nlmsg_free(request);
	return error;
}

int netlink_measure_map(void *connection, uint32_t node, bool again)
{
	struct nl_msg *request =
		channel_new_request(connection, PCMON_CMD_MEASURE_MAP, NLM_F_ACK,
				    nla_total_size(sizeof(node)) + nla_total_size(0));
	struct message reply;
	int error;

	if (!request || nla_put_u32(request, PCMON_A_MAP_NODE, node) ||
	    (again && nla_put_flag(request, PCMON_A_MAP_AGAIN)))
		error = pcmon_fail_memory();
	else
		error = channel_call(connection, request, &reply);
	nlmsg_free(request);
	return error;
}

static int append_record(struct record_list *list, const struct schema *schema,
			 struct span attributes)
{
	void **items = reallocarray(list->items, list->count + 2, sizeof(void *));
	int error;

	if (!items)
		return pcmon_fail_memory();
	list->items = items;
	error = wire_new_record(schema, attributes, &items[list->count]);
	if (error)
		return error;
	items[++list->count] = NULL;
	return 0;
}

/* Reads to the end even after a bad record, because a socket cannot start a second dump before. */
static int read_dump(struct channel *channel, struct nl_msg *request, const struct schema *schema,
		     struct record_list *list)
{
	struct message reply;
	int outcome = 0;

	do {
		int error = channel_await(channel, request, &reply);

		if (error)
			return error;
		if (reply.flags & NLM_F_DUMP_INTR)
			outcome = pcmon_fail(EAGAIN, "the topology keeps changing");
		if (!outcome && reply.command)
			outcome = append_record(list, schema, reply.attributes);
	} while (reply.type != NLMSG_DONE);
	return outcome;
}

static int try_dump(struct channel *channel, const struct dump *dump, void ***result)
{
	struct record_list list = { .items = calloc(1, sizeof(void *)) };
	struct nl_msg *request;
	int error;

	if (!list.items)
		return pcmon_fail_memory();
	request = channel_new_request(channel, dump->command, NLM_F_DUMP, 0);
	error = channel_send(channel, request);
	if (!error)
		error = read_dump(channel, request, dump->schema, &list);
	nlmsg_free(request);
	if (error) {
		pcmon_list_free(list.items);
		return error;
	}
	*result = list.items;
	return (int)list.count;
}

int netlink_get_list(void *connection, enum backend_list kind, void ***list)
{
	int result = -EAGAIN;

	for (int attempt = 0; attempt < DUMP_ATTEMPTS && result == -EAGAIN; attempt++)
		result = try_dump(connection, &dumps[kind], list);
	return result;
}
