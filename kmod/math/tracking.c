// SPDX-License-Identifier: GPL-2.0-only
/* The arithmetic of tracking.h. A rate here is a gain in 2^20 ns, which is about a time slice. */

#include "tracking.h"

#define RATE_BITS 20
#define RATIO_BITS 16

/* Shorter gains are added up, since the two counters are read a microsecond or so apart. */
#define LEAST_SLICE_NS 500000

/* An event whose totals are older than this cannot start from the current reading. */
#define FRESH_NS 200000

/* A smaller change in the rate of the ticks says too little about their worth. */
#define LEAST_CHANGE_TICKS 512

/* The ticks of a slice are rounded at both ends, and so are those of the slice before it. */
#define ROUNDING_TICKS 3

/*
 * A burst that begins or ends between the reads of the two counters makes a small error. An error
 * is gross only above this rate, and above this fraction of the highest rate so far.
 */
#define LEAST_GROSS_ERROR 4096
#define GROSS_ERROR_FRACTION 32

/* How far the edges of bursts can move the sums that measure a worth, and by what fraction. */
#define EDGE_ERRORS (2 * LEAST_GROSS_ERROR)
#define EDGE_ERROR_FRACTION 8

#define SLICES_TO_PROVE 16
#define DISTRUST_NS 10000000000ULL

/* The rates of both counters in a slice, or how much they have changed from the slice before. */
struct rates {
	s64 count;
	s64 ticks;
};

static u64 magnitude(s64 value)
{
	return value < 0 ? (u64)-value : (u64)value;
}

static u64 multiply(u64 value, u64 factor, unsigned int fraction_bits)
{
	return (u64)(((__uint128_t)value * factor + (1U << (fraction_bits - 1))) >> fraction_bits);
}

static s64 counts_for(const struct pcmon_tracking *tracking, s64 ticks)
{
	s64 counts = (s64)multiply(magnitude(ticks), tracking->worth, PCMON_WORTH_BITS);

	return ticks < 0 ? -counts : counts;
}

/* Returns @value * @to / @from. */
static u64 stretch(u64 value, u64 from, u64 to)
{
	return multiply(value, (to << RATIO_BITS) / from, RATIO_BITS);
}

static struct rates rates_of(const struct pcmon_paired_gain *slice)
{
	return (struct rates){
		.count = (s64)((slice->count << RATE_BITS) / slice->time),
		.ticks = (s64)((slice->ticks << RATE_BITS) / slice->time),
	};
}

static void add_gain(struct pcmon_paired_gain *sum, const struct pcmon_paired_gain *gain)
{
	sum->count += gain->count;
	sum->ticks += gain->ticks;
	sum->time += gain->time;
}

static bool is_recent(u64 time, u64 now)
{
	return time && now - time < DISTRUST_NS;
}

void pcmon_tracking_require_proof(struct pcmon_tracking *tracking)
{
	tracking->believed = false;
	tracking->slices_to_prove = SLICES_TO_PROVE;
}

void pcmon_tracking_init(struct pcmon_tracking *tracking, u64 worth)
{
	*tracking = (struct pcmon_tracking){
		.documented_worth = worth,
		.worth = worth,
		.believed = true,
	};
	if (!worth)
		pcmon_tracking_require_proof(tracking);
}

/* Whether the event can do with few time slices, because its counter has not failed for a while. */
bool pcmon_tracking_is_reliable(const struct pcmon_tracking *tracking, u64 now)
{
	return tracking->believed && !is_recent(tracking->failed_at, now);
}

/* Makes the latest reading the start of the next estimate. */
static void restart(struct pcmon_tracking *tracking, const struct pcmon_counts *counts)
{
	tracking->ticks = 0;
	tracking->scaled_until = counts->scaled_until;
	tracking->recent = (struct pcmon_paired_gain){ 0 };
	tracking->recent_slices = 0;
}

/*
 * Call this with the first reading of the free-running counter, when the event has become
 * multiplexed. If earlier time still waits to be scaled, estimates begin after the first slice.
 */
void pcmon_tracking_start(struct pcmon_tracking *tracking, struct pcmon_counts *counts, u64 now)
{
	tracking->read_at = now;
	tracking->open = (struct pcmon_paired_gain){ 0 };
	tracking->latest = tracking->open;
	tracking->estimating =
		tracking->believed && !counts->counted && now - counts->scaled_until < FRESH_NS;
	restart(tracking, counts);
}

