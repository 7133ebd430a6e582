/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Packs the events that are wanted on a box into groups, and puts those in place of the old ones. */
#ifndef PCMON_PERF_SCHEDULE_H
#define PCMON_PERF_SCHEDULE_H

#include "counting.h"

/* The time between two turns of a new schedule; see turns.h. */
#define PERF_FIRST_TURN_NS (2 * NS_IN_MS)

/*
 * Gives the box a new schedule if it needs one, or stops counting if no event has a user. After a
 * failure the old schedule goes on, and the new events are not counted. Returns 0 or an error.
 */
int perf_box_update(struct perf_box *box);
/* Does that for every box. Returns the first error. */
int perf_boxes_update(void);

/* Returns the earliest time at which a box that needs a new schedule may try, or UINT64_MAX. */
uint64_t perf_boxes_update_at(void);
/* Updates each box whose time that is. One that fails is tried again later. */
void perf_boxes_update_due(uint64_t now_ns);

#endif
