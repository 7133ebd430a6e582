// SPDX-License-Identifier: GPL-2.0-only
/*
 * The job that fills a collector's records, and the calls that start and stop it.
 *
 * A pass begins a record, collects one box in each step, and publishes the record after the last
 * box. Everything up to collect_step() runs in the timer, with interrupts off.
 */

#include <linux/slab.h>

#include "collector.h"
#include "memory.h"
#include "hw/box_update.h"
#include "sampler/box_job.h"
#include "sampler/on_demand.h"
#include "sampler/sampler.h"

/*
 * After a requested sample, the next one waits for this many times the cost of a pass. A reader
 * that keeps asking then cannot use up the budget of the others.
 */
#define REQUEST_PAUSE 20

/* A shorter gap between two steps is no stall. The default budget pauses for less than this. */
#define LEAST_STALL_NS (2 * NSEC_PER_MSEC)

static struct pcmon_collector *collector_of(struct pcmon_job *job)
{
	return container_of(job, struct pcmon_collector, job);
}

static u64 next_due(const struct pcmon_collector *collector)
{
	u64 request = max(collector->requested_at, collector->requests_wait_until);

	return min(request, collector->deadline);
}

/*
 * Sets the next deadline. If the budget has lengthened the period, the deadline is first moved back
 * to a multiple of the new period, so that sockets with the same period keep the same deadlines.
 */
static void advance_deadline(struct pcmon_collector *collector)
{
	u64 period = pcmon_load_period(&collector->job.load);

	if (period > collector->period)
		collector->deadline -=
			(collector->deadline - collector->set.config->epoch) % period;
	collector->deadline += period;
	collector->period = period;
}

/*
 * The longest gap that is allowed between the reads of two boxes for one record. After a longer
 * one, the boxes of a sum would cover noticeably different spans.
 */
static u64 stall_ns(const struct pcmon_collector *collector)
{
	return max_t(u64, collector->period / 4, LEAST_STALL_NS);
}

static void begin_readings(struct pcmon_reading *readings, const struct pcmon_series_set *set,
			   u64 now)
{
	const struct pcmon_series *series = set->series;
	unsigned int i, count = set->count;

	/* An initialiser would first clear each reading, which costs more than the copy. */
	for (i = 0; i < count; i++) {
		readings[i].totals = series[i].offset;
		readings[i].reasons = series[i].reasons;
		readings[i].level = 0;
	}
	for (i = count - set->idle_count; i < count; i++)
		pcmon_add_idle_time(&readings[i].totals, &series[i], series[i].since, now);
}

/*
 * Works out which sample is due, and starts its record from the offsets of the series. If the ring
 * is full, the sample is lost, and collector->record stays NULL.
 */
static void begin_record(struct pcmon_collector *collector, u64 now)
{
	const struct pcmon_series_set *set = &collector->set;
	struct pcmon_record header = { .time = now, .period = collector->period };

	header.requested = collector->deadline > now;
	if (header.requested) {
		header.deadline = collector->requested_at;
		collector->requests_wait_until = now + REQUEST_PAUSE * collector->job.load.cost;
	} else {
		/* A timer that is late skips the deadlines that it has missed. */
		if (now - collector->deadline >= collector->period)
			collector->deadline = now - (now - collector->deadline) % collector->period;
		header.deadline = collector->deadline;
		advance_deadline(collector);
	}
	if (collector->requested_at <= header.deadline && !collector->awaits_start) {
		collector->requested_at = PCMON_NEVER;
		collector->answered = collector->request_number;
		header.awaited = true;
	}
	header.answered = collector->answered;
	if (header.period > set->config->interval)
		header.flags |= PCMON_SAMPLE_SLOWED;
	collector->stale_before = max3(header.deadline, collector->stepped_at + 1,
				       now - min(now, stall_ns(collector)));

	collector->record = pcmon_ring_reserve(&collector->ring);
	if (!collector->record) {
		if (header.awaited)
			collector->consumer->answer_lost(collector->consumer);
		return;
	}
	*collector->record = header;
	begin_readings(collector->record->readings, set, now);
	if (collector->sources.count)
		pcmon_sources_begin(&collector->sources, collector->record, now);
}

/*
 * Whether the pass was interrupted for too long. A slowed collector is exempt: the budget itself
 * causes its long pauses, and would not allow a second pass. So is one that waits for its sources.
 */
static bool has_stalled(const struct pcmon_collector *collector, u64 now)
{
	return collector->period == collector->set.config->interval &&
	       now - collector->stepped_at > stall_ns(collector) &&
	       collector->next_input < collector->sources.own_inputs;
}

