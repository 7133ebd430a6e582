// SPDX-License-Identifier: GPL-2.0-only

#include <net/sock.h>

#include "family.h"
#include "sample_msg.h"

#define PARCEL_SIZE SKB_WITH_OVERHEAD(SZ_16K)

#define U32_SIZE (NLA_HDRLEN + sizeof(u32))
#define U64_SIZE (NLA_HDRLEN + sizeof(u64))
#define SAMPLE_HEAD_SIZE (NLMSG_HDRLEN + GENL_HDRLEN + 5 * U32_SIZE + 6 * U64_SIZE + NLA_HDRLEN)
#define SERIES_SIZE (NLA_HDRLEN + 5 * U32_SIZE + 7 * U64_SIZE)
#define PEAKS_SIZE (5 * U64_SIZE)

/* How far the writing of a sample has got. */
struct cursor {
	struct pcmon_feed *feed;
	unsigned int series;
	unsigned int left;
	unsigned int part;
	unsigned int parts;
};

static void count_samples(struct pcmon_subscription *sub, unsigned int samples, int err)
{
	if (err)
		WRITE_ONCE(sub->lost, sub->lost + samples);
	else
		WRITE_ONCE(sub->sent, sub->sent + samples);
}

static void close_message(struct pcmon_parcel *parcel)
{
	if (!parcel->message)
		return;
	if (parcel->steps)
		parcel->steps->nla_len = skb_tail_pointer(parcel->skb) - (u8 *)parcel->steps;
	nlmsg_end(parcel->skb, parcel->message);
	parcel->message = NULL;
	parcel->steps = NULL;
}

/*
 * netlink_unicast() finds a socket by its port, which may be a stranger's before we hear that the
 * subscriber has closed. So this goes straight to the socket, on which we hold a reference.
 */
static void enqueue(struct sock *sock, struct sk_buff *skb)
{
	/* A short batch must not take a whole parcel's share of the reader's buffer. */
	if (2 * skb_tailroom(skb) > (int)skb->truesize)
		pskb_expand_head(skb, 0, -skb_tailroom(skb), GFP_NOWAIT | __GFP_NOWARN);
	skb_set_owner_r(skb, sock);
	skb_queue_tail(&sock->sk_receive_queue, skb);
	sock->sk_data_ready(sock);
}

bool pcmon_parcel_has_room(const struct pcmon_subscription *sub)
{
	return sk_rmem_alloc_get(sub->sock) < READ_ONCE(sub->sock->sk_rcvbuf);
}

/* Takes over the datagram, and drops it if the subscriber's socket is full. */
int pcmon_send_to_subscriber(struct pcmon_subscription *sub, struct sk_buff *skb)
{
	if (!pcmon_parcel_has_room(sub)) {
		nlmsg_free(skb);
		return -ENOBUFS;
	}
	enqueue(sub->sock, skb);
	return 0;
}

int pcmon_parcel_send(struct pcmon_parcel *parcel)
{
	struct pcmon_subscription *sub = parcel->sub;
	int err;

	if (!parcel->skb)
		return 0;
	close_message(parcel);
	err = pcmon_send_to_subscriber(sub, parcel->skb);
	count_samples(sub, parcel->samples, err);
	if (!err && parcel->samples) {
		sub->delivered_at = parcel->time;
		WRITE_ONCE(sub->answered, parcel->answered);
	}
	parcel->skb = NULL;
	parcel->samples = 0;
	return err;
}

static void begin_message(struct pcmon_parcel *parcel, u8 command)
{
	parcel->message = (struct nlmsghdr *)skb_tail_pointer(parcel->skb);
	genlmsg_put(parcel->skb, 0, 0, &pcmon_family, 0, command);
}

/* Makes room for a sample's message of at most this size, headers included, and begins it. */
static int open_message(struct pcmon_parcel *parcel, size_t size, bool follows_part)
{
	close_message(parcel);
	if (parcel->skb && skb_tailroom(parcel->skb) < (int)size) {
		int err = pcmon_parcel_send(parcel);

		if (err && follows_part)
			return err;
	}
	if (!parcel->skb)
		parcel->skb = alloc_skb(parcel->sub->batch ? PARCEL_SIZE : size,
					GFP_KERNEL | __GFP_NOWARN);
	if (!parcel->skb)
		return -ENOMEM;
	begin_message(parcel, PCMON_CMD_SAMPLE);
	return 0;
}

/* The room is known to be there, and nla_put() would cost far more than these few stores. */
static __always_inline void *put_attribute(void *at, u16 type, u64 value, size_t size)
{
	*(struct nlattr *)at = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(at + NLA_HDRLEN, &value, size);
	return at + NLA_HDRLEN + size;
}

static void extend_to(struct sk_buff *skb, void *end)
{
	__skb_put(skb, (u8 *)end - skb_tail_pointer(skb));
}

