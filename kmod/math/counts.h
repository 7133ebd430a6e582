/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic that turns counter readings into cumulative figures. Times are in ns. */
#ifndef PCMON_COUNTS_H
#define PCMON_COUNTS_H

#include "types.h"

/* As in enum pcmon_series_attr. */
struct pcmon_totals {
	u64 count;
	u64 estimate;
	u64 wanted;
	u64 counted;
	u64 disturbed;
	u64 unscheduled;
};

/* Why time was last written off, as enum pcmon_reason, and when. */
struct pcmon_reasons {
	u64 latest_at;
	u64 disturbance_at;
	u32 latest;
	u32 disturbance; /* the latest that was not the module's own scheduling */
};

struct pcmon_counts {
	struct pcmon_totals totals;
	u64 scaled_until; /* where the totals end */
	u64 count; /* seen since then */
	u64 counted; /* time on a counter since then */
	u32 fraction; /* of a count, that the estimate has not yet taken */
	u32 level; /* a gauge's latest reading */
	struct pcmon_reasons reasons;
};

#define PCMON_SECOND_BITS 30 /* 2^30 ns is a second to within 8%, and spares a division */
#define PCMON_UPDATE_LAG_NS 10000000 /* some counters move in steps, milliseconds apart */

/* The least time in which a counter that gains at most 2^rate_bits a second can come full circle. */
static inline u64 pcmon_counter_wrap_ns(unsigned int width, unsigned int rate_bits)
{
	unsigned int bits = width + PCMON_SECOND_BITS - rate_bits;

	return 1ULL << (bits < 62 ? bits : 62);
}

/*
 * What a counter gained between two readings. Fails if it cannot have gained that much, which is
 * how a clear by another agent looks, or if it had the time to wrap unseen.
 */
static inline bool pcmon_counter_step(u64 before, u64 after, u64 elapsed, unsigned int width,
				      unsigned int rate_bits, u64 *step)
{
	*step = (after - before) & (~0ULL >> (64 - width));
	elapsed += PCMON_UPDATE_LAG_NS;
	if (elapsed >= pcmon_counter_wrap_ns(width, rate_bits))
		return false;
	if (rate_bits < PCMON_SECOND_BITS)
		return *step <= elapsed >> (PCMON_SECOND_BITS - rate_bits);
	return *step >> (rate_bits - PCMON_SECOND_BITS) <= elapsed;
}

void pcmon_totals_add_invalid(struct pcmon_totals *totals, struct pcmon_reasons *reasons,
			      u64 duration, u64 now, u32 reason);
void pcmon_counts_add(struct pcmon_counts *counts, u64 count, u64 counted);
void pcmon_counts_scale(struct pcmon_counts *counts, u64 now);
void pcmon_counts_invalidate(struct pcmon_counts *counts, u64 good_until, u64 now, u32 reason);
void pcmon_counts_discard(struct pcmon_counts *counts, u64 now, u32 reason);

/* Adds and settles at once, for a count that covers all the time since it was last settled. */
static inline void pcmon_counts_add_exact(struct pcmon_counts *counts, u64 count, u64 now)
{
	counts->totals.count += count;
	counts->totals.estimate += count;
	counts->totals.wanted += now - counts->scaled_until;
	counts->totals.counted += now - counts->scaled_until;
	counts->scaled_until = now;
}

/* Likewise for a count that was inferred, and rests on only the given part of that time. */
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