/*
 * Abandons the record, so that the next step begins it again as if the timer had been late. This is
 * done at most once for a record, so that every pass ends.
 */
static void drop_stalled_record(struct pcmon_collector *collector)
{
	if (collector->record->awaited)
		collector->requested_at = min(collector->requested_at, collector->record->deadline);
	if (!collector->record->requested)
		collector->deadline = collector->record->deadline;
	collector->record = NULL;
	collector->next_input = 0;
	collector->restarted = true;
}

static struct pcmon_box *next_box(struct pcmon_job *job)
{
	struct pcmon_collector *collector = collector_of(job);

	if (collector->next_input == collector->sources.own_inputs)
		return NULL;
	return collector->set.inputs[collector->next_input].box;
}

/* Brings one box up to date, and adds its inputs to their series in the record. */
static void collect_box(struct pcmon_collector *collector, struct pcmon_box *box, u64 now)
{
	const struct pcmon_series_input *input = &collector->set.inputs[collector->next_input];
	const struct pcmon_series_input *end = pcmon_inputs_end(&collector->set);
	struct pcmon_record *record = collector->record;

	/* Collectors with the same deadline share one reading of the box. */
	if (box->sampled_at < collector->stale_before) {
		if (record->requested)
			pcmon_box_sample(box, now);
		else
			pcmon_box_sample_totals(box, now);
	}
	if (record->requested)
		pcmon_box_scale(box);
	if (pcmon_has_on_demand(box))
		pcmon_on_demand_sample(box);

	input = pcmon_add_inputs(record->readings, 0, input, end, record->deadline);
	collector->next_input = input - collector->set.inputs;
}

/*
 * Records wait for their batch until the next one would come too late, the reader is waiting for
 * one, or the ring is half full. Without batches, each record is delivered at once.
 */
static bool should_deliver(struct pcmon_collector *collector, const struct pcmon_record *record)
{
	u64 batch;

	if (collector->deadline <= collector->deliver_by && !record->awaited &&
	    !pcmon_ring_is_half_full(&collector->ring))
		return false;
	batch = collector->set.config->batch;
	collector->deliver_by = batch ? collector->deadline + batch : 0;
	return true;
}

static void publish_record(struct pcmon_collector *collector)
{
	struct pcmon_record *record = collector->record;

	record->finished_at = collector->stepped_at;
	if (pcmon_sampler_has_long_slices(pcmon_sampler_of(collector->set.socket)))
		record->flags |= PCMON_SAMPLE_LONG_SLICES;
	if (collector->peaks.count) {
		record->resolution = pcmon_peaks_take(&collector->peaks,
						      pcmon_ring_peaks(&collector->ring, record),
						      record->requested);
		if (record->resolution > collector->set.config->resolution)
			record->flags |= PCMON_SAMPLE_COARSE_PEAKS;
	}
	pcmon_ring_publish(&collector->ring);
	if (should_deliver(collector, record))
		queue_work(pcmon_machine.queue, &collector->consumer->work);
}

/* After a delayed start, makes the first record the zero of every series. */
static void start_from_record(struct pcmon_collector *collector)
{
	unsigned int i;

	for (i = 0; i < collector->set.count; i++)
		pcmon_totals_subtract(&collector->set.series[i].offset,
				      &collector->record->readings[i].totals);
	pcmon_peaks_clear(&collector->peaks);
	WRITE_ONCE(collector->awaits_start, false);
}

static bool collect_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_collector *collector = collector_of(job);

	if (collector->record && !collector->restarted && has_stalled(collector, now)) {
		drop_stalled_record(collector);
		return false;
	}
	if (!collector->record)
		begin_record(collector, now);
	collector->stepped_at = now;
	if (collector->record) {
		if (next_box(job))
			collect_box(collector, next_box(job), now);
		if (next_box(job))
			return false;
		if (collector->sources.count &&
		    !pcmon_sources_finish(&collector->sources, collector->record)) {
			job->due = PCMON_WAITING;
			return false;
		}
		if (collector->awaits_start)
			start_from_record(collector);
		else
			publish_record(collector);
	}
	collector->record = NULL;
	collector->next_input = 0;
	collector->restarted = false;
	job->due = next_due(collector);
	return true;
}

static const struct pcmon_job_ops collect_ops = { .peek = next_box, .step = collect_step };

