// SPDX-License-Identifier: GPL-2.0-only

#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "hw/box_update.h"
#include "sampler/sampler.h"
#include "sampler/box_job.h"
#include "sampler/hw_event.h"
#include "collector.h"
#include "sampler/on_demand.h"
#include "sampler/box_schedule.h"

/* The ring holds what falls due while delivery waits this long for a CPU. */
#define RING_NS (32 * NSEC_PER_MSEC)
#define LEAST_DEPTH 4
#define LARGEST_RING SZ_2M /* but for the least depth */

/* After a requested sample, the next waits this many times its cost: others keep their budget. */
#define REQUEST_PAUSE 20

#define LEAST_STALL_NS (2 * NSEC_PER_MSEC) /* the default budget's pauses are shorter */

static struct pcmon_feed *feed_of(struct pcmon_job *job)
{
	return container_of(job, struct pcmon_feed, job);
}

static u64 next_due(const struct pcmon_feed *feed)
{
	u64 request = max(feed->requested_at, feed->requests_wait_until);

	return min(request, feed->deadline);
}

static void advance_deadline(struct pcmon_feed *feed)
{
	u64 period = pcmon_load_period(&feed->job.load);

	if (period > feed->period)
		feed->deadline -= (feed->deadline - feed->sub->epoch) % period;
	feed->deadline += period;
	feed->period = period;
}

/* Boxes that are read further apart than this would weigh unequally in a sum. */
static u64 stall_ns(const struct pcmon_feed *feed)
{
	return max_t(u64, feed->period / 4, LEAST_STALL_NS);
}

/* Settles which sample is due. It gets a record unless the ring is full, and is then lost. */
static void begin_record(struct pcmon_feed *feed, u64 now)
{
	struct pcmon_record header = { .time = now, .period = feed->period };
	unsigned int i;

	header.requested = feed->deadline > now;
	if (header.requested) {
		header.deadline = feed->requested_at;
		feed->requests_wait_until = now + REQUEST_PAUSE * feed->job.load.cost;
	} else {
		if (now - feed->deadline >= feed->period)
			feed->deadline = now - (now - feed->deadline) % feed->period;
		header.deadline = feed->deadline;
		advance_deadline(feed);
	}
	if (feed->requested_at <= header.deadline && !feed->awaits_start) {
		feed->requested_at = PCMON_NEVER;
		feed->answered = feed->request_number;
		header.awaited = true;
	}
	header.answered = feed->answered;
	if (header.period > feed->sub->interval)
		header.flags |= PCMON_SAMPLE_SLOWED;
	feed->stale_before =
		max3(header.deadline, feed->stepped_at + 1, now - min(now, stall_ns(feed)));

	/* Pairs with the release in discard_oldest() of delivery.c. */
	if (feed->head - smp_load_acquire(&feed->tail) == feed->depth) {
		if (header.awaited)
			pcmon_subscription_lose_answer(feed->sub);
		return;
	}
	feed->record = pcmon_feed_record(feed, feed->head);
	*feed->record = header;
	for (i = 0; i < feed->series_count; i++)
		feed->record->readings[i] =
			(struct pcmon_reading){ .totals = feed->series[i].offset,
						.reasons = feed->series[i].reasons };
	for (i = feed->series_count - feed->idle_count; i < feed->series_count; i++)
		pcmon_add_idle_time(&feed->record->readings[i].totals, &feed->series[i],
				    feed->series[i].since, now);
}

/* In a slowed feed the budget itself makes long pauses, and a second pass would never fit. */
static bool has_stalled(const struct pcmon_feed *feed, u64 now)
{
	return feed->period == feed->sub->interval && now - feed->stepped_at > stall_ns(feed);
}

/* Starts over as if the timer had been late. Once at most, so that every record is finished. */
static void drop_stalled_record(struct pcmon_feed *feed)
{
	if (feed->record->awaited)
		feed->requested_at = min(feed->requested_at, feed->record->deadline);
	if (!feed->record->requested)
		feed->deadline = feed->record->deadline;
	feed->record = NULL;
	feed->next_term = 0;
	feed->begun_again = true;
}

static struct pcmon_box *next_box(struct pcmon_job *job)
{
	struct pcmon_feed *feed = feed_of(job);

	return feed->next_term < feed->term_count ? feed->terms[feed->next_term].box : NULL;
}

