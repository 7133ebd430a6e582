/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Divides the caller's events into event sets, each of which fits on the counters. If there is more
 * than one set, they are multiplexed: each call of a region counts one of them.
 */
#ifndef PCMON_REGIONS_SCHEDULE_H
#define PCMON_REGIONS_SCHEDULE_H

#include "regions/events.h"

struct region_schedule {
	struct region_event events[PCMON_REGION_MAX_EVENTS];
	uint64_t sets[PCMON_REGION_MAX_EVENTS]; /* bit n is set if the set includes events[n] */
	unsigned int event_count, set_count;
	bool user_only; /* perf forbade counting in the kernel */
};

/* Parses @events and tries them on the calling thread. @schedule must be all zero. */
int region_schedule_make(struct region_schedule *schedule, const char *events);

#endif
