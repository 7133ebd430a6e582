/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the library's files share. Only connection.c and subscription.c touch a socket. */
#ifndef PCMON_INTERNAL_H
#define PCMON_INTERNAL_H

#include <errno.h>
#include <sys/socket.h>
#include <time.h>
#include <linux/genetlink.h>
#include <linux/netlink.h>

#include "pcmon.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t clock_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* error.c. Each sets the last error and returns the negative errno. */
int pcmon_fail(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
int pcmon_fail_errno(const char *action);
int pcmon_fail_memory(void);
int pcmon_fail_malformed(void);

/* wire.c: netlink messages. Buffers are aligned to four bytes, and nothing in them is trusted. */

struct span {
	const char *data;
	size_t size;
};

enum field_type {
	FIELD_UNKNOWN,
	FIELD_U32,
	FIELD_U64,
	FIELD_STRING,
	FIELD_FLAG,
};

/* Where an attribute goes in a struct. */
struct wire_field {
	uint16_t type, offset;
};

/* clang-format off */
#define FIELD(record, member)                                                \
	{ _Generic(((struct record *)0)->member, uint32_t: FIELD_U32,        \
		   uint64_t: FIELD_U64, const char *: FIELD_STRING),         \
	  offsetof(struct record, member) }
/* clang-format on */

struct schema {
	const struct wire_field *fields; /* indexed by attribute type, which is below 64 */
	size_t field_count;
	size_t size; /* of the struct */
	uint64_t required; /* a bit an attribute */
	/* Optional: adds what fields cannot express, in @room of at least @attributes.size + 1. */
	int (*finish)(void *record, struct span attributes, char *room);
};

#define BIT(attribute) (UINT64_C(1) << (attribute))
#define SCHEMA(record, table) \
	.fields = (table), .field_count = ARRAY_SIZE(table), .size = sizeof(struct record)

/* Takes the next attribute off @rest. Returns its type, 0 at the end, or a negative errno. */
static inline int wire_next_attribute(struct span *rest, struct span *payload)
{
	const struct nlattr *attribute = (const void *)rest->data;
	size_t step;

	if (!rest->size)
		return 0;
	if (rest->size < NLA_HDRLEN || attribute->nla_len < NLA_HDRLEN ||
	    attribute->nla_len > rest->size || !(attribute->nla_type & NLA_TYPE_MASK)) {
		pcmon_fail_malformed();
		return -EBADMSG;
	}
	*payload = (struct span){ rest->data + NLA_HDRLEN, attribute->nla_len - NLA_HDRLEN };
	step = NLA_ALIGN((size_t)attribute->nla_len);
	if (step > rest->size)
		step = rest->size;
	rest->data += step;
	rest->size -= step;
	return attribute->nla_type & NLA_TYPE_MASK;
}

struct message {
	uint16_t type, flags;
	uint32_t sequence;
	uint8_t command; /* 0 for a control message, such as NLMSG_DONE */
	struct span attributes;
};

/* Takes the next message off @rest. A refusal by the kernel is returned as its errno. */
int wire_next_message(struct span *rest, struct message *message);
/* Fills a struct whose strings then point into @attributes. @present may be NULL. */
int wire_parse(const struct schema *schema, struct span attributes, void *record,
	       uint64_t *present);
/* Makes a struct that starts with its @present mask and holds its strings: one block to free. */
int wire_new_record(const struct schema *schema, struct span attributes, void **record);

/* records.c */

extern const struct schema info_schema, node_schema, metric_schema, subscriber_schema,
	sampler_schema, box_schema;

struct record_list {
	void **items; /* ends with NULL */
	size_t count;
};

int record_list_append(struct record_list *list, const struct schema *schema,
		       struct span attributes);

/* link.c */
extern const struct schema link_change_schema;

/* topology.c. Takes over @nodes, even when it fails. */
int topology_build(struct pcmon_node **nodes, size_t count, struct pcmon_topology **topology);

/* value.c and peaks.c */

static inline double value_scaled(const struct pcmon_metric *metric, uint64_t count)
{
	return (double)count * (double)metric->scale_numerator / (double)metric->scale_denominator;
}

/* The busiest of some windows: see PCMON_A_SERIES_PEAK and on. */
struct busiest_window {
	uint64_t count, length_ns, longest_ns;
};

struct pcmon_peak_state {
	struct busiest_window latest, overall;
	uint64_t threshold, above_ns, above_before_ns;
	bool threshold_changed, threshold_ever_changed;
};

/* Takes over the peaks so far from the series' previous state, which may be NULL. */
void peaks_carry_on(struct pcmon_peak_state *state, const struct pcmon_peak_state *old);

/* stream.c: from a subscription's messages to whole samples. */

struct series_item {
	struct pcmon_series series;
	struct pcmon_peak_state peaks;
};

struct series_set {
	struct series_item *items;
	size_t count, capacity;
};

struct stream {
	uint64_t id, instance, resolution_ns, delay_ns;
	uint32_t request_count, first_generation;
	uint32_t samples_requested;
	bool awaits_answer; /* to the latest of those requests */
	bool ended;
	uint32_t end_cause;
	uint64_t partial_sequence;
	uint32_t next_part;
	struct series_set incoming, current;
	const struct pcmon_series **pointers;
	struct pcmon_sample sample;
	struct span steps; /* the samples that follow it, in the message that it came in */
};

/* Starts from the reply to SUBSCRIBE. */
int stream_start(struct stream *stream, struct span attributes, uint32_t request_count);
/* Returns 1 if @message completes stream->sample, 0 if not, or a negative errno. */
int stream_feed(struct stream *stream, const struct message *message);
/* Moves stream->sample on by one of stream->steps, which must not be empty. */
void stream_step(struct stream *stream);
int stream_fail_ended(const struct stream *stream);
void stream_release(struct stream *stream);

/* connection.c */

struct nl_msg;

struct pcmon {
	struct nl_sock *socket;
	int fd, family;
	struct span unread;
	uint32_t buffer[32768 / sizeof(uint32_t)]; /* the most that netlink puts in a datagram */
};

struct nl_msg *connection_new_request(struct pcmon *connection, int command, int flags,
				      size_t size);
int connection_send(struct pcmon *connection, struct nl_msg *request);
/* Not an errno, since the kernel may refuse with any of those. */
#define NOTHING_RECEIVED 1
/* Returns 0 with a message, or the above if @flags has MSG_DONTWAIT and none has come. */
int connection_receive(struct pcmon *connection, int flags, struct message *message);
/* Waits for the next message that answers @request. */
int connection_await(struct pcmon *connection, struct nl_msg *request, struct message *reply);

#endif