/* Returns the event's counts in a span of @time, in which the ticks were gained. */
static u64 predict(const struct pcmon_tracking *tracking, u64 time)
{
	const struct pcmon_paired_gain *slices =
		tracking->recent.time ? &tracking->recent : &tracking->latest;
	s64 all = counts_for(tracking, (s64)tracking->ticks);
	s64 background = (s64)slices->count - counts_for(tracking, (s64)slices->ticks);
	s64 rounding = counts_for(tracking, ROUNDING_TICKS + tracking->recent_slices / 8);
	s64 estimate;

	if (!tracking->ticks)
		return 0;
	if (slices->count && (s64)magnitude(background) <= rounding)
		return (u64)all;

	estimate = (s64)stretch(magnitude(background), slices->time, time);
	estimate = background < 0 ? all - estimate : all + estimate;

	/* Where the slices saw only other traffic, a small excess is the noise of that traffic. */
	if (!slices->count && slices->ticks && estimate <= all / 8 + rounding)
		return 0;
	return estimate > 0 ? (u64)estimate : 0;
}

/* Whether an estimate would be a gross error if the event still had its latest slice's rate. */
static bool has_risen(const struct pcmon_tracking *tracking, u64 estimate, u64 time)
{
	u64 rise = tracking->highest_rate / GROSS_ERROR_FRACTION + LEAST_GROSS_ERROR;

	return (estimate << RATE_BITS) / time > (u64)rates_of(&tracking->latest).count + rise;
}

/*
 * Brings the event's totals up to the latest reading. The time counts as covered but for 1 ns, which
 * keeps the value an estimate. Until the first slice has said what the ticks are, the time waits.
 *
 * Returns true if the estimate is a rise that no slice has seen. That may be a burst of other
 * traffic, and only a slice during the burst can tell.
 */
bool pcmon_tracking_estimate(struct pcmon_tracking *tracking, struct pcmon_counts *counts)
{
	u64 time = tracking->read_at - counts->scaled_until, estimate;

	if (!pcmon_tracking_is_estimating(tracking, counts) || !tracking->latest.time ||
	    tracking->read_at <= counts->scaled_until + 1)
		return false;
	estimate = predict(tracking, time);
	pcmon_counts_add_estimate(counts, estimate, tracking->read_at, time - 1);
	restart(tracking, counts);
	return has_risen(tracking, estimate, time);
}

/* Ends the estimates with the latest reading. They begin again after the next good slice. */
void pcmon_tracking_stop(struct pcmon_tracking *tracking, struct pcmon_counts *counts)
{
	pcmon_tracking_estimate(tracking, counts);
	tracking->estimating = false;
	tracking->open = (struct pcmon_paired_gain){ 0 };
}

/*
 * A slice that holds only a few microseconds of a burst can measure the worth several percent wrong.
 * That error would be in every burst that falls between the slices.
 */
static bool agrees_with_documents(const struct pcmon_tracking *tracking)
{
	u64 expected =
		multiply(tracking->tick_changes, tracking->documented_worth, PCMON_WORTH_BITS);
	u64 error = magnitude(tracking->count_changes - (s64)expected);

	return error <= EDGE_ERRORS && error <= expected / EDGE_ERROR_FRACTION;
}

static void measure_worth(struct pcmon_tracking *tracking, const struct rates *rates,
			  const struct rates *change)
{
	u64 size = magnitude(change->ticks);

	if (size < LEAST_CHANGE_TICKS || size < (u64)rates->ticks / 8)
		return;
	tracking->count_changes -= tracking->count_changes / 4;
	tracking->count_changes += change->ticks < 0 ? -change->count : change->count;
	tracking->tick_changes -= tracking->tick_changes / 4;
	tracking->tick_changes += size;
	if (tracking->count_changes <= 0)
		tracking->worth = 0;
	else if (agrees_with_documents(tracking))
		tracking->worth = tracking->documented_worth;
	else
		tracking->worth =
			((u64)tracking->count_changes << PCMON_WORTH_BITS) / tracking->tick_changes;
}

static void decay_and_add(u64 *sum, u64 term)
{
	*sum = *sum * 15 / 16 + term;
}

/* Returns by how much the ticks mispredict a slice's rate, given the changes since the last one. */
static u64 error_of(const struct pcmon_tracking *tracking, const struct rates *rates,
		    const struct rates *change)
{
	u64 rounding = (u64)counts_for(tracking, ROUNDING_TICKS);
	u64 error = magnitude(change->count - counts_for(tracking, change->ticks));

	if (!rates->ticks)
		error = (u64)rates->count;
	return error > rounding ? error - rounding : 0;
}

/*
 * Without a worth there is no prediction to fail. One that was measured on small changes is rough,
 * and may miss a large change by more.
 */
static bool is_gross(const struct pcmon_tracking *tracking, u64 error, const struct rates *change)
{
	u64 size = magnitude(change->ticks), evidence = tracking->tick_changes;
	u64 least = LEAST_GROSS_ERROR * (1 + (evidence ? size / evidence : 0));

	return tracking->worth && error > least &&
	       error > tracking->highest_rate / GROSS_ERROR_FRACTION;
}

