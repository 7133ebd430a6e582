// SPDX-License-Identifier: GPL-2.0-only
/*
 * The job that ends the windows of a collector's peak trackers, and the upkeep of those trackers.
 * Everything up to pcmon_peaks_stop() runs on the socket's CPU.
 */

#include <linux/math64.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "memory.h"
#include "hw/box_update.h"
#include "peak_tracker.h"
#include "sampler/sampler.h"

static struct pcmon_peaks *peaks_of(struct pcmon_job *job)
{
	return container_of(job, struct pcmon_peaks, job);
}

/*
 * Adds up what the tracker's counters have seen. This includes the time slices of the current
 * rotation, which are not yet in the events' totals.
 */
static __always_inline struct pcmon_progress add_up(const struct pcmon_peak_tracker *tracker)
{
	const struct pcmon_series_input *input;
	struct pcmon_progress sum = {};

	for (input = tracker->inputs; input < tracker->inputs + tracker->counters; input++) {
		const struct pcmon_counts *counts = &input->hw_event->counts;

		sum.count += counts->totals.count + counts->count;
		sum.counted += counts->totals.counted + counts->counted;
		sum.elapsed += counts->totals.wanted - counts->totals.disturbed +
			       input->box->sampled_at - counts->scaled_until;
	}
	return sum;
}

/*
 * A step in other traffic passes for a step of a tracked event until its next time slice. If that
 * slice refutes the estimates, the windows since the slice before it become one, whose rate is at
 * most what the slice counted.
 */
static noinline void check_estimates(struct pcmon_peak_tracker *tracker)
{
	const struct pcmon_hw_event *hw_event = tracker->inputs->hw_event;
	const struct pcmon_tracking *tracking = &hw_event->tracker->tracking;
	const struct pcmon_paired_gain *slice = &tracking->latest;

	if (tracker->checked_at && tracking->refuted_at > tracker->checked_at && slice->time) {
		struct pcmon_progress now = add_up(tracker);
		u64 span = now.counted - tracker->confirmed.start.counted;

		pcmon_windows_retract(&tracker->windows, &tracker->confirmed, now,
				      mul_u64_u64_div_u64(slice->count, span, slice->time));
	}
	if (!tracker->checked_at || tracking->confirmed_at > tracker->checked_at)
		tracker->confirmed = tracker->windows;
	tracker->checked_at = pcmon_hw_event_is_estimated(hw_event) ? tracking->read_at : 0;
}

static __always_inline bool has_estimates(const struct pcmon_peak_tracker *tracker)
{
	return tracker->checked_at ||
	       (tracker->counters == 1 && tracker->inputs->hw_event->tracked);
}

static __always_inline void advance(struct pcmon_peak_tracker *tracker, u64 resolution,
				    bool must_end)
{
	pcmon_windows_advance(&tracker->windows, add_up(tracker), resolution * tracker->counters,
			      READ_ONCE(tracker->counts_threshold), must_end);
}

/* Windows end on multiples of their length, so readers with one resolution share their reads. */
static u64 next_window(struct pcmon_peaks *peaks, u64 now)
{
	peaks->period = pcmon_load_period(&peaks->job.load);
	peaks->longest_period = max(peaks->longest_period, peaks->period);
	return now - now % peaks->period + peaks->period;
}

static struct pcmon_box *next_box(struct pcmon_job *job)
{
	struct pcmon_peaks *peaks = peaks_of(job);

	return peaks->next < peaks->active ? peaks->trackers[peaks->next].inputs->box : NULL;
}

/* Reads one box, and ends the window of each tracker on it. */
static bool peaks_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_peaks *peaks = peaks_of(job);
	struct pcmon_peak_tracker *tracker = &peaks->trackers[peaks->next];
	const struct pcmon_peak_tracker *end = &peaks->trackers[peaks->active];
	struct pcmon_box *box = tracker->inputs->box;

	if (box->sampled_at < job->due)
		pcmon_box_sample(box, now);
	do {
		if (unlikely(has_estimates(tracker)))
			check_estimates(tracker);
		advance(tracker, job->load.interval, !tracker->aligned);
		tracker->aligned = true;
		peaks->next++;
	} while (++tracker < end && tracker->inputs->box == box);
	if (next_box(job))
		return false;
	peaks->next = 0;
	job->due = next_window(peaks, now);
	return true;
}

