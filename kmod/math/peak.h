/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic of peaks: the highest rate over short windows, and the time above a threshold. */
#ifndef PCMON_PEAK_H
#define PCMON_PEAK_H

#include "types.h"

/* Times are in ns on a counter, and so are sums where a series has several counters. */
struct pcmon_peak {
	u64 count; /* in the busiest window, */
	u64 window; /* and its length; 0 if no window has ended */
	u64 longest; /* of all the windows */
};

struct pcmon_windows {
	u64 count; /* where the open window began */
	u64 counted;
	u64 above; /* cumulative */
	struct pcmon_peak peak;
};

#define PCMON_SECOND_NS 1000000000

/* Whether a / b exceeds c / d, without a division. */
static inline bool pcmon_is_faster(u64 a, u64 b, u64 c, u64 d)
{
	return (__uint128_t)a * d > (__uint128_t)c * b;
}

static inline void pcmon_peak_merge(struct pcmon_peak *peak, const struct pcmon_peak *other)
{
	if (!peak->window ||
	    pcmon_is_faster(other->count, other->window, peak->count, peak->window)) {
		peak->count = other->count;
		peak->window = other->window;
	}
	if (other->longest > peak->longest)
		peak->longest = other->longest;
}

/*
 * Takes the running figures of a series, which leave out the time that it was off its counters or
 * disturbed. The threshold is in counts a second of that time, and 0 for none.
 *
 * A sliver of a window would show a peak that no whole one has, so it waits to join the next. Where
 * it must end here, it counts as a whole window that was idle for the rest.
 */
static inline void pcmon_windows_advance(struct pcmon_windows *windows, u64 count, u64 counted,
					 u64 resolution, u64 threshold, bool must_end)
{
	u64 length = counted - windows->counted;
	struct pcmon_peak window = { count - windows->count, length, length };

	if (length < resolution - resolution / 4) {
		if (!must_end || !length)
			return;
		window.window = resolution;
	}
	windows->count = count;
	windows->counted = counted;
	pcmon_peak_merge(&windows->peak, &window);
	if (threshold && pcmon_is_faster(window.count, window.window, threshold, PCMON_SECOND_NS))
		windows->above += length;
}

#endif
