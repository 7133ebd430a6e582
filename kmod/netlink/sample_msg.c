// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sample is written in one of two forms. In full, it is one or more parts, each a message with a
 * nest for each of its series. In a batch, a sample whose series were all exact is instead appended
 * to the previous message as a delta, of two u32 for each series. The uapi calls deltas steps.
 *
 * This is the module's hottest code after the timer, and a call of nla_put() costs about ten times
 * as much as storing the attribute. So the attributes that are always present are laid out as
 * structs, and reserve() checks the room for a whole struct at once. All others use nla_put().
 */

#include <linux/sizes.h>

#include "family.h"
#include "sample_msg.h"
#include "subscription/collector.h"
#include "unicast.h"

#define DATAGRAM_SIZE SKB_WITH_OVERHEAD(SZ_16K)

struct u32_attr {
	struct nlattr header;
	u32 value;
};

struct u64_attr {
	struct nlattr header;
	u64 value;
} __packed __aligned(NLA_ALIGNTO);

/* The attributes with which every part begins. */
struct sample_attrs {
	struct u64_attr subscription;
	struct u64_attr instance;
	struct u32_attr generation;
	struct u64_attr sequence;
	struct u32_attr part;
	struct u32_attr parts;
	struct u64_attr time;
	struct u64_attr period;
	struct u32_attr flags;
	struct u32_attr answered;
};

/* The header of a series' nest, and the attributes with which every series begins. */
struct series_attrs {
	struct nlattr nest;
	struct u32_attr request;
	struct u32_attr node;
	struct u32_attr counters;
	struct u64_attr count;
	struct u64_attr estimate;
	struct u64_attr wanted;
	struct u64_attr counted;
	struct u64_attr disturbed;
};

/* The attributes that every series with peaks has. */
struct peak_attrs {
	struct u64_attr peak;
	struct u64_attr window;
	struct u64_attr longest_window;
	struct u64_attr above;
	struct u64_attr above_estimate;
};

/**
 * struct cursor - how far the writing of a sample in full has got
 * @collector: The collector of the next series.
 * @series: The index of that series in the collector's set.
 * @left: How many series remain to be written.
 * @part: The number of the current part.
 * @parts: How many parts there are.
 */
struct cursor {
	struct pcmon_collector *collector;
	unsigned int series;
	unsigned int left;
	unsigned int part;
	unsigned int parts;
};

/*
 * The next two functions say how much room to allocate. If one of them were too small, samples
 * would fail with -EMSGSIZE, but nothing would be overrun.
 */

/* A part without series: its headers, its fixed attributes, RESOLUTION, and the header of STEPS. */
static size_t part_overhead(void)
{
	return nlmsg_total_size(GENL_HDRLEN) + sizeof(struct sample_attrs) +
	       nla_total_size(sizeof(u64)) + nla_total_size(0);
}

static size_t largest_series(const struct pcmon_sub_config *config)
{
	size_t size = sizeof(struct series_attrs);

	size += 2 * nla_total_size(sizeof(u32)); /* REASON and DISTURBANCE */
	size += 2 * nla_total_size(sizeof(u64)); /* UNSCHEDULED and LEVEL */
	if (config->resolution)
		size += sizeof(struct peak_attrs) + nla_total_size(sizeof(u64)); /* THRESHOLD */
	return size;
}

static unsigned int series_in_a_part(const struct pcmon_sub_config *config)
{
	return (DATAGRAM_SIZE - part_overhead()) / largest_series(config);
}

/* An inline nla_reserve_nohdr() that does not clear the room. Returns NULL if there is none. */
static __always_inline void *reserve(struct sk_buff *skb, unsigned int size)
{
	if (unlikely(skb_tailroom(skb) < (int)size))
		return NULL;
	return __skb_put(skb, size);
}

static __always_inline void set_u32(struct u32_attr *attr, u16 type, u32 value)
{
	attr->header = (struct nlattr){ .nla_len = sizeof(*attr), .nla_type = type };
	attr->value = value;
}

static __always_inline void set_u64(struct u64_attr *attr, u16 type, u64 value)
{
	attr->header = (struct nlattr){ .nla_len = sizeof(*attr), .nla_type = type };
	attr->value = value;
}

