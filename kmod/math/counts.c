// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Adds counts and times to an event's totals; see counts.h. */

#include <linux/pcmon.h>

#include "counts.h"

#define FRACTION_BITS 16

void pcmon_counts_add(struct pcmon_counts *counts, u64 count, u64 counted)
{
	counts->count += count;
	counts->counted += counted;
}

/*
 * Scales what has been counted up to the whole time since the last scaling, and adds it to the
 * totals. If the event was on no counter in that time, the time waits for its next time slice.
 */
void pcmon_counts_scale(struct pcmon_counts *counts, u64 now)
{
	struct pcmon_totals gain = {
		.count = counts->count,
		.estimate = counts->count,
		.wanted = now - counts->scaled_until,
		.counted = counts->counted,
	};

	if (!gain.counted)
		return;
	if (gain.wanted != gain.counted) {
		u64 ratio = ((gain.wanted << FRACTION_BITS) + gain.counted / 2) / gain.counted;
		__uint128_t scaled = (__uint128_t)gain.count * ratio + counts->fraction;

		gain.estimate = (u64)(scaled >> FRACTION_BITS);
		counts->fraction = (u32)scaled & ((1U << FRACTION_BITS) - 1);
	}
	pcmon_totals_add(&counts->totals, &gain);
	counts->scaled_until = now;
	counts->count = 0;
	counts->counted = 0;
}

/* Adds time for which nothing is known of the event, and records the reason. */
void pcmon_totals_add_invalid(struct pcmon_totals *totals, struct pcmon_reasons *reasons,
			      u64 duration, u64 now, u32 reason)
{
	totals->wanted += duration;
	totals->disturbed += duration;
	reasons->latest = reason;
	reasons->latest_at = now;
	if (reason == PCMON_REASON_PINNED || reason == PCMON_REASON_NOT_SCHEDULED) {
		totals->unscheduled += duration;
	} else {
		reasons->disturbance = reason;
		reasons->disturbance_at = now;
	}
}

/*
 * Scales what was counted up to @good_until, and records the time from there to @now as invalid. An
 * estimate is therefore never stretched across a disturbance.
 */
void pcmon_counts_invalidate(struct pcmon_counts *counts, u64 good_until, u64 now, u32 reason)
{
	pcmon_counts_scale(counts, good_until);
	pcmon_totals_add_invalid(&counts->totals, &counts->reasons, now - counts->scaled_until, now,
				 reason);
	counts->scaled_until = now;
}

/* Records all the time since the last scaling as invalid, and drops what was counted in it. */
void pcmon_counts_discard(struct pcmon_counts *counts, u64 now, u32 reason)
{
	counts->count = 0;
	counts->counted = 0;
	pcmon_counts_invalidate(counts, now, now, reason);
}
