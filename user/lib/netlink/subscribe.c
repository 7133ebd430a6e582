// SPDX-License-Identifier: LGPL-2.1-or-later
/* A subscription's socket: encodes its requests, and receives what stream.c decodes. */
#include <poll.h>
#include <stdlib.h>

#include "netlink/channel.h"
#include "netlink/query.h"
#include "netlink/stream.h"
#include "netlink/subscribe.h"

#define NS_PER_S 1000000000
/* The room for a request's attributes. It keeps every nest below netlink's limit of 64 KiB. */
#define REQUEST_BYTES 61440
/* This holds some seconds of samples at 1 ms. Only queued samples use memory. */
#define RECEIVE_BYTES (8 * 1024 * 1024)

struct netlink_subscription {
	struct channel *channel;
	struct stream stream; /* all zero until the subscription has started */
};

static int set_socket_options(int fd)
{
	const int on = 1, bytes = RECEIVE_BYTES;

	/* A full socket need not report ENOBUFS, because sequence numbers show the loss. */
	if (setsockopt(fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, &on, sizeof(on)))
		return pcmon_fail_errno("set up the netlink socket");
	/* SO_RCVBUFFORCE needs CAP_NET_ADMIN. Without that, net.core.rmem_max caps the size. */
	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes)) &&
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof(bytes)))
		return pcmon_fail_errno("set up the netlink socket");
	return 0;
}

int netlink_open(void **state)
{
	struct netlink_subscription *subscription = calloc(1, sizeof(*subscription));
	int error;

	if (!subscription)
		return pcmon_fail_memory();
	error = channel_open(&subscription->channel);
	if (!error)
		error = set_socket_options(subscription->channel->fd);
	if (error) {
		channel_close(subscription->channel);
		free(subscription);
		return error;
	}
	*state = subscription;
	return 0;
}

static int fail_too_large(void)
{
	return pcmon_fail(E2BIG, "the subscription names too many metrics, nodes or thresholds");
}

/* Each put_*() function returns false if @message has no room left. */

static bool put_raw_event(struct nl_msg *message, const struct pcmon_raw_event *event)
{
	if (nla_put_string(message, PCMON_A_REQUEST_BOX_TYPE, event->box_type) ||
	    nla_put_u64(message, PCMON_A_REQUEST_CONFIG, event->config) ||
	    nla_put_u64(message, PCMON_A_REQUEST_FILTER, event->filter) ||
	    nla_put_u64(message, PCMON_A_REQUEST_FILTER_MASK, event->filter_mask))
		return false;
	if (event->counters && nla_put_u32(message, PCMON_A_REQUEST_COUNTERS, event->counters))
		return false;
	if (event->group && nla_put_u32(message, PCMON_A_REQUEST_GROUP, event->group))
		return false;
	return true;
}

static bool put_request(struct nl_msg *message, const struct backend_request *request)
{
	struct nlattr *nest = nla_nest_start(message, PCMON_A_SUB_REQUEST | NLA_F_NESTED);

	if (!nest)
		return false;
	if (request->metric && nla_put_string(message, PCMON_A_REQUEST_METRIC, request->metric))
		return false;
	if (!request->metric && !put_raw_event(message, &request->raw))
		return false;
	if (nla_put_u32(message, PCMON_A_REQUEST_MODE, request->mode))
		return false;
	if (request->peaks && nla_put_flag(message, PCMON_A_REQUEST_PEAKS))
		return false;
	for (size_t i = 0; i < request->node_count; i++)
		if (nla_put_u32(message, PCMON_A_REQUEST_NODE, request->nodes[i]))
			return false;
	nla_nest_end(message, nest);
	return true;
}

static bool put_thresholds(struct nl_msg *message, const struct pcmon_threshold *thresholds,
			   size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct nlattr *nest = nla_nest_start(message, PCMON_A_SUB_THRESHOLD | NLA_F_NESTED);

		if (!nest || nla_put_u32(message, PCMON_A_THRESHOLD_NODE, thresholds[i].node) ||
		    nla_put_u64(message, PCMON_A_THRESHOLD_RATE, thresholds[i].rate))
			return false;
		nla_nest_end(message, nest);
	}
	return true;
}

static bool put_config(struct nl_msg *message, const struct backend_config *config)
{
	if (nla_put_u64(message, PCMON_A_SUB_INTERVAL, config->interval_ns))
		return false;
	for (uint32_t i = 0; i < config->request_count; i++)
		if (!put_request(message, &config->requests[i]))
			return false;
	if (config->split && nla_put_flag(message, PCMON_A_SUB_SPLIT))
		return false;
	if (config->own_periods && nla_put_flag(message, PCMON_A_SUB_OWN_PERIODS))
		return false;
	if (config->link_handler && nla_put_flag(message, PCMON_A_SUB_LINKS))
		return false;
	if (config->batch_ns && nla_put_u64(message, PCMON_A_SUB_BATCH, config->batch_ns))
		return false;
	if (config->resolution_ns &&
	    nla_put_u64(message, PCMON_A_SUB_RESOLUTION, config->resolution_ns))
		return false;
	return put_thresholds(message, config->thresholds, config->threshold_count);
}