/* Fills in the lengths of the last message, to which nothing can then be added. */
static void close_message(struct pcmon_sample_msg *msg)
{
	if (!msg->header)
		return;
	if (msg->deltas)
		nla_nest_end(msg->skb, msg->deltas);
	nlmsg_end(msg->skb, msg->header);
	msg->header = NULL;
	msg->deltas = NULL;
}

/* Sends the datagram, if there is one, and counts its samples as sent or as lost. */
int pcmon_sample_msg_send(struct pcmon_sample_msg *msg)
{
	struct pcmon_reader *reader = msg->reader;
	int err;

	if (!msg->skb)
		return 0;
	close_message(msg);
	err = pcmon_unicast(msg->sock, msg->skb);
	if (err) {
		pcmon_reader_count_lost(reader, msg->samples);
	} else if (msg->samples) {
		WRITE_ONCE(reader->sent, reader->sent + msg->samples);
		reader->delivered_at = msg->time;
		WRITE_ONCE(reader->answered, msg->answered);
	}
	msg->skb = NULL;
	msg->samples = 0;
	return err;
}

/* Begins the message of a part that takes at most @size bytes, in a new datagram if need be. */
static int open_message(struct pcmon_sample_msg *msg, size_t size, bool batched, bool first_part)
{
	struct nlmsghdr *header;

	close_message(msg);
	if (msg->skb && skb_tailroom(msg->skb) < (int)size) {
		int err = pcmon_sample_msg_send(msg);

		/* If an earlier part of this sample was dropped, the others are of no use. */
		if (err && !first_part)
			return err;
	}
	if (!msg->skb)
		msg->skb = alloc_skb(batched ? DATAGRAM_SIZE : size, GFP_KERNEL | __GFP_NOWARN);
	if (!msg->skb)
		return -ENOMEM;
	header = (struct nlmsghdr *)skb_tail_pointer(msg->skb);
	if (!genlmsg_put(msg->skb, 0, 0, &pcmon_family, 0, PCMON_CMD_SAMPLE))
		return -EMSGSIZE;
	msg->header = header;
	return 0;
}

static int put_peaks(struct sk_buff *skb, const struct pcmon_collector *collector,
		     const struct pcmon_peak_tracker *tracker)
{
	const struct pcmon_peak_reading *reading = pcmon_collector_oldest_peak(collector, tracker);
	struct peak_attrs *attrs = reserve(skb, sizeof(*attrs));
	struct pcmon_peak peak = reading->peak;

	if (!attrs)
		return -EMSGSIZE;
	pcmon_peak_merge(&peak, &tracker->undelivered);
	set_u64(&attrs->peak, PCMON_A_SERIES_PEAK, peak.count);
	set_u64(&attrs->window, PCMON_A_SERIES_PEAK_WINDOW, peak.window);
	set_u64(&attrs->longest_window, PCMON_A_SERIES_LONGEST_WINDOW, peak.longest);
	set_u64(&attrs->above, PCMON_A_SERIES_ABOVE, reading->above);
	set_u64(&attrs->above_estimate, PCMON_A_SERIES_ABOVE_ESTIMATE, reading->above_estimate);
	if (reading->threshold)
		return pcmon_put_u64(skb, PCMON_A_SERIES_THRESHOLD, reading->threshold);
	return 0;
}

static int put_reasons(struct sk_buff *skb, const struct pcmon_reading *reading)
{
	const struct pcmon_totals *totals = &reading->totals;

	if (nla_put_u32(skb, PCMON_A_SERIES_REASON, reading->reasons.latest))
		return -EMSGSIZE;
	if (totals->unscheduled &&
	    pcmon_put_u64(skb, PCMON_A_SERIES_UNSCHEDULED, totals->unscheduled))
		return -EMSGSIZE;
	if (totals->disturbed > totals->unscheduled)
		return nla_put_u32(skb, PCMON_A_SERIES_DISTURBANCE, reading->reasons.disturbance);
	return 0;
}

/* Writes the attributes that only some series have. */
static noinline int put_extras(struct sk_buff *skb, const struct pcmon_collector *collector,
			       const struct pcmon_series *series,
			       const struct pcmon_reading *reading)
{
	if (reading->totals.disturbed && put_reasons(skb, reading))
		return -EMSGSIZE;
	if (series->gauge && pcmon_put_u64(skb, PCMON_A_SERIES_LEVEL, reading->level))
		return -EMSGSIZE;
	return series->tracker ? put_peaks(skb, collector, series->tracker) : 0;
}

