/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic of peaks: the highest rate over short windows, and the time above a threshold. */
#ifndef PCMON_PEAK_H
#define PCMON_PEAK_H

#include "pure.h"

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

void pcmon_peak_merge(struct pcmon_peak *peak, const struct pcmon_peak *other);
void pcmon_windows_advance(struct pcmon_windows *windows, u64 count, u64 counted, u64 resolution,
			   u64 threshold);

#endif