/*
 * Returns a stopped collector, whose events are registered with the sampler but not yet scheduled,
 * or an ERR_PTR(). @previous is the collector that it will replace, or NULL.
 */
struct pcmon_collector *pcmon_collector_create(const struct pcmon_sub_config *config,
					       struct pcmon_socket *socket,
					       struct pcmon_consumer *consumer,
					       const struct pcmon_collector *previous)
{
	struct pcmon_collector *collector = pcmon_reader_calloc(1, sizeof(*collector));
	int err;

	if (!collector)
		return ERR_PTR(-ENOMEM);
	collector->consumer = consumer;
	collector->set.config = config;
	collector->set.socket = socket;
	collector->requested_at = PCMON_NEVER;
	collector->period = config->interval;
	pcmon_job_init(&collector->job, &collect_ops, config->interval,
		       config->own_periods ? PCMON_WEIGHT_RECORDING : PCMON_WEIGHT_USUAL);

	err = pcmon_series_resolve(&collector->set, previous ? &previous->set : NULL);
	if (err)
		goto fail;
	err = pcmon_peaks_init(&collector->peaks, &collector->set);
	if (err)
		goto fail;
	err = pcmon_sources_init(&collector->sources, &collector->set, &collector->job);
	if (err)
		goto fail;
	err = pcmon_ring_init(&collector->ring, collector->set.count, collector->peaks.count,
			      config->interval, config->batch);
	if (err)
		goto fail;
	return collector;

fail:
	pcmon_series_put_events(&collector->set);
	pcmon_collector_free(collector);
	return ERR_PTR(err);
}

/* Frees a stopped collector. Its events must have been put. */
void pcmon_collector_free(struct pcmon_collector *collector)
{
	pcmon_ring_free(&collector->ring);
	pcmon_sources_free(&collector->sources);
	pcmon_peaks_free(&collector->peaks);
	pcmon_series_free(&collector->set);
	kvfree(collector);
}

/* Returns the collector of a list that is on this socket, or NULL. */
struct pcmon_collector *pcmon_collector_on(const struct list_head *collectors,
					   const struct pcmon_socket *socket)
{
	struct pcmon_collector *collector;

	list_for_each_entry(collector, collectors, list)
		if (collector->set.socket == socket)
			return collector;
	return NULL;
}

/* This and the other functions whose names end in _here run on the socket's CPU. */
static void schedule_here(struct pcmon_collector *collector)
{
	pcmon_sampler_set_job(pcmon_sampler_of(collector->set.socket), &collector->job,
			      next_due(collector));
}

static bool has_other_rotating_box(const struct pcmon_series_set *set)
{
	const struct pcmon_series_input *input;

	for (input = set->inputs; input < pcmon_inputs_end(set); input++)
		if (pcmon_box_rotates(input->box) && !pcmon_box_is_stack(input->box))
			return true;
	return false;
}

static void start_here(void *data)
{
	struct pcmon_collector *collector = data;

	schedule_here(collector);
	pcmon_sources_set_running(&collector->sources, true);
	pcmon_peaks_start(&collector->peaks);
}

void pcmon_collector_start(struct pcmon_collector *collector, u64 deadline)
{
	collector->deadline = collector->awaits_start ? collector->set.config->start : deadline;
	if (has_other_rotating_box(&collector->set))
		collector->job.paces_since = collector->set.config->start;
	pcmon_socket_call(collector->set.socket, start_here, collector);
}

struct request_call {
	struct pcmon_collector *collector;
	u64 when;
	u32 number;
};

static void request_here(void *data)
{
	struct request_call *call = data;

	call->collector->requested_at = call->when;
	call->collector->request_number = call->number;
	/* A pass that is under way sets the next due time itself when it ends. */
	if (!call->collector->record)
		schedule_here(call->collector);
}

/* Asks for a record at the time @when, which answers the reader's requests up to @number. */
void pcmon_collector_request_sample(struct pcmon_collector *collector, u64 when, u32 number)
{
	struct request_call call = { .collector = collector, .when = when, .number = number };

	pcmon_socket_call(collector->set.socket, request_here, &call);
}

static void stop_here(void *data)
{
	struct pcmon_collector *collector = data;

	pcmon_sampler_set_job(pcmon_sampler_of(collector->set.socket), &collector->job,
			      PCMON_NEVER);
	pcmon_sources_set_running(&collector->sources, false);
	pcmon_peaks_stop(&collector->peaks);
}

void pcmon_collector_stop(struct pcmon_collector *collector)
{
	pcmon_socket_call(collector->set.socket, stop_here, collector);
}
