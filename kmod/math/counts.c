// SPDX-License-Identifier: GPL-2.0-only

#include <linux/pcmon.h>

#include "counts.h"

#define FRACTION_BITS 16

void pcmon_tally_add(struct pcmon_tally *tally, u64 count, u64 counted)
{
	tally->count += count;
	tally->counted += counted;
}

/* Scales what was seen up to the whole span. With nothing seen, the span waits for the next turn. */
void pcmon_tally_settle(struct pcmon_tally *tally, u64 now)
{
	struct pcmon_totals gain = {
		.count = tally->count,
		.estimate = tally->count,
		.wanted = now - tally->settled_at,
		.counted = tally->counted,
	};

	if (!gain.counted)
		return;
	if (gain.wanted != gain.counted) {
		u64 ratio = ((gain.wanted << FRACTION_BITS) + gain.counted / 2) / gain.counted;
		__uint128_t scaled = (__uint128_t)gain.count * ratio + tally->fraction;

		gain.estimate = (u64)(scaled >> FRACTION_BITS);
		tally->fraction = (u32)scaled & ((1U << FRACTION_BITS) - 1);
	}
	pcmon_totals_add(&tally->totals, &gain);
	tally->settled_at = now;
	tally->count = 0;
	tally->counted = 0;
}

/* Adds time of which the estimate knows nothing. */
void pcmon_write_off(struct pcmon_totals *totals, struct pcmon_reasons *reasons, u64 duration,
		     u64 now, u32 reason)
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

/* Writes off the time up to now: no estimate is ever stretched across a disturbance. */
void pcmon_tally_disturb(struct pcmon_tally *tally, u64 good_until, u64 now, u32 reason)
{
	pcmon_tally_settle(tally, good_until);
	pcmon_write_off(&tally->totals, &tally->reasons, now - tally->settled_at, now, reason);
	tally->settled_at = now;
}

/* Also writes off what was seen and is not yet settled. */
void pcmon_tally_discard(struct pcmon_tally *tally, u64 now, u32 reason)
{
	tally->count = 0;
	tally->counted = 0;
	pcmon_tally_disturb(tally, now, now, reason);
}