static void *put_peaks(void *at, struct pcmon_feed *feed, const struct pcmon_meter *meter)
{
	const struct pcmon_meter_reading *reading = pcmon_feed_oldest_peaks(feed, meter);
	struct pcmon_peak peak = reading->peak;

	pcmon_peak_merge(&peak, &meter->undelivered);
	at = put_attribute(at, PCMON_A_SERIES_PEAK, peak.count, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_PEAK_WINDOW, peak.window, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_LONGEST_WINDOW, peak.longest, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_ABOVE, reading->above, sizeof(u64));
	if (reading->threshold)
		at = put_attribute(at, PCMON_A_SERIES_THRESHOLD, reading->threshold, sizeof(u64));
	return at;
}

static void *put_reasons(void *at, const struct pcmon_reading *reading)
{
	const struct pcmon_totals *totals = &reading->totals;

	at = put_attribute(at, PCMON_A_SERIES_REASON, reading->reasons.latest, sizeof(u32));
	if (totals->unscheduled)
		at = put_attribute(at, PCMON_A_SERIES_UNSCHEDULED, totals->unscheduled,
				   sizeof(u64));
	if (totals->disturbed > totals->unscheduled)
		at = put_attribute(at, PCMON_A_SERIES_DISTURBANCE, reading->reasons.disturbance,
				   sizeof(u32));
	return at;
}

static void *put_series(void *nest, struct pcmon_feed *feed, unsigned int index)
{
	const struct pcmon_reading *reading = &pcmon_feed_oldest(feed)->readings[index];
	const struct pcmon_totals *totals = &reading->totals;
	struct pcmon_series *series = &feed->series[index];
	void *at = nest + NLA_HDRLEN;

	at = put_attribute(at, PCMON_A_SERIES_REQUEST, series->request, sizeof(u32));
	at = put_attribute(at, PCMON_A_SERIES_NODE, series->node, sizeof(u32));
	at = put_attribute(at, PCMON_A_SERIES_COUNTERS, series->counters, sizeof(u32));
	at = put_attribute(at, PCMON_A_SERIES_COUNT, totals->count, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_ESTIMATE, totals->estimate, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_WANTED, totals->wanted, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_COUNTED, totals->counted, sizeof(u64));
	at = put_attribute(at, PCMON_A_SERIES_DISTURBED, totals->disturbed, sizeof(u64));
	if (totals->disturbed)
		at = put_reasons(at, reading);
	if (series->gauge)
		at = put_attribute(at, PCMON_A_SERIES_LEVEL, reading->level, sizeof(u64));
	if (series->meter)
		at = put_peaks(at, feed, series->meter);
	*(struct nlattr *)nest = (struct nlattr){ at - nest, NLA_F_NESTED | PCMON_A_SAMPLE_SERIES };
	series->written = *totals;
	return at;
}

static size_t series_size(const struct pcmon_subscription *sub)
{
	return SERIES_SIZE + (sub->resolution ? PEAKS_SIZE : 0);
}

static unsigned int series_a_part(const struct pcmon_subscription *sub)
{
	return (PARCEL_SIZE - SAMPLE_HEAD_SIZE) / series_size(sub);
}

static int add_part(struct pcmon_parcel *parcel, const struct pcmon_record *head,
		    struct cursor *cursor)
{
	struct pcmon_subscription *sub = parcel->sub;
	unsigned int count = min(cursor->left, series_a_part(sub));
	int err = open_message(parcel, SAMPLE_HEAD_SIZE + count * series_size(sub), cursor->part);
	void *at;

	if (err)
		return err;
	at = skb_tail_pointer(parcel->skb);
	at = put_attribute(at, PCMON_A_SAMPLE_SUBSCRIPTION, sub->id, sizeof(u64));
	at = put_attribute(at, PCMON_A_SAMPLE_INSTANCE, pcmon_machine.instance, sizeof(u64));
	at = put_attribute(at, PCMON_A_SAMPLE_GENERATION, head->generation, sizeof(u32));
	at = put_attribute(at, PCMON_A_SAMPLE_SEQUENCE, sub->sequence, sizeof(u64));
	at = put_attribute(at, PCMON_A_SAMPLE_PART, cursor->part, sizeof(u32));
	at = put_attribute(at, PCMON_A_SAMPLE_PARTS, cursor->parts, sizeof(u32));
	at = put_attribute(at, PCMON_A_SAMPLE_TIME, head->time, sizeof(u64));
	at = put_attribute(at, PCMON_A_SAMPLE_PERIOD, head->period, sizeof(u64));
	at = put_attribute(at, PCMON_A_SAMPLE_FLAGS, head->flags, sizeof(u32));
	at = put_attribute(at, PCMON_A_SAMPLE_ANSWERED, head->answered, sizeof(u32));
	if (head->resolution)
		at = put_attribute(at, PCMON_A_SAMPLE_RESOLUTION, head->resolution, sizeof(u64));
	for (cursor->left -= count; count; count--, cursor->series++) {
		for (; cursor->series == cursor->feed->series_count; cursor->series = 0)
			cursor->feed = list_next_entry(cursor->feed, list);
		at = put_series(at, cursor->feed, cursor->series);
	}
	extend_to(parcel->skb, at);
	return sub->batch || cursor->part + 1 == cursor->parts ? 0 : pcmon_parcel_send(parcel);
}

