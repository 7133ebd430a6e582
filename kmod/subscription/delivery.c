// SPDX-License-Identifier: GPL-2.0-only
/* Joins the sockets' records into samples, and numbers them. Process context. */

#include "netlink/sample_msg.h"

/* The peaks of a record that did not reach the reader go with the next. */
static void discard_oldest(struct pcmon_feed *feed, bool delivered)
{
	const struct pcmon_record *record = pcmon_feed_oldest(feed);
	struct pcmon_meter *meter;

	if (record->awaited && record->answered != feed->sub->answered)
		pcmon_subscription_lose_answer(feed->sub);
	pcmon_for_each_meter(meter, feed) {
		if (delivered)
			meter->undelivered = (struct pcmon_peak){};
		else
			pcmon_peak_merge(&meter->undelivered,
					 &pcmon_feed_oldest_peaks(feed, meter)->peak);
	}
	/* Pairs with the acquire in begin_record(). */
	smp_store_release(&feed->tail, feed->tail + 1);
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
static void send_sample(struct pcmon_subscription *sub, struct pcmon_parcel *parcel)
{
	struct pcmon_feed *feed = list_first_entry(&sub->feeds, struct pcmon_feed, list);
	struct pcmon_record head = *pcmon_feed_oldest(feed);
	int err;

	list_for_each_entry_continue(feed, &sub->feeds, list) {
		const struct pcmon_record *record = pcmon_feed_oldest(feed);

		head.deadline = min(head.deadline, record->deadline);
		head.time = min(head.time, record->time);
		head.period = max(head.period, record->period);
		head.resolution = max(head.resolution, record->resolution);
		head.flags |= record->flags;
		head.awaited |= record->awaited;
		if ((s32)(record->answered - head.answered) < 0)
			head.answered = record->answered;
	}
	if (pcmon_link_watch_is_behind(&sub->link_watch, head.time))
		pcmon_link_watch_check_all(sub);
	head.generation = READ_ONCE(sub->generation);
	number_sample(sub, &head);
	err = pcmon_parcel_add(parcel, &head);
	list_for_each_entry(feed, &sub->feeds, list)
		discard_oldest(feed, !err);
}

/*
 * A slowed socket's record stands for its whole period, so another socket may be a little late. If
 * it took even longer to collect, a faster socket has nothing left from that period.
 */
static bool is_older(const struct pcmon_record *record, const struct pcmon_record *other)
{
	if (record->requested || other->requested)
		return record->deadline < other->deadline;
	if (record->flags & PCMON_SAMPLE_SLOWED && record->finished_at >= other->deadline)
		return false;
	return record->deadline + record->period <= other->deadline;
}

/* Discards the records that another socket has skipped. Returns whether a whole sample is left. */
static bool align_feeds(struct pcmon_subscription *sub)
{
	struct pcmon_record latest = {};
	u64 target;

	if (list_is_singular(&sub->feeds))
		return pcmon_feed_backlog(list_first_entry(&sub->feeds, struct pcmon_feed, list));
	do {
		struct pcmon_feed *feed;

		target = latest.deadline;
		list_for_each_entry(feed, &sub->feeds, list) {
			for (;; discard_oldest(feed, false)) {
				if (!pcmon_feed_backlog(feed))
					return false;
				if (!is_older(pcmon_feed_oldest(feed), &latest))
					break;
			}
			if (pcmon_feed_oldest(feed)->deadline > latest.deadline)
				latest = *pcmon_feed_oldest(feed);
		}
	} while (latest.deadline != target);
	return true;
}

void pcmon_deliver(struct work_struct *work)
{
	struct pcmon_subscription *sub = container_of(work, struct pcmon_subscription, delivery);
	struct pcmon_parcel parcel = { .sub = sub };
	struct pcmon_feed *feed;

	while (align_feeds(sub)) {
		send_sample(sub, &parcel);
		cond_resched();
	}
	pcmon_parcel_send(&parcel);

	/* While a slower socket is awaited, keep room for the record that will match its next. */
	list_for_each_entry(feed, &sub->feeds, list)
		if (pcmon_feed_backlog(feed) == feed->depth)
			discard_oldest(feed, false);
}

/* Once the feeds are stopped and delivery is flushed: what is left lacks another socket's share. */
void pcmon_discard_records(struct pcmon_subscription *sub)
{
	struct pcmon_feed *feed;

	list_for_each_entry(feed, &sub->feeds, list)
		while (pcmon_feed_backlog(feed))
			discard_oldest(feed, false);
}
