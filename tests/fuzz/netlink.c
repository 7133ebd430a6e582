// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes libpcmon's public calls, with the input in place of the kernel's replies.
 * No socket is opened. The input's first byte picks the call, and netlink messages follow.
 */
#include <math.h>
#include <netlink/genl/genl.h>
#include <poll.h>
#include <sanitizer/asan_interface.h>

#include "fuzz.h"
#include "netlink/wire.h"
#include "pcmon.h"

#define ONE_DATAGRAM 0x80 /* a flag in the first byte: all messages share one datagram */
#define RESOLUTION_NS 1000000

static struct span unsent;
static bool one_datagram;

/* The linker's --wrap makes each of these replace a function of libnl or libc. */
#define WRAPS(name) __asm__("__wrap_" #name)
int succeed_to_connect(void) WRAPS(genl_connect);
int succeed_to_set_option(void) WRAPS(setsockopt);
int resolve_family(void) WRAPS(genl_ctrl_resolve);
int find_input(void) WRAPS(poll);
int skip_sleep(void) WRAPS(nanosleep);
int check_request(struct nl_sock *socket, struct nl_msg *request) WRAPS(nl_send_auto);
ssize_t deliver(int fd, void *buffer, size_t room, int flags, struct sockaddr_nl *sender)
	WRAPS(recvfrom);

int succeed_to_connect(void)
{
	return 0;
}

int succeed_to_set_option(void)
{
	return 0;
}

int resolve_family(void)
{
	return NLMSG_MIN_TYPE;
}

int skip_sleep(void)
{
	return 0;
}

int find_input(void)
{
	return 1;
}

/*
 * Checks that a request has each setting once, however often it was set or the start was retried.
 */
int check_request(struct nl_sock *socket __attribute__((unused)), struct nl_msg *request)
{
	struct nlmsghdr *header = nlmsg_hdr(request);
	uint64_t seen = 0;
	struct nlattr *attribute;
	int left;

	nlmsg_for_each_attr(attribute, header, GENL_HDRLEN, left) {
		require(nla_type(attribute) == PCMON_A_SUB_REQUEST ||
			!(seen & BIT(nla_type(attribute))));
		seen |= BIT(nla_type(attribute));
	}
	if (genlmsg_hdr(header)->cmd == PCMON_CMD_SUBSCRIBE)
		require(seen == (BIT(PCMON_A_SUB_INTERVAL) | BIT(PCMON_A_SUB_REQUEST) |
				 BIT(PCMON_A_SUB_RESOLUTION) | BIT(PCMON_A_SUB_THRESHOLD)));
	return 0;
}

/*
 * Replaces recvfrom(). The port id in a message's header is also given as its sender's. The unused
 * rest of the buffer is poisoned, so that ASan catches a read of it.
 */
ssize_t deliver(int fd __attribute__((unused)), void *buffer, size_t room, int flags,
		struct sockaddr_nl *sender)
{
	struct nlmsghdr header = { 0 };
	size_t size = unsent.size;

	if (!size) {
		errno = EIO;
		return -1;
	}
	if (size >= sizeof(header))
		memcpy(&header, unsent.data, sizeof(header));
	if (!one_datagram && header.nlmsg_len && header.nlmsg_len < size)
		size = header.nlmsg_len;
	sender->nl_pid = header.nlmsg_pid;
	ASAN_UNPOISON_MEMORY_REGION(buffer, room);
	if (size <= room) {
		memcpy(buffer, unsent.data, size);
		ASAN_POISON_MEMORY_REGION((char *)buffer + size, room - size);
	}
	unsent = (struct span){ unsent.data + size, unsent.size - size };
	if (header.nlmsg_pid && (flags & MSG_DONTWAIT)) {
		errno = EAGAIN; /* as if another process's datagram had been dropped */
		return -1;
	}
	return (ssize_t)size;
}

static void check_string(const char *string)
{
	require(strlen(string) < UINT16_MAX);
}

static void check_outcome(int result, const void *object)
{
	require((result < 0) == !object);
	require(result >= 0 || *pcmon_last_error());
}

static void check_value(const struct pcmon_value *value)
{
	require(value->status <= PCMON_STATUS_UNAVAILABLE);
	require(value->status == PCMON_STATUS_UNAVAILABLE ? isnan(value->value) :
							    isfinite(value->value));
	require(value->coverage >= 0 && value->coverage <= 1);
}

static void get_info(struct pcmon *connection)
{
	struct pcmon_info *info = (void *)connection;
	int result = pcmon_get_info(connection, &info);

	check_outcome(result, info);
	if (info) {
		check_string(info->version);
		check_string(info->cpu_name);
		check_string(info->cpu_id);
	}
	pcmon_info_free(info);
}

