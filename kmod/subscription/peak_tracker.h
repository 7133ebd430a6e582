/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the bursts that a sample's average hides. A job reads the boxes between samples, once for
 * each window of the subscription's resolution, and keeps the busiest window of each series that
 * has peaks. The collector copies those into its next record. math/peak.h has the arithmetic.
 */
#ifndef PCMON_PEAK_TRACKER_H
#define PCMON_PEAK_TRACKER_H

#include "ring.h"
#include "sampler/job.h"
#include "series.h"

/**
 * struct pcmon_peak_tracker - the peaks of one series
 * @inputs: The series' inputs, which are all on one box, or NULL if the series is idle.
 * @series: The index of the series in its set.
 * @counters: How many counters the series adds up.
 * @threshold: The threshold in the metric's unit a second, or 0. The reader can change this and
 *	@counts_threshold while the timer runs.
 * @counts_threshold: The same threshold in counts a second of one counter.
 * @windows: The open window, and the busiest that has ended. The timer owns this and @aligned.
 * @aligned: The first window has ended. That one began at an arbitrary time, and may be short.
 * @confirmed: For an event that is being estimated from a free-running counter, what @windows was
 *	before the first window that no time slice has borne out. The timer owns this too.
 * @checked_at: Up to when the event's time slices have been looked at, or 0 if @confirmed is unused.
 * @undelivered: The peak of the records that did not reach the reader. Delivery owns this.
 */
struct pcmon_peak_tracker {
	const struct pcmon_series_input *inputs;
	u16 series;
	u16 counters;
	u64 threshold;
	u64 counts_threshold;
	struct pcmon_windows windows;
	bool aligned;
	struct pcmon_windows confirmed;
	u64 checked_at;
	struct pcmon_peak undelivered;
};

/**
 * struct pcmon_peaks - the peak trackers of one collector, and their job
 * @set: The collector's series.
 * @trackers: The trackers. Those of one box are next to each other.
 * @count: How many those are.
 * @active: How many of them have inputs. The trackers of idle series come after those.
 * @job: The job that ends the windows. This and the members below are used on the socket's CPU.
 * @period: The length of a window, which exceeds the resolution if the budget slows the job.
 * @longest_period: The longest @period since the previous record.
 * @next: The index of the tracker with which the job's pass goes on.
 */
struct pcmon_peaks {
	struct pcmon_series_set *set;
	struct pcmon_peak_tracker *trackers;
	unsigned int count;
	unsigned int active;

	struct pcmon_job job;
	u64 period;
	u64 longest_period;
	unsigned int next;
};

#define pcmon_for_each_peak_tracker(tracker, peaks) \
	for (tracker = (peaks)->trackers; tracker < (peaks)->trackers + (peaks)->count; tracker++)

/* These run under the machine's lock. */
int pcmon_peaks_init(struct pcmon_peaks *peaks, struct pcmon_series_set *set);
void pcmon_peaks_free(struct pcmon_peaks *peaks);
void pcmon_peaks_set_thresholds(struct pcmon_peaks *peaks);
void pcmon_peaks_inherit(const struct pcmon_peaks *peaks, struct pcmon_peak_tracker *tracker,
			 const struct pcmon_peak_tracker *old);

/* These run on the socket's CPU. */
void pcmon_peaks_set_baseline(struct pcmon_peaks *peaks, struct pcmon_peaks *previous,
			      const struct pcmon_box *box);
void pcmon_peaks_start(struct pcmon_peaks *peaks);
void pcmon_peaks_stop(struct pcmon_peaks *peaks);
void pcmon_peaks_clear(struct pcmon_peaks *peaks);
u64 pcmon_peaks_take(struct pcmon_peaks *peaks, struct pcmon_peak_reading *readings,
		     bool end_windows);

#endif
