// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens the socket to the module, and sends and receives its messages. */
#include <netlink/genl/ctrl.h>
#include <stdlib.h>

#include "netlink/channel.h"
#include "pcmon.h"

static int open_socket(struct channel *channel)
{
	const int on = 1;
	int error;

	channel->socket = nl_socket_alloc();
	if (!channel->socket)
		return pcmon_fail_memory();
	error = genl_connect(channel->socket);
	if (error)
		return pcmon_fail(EIO, "cannot open a netlink socket: %s", nl_geterror(error));
	channel->family = genl_ctrl_resolve(channel->socket, PCMON_FAMILY_NAME);
	if (channel->family == -NLE_OBJ_NOTFOUND)
		return pcmon_fail(ENOENT, "the pcmon kernel module is not loaded");
	if (channel->family < 0)
		return pcmon_fail(EIO, "cannot look up the pcmon netlink family: %s",
				  nl_geterror(channel->family));

	nl_socket_disable_auto_ack(channel->socket);
	channel->fd = nl_socket_get_fd(channel->socket);
	if (setsockopt(channel->fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(channel->fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		return pcmon_fail_errno("ask for extended ACKs");
	return 0;
}

int channel_open(struct channel **channel)
{
	struct channel *opened = calloc(1, sizeof(*opened));
	int error = opened ? open_socket(opened) : pcmon_fail_memory();

	if (error) {
		channel_close(opened);
		opened = NULL;
	}
	*channel = opened;
	return error;
}

void channel_close(struct channel *channel)
{
	if (channel)
		nl_socket_free(channel->socket);
	free(channel);
}

struct nl_msg *channel_new_request(struct channel *channel, int command, int flags, size_t size)
{
	struct nl_msg *request = nlmsg_alloc_size(NLMSG_HDRLEN + GENL_HDRLEN + size);

	if (request && !genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, channel->family, 0, flags,
				    command, PCMON_FAMILY_VERSION)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

int channel_send(struct channel *channel, struct nl_msg *request)
{
	int sent = request ? nl_send_auto(channel->socket, request) : -NLE_NOMEM;

	if (sent < 0)
		return pcmon_fail(EIO, "cannot send to the pcmon module: %s", nl_geterror(sent));
	return 0;
}

/*
 * This calls recvfrom() itself, because libnl's receive path allocates for every message and loses
 * the errno and the message of a refusal.
 */
int channel_receive(struct channel *channel, int flags, struct message *message)
{
	*message = (struct message){ 0 };
	while (!channel->unread.size) {
		struct sockaddr_nl sender = { 0 };
		socklen_t length = sizeof(sender);
		ssize_t size = recvfrom(channel->fd, channel->buffer, sizeof(channel->buffer),
					flags | MSG_TRUNC, (struct sockaddr *)&sender, &length);

		if (size < 0 && errno == EAGAIN && (flags & MSG_DONTWAIT))
			return NOTHING_RECEIVED;
		if (size < 0 && errno != EINTR)
			return pcmon_fail_errno("receive from the pcmon module");
		if (size > (ssize_t)sizeof(channel->buffer))
			return pcmon_fail_malformed();
		/* Any process can send to this socket. Accept only the kernel, whose port is 0. */
		if (size > 0 && !sender.nl_pid)
			channel->unread = (struct span){ (char *)channel->buffer, size };
	}
	return wire_next_message(&channel->unread, message);
}

int channel_await(struct channel *channel, struct nl_msg *request, struct message *reply)
{
	int error;

	do
		error = channel_receive(channel, 0, reply);
	while (!error && (reply->sequence != nlmsg_hdr(request)->nlmsg_seq ||
			  reply->command == PCMON_CMD_SAMPLE));
	return error;
}

int channel_call(struct channel *channel, struct nl_msg *request, struct message *reply)
{
	int error = channel_send(channel, request);

	if (error)
		return error;
	return channel_await(channel, request, reply);
}
