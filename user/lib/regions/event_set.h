/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An event set, opened for one thread: the events that are on the counters at the same time. */
#ifndef PCMON_REGIONS_EVENT_SET_H
#define PCMON_REGIONS_EVENT_SET_H

#include "perf/group.h"
#include "regions/events.h"

struct region_set_member {
	const volatile struct perf_event_mmap_page *page; /* NULL unless it has been mapped */
	uint32_t sequence; /* the page's sequence number when it was last looked at */
	unsigned int column; /* the event's position in the caller's list, and so in a row */
};

struct region_set {
	struct event_group group; /* the hardware events, followed by the software events */
	struct region_set_member members[PCMON_REGION_MAX_EVENTS]; /* in the order of @group */
	unsigned int hardware_count;
	bool mapped; /* every member has a page */
};

/* Opens the @events whose bit is set in @mask, for the calling thread. They start disabled. */
int region_set_open(struct region_set *set, const struct region_event *events, uint64_t mask);
/*
 * Maps each event's perf page, from which counts can be read without a system call. If the limit on
 * locked memory prevents that, @set->mapped stays false and the set has to be read by read().
 */
void region_set_map(struct region_set *set);
/* @forked says that the caller is the child of a fork(), which does not inherit perf's pages. */
void region_set_close(struct region_set *set, bool forked);

#endif
