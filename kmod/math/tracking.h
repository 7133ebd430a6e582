/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Estimates a multiplexed event from a free-running counter that tracks it.
 *
 * The free-running counter of a port needs no programming, so it sees every burst. But it also
 * counts other traffic in the same direction, its unit is in doubt, and on some machines it may not
 * work. So the event's own time slices measure two things:
 *
 *	event's counts = worth * free-running ticks + background * time
 *
 * The worth is the ratio of the changes of the two counters from one slice to the next. The
 * background is the rest, and is negative where the ticks include steady traffic of another kind.
 * An error in the worth is made up for in the background, so it adds noise but no lasting bias. The
 * worth in the CPU's documents is used for as long as the measurements agree with it.
 *
 * The free-running counter is believed only while that formula predicts the event's slices much
 * better than time alone does. Otherwise the event is scaled by time, like any other. After a gross
 * error, as from a counter that stalls or from bursts of other traffic, that lasts for 10 s.
 */
#ifndef PCMON_TRACKING_H
#define PCMON_TRACKING_H

#include "counts.h"

#define PCMON_WORTH_BITS 16 /* a worth is a fixed-point number with this many bits of fraction */

/* What both counters have gained while the event was on a counter, and in how many ns. */
struct pcmon_paired_gain {
	u64 count;
	u64 ticks;
	u64 time;
};

/**
 * struct pcmon_tracking - what is known about one event and its free-running counter
 * @ticks: What the free-running counter has gained since @scaled_until, if @estimating.
 * @read_at: When it was last read.
 * @scaled_until: The time up to which this file has brought the event's totals.
 * @estimating: The event's totals come from the free-running counter, and not from scaling by time.
 * @believed: The free-running counter has predicted the recent slices well.
 * @has_ticked: It has been seen to move.
 * @has_judged: Some slice has had traffic.
 * @slices_to_prove: How many more slices with traffic must pass before it can be believed.
 * @failed_at: When it last was not believed after a slice, or 0.
 * @gross_error_at: When it last predicted a slice very badly, or 0.
 * @confirmed_at: When a slice last ended without ending the estimates, or 0.
 * @refuted_at: When one last showed that the estimates before it may have been wrong, or 0.
 * @documented_worth: The worth that the CPU's documents give, or 0.
 * @worth: The event's counts for one tick, or 0 if that is unknown.
 * @count_changes: A decaying sum of the changes in the event's rate, from which @worth comes.
 * @tick_changes: The same for the rate of the ticks.
 * @error: A decaying sum of the errors with which the ticks predicted the slices' rates.
 * @error_by_time: The same for the prediction that a slice has the rate of the one before.
 * @volume: A decaying sum of the slices' rates.
 * @highest_rate: The highest of those rates.
 * @open: The gains of the slice that is being measured.
 * @latest: Those of the latest whole slice.
 * @recent: Those of all whole slices since @scaled_until.
 * @recent_slices: How many those are.
 */
struct pcmon_tracking {
	u64 ticks;
	u64 read_at;
	u64 scaled_until;
	bool estimating;

	bool believed;
	bool has_ticked;
	bool has_judged;
	u8 slices_to_prove;
	u64 failed_at;
	u64 gross_error_at;
	u64 confirmed_at;
	u64 refuted_at;

	u64 documented_worth;
	u64 worth;
	s64 count_changes;
	u64 tick_changes;

	u64 error;
	u64 error_by_time;
	u64 volume;
	u64 highest_rate;

	struct pcmon_paired_gain open;
	struct pcmon_paired_gain latest;
	struct pcmon_paired_gain recent;
	u32 recent_slices;
};

/* @worth is what the CPU's documents say. If it is 0, the counter must prove itself first. */
void pcmon_tracking_init(struct pcmon_tracking *tracking, u64 worth);
void pcmon_tracking_require_proof(struct pcmon_tracking *tracking);
bool pcmon_tracking_is_reliable(const struct pcmon_tracking *tracking, u64 now);

void pcmon_tracking_start(struct pcmon_tracking *tracking, struct pcmon_counts *counts, u64 now);
void pcmon_tracking_stop(struct pcmon_tracking *tracking, struct pcmon_counts *counts);
void pcmon_tracking_add_gain(struct pcmon_tracking *tracking, struct pcmon_counts *counts,
			     const struct pcmon_paired_gain *gain);
bool pcmon_tracking_estimate(struct pcmon_tracking *tracking, struct pcmon_counts *counts);

/* Records a reading of the free-running counter, which has gained @ticks since the last. */
static inline void pcmon_tracking_add_ticks(struct pcmon_tracking *tracking, u64 ticks, u64 now)
{
	tracking->ticks += ticks;
	tracking->has_ticked |= ticks != 0;
	tracking->read_at = now;
}

/* Once other code has accounted for some of the event's time, the ticks no longer match the rest. */
static inline bool pcmon_tracking_is_estimating(const struct pcmon_tracking *tracking,
						const struct pcmon_counts *counts)
{
	return tracking->estimating && tracking->scaled_until == counts->scaled_until;
}

#endif
