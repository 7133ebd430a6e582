/* SPDX-License-Identifier: GPL-2.0-only */
/* Speaks to the module byte by byte, for the tools that send what libpcmon never would. */
#ifndef VM_TOOLS_FAMILY_H
#define VM_TOOLS_FAMILY_H

#include <err.h>
#include <errno.h>
#include <linux/genetlink.h>
#include <linux/pcmon.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define HEADERS_SIZE (NLMSG_HDRLEN + GENL_HDRLEN)
#define NO_ANSWER 1

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	char attributes[];
};

struct request {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	char attributes[128 * 1024];
};

struct client {
	int fd;
	uint32_t sequence;
	size_t taken, size;
	char buffer[32 * 1024];
};

static inline unsigned int below(size_t limit)
{
	return random() % limit;
}

static inline void open_client(struct client *client)
{
	const int on = 1;

	client->fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);
	client->taken = 0;
	client->size = 0;
	if (client->fd < 0 ||
	    setsockopt(client->fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, &on, sizeof(on)) ||
	    setsockopt(client->fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(client->fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		err(EXIT_FAILURE, "netlink socket");
}

static inline void begin(struct request *request, int family, int command, int flags)
{
	request->header = (struct nlmsghdr){ .nlmsg_len = HEADERS_SIZE,
					     .nlmsg_type = family,
					     .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags };
	request->generic = (struct genlmsghdr){ .cmd = command, .version = PCMON_FAMILY_VERSION };
}

static inline char *end_of(struct request *request)
{
	return (char *)request + request->header.nlmsg_len;
}

static inline struct nlattr *put(struct request *request, int type, const void *data, size_t size)
{
	struct nlattr *attribute;

	request->header.nlmsg_len = NLA_ALIGN(request->header.nlmsg_len);
	attribute = (struct nlattr *)end_of(request);
	request->header.nlmsg_len += NLA_HDRLEN + NLA_ALIGN(size);
	if (request->header.nlmsg_len > sizeof(*request))
		errx(EXIT_FAILURE, "a request is too long");
	memset(attribute, 0, NLA_HDRLEN + NLA_ALIGN(size));
	*attribute = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(attribute + 1, data, size);
	return attribute;
}

static inline void put_u32(struct request *request, int type, uint32_t value)
{
	put(request, type, &value, sizeof(value));
}

static inline void put_u64(struct request *request, int type, uint64_t value)
{
	put(request, type, &value, sizeof(value));
}

static inline void put_string(struct request *request, int type, const char *text)
{
	put(request, type, text, strlen(text) + 1);
}

static inline struct nlattr *put_flag(struct request *request, int type)
{
	return put(request, type, "", 0);
}

static inline struct nlattr *open_nest(struct request *request, int type)
{
	return put_flag(request, type | NLA_F_NESTED);
}

static inline void close_nest(struct request *request, struct nlattr *nest)
{
	nest->nla_len = end_of(request) - (char *)nest;
}

/* The payload of an attribute of a message from the kernel, or NULL. */
static inline const void *find(const struct message *message, int type)
{
	for (size_t at = 0; HEADERS_SIZE + at < message->header.nlmsg_len;) {
		const struct nlattr *attribute = (const void *)&message->attributes[at];

		if (attribute->nla_type == type)
			return attribute + 1;
		at += NLA_ALIGN(attribute->nla_len);
	}
	return NULL;
}

/* Returns NULL if there is none, with MSG_DONTWAIT. */
static inline const struct message *receive(struct client *client, int flags)
{
	const struct message *message;

	if (client->taken >= client->size) {
		ssize_t size = recv(client->fd, client->buffer, sizeof(client->buffer), flags);

		if (size < 0 && errno == EAGAIN)
			return NULL;
		if (size < 0)
			err(EXIT_FAILURE, "recv");
		client->taken = 0;
		client->size = size;
	}
	message = (const void *)&client->buffer[client->taken];
	client->taken += NLMSG_ALIGN(message->header.nlmsg_len);
	return message;
}

static inline void transmit(struct client *client, struct request *request, size_t size)
{
	request->header.nlmsg_seq = ++client->sequence;
	if (send(client->fd, request, size, 0) < 0)
		err(EXIT_FAILURE, "send");
}

/* Of an ACK or the end of a dump: 0 or a negative error. */
static inline int error_of(const struct message *message)
{
	int error;

	memcpy(&error, &message->generic, sizeof(error));
	return error;
}

typedef void message_fn(const struct message *message);

/*
 * Shows the messages up to the ACK to a function, if there is one. Returns 0, a negative error or
 * NO_ANSWER. It need not wait, since the kernel answers within the calls that send and receive.
 */
static inline int await_answer(struct client *client, message_fn *function)
{
	const struct message *message;

	while ((message = receive(client, MSG_DONTWAIT))) {
		if (message->header.nlmsg_type >= NLMSG_MIN_TYPE) {
			if (function)
				function(message);
		} else if (message->header.nlmsg_seq == client->sequence) {
			return error_of(message);
		}
	}
	return NO_ANSWER;
}

static inline int call(struct client *client, struct request *request, message_fn *function)
{
	transmit(client, request, request->header.nlmsg_len);
	return await_answer(client, function);
}

/* Returns 0 if the module is not loaded. */
static inline int find_family(struct client *client, struct request *request)
{
	const struct message *reply;
	const uint16_t *id;

	begin(request, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	request->header.nlmsg_flags &= ~NLM_F_ACK;
	put_string(request, CTRL_ATTR_FAMILY_NAME, PCMON_FAMILY_NAME);
	transmit(client, request, request->header.nlmsg_len);
	reply = receive(client, 0);
	id = reply->header.nlmsg_type == GENL_ID_CTRL ? find(reply, CTRL_ATTR_FAMILY_ID) : NULL;
	return id ? *id : 0;
}

#endif
