// SPDX-License-Identifier: LGPL-2.1-or-later
/* A subscription's socket: the request, and the wait for samples. */
#include <netlink/genl/genl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define NS_PER_S 1000000000
#define REQUEST_BYTES 61440 /* a nest holds less than 64 KiB */
/* Only queued samples take memory. This holds some seconds of them at 1 ms. */
#define RECEIVE_BYTES (8 * 1024 * 1024)

struct pcmon_subscription {
	struct pcmon *connection;
	struct nl_msg *request; /* NULL once it has started */
	uint32_t request_count;
	/* These join the request when it is sent, so that a later call can replace them. */
	uint64_t batch_ns, resolution_ns;
	bool split;
	pcmon_link_handler link_handler;
	void *link_context;
	struct pcmon_threshold *thresholds;
	size_t threshold_count;
	struct stream stream;
};

static int prepare(struct pcmon_subscription *subscription, uint64_t interval_ns)
{
	const int on = 1, bytes = RECEIVE_BYTES;
	int error = pcmon_connect(&subscription->connection);
	int fd;

	if (error)
		return error;
	fd = subscription->connection->fd;
	/* Sequence numbers tell of loss. Without CAP_NET_ADMIN, net.core.rmem_max caps the size. */
	if (setsockopt(fd, SOL_NETLINK, NETLINK_NO_ENOBUFS, &on, sizeof(on)) ||
	    (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes)) &&
	     setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof(bytes))))
		return pcmon_fail_errno("set up the netlink socket");

	subscription->request = connection_new_request(subscription->connection,
						       PCMON_CMD_SUBSCRIBE, 0, REQUEST_BYTES);
	if (!subscription->request ||
	    nla_put_u64(subscription->request, PCMON_A_SUB_INTERVAL, interval_ns))
		return pcmon_fail_memory();
	return 0;
}

int pcmon_subscription_new(uint64_t interval_ns, struct pcmon_subscription **subscription)
{
	struct pcmon_subscription *made = calloc(1, sizeof(*made));
	int error = made ? prepare(made, interval_ns) : pcmon_fail_memory();

	if (error) {
		pcmon_subscription_free(made);
		made = NULL;
	}
	*subscription = made;
	return error;
}

static int check_started(const struct pcmon_subscription *subscription, bool started)
{
	if (started == !subscription->request)
		return 0;
	return pcmon_fail(EINVAL, "the subscription has %s started", started ? "not" : "already");
}

static int fail_too_large(void)
{
	return pcmon_fail(E2BIG, "the subscription names too many metrics, nodes or thresholds");
}

static bool put_raw(struct nl_msg *request, const struct pcmon_raw_event *event)
{
	return !(nla_put_string(request, PCMON_A_REQUEST_BOX_TYPE, event->box_type) ||
		 nla_put_u64(request, PCMON_A_REQUEST_CONFIG, event->config) ||
		 nla_put_u64(request, PCMON_A_REQUEST_FILTER, event->filter) ||
		 nla_put_u64(request, PCMON_A_REQUEST_FILTER_MASK, event->filter_mask) ||
		 (event->counters &&
		  nla_put_u32(request, PCMON_A_REQUEST_COUNTERS, event->counters)) ||
		 (event->group && nla_put_u32(request, PCMON_A_REQUEST_GROUP, event->group)));
}

/* Asks for @raw, unless that is NULL. */
static int add_request(struct pcmon_subscription *subscription, const char *metric,
		       const struct pcmon_raw_event *raw, enum pcmon_mode mode, bool peaks,
		       const uint32_t *nodes, size_t node_count)
{
	struct nl_msg *request = subscription->request;
	int error = check_started(subscription, false);
	struct nlattr *nest;

	if (error)
		return error;
	nest = nla_nest_start(request, PCMON_A_SUB_REQUEST | NLA_F_NESTED);
	if (!nest)
		return fail_too_large();
	error = (raw ? !put_raw(request, raw) :
		       nla_put_string(request, PCMON_A_REQUEST_METRIC, metric)) ||
		nla_put_u32(request, PCMON_A_REQUEST_MODE, mode) ||
		(peaks && nla_put_flag(request, PCMON_A_REQUEST_PEAKS));
	for (size_t i = 0; i < node_count && !error; i++)
		error = nla_put_u32(request, PCMON_A_REQUEST_NODE, nodes[i]);
	if (error) {
		nla_nest_cancel(request, nest);
		return fail_too_large();
	}
	nla_nest_end(request, nest);
	return (int)subscription->request_count++;
}

int pcmon_subscription_add(struct pcmon_subscription *subscription, const char *metric,
			   enum pcmon_mode mode, const uint32_t *nodes, size_t node_count)
{
	return add_request(subscription, metric, NULL, mode, false, nodes, node_count);
}

