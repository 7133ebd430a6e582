// SPDX-License-Identifier: GPL-2.0-only
/* From the rings to the reader's socket. Process context; it never waits for the reader. */

#include <net/sock.h>

#include "feed.h"
#include "netlink.h"

#define SERIES_A_PART 144 /* keeps a part within 16 KiB */

#define U32_SIZE (NLA_HDRLEN + sizeof(u32))
#define U64_SIZE (NLA_HDRLEN + sizeof(u64))
#define SAMPLE_HEAD_SIZE (4 * U32_SIZE + 5 * U64_SIZE)
#define SERIES_SIZE (NLA_HDRLEN + 4 * U32_SIZE + 6 * U64_SIZE)

/* How far the sending of a sample has got. */
struct cursor {
	struct pcmon_feed *feed;
	unsigned int series;
	unsigned int left;
	unsigned int part;
	unsigned int parts;
};

static struct sk_buff *start_message(u8 command, size_t size)
{
	struct sk_buff *skb = genlmsg_new(size, GFP_KERNEL | __GFP_NOWARN);

	if (skb)
		genlmsg_put(skb, 0, 0, &pcmon_family, 0, command);
	return skb;
}

static int send_message(struct pcmon_subscription *sub, struct sk_buff *skb, int err)
{
	/* The port of a closed socket may be a stranger's before we hear of the close. */
	if (err || sock_flag(sub->sock, SOCK_DEAD)) {
		nlmsg_free(skb);
		return err ? -EMSGSIZE : -ECONNREFUSED;
	}
	nlmsg_end(skb, nlmsg_hdr(skb));
	return genlmsg_unicast(&init_net, skb, sub->port);
}

/* The series are most of a message, and nla_put() would cost far more than these few stores. */
static __always_inline void *put_attribute(void *at, u16 type, u64 value, size_t size)
{
	*(struct nlattr *)at = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(at + NLA_HDRLEN, &value, size);
	return at + NLA_HDRLEN + size;
}

static int put_series(struct sk_buff *skb, const struct pcmon_series *series,
		      const struct pcmon_reading *reading)
{
	const struct pcmon_totals *totals = &reading->totals;
	void *nest = skb_tail_pointer(skb), *at = nest + NLA_HDRLEN;

	if (skb_tailroom(skb) < (int)SERIES_SIZE)
		return -EMSGSIZE;
	at = put_attribute(at, PCMON_A_SERIES_REQUEST, series->request, sizeof(u32));
	at = put_attribute(at, PCMON_A_SERIES_NODE, series->node, sizeof(u32));
	at = put_attribute(at, PCMON_A_SERIES_COUNTERS, series->counters, sizeof(u32));
	at = put_attribute(at, PCMON_A_SERIES_COUNT, totals->count, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_ESTIMATE, totals->estimate, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_WANTED, totals->wanted, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_COUNTED, totals->counted, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_DISTURBED, totals->disturbed, sizeof(u64));
	if (totals->disturbed)
		at = put_attribute(at, PCMON_A_SERIES_REASON, reading->reason, sizeof(u32));
	if (series->gauge)
		at = put_attribute(at, PCMON_A_SERIES_LEVEL, reading->level, sizeof(u64));
	*(struct nlattr *)nest = (struct nlattr){ at - nest, NLA_F_NESTED | PCMON_A_SAMPLE_SERIES };
	__skb_put(skb, at - nest);
	return 0;
}

static int send_part(struct pcmon_subscription *sub, const struct pcmon_record *head,
		     struct cursor *at)
{
	unsigned int count = min_t(unsigned int, at->left, SERIES_A_PART);
	struct sk_buff *skb =
		start_message(PCMON_CMD_SAMPLE, SAMPLE_HEAD_SIZE + count * SERIES_SIZE);
	int err;

