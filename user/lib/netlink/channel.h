/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A generic netlink socket to the pcmon module. Queries and subscriptions each open their own. */
#ifndef PCMON_NETLINK_CHANNEL_H
#define PCMON_NETLINK_CHANNEL_H

#include <netlink/genl/genl.h>

#include "netlink/wire.h"

struct channel {
	struct nl_sock *socket;
	int fd;
	int family; /* the number that the kernel gave to the pcmon family */
	struct span unread; /* the messages in @buffer that have not been handed out */
	uint32_t buffer[32768 / sizeof(uint32_t)]; /* the most that netlink puts in a datagram */
};

/* A result of channel_receive(). It is positive because a refusal may carry any errno. */
#define NOTHING_RECEIVED 1

int channel_open(struct channel **channel);
void channel_close(struct channel *channel);

/* Makes a request with room for @size bytes of attributes, or returns NULL if memory is short. */
struct nl_msg *channel_new_request(struct channel *channel, int command, int flags, size_t size);
/* Fails if @request is NULL, so the result of channel_new_request() needs no check. */
int channel_send(struct channel *channel, struct nl_msg *request);
/*
 * Returns 0 with a message, which is valid until the next call. If @flags has MSG_DONTWAIT and no
 * message is queued, it returns NOTHING_RECEIVED.
 */
int channel_receive(struct channel *channel, int flags, struct message *message);
/* Waits for the next message that answers @request, and discards all others. */
int channel_await(struct channel *channel, struct nl_msg *request, struct message *reply);
/* Sends @request and waits for its first reply. */
int channel_call(struct channel *channel, struct nl_msg *request, struct message *reply);

#endif