static int put_series(struct sk_buff *skb, const struct pcmon_collector *collector,
		      struct pcmon_series *series, const struct pcmon_reading *reading)
{
	struct series_attrs *attrs = reserve(skb, sizeof(*attrs));
	const struct pcmon_totals totals = reading->totals;

	if (!attrs)
		return -EMSGSIZE;
	attrs->nest.nla_len = sizeof(*attrs);
	attrs->nest.nla_type = NLA_F_NESTED | PCMON_A_SAMPLE_SERIES;
	set_u32(&attrs->request, PCMON_A_SERIES_REQUEST, series->request);
	set_u32(&attrs->node, PCMON_A_SERIES_NODE, series->node);
	set_u32(&attrs->counters, PCMON_A_SERIES_COUNTERS, series->counters);
	set_u64(&attrs->count, PCMON_A_SERIES_COUNT, totals.count);
	set_u64(&attrs->estimate, PCMON_A_SERIES_ESTIMATE, totals.estimate);
	set_u64(&attrs->wanted, PCMON_A_SERIES_WANTED, totals.wanted);
	set_u64(&attrs->counted, PCMON_A_SERIES_COUNTED, totals.counted);
	set_u64(&attrs->disturbed, PCMON_A_SERIES_DISTURBED, totals.disturbed);
	if (totals.disturbed || series->gauge || series->tracker) {
		if (put_extras(skb, collector, series, reading))
			return -EMSGSIZE;
		nla_nest_end(skb, &attrs->nest);
	}
	series->written = totals;
	return 0;
}

/* Writes the next @count series, and moves the cursor past them. */
static int put_next_series(struct sk_buff *skb, struct cursor *cursor, unsigned int count)
{
	cursor->left -= count;
	while (count) {
		struct pcmon_collector *collector = cursor->collector;
		const struct pcmon_record *record = pcmon_ring_oldest(&collector->ring);
		unsigned int here = min(count, collector->set.count - cursor->series);
		struct pcmon_series *series = collector->set.series + cursor->series;
		const struct pcmon_reading *reading = record->readings + cursor->series;
		const struct pcmon_series *end = series + here;

		for (; series < end; series++, reading++)
			if (put_series(skb, collector, series, reading))
				return -EMSGSIZE;
		cursor->series += here;
		count -= here;
		if (count) {
			cursor->collector = list_next_entry(collector, list);
			cursor->series = 0;
		}
	}
	return 0;
}

static int put_sample_attrs(struct pcmon_sample_msg *msg, const struct pcmon_sample *sample,
			    const struct cursor *cursor)
{
	struct sample_attrs *attrs = reserve(msg->skb, sizeof(*attrs));

	if (!attrs)
		return -EMSGSIZE;
	set_u64(&attrs->subscription, PCMON_A_SAMPLE_SUBSCRIPTION, msg->reader->subscription_id);
	set_u64(&attrs->instance, PCMON_A_SAMPLE_INSTANCE, pcmon_machine.instance);
	set_u32(&attrs->generation, PCMON_A_SAMPLE_GENERATION, sample->generation);
	set_u64(&attrs->sequence, PCMON_A_SAMPLE_SEQUENCE, sample->sequence);
	set_u32(&attrs->part, PCMON_A_SAMPLE_PART, cursor->part);
	set_u32(&attrs->parts, PCMON_A_SAMPLE_PARTS, cursor->parts);
	set_u64(&attrs->time, PCMON_A_SAMPLE_TIME, sample->time);
	set_u64(&attrs->period, PCMON_A_SAMPLE_PERIOD, sample->period);
	set_u32(&attrs->flags, PCMON_A_SAMPLE_FLAGS, sample->flags);
	set_u32(&attrs->answered, PCMON_A_SAMPLE_ANSWERED, sample->answered);
	if (sample->resolution)
		return pcmon_put_u64(msg->skb, PCMON_A_SAMPLE_RESOLUTION, sample->resolution);
	return 0;
}