	if (!skb)
		return -ENOMEM;
	err = pcmon_put_u64(skb, PCMON_A_SAMPLE_SUBSCRIPTION, sub->id) ||
	      pcmon_put_u64(skb, PCMON_A_SAMPLE_INSTANCE, pcmon_machine.instance) ||
	      nla_put_u32(skb, PCMON_A_SAMPLE_GENERATION, sub->generation) ||
	      pcmon_put_u64(skb, PCMON_A_SAMPLE_SEQUENCE, sub->sequence) ||
	      nla_put_u32(skb, PCMON_A_SAMPLE_PART, at->part) ||
	      nla_put_u32(skb, PCMON_A_SAMPLE_PARTS, at->parts) ||
	      pcmon_put_u64(skb, PCMON_A_SAMPLE_TIME, head->time) ||
	      pcmon_put_u64(skb, PCMON_A_SAMPLE_PERIOD, head->period) ||
	      nla_put_u32(skb, PCMON_A_SAMPLE_FLAGS, head->flags);
	for (at->left -= count; !err && count; count--, at->series++) {
		for (; at->series == at->feed->series_count; at->series = 0)
			at->feed = list_next_entry(at->feed, list);
		err = put_series(skb, &at->feed->series[at->series],
				 &pcmon_feed_oldest(at->feed)->readings[at->series]);
	}
	return send_message(sub, skb, err);
}

/* Deadlines that passed without a sample leave a gap in the numbers. */
static void number_sample(struct pcmon_subscription *sub, const struct pcmon_record *head)
{
	u64 missed = 0;

	if (!head->requested && head->deadline > sub->deadline) {
		missed = (head->deadline - sub->deadline - 1) / head->period;
		sub->deadline = head->deadline;
	}
	sub->sequence += missed + 1;
	WRITE_ONCE(sub->lost, sub->lost + missed);
	WRITE_ONCE(sub->period, head->period);
}

/* Sends the oldest record of every feed as one sample. */
static void send_sample(struct pcmon_subscription *sub)
{
	struct cursor at = { .feed = list_first_entry(&sub->feeds, struct pcmon_feed, list) };
	struct pcmon_record head = *pcmon_feed_oldest(at.feed);
	struct pcmon_feed *feed;
	int err = 0;

	list_for_each_entry(feed, &sub->feeds, list) {
		const struct pcmon_record *record = pcmon_feed_oldest(feed);

		head.deadline = min(head.deadline, record->deadline);
		head.time = min(head.time, record->time);
		head.period = max(head.period, record->period);
		head.flags |= record->flags;
		at.left += feed->series_count;
	}
	number_sample(sub, &head);
	for (at.parts = DIV_ROUND_UP(at.left ?: 1, SERIES_A_PART); !err && at.part < at.parts;
	     at.part++)
		err = send_part(sub, &head, &at);
	if (err)
		WRITE_ONCE(sub->lost, sub->lost + 1);
	else
		WRITE_ONCE(sub->sent, sub->sent + 1);
}

/* A slowed socket's record stands for its whole period, so another socket may be a little late. */
static bool is_older(const struct pcmon_record *record, const struct pcmon_record *other)
{
	if (record->requested || other->requested)
		return record->deadline < other->deadline;
	return record->deadline + record->period <= other->deadline;
}

/* Discards the records that another socket has skipped. Returns whether a whole sample is left. */
static bool align_feeds(struct pcmon_subscription *sub)
{
	struct pcmon_record latest = {};
	u64 target;

	do {
		struct pcmon_feed *feed;

		target = latest.deadline;
		list_for_each_entry(feed, &sub->feeds, list) {
			const struct pcmon_record *record;

			while ((record = pcmon_feed_oldest(feed)) && is_older(record, &latest))
				pcmon_feed_discard_oldest(feed);
			if (!record)
				return false;
			if (record->deadline > latest.deadline)
				latest = *record;
		}
	} while (latest.deadline != target);
	return true;
}

void pcmon_deliver(struct work_struct *work)
{
	struct pcmon_subscription *sub = container_of(work, struct pcmon_subscription, delivery);
	struct pcmon_feed *feed;

	while (align_feeds(sub)) {
		send_sample(sub);
		list_for_each_entry(feed, &sub->feeds, list)
			pcmon_feed_discard_oldest(feed);
		cond_resched();
	}

	/* While a slower socket is awaited, keep room for the record that will match its next. */
	list_for_each_entry(feed, &sub->feeds, list)
		if (pcmon_feed_is_full(feed))
			pcmon_feed_discard_oldest(feed);
}

void pcmon_deliver_end(struct pcmon_subscription *sub, enum pcmon_end_cause cause)
{
	struct sk_buff *skb = start_message(PCMON_CMD_END, 2 * U64_SIZE + U32_SIZE);

	if (skb)
		send_message(
			sub, skb,
			pcmon_put_u64(skb, PCMON_A_END_SUBSCRIPTION, sub->id) ||
				pcmon_put_u64(skb, PCMON_A_END_INSTANCE, pcmon_machine.instance) ||
				nla_put_u32(skb, PCMON_A_END_CAUSE, cause));
}
