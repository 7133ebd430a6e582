/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the library keeps about a series' peaks, behind pcmon_series.peak_state. */
#ifndef PCMON_SERIES_PEAKS_H
#define PCMON_SERIES_PEAKS_H

#include "pcmon.h"

/* The window with the highest rate in some span of time. */
struct busiest_window {
	uint64_t count; /* the counts in that window */
	uint64_t length_ns; /* the length of that window; 0 if no window ended in the span */
	uint64_t longest_ns; /* the length of the longest window in the span, busy or not */
};

/* The total length of the windows that were above the threshold. */
struct time_above {
	uint64_t counted_ns; /* the time on a counter */
	uint64_t estimate_ns; /* that, and the waits for a time slice within those windows */
};

/* The backend sets @latest, @threshold and @above. peaks_carry_on() derives the rest. */
struct pcmon_peak_state {
	struct busiest_window latest; /* since the previous sample */
	struct busiest_window overall; /* since the series appeared */
	uint64_t threshold; /* in the metric's unit a second; 0 for none */
	struct time_above above; /* since the series appeared */
	struct time_above above_before; /* @above at the previous sample */
	bool threshold_changed; /* since the previous sample */
	bool threshold_ever_changed; /* since the series appeared */
};

/* Adds the series' history to @state. @old is its previous state, or NULL for a new series. */
void peaks_carry_on(struct pcmon_peak_state *state, const struct pcmon_peak_state *old);

#endif
