// SPDX-License-Identifier: LGPL-2.1-or-later
/* A socket to the module, and the requests that are answered at once. */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>

#include "internal.h"

/* A dump starts again when the topology changes under it. */
#define DUMP_ATTEMPTS 8

static int open_socket(struct pcmon *connection)
{
	const int on = 1;
	int error;

	connection->socket = nl_socket_alloc();
	if (!connection->socket)
		return pcmon_fail_memory();
	error = genl_connect(connection->socket);
	if (error)
		return pcmon_fail(EIO, "cannot open a netlink socket: %s", nl_geterror(error));
	connection->family = genl_ctrl_resolve(connection->socket, PCMON_FAMILY_NAME);
	if (connection->family == -NLE_OBJ_NOTFOUND)
		return pcmon_fail(ENOENT, "the pcmon kernel module is not loaded");
	if (connection->family < 0)
		return pcmon_fail(EIO, "cannot look up the pcmon netlink family: %s",
				  nl_geterror(connection->family));

	nl_socket_disable_auto_ack(connection->socket);
	connection->fd = nl_socket_get_fd(connection->socket);
	if (setsockopt(connection->fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(connection->fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		return pcmon_fail_errno("ask for extended ACKs");
	return 0;
}

int pcmon_connect(struct pcmon **connection)
{
	struct pcmon *opened = calloc(1, sizeof(*opened));
	int error = opened ? open_socket(opened) : pcmon_fail_memory();

	if (error) {
		pcmon_disconnect(opened);
		opened = NULL;
	}
	*connection = opened;
	return error;
}

void pcmon_disconnect(struct pcmon *connection)
{
	if (connection)
		nl_socket_free(connection->socket);
	free(connection);
}

struct nl_msg *connection_new_request(struct pcmon *connection, int command, int flags, size_t size)
{
	struct nl_msg *request = nlmsg_alloc_size(NLMSG_HDRLEN + GENL_HDRLEN + size);

	if (request && !genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, connection->family, 0,
				    flags, command, PCMON_FAMILY_VERSION)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

int connection_send(struct pcmon *connection, struct nl_msg *request)
{
	int sent = request ? nl_send_auto(connection->socket, request) : -NLE_NOMEM;

	if (sent < 0)
		return pcmon_fail(EIO, "cannot send to the pcmon module: %s", nl_geterror(sent));
	return 0;
}

/* libnl's own receive path allocates for each message, and loses the errno and the sentence. */
int connection_receive(struct pcmon *connection, int flags, struct message *message)
{
	*message = (struct message){ 0 };
	while (!connection->unread.size) {
		struct sockaddr_nl sender = { 0 };
		socklen_t length = sizeof(sender);
		ssize_t size =
			recvfrom(connection->fd, connection->buffer, sizeof(connection->buffer),
				 flags | MSG_TRUNC, (struct sockaddr *)&sender, &length);

		if (size < 0 && errno == EAGAIN && (flags & MSG_DONTWAIT))
			return NOTHING_RECEIVED;
		if (size < 0 && errno != EINTR)
			return pcmon_fail_errno("receive from the pcmon module");
		if (size > (ssize_t)sizeof(connection->buffer))
			return pcmon_fail_malformed();
		/* Only the kernel, whose port is 0, speaks for the module. */
		if (size > 0 && !sender.nl_pid)
			connection->unread = (struct span){ (char *)connection->buffer, size };
	}
	return wire_next_message(&connection->unread, message);
}

int connection_await(struct pcmon *connection, struct nl_msg *request, struct message *reply)
{
	int error;

	do
		error = connection_receive(connection, 0, reply);
	while (!error && (reply->sequence != nlmsg_hdr(request)->nlmsg_seq ||
			  reply->command == PCMON_CMD_SAMPLE));
	return error;
}

int pcmon_get_info(struct pcmon *connection, struct pcmon_info **info)
{
	struct nl_msg *request = connection_new_request(connection, PCMON_CMD_GET_INFO, 0, 0);
	int error = connection_send(connection, request);
	struct message reply;

	*info = NULL;
	if (!error)
		error = connection_await(connection, request, &reply);
	if (!error)
		error = wire_new_record(&info_schema, reply.attributes, (void **)info);
	nlmsg_free(request);
	return error;
}

void pcmon_info_free(struct pcmon_info *info)
{
	free(info);
}

int pcmon_reset(struct pcmon *connection, uint32_t node)
{
	struct nl_msg *request = connection_new_request(connection, PCMON_CMD_RESET, NLM_F_ACK,
							nla_total_size(sizeof(node)));
	struct message reply;
	int error;

	if (!request || nla_put_u32(request, PCMON_A_BOX_NODE, node))
		error = pcmon_fail_memory();
	else
		error = connection_send(connection, request);
	if (!error)
		error = connection_await(connection, request, &reply);
	nlmsg_free(request);
	return error;
}

/* Reads to the end even after a bad record, since a socket takes one dump at a time. */
static int read_dump(struct pcmon *connection, struct nl_msg *request, const struct schema *schema,
		     struct record_list *list)
{
	struct message reply;
	int outcome = 0;

	do {
		int error = connection_await(connection, request, &reply);

		if (error)
			return error;
		if (reply.flags & NLM_F_DUMP_INTR)
			outcome = pcmon_fail(EAGAIN, "the topology keeps changing");
		if (!outcome && reply.command)
			outcome = record_list_append(list, schema, reply.attributes);
	} while (reply.type != NLMSG_DONE);
	return outcome;
}

static int dump(struct pcmon *connection, int command, const struct schema *schema, void *result)
{
	int error = -EAGAIN;

	*(void **)result = NULL;
	for (int attempt = 0; attempt < DUMP_ATTEMPTS && error == -EAGAIN; attempt++) {
		struct nl_msg *request = connection_new_request(connection, command, NLM_F_DUMP, 0);
		struct record_list list = { calloc(1, sizeof(void *)), 0 };

		error = list.items ? connection_send(connection, request) : pcmon_fail_memory();
		if (!error)
			error = read_dump(connection, request, schema, &list);
		nlmsg_free(request);
		if (!error) {
			*(void **)result = list.items;
			return (int)list.count;
		}
		pcmon_list_free(list.items);
	}
	return error;
}

int pcmon_get_metrics(struct pcmon *connection, struct pcmon_metric ***list)
{
	return dump(connection, PCMON_CMD_GET_METRICS, &metric_schema, list);
}

int pcmon_get_subscribers(struct pcmon *connection, struct pcmon_subscriber ***list)
{
	return dump(connection, PCMON_CMD_GET_SUBSCRIPTIONS, &subscriber_schema, list);
}

int pcmon_get_samplers(struct pcmon *connection, struct pcmon_sampler ***list)
{
	return dump(connection, PCMON_CMD_GET_SAMPLERS, &sampler_schema, list);
}

int pcmon_get_boxes(struct pcmon *connection, struct pcmon_box ***list)
{
	return dump(connection, PCMON_CMD_GET_BOXES, &box_schema, list);
}

int pcmon_get_topology(struct pcmon *connection, struct pcmon_topology **topology)
{
	struct pcmon_node **nodes;
	int count = dump(connection, PCMON_CMD_GET_NODES, &node_schema, &nodes);

	*topology = NULL;
	return count < 0 ? count : topology_build(nodes, count, topology);
}