/* Another reader can have a box read at any time, but that must not show on the beat. */
static const struct pcmon_totals *totals_for(const struct pcmon_feed *feed,
					     const struct pcmon_term *term)
{
	const struct pcmon_subscription *sub = feed->sub;
	struct pcmon_hw_event *hw_event = term->hw_event;

	if (!sub->on_beat ||
	    !pcmon_is_sensitive(&sub->requests[feed->series[term->series].request]))
		return &hw_event->counts.totals;
	if (hw_event->beat < feed->record->deadline) {
		hw_event->beat = feed->record->deadline;
		hw_event->at_beat = hw_event->counts.totals;
	}
	return &hw_event->at_beat;
}

static void collect_box(struct pcmon_feed *feed, struct pcmon_box *box, u64 now)
{
	const struct pcmon_term *term = &feed->terms[feed->next_term];
	const struct pcmon_term *end = &feed->terms[feed->term_count];
	struct pcmon_record *record = feed->record;

	/* Feeds with one deadline share one reading. */
	if (box->sampled_at < feed->stale_before)
		pcmon_box_sample(box, now);
	if (record->requested)
		pcmon_box_scale(box);
	if (pcmon_has_on_demand(box))
		pcmon_on_demand_sample(box);

	for (; term < end && term->box == box; term++) {
		struct pcmon_reading *reading = &record->readings[term->series];
		const struct pcmon_counts *counts = &term->hw_event->counts;

		pcmon_totals_add(&reading->totals, totals_for(feed, term));
		reading->level = counts->level;
		pcmon_reasons_merge(&reading->reasons, &counts->reasons);
	}
	feed->next_term = term - feed->terms;
}

/* A batch goes once waiting for the next record would take too long, or the ring is half full. */
static bool should_deliver(struct pcmon_feed *feed, const struct pcmon_record *record)
{
	if (feed->deadline <= feed->deliver_by && !record->awaited &&
	    feed->head - READ_ONCE(feed->tail) < feed->depth / 2)
		return false;
	feed->deliver_by = feed->sub->batch ? feed->deadline + feed->sub->batch : 0;
	return true;
}

static void publish_record(struct pcmon_feed *feed)
{
	struct pcmon_record *record = feed->record;

	record->finished_at = feed->stepped_at;
	if (pcmon_sampler_has_long_slices(pcmon_sampler_of(feed->socket)))
		record->flags |= PCMON_SAMPLE_LONG_SLICES;
	if (feed->meters.count) {
		record->resolution = pcmon_meters_take(feed, record);
		if (record->resolution > feed->sub->resolution)
			record->flags |= PCMON_SAMPLE_COARSE_PEAKS;
	}
	/* Pairs with the acquire in pcmon_feed_backlog(). */
	smp_store_release(&feed->head, feed->head + 1);
	if (should_deliver(feed, record))
		queue_work(pcmon_machine.queue, &feed->sub->delivery);
}

static void start_from_record(struct pcmon_feed *feed)
{
	struct pcmon_meter *meter;
	unsigned int i;

	for (i = 0; i < feed->series_count; i++)
		pcmon_totals_subtract(&feed->series[i].offset, &feed->record->readings[i].totals);
	pcmon_for_each_meter(meter, feed) {
		meter->windows.peak = (struct pcmon_peak){};
		meter->windows.above = 0;
	}
	WRITE_ONCE(feed->awaits_start, false);
}

/* Hard interrupt context. */
static bool collect_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_feed *feed = feed_of(job);

	if (feed->record && !feed->begun_again && has_stalled(feed, now)) {
		drop_stalled_record(feed);
		return false;
	}
	if (!feed->record)
		begin_record(feed, now);
	feed->stepped_at = now;
	if (feed->record) {
		if (next_box(job))
			collect_box(feed, next_box(job), now);
		if (next_box(job))
			return false;
		if (feed->awaits_start)
			start_from_record(feed);
		else
			publish_record(feed);
	}
	feed->record = NULL;
	feed->next_term = 0;
	feed->begun_again = false;
	job->due = next_due(feed);
	return true;
}

static const struct pcmon_job_ops collect_ops = { next_box, collect_step };