/*
 * Asks the module how long it is until subscription @id starts. This uses a new socket, because
 * waiting for a reply on the subscription's own would discard its first samples.
 */
static uint64_t remaining_delay(uint64_t id)
{
	uint64_t delay_ns = 0;
	void **list = NULL;
	void *connection;
	int count;

	if (netlink_connect(&connection))
		return 0;
	count = netlink_get_list(connection, BACKEND_LIST_SUBSCRIBERS, &list);
	for (int i = 0; i < count; i++) {
		const struct pcmon_subscriber *subscriber = list[i];

		if (subscriber->id == id)
			delay_ns = subscriber->delay_ns;
	}
	pcmon_list_free(list);
	netlink_disconnect(connection);
	return delay_ns;
}

/*
 * The module may delay a subscription's start, to align its samples with those of other readers.
 * Wait for the start, so that whatever the caller does next is counted. The wait is for a duration
 * and not until a time, because in a time namespace our clock differs from the module's.
 */
static void await_start(const struct stream *stream)
{
	for (uint64_t delay_ns = stream->delay_ns; delay_ns;
	     delay_ns = remaining_delay(stream->id)) {
		struct timespec rest = { .tv_sec = (time_t)(delay_ns / NS_PER_S),
					 .tv_nsec = (long)(delay_ns % NS_PER_S) };

		while (nanosleep(&rest, &rest) && errno == EINTR)
			continue;
	}
}

int netlink_start(void *state, const struct backend_config *config, struct sample_builder *builder)
{
	struct netlink_subscription *subscription = state;
	struct nl_msg *request =
		channel_new_request(subscription->channel, PCMON_CMD_SUBSCRIBE, 0, REQUEST_BYTES);
	struct message reply;
	int error;

	if (!request)
		return pcmon_fail_memory();
	if (!put_config(request, config)) {
		nlmsg_free(request);
		return fail_too_large();
	}
	error = channel_call(subscription->channel, request, &reply);
	nlmsg_free(request);
	if (error)
		return error;
	error = stream_start(&subscription->stream, reply.attributes, config, builder);
	if (error)
		return error;
	await_start(&subscription->stream);
	return 0;
}

/*
 * Sends a command about a running subscription, and does not wait for an ACK. If the module refuses
 * the command, the refusal arrives among the samples and fails a later read.
 */
static int send_command(struct netlink_subscription *subscription, int command,
			const struct pcmon_threshold *thresholds, size_t count)
{
	struct nl_msg *request =
		channel_new_request(subscription->channel, command, 0,
				    count ? REQUEST_BYTES : nla_total_size(sizeof(uint64_t)));
	int error;

	if (!request || nla_put_u64(request, PCMON_A_SUB_ID, subscription->stream.id))
		error = pcmon_fail_memory();
	else if (!put_thresholds(request, thresholds, count))
		error = fail_too_large();
	else
		error = channel_send(subscription->channel, request);
	nlmsg_free(request);
	return error;
}

int netlink_set_thresholds(void *state, const struct pcmon_threshold *thresholds, size_t count)
{
	return send_command(state, PCMON_CMD_SET_THRESHOLDS, thresholds, count);
}

int netlink_request_sample(void *state)
{
	struct netlink_subscription *subscription = state;
	int error = send_command(subscription, PCMON_CMD_REQUEST_SAMPLE, NULL, 0);

	if (error)
		return error;
	subscription->stream.samples_requested++;
	subscription->stream.awaits_answer = true;
	return 0;
}

void netlink_close(void *state)
{
	struct netlink_subscription *subscription = state;

	/* Closing the socket also unsubscribes, but only the command frees the counters at once. */
	if (subscription->stream.id && !subscription->stream.ended)
		send_command(subscription, PCMON_CMD_UNSUBSCRIBE, NULL, 0);
	channel_close(subscription->channel);
	free(subscription);
}

int netlink_fd(const void *state)
{
	const struct netlink_subscription *subscription = state;

	return subscription->channel->fd;
}

bool netlink_buffered(const void *state)
{
	const struct netlink_subscription *subscription = state;

	return subscription->channel->unread.size;
}

int netlink_read(void *state, int timeout_ms)
{
	struct netlink_subscription *subscription = state;
	struct pollfd input = { .fd = subscription->channel->fd, .events = POLLIN };

	if (subscription->stream.ended)
		return stream_fail_ended(&subscription->stream);
	for (;;) {
		struct message message;
		int result;

		if (timeout_ms && !netlink_buffered(subscription)) {
			result = poll(&input, 1, timeout_ms);
			if (result < 0)
				return pcmon_fail_errno("wait for a sample");
			if (!result)
				return 0;
		}
		result = channel_receive(subscription->channel, MSG_DONTWAIT, &message);
		/* Go on waiting if poll() woke for another process's datagram. */
		if (result == NOTHING_RECEIVED && timeout_ms < 0)
			continue;
		if (result == NOTHING_RECEIVED)
			return 0;
		if (result)
			return result;
		result = stream_decode(&subscription->stream, &message);
		if (result)
			return result;
	}
}
