/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the free-running counters that track a stack's multiplexed events. math/tracking.h explains
 * the estimates. All but the first call run on the socket's CPU.
 */
#ifndef PCMON_TRACKED_EVENT_H
#define PCMON_TRACKED_EVENT_H

#include "box.h"

/* Returns the state for an event that a free-running counter can track, NULL, or an ERR_PTR(). */
struct pcmon_tracker *pcmon_tracker_create(const struct pcmon_box *box,
					   const struct cpudb_event *event, unsigned int parts);

/* Whether an event that is tracked now would not be under the schedule @next, which may be NULL. */
bool pcmon_tracked_events_any_stops(const struct pcmon_box *box, const struct pcmon_schedule *next);

/* Starts and stops tracking, as the box's schedule is about to be replaced by @next or by NULL. */
void pcmon_tracked_events_switch(struct pcmon_box *box, const struct pcmon_schedule *next);

/* Brings the totals of the box's tracked events up to now. */
void pcmon_tracked_events_sample(struct pcmon_box *box);

/* Reads the event's free-running counter, and returns its ticks so far, or 0 after a failure. */
u64 pcmon_tracked_event_read(struct pcmon_box *box, struct pcmon_hw_event *hw_event, u64 now);

/* Takes what the event and its free-running counter have gained together. */
void pcmon_tracked_event_add(struct pcmon_box *box, struct pcmon_hw_event *hw_event,
			     const struct pcmon_paired_gain *gain);

#endif