static int add_part(struct pcmon_sample_msg *msg, const struct pcmon_sample *sample,
		    struct cursor *cursor)
{
	const struct pcmon_sub_config *config = sample->config;
	unsigned int count = min(cursor->left, series_in_a_part(config));
	size_t size = part_overhead() + count * largest_series(config);
	int err = open_message(msg, size, config->batch, !cursor->part);

	if (err)
		return err;
	if (put_sample_attrs(msg, sample, cursor) || put_next_series(msg->skb, cursor, count)) {
		nlmsg_cancel(msg->skb, msg->header);
		msg->header = NULL;
		return -EMSGSIZE;
	}

	/* Without batches each part is a datagram. The caller sends the last one. */
	if (config->batch || cursor->part + 1 == cursor->parts)
		return 0;
	return pcmon_sample_msg_send(msg);
}

static int add_in_full(struct pcmon_sample_msg *msg, const struct pcmon_sample *sample)
{
	struct pcmon_collector *collector;
	struct cursor cursor = {};

	cursor.collector = list_first_entry(sample->collectors, struct pcmon_collector, list);
	list_for_each_entry(collector, sample->collectors, list)
		cursor.left += collector->set.count;
	msg->delta_size = (1 + 2 * cursor.left) * sizeof(u32);
	cursor.parts = DIV_ROUND_UP(max(cursor.left, 1U), series_in_a_part(sample->config));
	for (; cursor.part < cursor.parts; cursor.part++) {
		int err = add_part(msg, sample, &cursor);

		if (err)
			return err;
	}

	/* Deltas may follow only a sample of one part. */
	if (cursor.parts > 1)
		close_message(msg);
	msg->period = sample->period;
	msg->flags = sample->flags;
	msg->generation = sample->generation;
	return 0;
}

/* Writes a collector's share of a delta and returns its end, or NULL if a series does not suit. */
static u32 *put_delta(u32 *at, struct pcmon_collector *collector)
{
	const struct pcmon_reading *reading = pcmon_ring_oldest(&collector->ring)->readings;
	struct pcmon_series *series = collector->set.series, *end = series + collector->set.count;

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

/* Whether a sample follows the open message's latest, and differs only in its time and figures. */
static bool continues_message(const struct pcmon_sample_msg *msg, const struct pcmon_sample *sample)
{
	return msg->header && sample->sequence == msg->sequence + 1 &&
	       sample->period == msg->period && sample->flags == msg->flags &&
	       sample->answered == msg->answered && sample->generation == msg->generation &&
	       !upper_32_bits(sample->time - msg->time);
}

/*
 * Adds the sample as a delta, or returns false and leaves the datagram as it was. The delta has the
 * size that add_in_full() worked out, because the collectors cannot change during one delivery.
 */
static bool add_delta(struct pcmon_sample_msg *msg, const struct pcmon_sample *sample)
{
	struct pcmon_collector *collector;
	struct nlattr *deltas = msg->deltas;
	struct sk_buff *skb = msg->skb;
	unsigned int length = skb->len;
	u32 *at;

	if (!deltas)
		deltas = nla_reserve(skb, PCMON_A_SAMPLE_STEPS, 0);
	at = deltas ? reserve(skb, msg->delta_size) : NULL;
	if (!at)
		goto undo;
	*at++ = sample->time - msg->time;
	list_for_each_entry(collector, sample->collectors, list) {
		at = put_delta(at, collector);
		if (!at)
			goto undo;
	}
	msg->deltas = deltas;
	return true;

undo:
	skb_trim(skb, length);
	return false;
}

/* Writes a sample, and sends it unless it can wait for its batch. Fails if it was dropped. */
int pcmon_sample_msg_add(struct pcmon_sample_msg *msg, const struct pcmon_sample *sample)
{
	if (!continues_message(msg, sample) || !add_delta(msg, sample)) {
		int err = add_in_full(msg, sample);

		if (err) {
			pcmon_reader_count_lost(msg->reader, 1);
			return err;
		}
	}
	msg->samples++;
	msg->sequence = sample->sequence;
	msg->time = sample->time;
	msg->answered = sample->answered;
	if (sample->config->batch && !sample->awaited)
		return 0;
	return pcmon_sample_msg_send(msg);
}
