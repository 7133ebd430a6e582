/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A collector is one socket's share of a subscription. Its job runs in that socket's timer: at each
 * deadline it reads the boxes, adds up the inputs of each series into a record, and leaves the
 * record in a ring. Times are in ns.
 */
#ifndef PCMON_COLLECTOR_H
#define PCMON_COLLECTOR_H

#include <linux/workqueue.h>

#include "peak_tracker.h"
#include "ring.h"
#include "series.h"
#include "source.h"

/**
 * struct pcmon_consumer - whoever takes the records of a subscription's collectors
 * @work: The timer queues this when records should be delivered.
 * @answer_lost: Called, in any context, when a record that answers a sample request is dropped.
 */
struct pcmon_consumer {
	struct work_struct work;
	void (*answer_lost)(struct pcmon_consumer *consumer);
};

/**
 * struct pcmon_collector - one socket's share of a subscription
 * @list: Its place in the subscription's list.
 * @consumer: Who takes its records.
 * @set: Its series, with the subscription's settings and the socket.
 * @peaks: The peak trackers of those series.
 * @sources: The boxes that it reads at their own periods.
 * @ring: The records that wait for delivery.
 * @job: The job that collects the records. While that runs, this and the members below change only
 *	on the socket's CPU.
 * @deadline: When the next regular sample is due.
 * @period: The time between the previous deadline and that one.
 * @deliver_by: When the records that wait for their batch must be delivered.
 * @requested_at: When a requested sample is due, or PCMON_NEVER.
 * @requests_wait_until: No requested sample is taken before this time, which limits their cost.
 * @request_number: The number of the reader's latest sample request, counted from 1.
 * @answered: The number of the latest sample request for which a record was begun.
 * @awaits_start: The subscription starts in the future. The first record is then not delivered, but
 *	becomes the zero of the series.
 * @record: The record that is being filled, or NULL between passes.
 * @next_input: The index of the input with which the pass goes on.
 * @stepped_at: When the job last ran a step.
 * @stale_before: A box that was last read before this time is read again for the record.
 * @restarted: The pass has stalled once, and was begun again.
 */
struct pcmon_collector {
	struct list_head list;
	struct pcmon_consumer *consumer;
	struct pcmon_series_set set;
	struct pcmon_peaks peaks;
	struct pcmon_sources sources;
	struct pcmon_ring ring;

	struct pcmon_job job;
	u64 deadline;
	u64 period;
	u64 deliver_by;
	u64 requested_at;
	u64 requests_wait_until;
	u32 request_number;
	u32 answered;
	bool awaits_start;
	struct pcmon_record *record;
	unsigned int next_input;
	u64 stepped_at;
	u64 stale_before;
	bool restarted;
};

/* These run under the machine's lock. */
struct pcmon_collector *pcmon_collector_create(const struct pcmon_sub_config *config,
					       struct pcmon_socket *socket,
					       struct pcmon_consumer *consumer,
					       const struct pcmon_collector *previous);
void pcmon_collector_free(struct pcmon_collector *collector);
struct pcmon_collector *pcmon_collector_on(const struct list_head *collectors,
					   const struct pcmon_socket *socket);
void pcmon_collector_start(struct pcmon_collector *collector, u64 deadline);
void pcmon_collector_request_sample(struct pcmon_collector *collector, u64 when, u32 number);
void pcmon_collector_stop(struct pcmon_collector *collector);

/* For delivery: what the oldest record in the ring holds for one tracker. */
static inline const struct pcmon_peak_reading *
pcmon_collector_oldest_peak(const struct pcmon_collector *collector,
			    const struct pcmon_peak_tracker *tracker)
{
	const struct pcmon_ring *ring = &collector->ring;

	return &pcmon_ring_peaks(ring,
				 pcmon_ring_oldest(ring))[tracker - collector->peaks.trackers];
}

#endif