static const struct pcmon_job_ops peaks_ops = { .peek = next_box, .step = peaks_step };

/* Records a window without traffic, so that an empty port has a peak of zero and not none. */
static void add_idle_window(const struct pcmon_peaks *peaks, struct pcmon_peak_tracker *tracker)
{
	u64 length = peaks->set->config->resolution * tracker->counters;
	struct pcmon_peak idle = { .window = length, .longest = length };

	pcmon_peak_merge(&tracker->windows.peak, &idle);
}

/* Whether the open window has lasted for two already, as one of a multiplexed series can. */
static bool is_overdue(const struct pcmon_peaks *peaks, const struct pcmon_peak_tracker *tracker)
{
	s64 elapsed = add_up(tracker).elapsed - tracker->windows.start.elapsed;

	return elapsed > (s64)(2 * peaks->period * tracker->counters);
}

/*
 * Moves the peaks since the previous record into @readings, and returns the coarsest resolution of
 * that time. This runs in the timer.
 *
 * A requested sample sets @end_windows. It may be the reader's last, and the traffic in the open
 * windows would then never be reported. Any sample ends an overdue window, whose traffic would
 * otherwise show as a peak of the next sample.
 */
u64 pcmon_peaks_take(struct pcmon_peaks *peaks, struct pcmon_peak_reading *readings,
		     bool end_windows)
{
	u64 resolution = peaks->longest_period;
	struct pcmon_peak_tracker *tracker;

	pcmon_for_each_peak_tracker(tracker, peaks) {
		if (unlikely(tracker->checked_at))
			check_estimates(tracker);
		if (!tracker->inputs)
			add_idle_window(peaks, tracker);
		else if (end_windows || is_overdue(peaks, tracker))
			advance(tracker, peaks->set->config->resolution, true);
		*readings++ = (struct pcmon_peak_reading){
			.peak = tracker->windows.peak,
			.above = tracker->windows.above,
			.above_estimate = tracker->windows.above_estimate,
			.threshold = READ_ONCE(tracker->threshold),
		};
		tracker->windows.peak = (struct pcmon_peak){};

		/* What a record holds cannot be taken back. */
		if (unlikely(tracker->checked_at))
			tracker->confirmed = tracker->windows;
	}
	peaks->longest_period = peaks->period;
	return resolution;
}

/*
 * Opens the first window of each tracker on a box that has just been read. For the trackers in
 * @previous, which may be NULL, the start of the open window is made relative to this reading.
 * pcmon_peaks_inherit() can then carry that window over.
 */
void pcmon_peaks_set_baseline(struct pcmon_peaks *peaks, struct pcmon_peaks *previous,
			      const struct pcmon_box *box)
{
	struct pcmon_peak_tracker *tracker;
	struct pcmon_progress now;

	pcmon_for_each_peak_tracker(tracker, peaks)
		if (tracker->inputs && tracker->inputs->box == box)
			tracker->windows.start = add_up(tracker);
	if (!previous)
		return;
	pcmon_for_each_peak_tracker(tracker, previous) {
		if (!tracker->inputs || tracker->inputs->box != box)
			continue;
		now = add_up(tracker);
		tracker->windows.start.count -= now.count;
		tracker->windows.start.counted -= now.counted;
		tracker->windows.start.elapsed -= now.elapsed;
	}
}

/* Forgets what was measured before a delayed start. */
void pcmon_peaks_clear(struct pcmon_peaks *peaks)
{
	struct pcmon_peak_tracker *tracker;

	pcmon_for_each_peak_tracker(tracker, peaks) {
		tracker->windows.peak = (struct pcmon_peak){};
		tracker->windows.above = 0;
		tracker->windows.above_estimate = 0;
		tracker->checked_at = 0;
	}
}

void pcmon_peaks_start(struct pcmon_peaks *peaks)
{
	if (peaks->active)
		pcmon_sampler_set_job(pcmon_sampler_of(peaks->set->socket), &peaks->job,
				      next_window(peaks, ktime_get_ns()));
}

