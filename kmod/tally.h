/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic that turns counter readings into cumulative figures. Times are in ns. */
#ifndef PCMON_TALLY_H
#define PCMON_TALLY_H

#include "pure.h"

/* As in enum pcmon_series_attr. */
struct pcmon_totals {
	u64 count;
	u64 estimate;
	u64 wanted;
	u64 counted;
	u64 disturbed;
};

struct pcmon_tally {
	struct pcmon_totals totals;
	u64 settled_at; /* where the totals end */
	u64 count; /* seen since then */
	u64 counted; /* time on a counter since then */
	u32 fraction; /* of a count, that the estimate has not yet taken */
	u32 reason; /* for the latest disturbance */
	u64 disturbed_at;
	u32 level; /* a gauge's latest reading */
};

u64 pcmon_counter_wrap_ns(unsigned int width, unsigned int rate_bits);
bool pcmon_counter_step(u64 before, u64 after, u64 elapsed, unsigned int width,
			unsigned int rate_bits, u64 *step);

void pcmon_tally_add(struct pcmon_tally *tally, u64 count, u64 counted);
void pcmon_tally_settle(struct pcmon_tally *tally, u64 now);
void pcmon_tally_disturb(struct pcmon_tally *tally, u64 good_until, u64 now, u32 reason);

static inline void pcmon_totals_add(struct pcmon_totals *sum, const struct pcmon_totals *term)
{
	sum->count += term->count;
	sum->estimate += term->estimate;
	sum->wanted += term->wanted;
	sum->counted += term->counted;
	sum->disturbed += term->disturbed;
}

static inline void pcmon_totals_subtract(struct pcmon_totals *sum, const struct pcmon_totals *term)
{
	sum->count -= term->count;
	sum->estimate -= term->estimate;
	sum->wanted -= term->wanted;
	sum->counted -= term->counted;
	sum->disturbed -= term->disturbed;
}

#endif