/*
 * The first measurement may replace the documented worth, whose error is no failure of the counter. It
 * has spoilt the estimates so far all the same. But if the event has hardly changed at all, the
 * ticks were other traffic, and say nothing about their worth.
 */
static void measure_first_worth(struct pcmon_tracking *tracking, const struct rates *rates,
				const struct rates *change)
{
	u64 error = error_of(tracking, rates, change);

	if (is_gross(tracking, error, change)) {
		tracking->refuted_at = tracking->read_at;
		if (magnitude(change->count) <= error / GROSS_ERROR_FRACTION)
			return;

		/* Where both slices had traffic, other traffic may have changed with the event. */
		if (rates->ticks && tracking->latest.ticks)
			pcmon_tracking_require_proof(tracking);
	}
	measure_worth(tracking, rates, change);
}

/* Learns from the open slice, and decides whether the free-running counter is to be believed. */
static void judge_slice(struct pcmon_tracking *tracking)
{
	struct rates rates = rates_of(&tracking->open), change = { 0 };
	bool was_measured = tracking->tick_changes;
	u64 error;

	if (tracking->latest.time) {
		struct rates before = rates_of(&tracking->latest);

		change = (struct rates){ rates.count - before.count, rates.ticks - before.ticks };
	}
	if ((u64)rates.count > tracking->highest_rate)
		tracking->highest_rate = (u64)rates.count;

	if (!was_measured)
		measure_first_worth(tracking, &rates, &change);
	error = error_of(tracking, &rates, &change);
	if (is_gross(tracking, error, &change))
		tracking->gross_error_at = tracking->read_at;
	if (was_measured)
		measure_worth(tracking, &rates, &change);

	/*
	 * The first slice with traffic may have only the edge of a burst, which one counter has seen
	 * and the other not. There is no other slice yet, beside which that error would be small.
	 */
	if (!tracking->has_judged && tracking->has_ticked && error <= LEAST_GROSS_ERROR)
		error = 0;
	tracking->has_judged = true;

	decay_and_add(&tracking->error, error);
	decay_and_add(&tracking->error_by_time, magnitude(change.count));
	decay_and_add(&tracking->volume, (u64)rates.count);
	if (rates.count && tracking->slices_to_prove)
		tracking->slices_to_prove--;

	tracking->believed =
		tracking->worth && !tracking->slices_to_prove &&
		!is_recent(tracking->gross_error_at, tracking->read_at) &&
		tracking->error <= tracking->error_by_time / 4 + tracking->volume / 128;
	if (!tracking->believed)
		tracking->failed_at = tracking->read_at;
}

/* Accounts for the time since the last estimate by scaling the slices in it. */
static void scale_by_time(const struct pcmon_tracking *tracking, struct pcmon_counts *counts)
{
	const struct pcmon_paired_gain *slices = &tracking->recent;
	u64 time = tracking->read_at - counts->scaled_until, counted = slices->time;

	if (tracking->read_at <= counts->scaled_until + 1)
		return;

	/* A sample may have been taken during the slice, and has then covered its beginning. */
	if (counted >= time)
		counted = time - 1;
	pcmon_counts_add(counts, stretch(slices->count, slices->time, counted), counted);
	pcmon_counts_scale(counts, tracking->read_at);
}

static void end_slice(struct pcmon_tracking *tracking, struct pcmon_counts *counts)
{
	const struct pcmon_paired_gain *slice = &tracking->open, *before = &tracking->latest;
	bool was_estimating = pcmon_tracking_is_estimating(tracking, counts);

	/* Silence is no evidence, and must not wear off a failure. */
	if (slice->count | slice->ticks | before->count | before->ticks)
		judge_slice(tracking);
	add_gain(&tracking->recent, slice);
	tracking->recent_slices++;
	tracking->latest = *slice;
	tracking->open = (struct pcmon_paired_gain){ 0 };

	tracking->estimating = tracking->believed;
	if (was_estimating && tracking->believed) {
		tracking->confirmed_at = tracking->read_at;
		return;
	}
	if (was_estimating) {
		tracking->refuted_at = tracking->read_at;
		scale_by_time(tracking, counts);
	} else if (tracking->believed) {
		pcmon_counts_scale(counts, tracking->read_at);
	}
	restart(tracking, counts);
}

/* Takes what both counters have gained on the event's counter, up to the latest reading. */
void pcmon_tracking_add_gain(struct pcmon_tracking *tracking, struct pcmon_counts *counts,
			     const struct pcmon_paired_gain *gain)
{
	if (!pcmon_tracking_is_estimating(tracking, counts))
		pcmon_counts_add(counts, gain->count, gain->time);
	add_gain(&tracking->open, gain);
	if (tracking->open.time >= LEAST_SLICE_NS)
		end_slice(tracking, counts);
}