int pcmon_subscription_add_with_peaks(struct pcmon_subscription *subscription, const char *metric,
				      enum pcmon_mode mode, const uint32_t *nodes,
				      size_t node_count)
{
	return add_request(subscription, metric, NULL, mode, true, nodes, node_count);
}

int pcmon_subscription_add_raw(struct pcmon_subscription *subscription,
			       const struct pcmon_raw_event *event, enum pcmon_mode mode,
			       const uint32_t *nodes, size_t node_count)
{
	return add_request(subscription, NULL, event, mode, false, nodes, node_count);
}

const struct pcmon_metric *pcmon_raw_metric(void)
{
	static const struct pcmon_metric metric = {
		.name = "raw",
		.group = "raw",
		.unit = "events",
		.description = "an event given by its bits",
		.scope = PCMON_SCOPE_BOX,
		.scale_numerator = 1,
		.scale_denominator = 1,
	};

	return &metric;
}

int pcmon_subscription_set_split(struct pcmon_subscription *subscription, bool split)
{
	int error = check_started(subscription, false);

	if (!error)
		subscription->split = split;
	return error;
}

int pcmon_subscription_watch_links(struct pcmon_subscription *subscription,
				   pcmon_link_handler handler, void *context)
{
	int error = check_started(subscription, false);

	if (error)
		return error;
	subscription->link_handler = handler;
	subscription->link_context = context;
	return 0;
}

int pcmon_subscription_set_batch(struct pcmon_subscription *subscription, uint64_t latency_ns)
{
	int error = check_started(subscription, false);

	if (!error)
		subscription->batch_ns = latency_ns;
	return error;
}

int pcmon_subscription_set_resolution(struct pcmon_subscription *subscription,
				      uint64_t resolution_ns)
{
	int error = check_started(subscription, false);

	if (!error)
		subscription->resolution_ns = resolution_ns;
	return error;
}

static int put_thresholds(struct nl_msg *request, const struct pcmon_threshold *thresholds,
			  size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct nlattr *nest = nla_nest_start(request, PCMON_A_SUB_THRESHOLD | NLA_F_NESTED);

		if (!nest || nla_put_u32(request, PCMON_A_THRESHOLD_NODE, thresholds[i].node) ||
		    nla_put_u64(request, PCMON_A_THRESHOLD_RATE, thresholds[i].rate))
			return fail_too_large();
		nla_nest_end(request, nest);
	}
	return 0;
}

static int put_settings(struct nl_msg *request, const struct pcmon_subscription *subscription)
{
	if ((subscription->split && nla_put_flag(request, PCMON_A_SUB_SPLIT)) ||
	    (subscription->link_handler && nla_put_flag(request, PCMON_A_SUB_LINKS)) ||
	    (subscription->batch_ns &&
	     nla_put_u64(request, PCMON_A_SUB_BATCH, subscription->batch_ns)) ||
	    (subscription->resolution_ns &&
	     nla_put_u64(request, PCMON_A_SUB_RESOLUTION, subscription->resolution_ns)))
		return fail_too_large();
	return put_thresholds(request, subscription->thresholds, subscription->threshold_count);
}

/* Leaves the request without the settings, as another attempt needs it. */
static int send_request(struct pcmon_subscription *subscription)
{
	struct nlmsghdr *header = nlmsg_hdr(subscription->request);
	uint32_t length = header->nlmsg_len;
	int error = put_settings(subscription->request, subscription);

	if (!error)
		error = connection_send(subscription->connection, subscription->request);
	header->nlmsg_len = length;
	return error;
}

/* Asks on another socket, since samples may already be on their way to the subscription's own. */
static uint64_t remaining_delay(uint64_t id)
{
	struct pcmon_subscriber **list = NULL;
	struct pcmon *connection;
	uint64_t delay_ns = 0;
	int count = 0;

	if (!pcmon_connect(&connection))
		count = pcmon_get_subscribers(connection, &list);
	for (int i = 0; i < count; i++)
		if (list[i]->id == id)
			delay_ns = list[i]->delay_ns;
	pcmon_list_free(list);
	pcmon_disconnect(connection);
	return delay_ns;
}

/*
 * A subscription may start at the next deadline of other readers, and what the caller does next must
 * be counted. The module's clock is not ours in a time namespace, so only durations are of use.
 */
static void await_start(const struct stream *stream)
{
	for (uint64_t delay_ns = stream->delay_ns; delay_ns;
	     delay_ns = remaining_delay(stream->id)) {
		struct timespec rest = { (time_t)(delay_ns / NS_PER_S),
					 (long)(delay_ns % NS_PER_S) };

		while (nanosleep(&rest, &rest) && errno == EINTR)
			continue;
	}
}