static void get_topology(struct pcmon *connection)
{
	struct pcmon_topology *topology = (void *)connection;
	int result = pcmon_get_topology(connection, &topology);
	const struct pcmon_node *root;

	check_outcome(result, topology);
	if (!topology)
		return;
	root = pcmon_topology_root(topology);
	for (const struct pcmon_node *node = root; (node = pcmon_node_next(node, root));) {
		double capacity = pcmon_port_capacity(node);

		require(isfinite(capacity) && capacity >= 0);
		require(pcmon_topology_find(topology, node->id) == node);
		require(pcmon_node_ancestor(node, PCMON_SCOPE_SYSTEM) != NULL);
		pcmon_topology_find_pci(topology, node->pci_domain, node->pci_bus, node->pci_devfn);
		pcmon_port_link_flags(node);
		check_string(node->name);
		check_string(node->box_type);
		check_string(pcmon_scope_name(node->scope));
	}
	pcmon_topology_free(topology);
}

#define DEFINE_LIST_CALL(name, record, check)                    \
	static void get_##name(struct pcmon *connection)         \
	{                                                        \
		struct record **list = (void *)connection;       \
		int count = pcmon_get_##name(connection, &list); \
                                                                 \
		check_outcome(count, list);                      \
		require(count < 0 || !list[count]);              \
		for (int i = 0; i < count; i++)                  \
			(check);                                 \
		pcmon_list_free(list);                           \
	}
DEFINE_LIST_CALL(metrics, pcmon_metric,
		 require(pcmon_metric_find(list, list[i]->name) && list[i]->scale_denominator))
DEFINE_LIST_CALL(subscribers, pcmon_subscriber, check_string(list[i]->metrics))
DEFINE_LIST_CALL(samplers, pcmon_sampler, require(PCMON_HAS(list[i], PCMON_A_SAMPLER_SOCKET)))
DEFINE_LIST_CALL(boxes, pcmon_box, check_string(list[i]->type))

static void reset(struct pcmon *connection)
{
	require(pcmon_reset(connection, 0) <= 0);
}

static void check_series(const struct pcmon_series *series)
{
	static const struct pcmon_metric metrics[] = {
		{ .scale_numerator = 4, .scale_denominator = 1 },
		{ .scale_numerator = 1, .scale_denominator = 8, .flags = UINT32_MAX },
	};
	struct pcmon_value rate, total;
	struct pcmon_peaks peaks[2];
	const struct pcmon_metric *metric;

	require(series->request < ARRAY_SIZE(metrics));
	metric = &metrics[series->request];
	pcmon_series_rate(series, metric, NULL, &rate);
	pcmon_series_total(series, metric, NULL, &total);
	check_value(&rate);
	check_value(&total);
	pcmon_series_peaks(series, metric, NULL, &peaks[0]);
	pcmon_series_total_peaks(series, metric, NULL, &peaks[1]);
	for (size_t i = 0; i < ARRAY_SIZE(peaks); i++) {
		check_value(&peaks[i].peak);
		check_value(&peaks[i].above);
		check_value(&peaks[i].threshold);
	}
}

/* A failed read leaves the previous sample as it was, and the next read may succeed. */
static void read_samples(struct pcmon_subscription *subscription)
{
	const struct pcmon_sample *sample = NULL;
	int result = 0;

	while (result != -ESHUTDOWN && (unsent.size || pcmon_subscription_buffered(subscription))) {
		result = pcmon_subscription_read(subscription, -1, &sample);
		require(result != 0);
		for (uint32_t i = 0; sample && i < sample->series_count; i++)
			check_series(sample->series[i]);
	}
}

static void subscribe(struct pcmon *connection __attribute__((unused)))
{
	const struct pcmon_raw_event event = { .box_type = "cha" };
	const struct pcmon_threshold threshold = { .rate = 1 };
	struct pcmon_subscription *subscription;
	int result;

	require(!pcmon_subscription_new(RESOLUTION_NS, &subscription));
	pcmon_subscription_add_with_peaks(subscription, "metric", PCMON_MODE_SHARED, NULL, 0);
	pcmon_subscription_add_raw(subscription, &event, PCMON_MODE_SHARED, NULL, 0);
	do {
		pcmon_subscription_set_resolution(subscription, RESOLUTION_NS);
		pcmon_subscription_set_thresholds(subscription, &threshold, 1);
		result = pcmon_subscription_start(subscription);
	} while (result == -EBUSY);
	if (!result)
		read_samples(subscription);
	pcmon_subscription_free(subscription);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const calls[])(struct pcmon * connection) = {
		[PCMON_CMD_GET_INFO] = get_info,
		[PCMON_CMD_GET_NODES] = get_topology,
		[PCMON_CMD_GET_METRICS] = get_metrics,
		[PCMON_CMD_SUBSCRIBE] = subscribe,
		[PCMON_CMD_GET_SUBSCRIPTIONS] = get_subscribers,
		[PCMON_CMD_GET_SAMPLERS] = get_samplers,
		[PCMON_CMD_GET_BOXES] = get_boxes,
		[PCMON_CMD_RESET] = reset,
	};
	size_t command = size ? *data & ~ONE_DATAGRAM : 0;
	struct pcmon *connection;

	if (command >= ARRAY_SIZE(calls) || !calls[command])
		return 0;
	one_datagram = *data & ONE_DATAGRAM;
	unsent = (struct span){ (const char *)data + 1, size - 1 };
	require(!pcmon_connect(&connection));
	calls[command](connection);
	pcmon_disconnect(connection);
	return 0;
}
