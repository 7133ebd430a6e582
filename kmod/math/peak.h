/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic of peaks: the highest rate over short windows, and the time above a threshold. */
#ifndef PCMON_PEAK_H
#define PCMON_PEAK_H

#include "types.h"

/*
 * The busiest of some windows. Times are the ns spent on a counter, added up over the counters if a
 * series has several.
 */
struct pcmon_peak {
	u64 count; /* the count in the busiest window */
	u64 window; /* the length of that window, or 0 if no window has ended */
	u64 longest; /* the length of the longest window */
};

/* How far a series has got. The times are added up over its counters. */
struct pcmon_progress {
	u64 count;
	u64 counted; /* the time on a counter */
	u64 elapsed; /* that, and the time spent waiting for a time slice */
};

struct pcmon_windows {
	struct pcmon_progress start; /* where the series stood when the open window began */
	u64 above; /* the counted time of the windows that were above the threshold */
	u64 above_estimate; /* their elapsed time */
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
 * Ends the open window, given where the series stands @now. @threshold is in counts a second of
 * counted time, or 0 for none.
 *
 * A window that is much shorter than @resolution could show a peak that no whole window has, so it
 * stays open and becomes part of the next. With @must_end it ends here, and counts as a whole
 * window that was idle for the rest of its time. If it was short only for lack of time slices, those
 * still say whether it was above the threshold.
 */
static inline void pcmon_windows_advance(struct pcmon_windows *windows, struct pcmon_progress now,
					 u64 resolution, u64 threshold, bool must_end)
{
	u64 length = now.counted - windows->start.counted;
	s64 elapsed = now.elapsed - windows->start.elapsed;
	struct pcmon_peak window = { now.count - windows->start.count, length, length };

	/* The counted time can fall a little when a rotation ends. */
	if ((s64)length < (s64)(resolution - resolution / 4)) {
		if (!must_end || (s64)length <= 0)
			return;
		window.window = resolution;
	}
	windows->start = now;
	pcmon_peak_merge(&windows->peak, &window);
	if (!threshold ||
	    !pcmon_is_faster(window.count, elapsed >= (s64)resolution ? length : window.window,
			     threshold, PCMON_SECOND_NS))
		return;
	windows->above += length;

	/* The elapsed time falls if a wait turns out to have been a disturbance. */
	windows->above_estimate += elapsed > 0 ? elapsed : 0;
}

/*
 * Takes back the windows that have ended since @windows was @earlier. Their time joins the open
 * window, which keeps at most @most_count of the counts up to @now.
 */
static inline void pcmon_windows_retract(struct pcmon_windows *windows,
					 const struct pcmon_windows *earlier,
					 struct pcmon_progress now, u64 most_count)
{
	*windows = *earlier;
	if (now.count - windows->start.count > most_count)
		windows->start.count = now.count - most_count;
}

#endif
