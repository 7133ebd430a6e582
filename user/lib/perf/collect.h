/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds what the events have gained to the figures of a subscription's series. */
#ifndef PCMON_PERF_COLLECT_H
#define PCMON_PERF_COLLECT_H

#include "series.h"

enum perf_boxes {
	PERF_STACKS = 1 << 0,
	PERF_OTHER_BOXES = 1 << 1,
	PERF_ALL_BOXES = PERF_STACKS | PERF_OTHER_BOXES,
};

/* Reads these boxes for the sample at this time, and brings their series up to date. */
void perf_collect(struct perf_series_set *set, enum perf_boxes boxes, uint64_t now_ns);

/* Has each input of a new set go on from where the same input of the previous set stands. */
void perf_collect_take_over(struct perf_series_set *set, const struct perf_series_set *previous);
/* Has the other inputs count from now on. Call it once the boxes have their schedules. */
void perf_collect_begin(struct perf_series_set *set, uint64_t now_ns);

#endif