void pcmon_peaks_stop(struct pcmon_peaks *peaks)
{
	pcmon_sampler_set_job(pcmon_sampler_of(peaks->set->socket), &peaks->job, PCMON_NEVER);
}

/* Converts each series' threshold into counts. The timer may be running meanwhile. */
void pcmon_peaks_set_thresholds(struct pcmon_peaks *peaks)
{
	struct pcmon_peak_tracker *tracker;

	pcmon_for_each_peak_tracker(tracker, peaks) {
		const struct pcmon_series *series = &peaks->set->series[tracker->series];
		const struct pcmon_metric_def *metric_def =
			&peaks->set->config->requests[series->request].metric_def;
		const struct cpudb_event *event = metric_def->events;
		u64 rate = pcmon_config_threshold(peaks->set->config, series->node);
		u64 counts = mul_u64_u32_div(rate, pcmon_metric_divisor(metric_def),
					     max_t(u64, event->scale, 1) * tracker->counters);

		WRITE_ONCE(tracker->threshold, rate);
		WRITE_ONCE(tracker->counts_threshold, rate ? max_t(u64, counts, 1) : 0);
		cond_resched();
	}
}

/*
 * Lets a tracker carry on from the same series' tracker in a stopped collector. @old is NULL for a
 * new series, whose port has been empty so far.
 */
void pcmon_peaks_inherit(const struct pcmon_peaks *peaks, struct pcmon_peak_tracker *tracker,
			 const struct pcmon_peak_tracker *old)
{
	if (old) {
		tracker->aligned = old->aligned && old->inputs;
		tracker->windows.start.count += old->windows.start.count;
		tracker->windows.start.counted += old->windows.start.counted;
		tracker->windows.start.elapsed += old->windows.start.elapsed;
		tracker->windows.above = old->windows.above;
		tracker->windows.above_estimate = old->windows.above_estimate;
		tracker->windows.peak = old->windows.peak;
		tracker->undelivered = old->undelivered;
	}
	if (!old || !old->inputs)
		add_idle_window(peaks, tracker);

	/* The series is now idle, so the job will never end its open window. */
	if (!tracker->inputs)
		pcmon_windows_advance(&tracker->windows, (struct pcmon_progress){},
				      peaks->set->config->resolution * tracker->counters,
				      tracker->counts_threshold, true);
}

static bool has_peaks(const struct pcmon_peaks *peaks, const struct pcmon_series *series)
{
	return peaks->set->config->requests[series->request].peaks;
}

static void add_tracker(struct pcmon_peaks *peaks, unsigned int index,
			const struct pcmon_series_input *inputs)
{
	struct pcmon_series *series = &peaks->set->series[index];

	if (series->tracker || !has_peaks(peaks, series))
		return;
	series->tracker = &peaks->trackers[peaks->count++];
	series->tracker->inputs = inputs;
	series->tracker->series = index;
	series->tracker->counters = series->counters;
}

/* Creates a tracker for each series that has peaks. The set must be complete. */
int pcmon_peaks_init(struct pcmon_peaks *peaks, struct pcmon_series_set *set)
{
	unsigned int i, count = 0;

	peaks->set = set;
	pcmon_job_init(&peaks->job, &peaks_ops, set->config->resolution, PCMON_WEIGHT_USUAL);
	for (i = 0; i < set->count; i++)
		count += has_peaks(peaks, &set->series[i]);
	peaks->trackers = pcmon_reader_calloc(count, sizeof(*peaks->trackers));
	if (!peaks->trackers)
		return -ENOMEM;
	for (i = 0; i < set->input_count; i++)
		add_tracker(peaks, set->inputs[i].series, &set->inputs[i]);
	peaks->active = peaks->count;
	for (i = set->count - set->idle_count; i < set->count; i++)
		add_tracker(peaks, i, NULL);
	peaks->period = set->config->resolution;
	peaks->longest_period = peaks->period;
	pcmon_peaks_set_thresholds(peaks);
	return 0;
}

void pcmon_peaks_free(struct pcmon_peaks *peaks)
{
	kvfree(peaks->trackers);
}