int pcmon_subscription_start(struct pcmon_subscription *subscription)
{
	int error = check_started(subscription, false);
	struct message reply;

	if (!error)
		error = send_request(subscription);
	if (!error)
		error = connection_await(subscription->connection, subscription->request, &reply);
	if (!error)
		error = stream_start(&subscription->stream, reply.attributes,
				     subscription->request_count);
	if (error)
		return error;
	nlmsg_free(subscription->request);
	subscription->request = NULL;
	await_start(&subscription->stream);
	return 0;
}

/* Asks for no ACK: a refusal comes up among the samples. */
static int send_command(struct pcmon_subscription *subscription, int command,
			const struct pcmon_threshold *thresholds, size_t count)
{
	struct nl_msg *request =
		connection_new_request(subscription->connection, command, 0,
				       count ? REQUEST_BYTES : nla_total_size(sizeof(uint64_t)));
	int error;

	if (!request || nla_put_u64(request, PCMON_A_SUB_ID, subscription->stream.id))
		error = pcmon_fail_memory();
	else
		error = put_thresholds(request, thresholds, count);
	if (!error)
		error = connection_send(subscription->connection, request);
	nlmsg_free(request);
	return error;
}

int pcmon_subscription_set_thresholds(struct pcmon_subscription *subscription,
				      const struct pcmon_threshold *thresholds, size_t count)
{
	struct pcmon_threshold *copy;

	if (!subscription->request)
		return send_command(subscription, PCMON_CMD_SET_THRESHOLDS, thresholds, count);
	copy = reallocarray(subscription->thresholds, count ? count : 1, sizeof(*copy));
	if (!copy)
		return pcmon_fail_memory();
	if (count)
		memcpy(copy, thresholds, count * sizeof(*copy));
	subscription->thresholds = copy;
	subscription->threshold_count = count;
	return 0;
}

void pcmon_subscription_free(struct pcmon_subscription *subscription)
{
	if (!subscription)
		return;
	/* Closing would do, but this way the counters are free when we return. */
	if (subscription->stream.id && !subscription->stream.ended)
		send_command(subscription, PCMON_CMD_UNSUBSCRIBE, NULL, 0);
	stream_release(&subscription->stream);
	free(subscription->thresholds);
	nlmsg_free(subscription->request);
	pcmon_disconnect(subscription->connection);
	free(subscription);
}

int pcmon_subscription_request_sample(struct pcmon_subscription *subscription)
{
	int error = check_started(subscription, true);

	if (error)
		return error;
	error = send_command(subscription, PCMON_CMD_REQUEST_SAMPLE, NULL, 0);
	if (error)
		return error;
	subscription->stream.samples_requested++;
	subscription->stream.awaits_answer = true;
	return 0;
}

int pcmon_subscription_fd(const struct pcmon_subscription *subscription)
{
	return subscription->connection->fd;
}

bool pcmon_subscription_buffered(const struct pcmon_subscription *subscription)
{
	return subscription->stream.steps.size || subscription->connection->unread.size;
}

static int take_link_change(const struct pcmon_subscription *subscription, struct span attributes)
{
	struct pcmon_link_change change = { 0 };
	int error = wire_parse(&link_change_schema, attributes, &change, &change.present);

	if (!error && subscription->link_handler && change.subscription == subscription->stream.id)
		subscription->link_handler(subscription->link_context, &change);
	return error;
}

static int receive_sample(struct pcmon_subscription *subscription, int timeout_ms)
{
	struct pollfd input = { .fd = subscription->connection->fd, .events = POLLIN };
	int result = check_started(subscription, true);
	struct message message;

	if (subscription->stream.ended)
		return stream_fail_ended(&subscription->stream);
	while (!result) {
		if (timeout_ms && !pcmon_subscription_buffered(subscription)) {
			int ready = poll(&input, 1, timeout_ms);

			if (ready <= 0)
				return ready ? pcmon_fail_errno("wait for a sample") : 0;
		}
		result = connection_receive(subscription->connection, MSG_DONTWAIT, &message);
		/* What woke us was not the kernel's, which is no reason to end an endless wait. */
		if (result == NOTHING_RECEIVED && timeout_ms < 0)
			result = 0;
		else if (result == NOTHING_RECEIVED)
			return 0;
		else if (!result && message.command == PCMON_CMD_LINK)
			result = take_link_change(subscription, message.attributes);
		else if (!result)
			result = stream_feed(&subscription->stream, &message);
	}
	return result;
}

int pcmon_subscription_read(struct pcmon_subscription *subscription, int timeout_ms,
			    const struct pcmon_sample **sample)
{
	int result = 1;

	if (subscription->stream.steps.size)
		stream_step(&subscription->stream);
	else
		result = receive_sample(subscription, timeout_ms);
	if (result > 0)
		*sample = &subscription->stream.sample;
	return result;
}
