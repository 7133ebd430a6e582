// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each socket collects on its own, and may skip a deadline if its timer is late or slowed. A sample
 * needs a record from every socket, so this file first drops the records that have no counterpart.
 * That loses no counts, because the figures are cumulative.
 */

#include "delivery.h"

static struct pcmon_collector *first_collector(const struct pcmon_delivery *delivery)
{
	return list_first_entry(delivery->collectors, struct pcmon_collector, list);
}

/* Frees a collector's oldest record. If the reader did not get it, its peaks go with the next. */
static void consume_oldest(struct pcmon_delivery *delivery, struct pcmon_collector *collector,
			   bool delivered)
{
	const struct pcmon_record *record = pcmon_ring_oldest(&collector->ring);
	struct pcmon_peak_tracker *tracker;

	if (record->awaited && record->answered != delivery->reader->answered)
		delivery->consumer.answer_lost(&delivery->consumer);
	pcmon_for_each_peak_tracker(tracker, &collector->peaks) {
		if (delivered)
			tracker->undelivered = (struct pcmon_peak){};
		else
			pcmon_peak_merge(&tracker->undelivered,
					 &pcmon_collector_oldest_peak(collector, tracker)->peak);
	}
	pcmon_ring_consume(&collector->ring);
}

/* Returns the next sequence number. Deadlines that passed without a sample leave a gap. */
static u64 number_sample(struct pcmon_delivery *delivery, u64 deadline, u64 period, bool requested)
{
	u64 missed = 0;

	if (!requested && deadline > delivery->deadline) {
		missed = (deadline - delivery->deadline - 1) / period;
		delivery->deadline = deadline;
	}
	delivery->sequence += missed + 1;
	pcmon_reader_count_lost(delivery->reader, missed);
	WRITE_ONCE(delivery->period, period);
	return delivery->sequence;
}

/* Sends the oldest record of every collector as one sample. */
static void send_sample(struct pcmon_delivery *delivery)
{
	struct pcmon_collector *collector = first_collector(delivery);
	const struct pcmon_record *first = pcmon_ring_oldest(&collector->ring);
	struct pcmon_sample sample = {
		.config = delivery->config,
		.collectors = delivery->collectors,
		.time = first->time,
		.period = first->period,
		.resolution = first->resolution,
		.flags = first->flags,
		.answered = first->answered,
		.awaited = first->awaited,
	};
	u64 deadline = first->deadline;
	int err;

	list_for_each_entry_continue(collector, delivery->collectors, list) {
		const struct pcmon_record *record = pcmon_ring_oldest(&collector->ring);

		deadline = min(deadline, record->deadline);
		sample.time = min(sample.time, record->time);
		sample.period = max(sample.period, record->period);
		sample.resolution = max(sample.resolution, record->resolution);
		sample.flags |= record->flags;
		sample.awaited |= record->awaited;
		if ((s32)(record->answered - sample.answered) < 0)
			sample.answered = record->answered;
	}
	if (pcmon_link_watch_is_behind(delivery->link_watch, sample.time))
		pcmon_link_watch_check_all(delivery->link_watch);
	sample.generation = READ_ONCE(delivery->generation);
	sample.sequence = number_sample(delivery, deadline, sample.period, first->requested);
	err = delivery->reader->ops->add_sample(delivery->reader, &sample);
	list_for_each_entry(collector, delivery->collectors, list)
		consume_oldest(delivery, collector, !err);
}

/*
 * Whether a record is too old to be in one sample with another socket's record. A regular record
 * matches any that is due within its period. A slowed record also matches any that fell due while
 * it was being collected, because a faster socket may have dropped its earlier ones by then.
 */
static bool is_older(const struct pcmon_record *record, const struct pcmon_record *other)
{
	if (record->requested || other->requested)
		return record->deadline < other->deadline;
	if (record->flags & PCMON_SAMPLE_SLOWED && record->finished_at >= other->deadline)
		return false;
	return record->deadline + record->period <= other->deadline;
}

/* Drops the records that another socket has skipped. Returns whether a whole sample is waiting. */
static bool align_collectors(struct pcmon_delivery *delivery)
{
	struct pcmon_record latest = {};
	u64 target;

	if (list_is_singular(delivery->collectors))
		return pcmon_ring_backlog(&first_collector(delivery)->ring);
	do {
		struct pcmon_collector *collector;

		target = latest.deadline;
		list_for_each_entry(collector, delivery->collectors, list) {
			const struct pcmon_ring *ring = &collector->ring;

			for (;;) {
				if (!pcmon_ring_backlog(ring))
					return false;
				if (!is_older(pcmon_ring_oldest(ring), &latest))
					break;
				consume_oldest(delivery, collector, false);
			}
			if (pcmon_ring_oldest(ring)->deadline > latest.deadline)
				latest = *pcmon_ring_oldest(ring);
		}
	} while (latest.deadline != target);
	return true;
}

void pcmon_delivery_work(struct work_struct *work)
{
	struct pcmon_delivery *delivery = container_of(work, struct pcmon_delivery, consumer.work);
	struct pcmon_collector *collector;

	while (align_collectors(delivery)) {
		send_sample(delivery);
		cond_resched();
	}
	delivery->reader->ops->flush(delivery->reader);

	/* A ring that is full is waiting for a slower socket. Make room for a record to match it. */
	list_for_each_entry(collector, delivery->collectors, list)
		if (pcmon_ring_backlog(&collector->ring) == collector->ring.depth)
			consume_oldest(delivery, collector, false);
}

/* Sends every whole sample that is waiting, and returns when that is done. */
void pcmon_delivery_flush(struct pcmon_delivery *delivery)
{
	queue_work(pcmon_machine.queue, &delivery->consumer.work);
	flush_work(&delivery->consumer.work);
}

/* Empties the rings. The collectors must be stopped, and delivery flushed. */
void pcmon_delivery_discard(struct pcmon_delivery *delivery)
{
	struct pcmon_collector *collector;

	list_for_each_entry(collector, delivery->collectors, list)
		while (pcmon_ring_backlog(&collector->ring))
			consume_oldest(delivery, collector, false);
}
