/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* The arithmetic that turns counter readings into cumulative totals. Times are in ns. */
#ifndef PCMON_COUNTS_H
#define PCMON_COUNTS_H

#include "types.h"

/**
 * struct pcmon_totals - the cumulative figures of an event or a series, as samples carry them
 * @count: What the counters have counted.
 * @estimate: That count, scaled up for the time in which the event was multiplexed.
 * @wanted: The time for which the event has been wanted.
 * @counted: The part of @wanted in which it was on a counter and valid.
 * @disturbed: The part of @wanted for which nothing is known, and which @estimate leaves out.
 * @unscheduled: The part of @disturbed in which the module itself gave it no counter.
 */
struct pcmon_totals {
	u64 count;
	u64 estimate;
	u64 wanted;
	u64 counted;
	u64 disturbed;
	u64 unscheduled;
};

/* Why time was last recorded as invalid, as enum pcmon_reason, and when. */
struct pcmon_reasons {
	u64 latest_at;
	u64 disturbance_at;
	u32 latest;
	u32 disturbance; /* the latest reason that was not the module's own scheduling */
};

/**
 * struct pcmon_counts - all that one event has counted
 * @totals: Its figures up to @scaled_until.
 * @scaled_until: When the totals were last brought up to date.
 * @count: What it has counted since then.
 * @counted: For how long it has been on a counter since then.
 * @fraction: The fraction of a count that the last scaling left over.
 * @level: For a gauge, such as a temperature: its latest reading.
 * @reasons: Why time was last recorded as invalid.
 */
struct pcmon_counts {
	struct pcmon_totals totals;
	u64 scaled_until;
	u64 count;
	u64 counted;
	u32 fraction;
	u32 level;
	struct pcmon_reasons reasons;
};

#define PCMON_SECOND_BITS 30 /* 2^30 ns is a second to within 8%, which saves a division. */
/* Some counters advance in jumps that are milliseconds apart. */
#define PCMON_UPDATE_LAG_NS 10000000

/* Returns the shortest time in which a counter that gains at most 2^rate_bits a second can wrap. */
static inline u64 pcmon_counter_wrap_ns(unsigned int width, unsigned int rate_bits)
{
	unsigned int bits = width + PCMON_SECOND_BITS - rate_bits;

	return 1ULL << (bits < 62 ? bits : 62);
}

/*
 * Works out what a counter gained between two readings. Returns false if it cannot have gained that
 * much, which is how a counter looks that another program has cleared, or if it has had time to
 * wrap unseen.
 */
static inline bool pcmon_counter_gain(u64 before, u64 after, u64 elapsed, unsigned int width,
				      unsigned int rate_bits, u64 *gain)
{
	*gain = (after - before) & (~0ULL >> (64 - width));
	elapsed += PCMON_UPDATE_LAG_NS;
	if (elapsed >= pcmon_counter_wrap_ns(width, rate_bits))
		return false;
	if (rate_bits < PCMON_SECOND_BITS)
		return *gain <= elapsed >> (PCMON_SECOND_BITS - rate_bits);
	return *gain >> (rate_bits - PCMON_SECOND_BITS) <= elapsed;
}

void pcmon_totals_add_invalid(struct pcmon_totals *totals, struct pcmon_reasons *reasons,
			      u64 duration, u64 now, u32 reason);
void pcmon_counts_add(struct pcmon_counts *counts, u64 count, u64 counted);
void pcmon_counts_scale(struct pcmon_counts *counts, u64 now);
void pcmon_counts_invalidate(struct pcmon_counts *counts, u64 good_until, u64 now, u32 reason);
void pcmon_counts_discard(struct pcmon_counts *counts, u64 now, u32 reason);

/* Adds a count that covers all the time since the last scaling, and so needs no scaling itself. */
static inline void pcmon_counts_add_exact(struct pcmon_counts *counts, u64 count, u64 now)
{
	counts->totals.count += count;
	counts->totals.estimate += count;
	counts->totals.wanted += now - counts->scaled_until;
	counts->totals.counted += now - counts->scaled_until;
	counts->scaled_until = now;
}

/* Adds such a count that was inferred, from evidence that covers only @counted of that time. */
static inline void pcmon_counts_add_estimate(struct pcmon_counts *counts, u64 count, u64 now,
					     u64 counted)
{
	counts->totals.count += count;
	counts->totals.estimate += count;
	counts->totals.wanted += now - counts->scaled_until;
	counts->totals.counted += counted;
	counts->scaled_until = now;
}

static inline void pcmon_totals_add(struct pcmon_totals *sum, const struct pcmon_totals *term)
{
	sum->count += term->count;
	sum->estimate += term->estimate;
	sum->wanted += term->wanted;
	sum->counted += term->counted;
	sum->disturbed += term->disturbed;
	sum->unscheduled += term->unscheduled;
}

static inline void pcmon_totals_subtract(struct pcmon_totals *sum, const struct pcmon_totals *term)
{
	sum->count -= term->count;
	sum->estimate -= term->estimate;
	sum->wanted -= term->wanted;
	sum->counted -= term->counted;
	sum->disturbed -= term->disturbed;
	sum->unscheduled -= term->unscheduled;
}

/* Keeps the more recent reason of each kind. */
static inline void pcmon_reasons_merge(struct pcmon_reasons *sum, const struct pcmon_reasons *term)
{
	if (!term->latest_at)
		return;
	if (term->latest_at > sum->latest_at) {
		sum->latest_at = term->latest_at;
		sum->latest = term->latest;
	}
	if (term->disturbance_at > sum->disturbance_at) {
		sum->disturbance_at = term->disturbance_at;
		sum->disturbance = term->disturbance;
	}
}

#endif
