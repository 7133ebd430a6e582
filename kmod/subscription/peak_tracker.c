// SPDX-License-Identifier: GPL-2.0-only

#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "hw/box_update.h"
#include "sampler/sampler.h"
#include "collector.h"

static struct pcmon_feed *feed_of(struct pcmon_job *job)
{
	return container_of(job, struct pcmon_feed, meters.job);
}

/* All that the meter's counters have seen, also of turns that no estimate has yet taken in. */
static __always_inline void add_up(const struct pcmon_meter *meter, u64 *count, u64 *counted)
{
	const struct pcmon_term *term;

	*count = 0;
	*counted = 0;
	for (term = meter->terms; term < meter->terms + meter->counters; term++) {
		const struct pcmon_counts *counts = &term->hw_event->counts;

		*count += counts->totals.count + counts->count;
		*counted += counts->totals.counted + counts->counted;
	}
}

static __always_inline void advance(struct pcmon_meter *meter, u64 resolution, bool must_end)
{
	u64 count, counted;

	add_up(meter, &count, &counted);
	pcmon_windows_advance(&meter->windows, count, counted, resolution * meter->counters,
			      READ_ONCE(meter->counts_threshold), must_end);
}

/* Windows end on multiples of their length, so that readers of one resolution share their reads. */
static u64 next_window(struct pcmon_meters *meters, u64 now)
{
	meters->period = pcmon_load_period(&meters->job.load);
	meters->longest_period = max(meters->longest_period, meters->period);
	return now - now % meters->period + meters->period;
}

static struct pcmon_box *next_box(struct pcmon_job *job)
{
	struct pcmon_meters *meters = &feed_of(job)->meters;

	return meters->next < meters->active ? meters->items[meters->next].terms->box : NULL;
}

/* Hard interrupt context. */
static bool meter_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_meters *meters = &feed_of(job)->meters;
	struct pcmon_meter *meter = &meters->items[meters->next];
	const struct pcmon_meter *end = &meters->items[meters->active];
	struct pcmon_box *box = meter->terms->box;

	if (box->sampled_at < job->due)
		pcmon_box_sample(box, now);
	do {
		advance(meter, job->load.interval, !meter->aligned);
		meter->aligned = true;
		meters->next++;
	} while (++meter < end && meter->terms->box == box);
	if (next_box(job))
		return false;
	meters->next = 0;
	job->due = next_window(meters, now);
	return true;
}

static const struct pcmon_job_ops meter_ops = { next_box, meter_step };

/* While a port is empty, its peak is a measured zero. */
static void add_idle_window(const struct pcmon_feed *feed, struct pcmon_meter *meter)
{
	u64 length = feed->sub->resolution * meter->counters;

	pcmon_peak_merge(&meter->windows.peak, &(struct pcmon_peak){ 0, length, length });
}

/* Moves the peaks since the last record into this one. Returns the coarsest resolution meanwhile. */
u64 pcmon_meters_take(struct pcmon_feed *feed, struct pcmon_record *record)
{
	struct pcmon_meter_reading *readings = pcmon_record_meters(feed, record);
	u64 resolution = feed->meters.longest_period;
	struct pcmon_meter *meter;

	pcmon_for_each_meter(meter, feed) {
		if (!meter->terms) {
			add_idle_window(feed, meter);
		} else if (record->requested) {
			/* It may be the last, and then no later one would have the open window. */
			advance(meter, feed->sub->resolution, true);
		}
		*readings++ = (struct pcmon_meter_reading){
			.peak = meter->windows.peak,
			.above = meter->windows.above,
			.threshold = READ_ONCE(meter->threshold),
		};
		meter->windows.peak = (struct pcmon_peak){};
	}
	feed->meters.longest_period = feed->meters.period;
	return resolution;
}

/*
 * Opens the feed's windows here. Those of the feed that it replaces are left with where they began,
 * counted from here, for pcmon_meter_inherit().
 */