static int add_in_full(struct pcmon_parcel *parcel, const struct pcmon_record *head)
{
	struct pcmon_subscription *sub = parcel->sub;
	struct cursor cursor = { .feed = list_first_entry(&sub->feeds, struct pcmon_feed, list) };
	struct pcmon_feed *feed;
	int err = 0;

	list_for_each_entry(feed, &sub->feeds, list)
		cursor.left += feed->series_count;
	parcel->step_size = (1 + 2 * cursor.left) * sizeof(u32);
	cursor.parts = DIV_ROUND_UP(cursor.left ?: 1, series_a_part(sub));
	for (; !err && cursor.part < cursor.parts; cursor.part++)
		err = add_part(parcel, head, &cursor);
	if (cursor.parts > 1)
		close_message(parcel);
	parcel->period = head->period;
	parcel->flags = head->flags;
	parcel->generation = head->generation;
	return err;
}

/* Returns where the feed's share of a step ends, or NULL unless all its series were exact. */
static u32 *put_step(u32 *at, struct pcmon_feed *feed)
{
	const struct pcmon_reading *reading = pcmon_feed_oldest(feed)->readings;
	struct pcmon_series *series = feed->series, *end = series + feed->series_count;

	for (; series < end; series++, reading++) {
		struct pcmon_totals *written = &series->written;
		u64 count = reading->totals.count - written->count;
		u64 time = reading->totals.counted - written->counted;

		if (series->gauge || upper_32_bits(count | time) ||
		    reading->totals.estimate - written->estimate != count ||
		    reading->totals.wanted - written->wanted != time)
			return NULL;
		*written = reading->totals;
		*at++ = count;
		*at++ = time;
	}
	return at;
}

/* Adds the sample as a step from the one before, if it can be told that way. */
static bool add_step(struct pcmon_parcel *parcel, const struct pcmon_record *head)
{
	struct pcmon_subscription *sub = parcel->sub;
	struct sk_buff *skb = parcel->skb;
	struct pcmon_feed *feed;
	u32 *at;

	if (!parcel->message || sub->sequence != parcel->sequence + 1 ||
	    head->period != parcel->period || head->flags != parcel->flags ||
	    head->answered != parcel->answered || head->generation != parcel->generation ||
	    upper_32_bits(head->time - parcel->time) ||
	    skb_tailroom(skb) < (int)(NLA_HDRLEN + parcel->step_size))
		return false;
	at = (u32 *)(skb_tail_pointer(skb) + (parcel->steps ? 0 : NLA_HDRLEN));
	*at++ = head->time - parcel->time;
	list_for_each_entry(feed, &sub->feeds, list) {
		at = put_step(at, feed);
		if (!at)
			return false;
	}
	if (!parcel->steps) {
		parcel->steps = (struct nlattr *)skb_tail_pointer(skb);
		parcel->steps->nla_type = PCMON_A_SAMPLE_STEPS;
	}
	extend_to(skb, at);
	return true;
}

int pcmon_parcel_add(struct pcmon_parcel *parcel, const struct pcmon_record *head)
{
	int err = add_step(parcel, head) ? 0 : add_in_full(parcel, head);

	if (err) {
		count_samples(parcel->sub, 1, err);
		return err;
	}
	parcel->samples++;
	parcel->sequence = parcel->sub->sequence;
	parcel->time = head->time;
	parcel->answered = head->answered;
	return parcel->sub->batch && !head->awaited ? 0 : pcmon_parcel_send(parcel);
}

/* Even to a full socket, whose reader would otherwise wait for ever once it has caught up. */
void pcmon_parcel_send_end(struct pcmon_subscription *sub, enum pcmon_end_cause cause)
{
	struct pcmon_parcel parcel = { .sub = sub };
	void *at;

	parcel.skb = alloc_skb(SAMPLE_HEAD_SIZE, GFP_KERNEL | __GFP_NOFAIL);
	begin_message(&parcel, PCMON_CMD_END);
	at = skb_tail_pointer(parcel.skb);
	at = put_attribute(at, PCMON_A_END_SUBSCRIPTION, sub->id, sizeof(u64));
	at = put_attribute(at, PCMON_A_END_INSTANCE, pcmon_machine.instance, sizeof(u64));
	at = put_attribute(at, PCMON_A_END_CAUSE, cause, sizeof(u32));
	extend_to(parcel.skb, at);
	close_message(&parcel);
	enqueue(sub->sock, parcel.skb);
}