static int create_ring(struct pcmon_feed *feed)
{
	u64 depth = roundup_pow_of_two((RING_NS + feed->sub->batch) / feed->sub->interval ?: 1);

	feed->record_size = sizeof(struct pcmon_record) +
			    feed->series_count * sizeof(struct pcmon_reading) +
			    feed->meters.count * sizeof(struct pcmon_meter_reading);
	while (depth * feed->record_size > LARGEST_RING)
		depth /= 2;
	feed->depth = max_t(u64, depth, LEAST_DEPTH);
	feed->ring = kvcalloc(feed->depth, feed->record_size, GFP_KERNEL_ACCOUNT);
	return feed->ring ? 0 : -ENOMEM;
}

struct pcmon_feed *pcmon_feed_create(struct pcmon_subscription *sub, struct pcmon_socket *socket)
{
	struct pcmon_feed *feed = kzalloc(sizeof(*feed), GFP_KERNEL_ACCOUNT);
	int err;

	if (!feed)
		return ERR_PTR(-ENOMEM);
	feed->sub = sub;
	feed->socket = socket;
	feed->requested_at = PCMON_NEVER;
	feed->period = sub->interval;
	pcmon_job_init(&feed->job, &collect_ops, sub->interval);

	err = pcmon_feed_resolve(feed);
	if (!err)
		err = pcmon_feed_add_idle_series(feed, pcmon_feed_on(sub, socket));
	if (!err)
		err = pcmon_meters_create(feed);
	if (!err)
		err = create_ring(feed);
	if (!err)
		return feed;
	pcmon_feed_put_events(feed);
	pcmon_feed_free(feed);
	return ERR_PTR(err);
}

/* The subscription's current feed on that socket, or NULL. */
struct pcmon_feed *pcmon_feed_on(const struct pcmon_subscription *sub,
				 const struct pcmon_socket *socket)
{
	struct pcmon_feed *feed;

	list_for_each_entry(feed, &sub->feeds, list)
		if (feed->socket == socket)
			return feed;
	return NULL;
}

/*
 * The series with the node and request of @like, or NULL. Series seldom change their order, so the
 * search starts at @hint, which is left at the one that was found.
 */
struct pcmon_series *pcmon_feed_find_series(const struct pcmon_feed *feed,
					    const struct pcmon_series *like, unsigned int *hint)
{
	unsigned int tried;

	for (tried = 0; tried < feed->series_count; tried++, ++*hint) {
		if (*hint >= feed->series_count)
			*hint = 0;
		if (feed->series[*hint].node == like->node &&
		    feed->series[*hint].request == like->request)
			return &feed->series[*hint];
	}
	return NULL;
}

void pcmon_feed_put_events(struct pcmon_feed *feed)
{
	const struct pcmon_term *term;

	for (term = feed->terms; term < feed->terms + feed->term_count; term++)
		pcmon_hw_event_put(term->box, term->hw_event, term->priority);
}

void pcmon_feed_free(struct pcmon_feed *feed)
{
	kvfree(feed->ring);
	kvfree(feed->meters.items);
	kvfree(feed->terms);
	kvfree(feed->series);
	kfree(feed);
}

static void schedule_here(void *data)
{
	struct pcmon_feed *feed = data;

	pcmon_sampler_set_job(pcmon_sampler_of(feed->socket), &feed->job, next_due(feed));
}

static void start_here(void *feed)
{
	schedule_here(feed);
	pcmon_meters_start(feed);
}

void pcmon_feed_start(struct pcmon_feed *feed, u64 deadline)
{
	feed->deadline = feed->awaits_start ? feed->sub->start : deadline;
	pcmon_socket_call(feed->socket, start_here, feed);
}

struct request_call {
	struct pcmon_feed *feed;
	u64 when;
};

static void request_here(void *data)
{
	struct request_call *call = data;

	call->feed->requested_at = call->when;
	call->feed->request_number = call->feed->sub->samples_requested;
	if (!call->feed->record)
		schedule_here(call->feed);
}

void pcmon_feed_request_sample(struct pcmon_feed *feed, u64 when)
{
	struct request_call call = { feed, when };

	pcmon_socket_call(feed->socket, request_here, &call);
}

static void stop_here(void *data)
{
	struct pcmon_feed *feed = data;

	pcmon_sampler_set_job(pcmon_sampler_of(feed->socket), &feed->job, PCMON_NEVER);
	pcmon_sampler_set_job(pcmon_sampler_of(feed->socket), &feed->meters.job, PCMON_NEVER);
}

void pcmon_feed_stop(struct pcmon_feed *feed)
{
	pcmon_socket_call(feed->socket, stop_here, feed);
}