void pcmon_meters_set_origin(struct pcmon_feed *feed, struct pcmon_feed *previous,
			     const struct pcmon_box *box)
{
	struct pcmon_meter *meter;
	u64 count, counted;

	pcmon_for_each_meter(meter, feed)
		if (meter->terms && meter->terms->box == box)
			add_up(meter, &meter->windows.count, &meter->windows.counted);
	if (!previous)
		return;
	pcmon_for_each_meter(meter, previous) {
		if (!meter->terms || meter->terms->box != box)
			continue;
		add_up(meter, &count, &counted);
		meter->windows.count -= count;
		meter->windows.counted -= counted;
	}
}

void pcmon_meters_start(struct pcmon_feed *feed)
{
	struct pcmon_meters *meters = &feed->meters;

	if (meters->active)
		pcmon_sampler_set_job(pcmon_sampler_of(feed->socket), &meters->job,
				      next_window(meters, ktime_get_ns()));
}

static u64 threshold_at(const struct pcmon_subscription *sub, u32 node)
{
	const struct pcmon_threshold *threshold;
	u64 rate = 0;

	for (threshold = sub->thresholds; threshold < sub->thresholds + sub->threshold_count;
	     threshold++) {
		if (threshold->node == node)
			return threshold->rate;
		if (!threshold->node)
			rate = threshold->rate;
	}
	return rate;
}

void pcmon_meters_set_thresholds(struct pcmon_feed *feed)
{
	struct pcmon_meter *meter;

	pcmon_for_each_meter(meter, feed) {
		const struct pcmon_series *series = &feed->series[meter->series];
		const struct cpudb_event *event =
			feed->sub->requests[series->request].metric_def.events;
		u64 rate = threshold_at(feed->sub, series->node);
		u64 counts = mul_u64_u32_div(rate, pcmon_event_divisor(event),
					     (event->scale ?: 1) * meter->counters);

		WRITE_ONCE(meter->threshold, rate);
		WRITE_ONCE(meter->counts_threshold, rate ? max_t(u64, counts, 1) : 0);
		cond_resched();
	}
}

/* Carries on from the same series' meter in a stopped feed, or from NULL for a new series. */
void pcmon_meter_inherit(const struct pcmon_feed *feed, struct pcmon_meter *meter,
			 const struct pcmon_meter *old)
{
	if (old) {
		meter->aligned = old->aligned && old->terms;
		meter->windows.count += old->windows.count;
		meter->windows.counted += old->windows.counted;
		meter->windows.above = old->windows.above;
		meter->windows.peak = old->windows.peak;
		meter->undelivered = old->undelivered;
	}
	if (!old || !old->terms)
		add_idle_window(feed, meter);

	/* The port has been emptied, so nothing else would end its open window. */
	if (!meter->terms)
		pcmon_windows_advance(&meter->windows, 0, 0,
				      feed->sub->resolution * meter->counters,
				      meter->counts_threshold, true);
}

static bool has_peaks(const struct pcmon_feed *feed, const struct pcmon_series *series)
{
	return feed->sub->requests[series->request].peaks;
}

static void add_meter(struct pcmon_feed *feed, unsigned int index, const struct pcmon_term *terms)
{
	struct pcmon_series *series = &feed->series[index];

	if (series->meter || !has_peaks(feed, series))
		return;
	series->meter = &feed->meters.items[feed->meters.count++];
	series->meter->terms = terms;
	series->meter->series = index;
	series->meter->counters = series->counters;
}

/* Once the feed has its series and terms. */
int pcmon_meters_create(struct pcmon_feed *feed)
{
	struct pcmon_meters *meters = &feed->meters;
	unsigned int i, count = 0;

	pcmon_job_init(&meters->job, &meter_ops, feed->sub->resolution);
	for (i = 0; i < feed->series_count; i++)
		count += has_peaks(feed, &feed->series[i]);
	meters->items = kvcalloc(count, sizeof(*meters->items), GFP_KERNEL_ACCOUNT);
	if (!meters->items)
		return -ENOMEM;
	for (i = 0; i < feed->term_count; i++)
		add_meter(feed, feed->terms[i].series, &feed->terms[i]);
	meters->active = meters->count;
	for (i = feed->series_count - feed->idle_count; i < feed->series_count; i++)
		add_meter(feed, i, NULL);
	meters->period = feed->sub->resolution;
	meters->longest_period = meters->period;
	pcmon_meters_set_thresholds(feed);
	return 0;
}
