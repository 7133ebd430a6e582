/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Steers events onto the counters that can count them.
 *
 * A caller of perf cannot name a counter, and Linux's driver does not know every limit. It gives the
 * events with the fewest choices their counters first, and each event the lowest that is free. So on
 * a box that a group has to itself, the group's order decides. Where that is not enough, fillers
 * take the low counters.
 */
#ifndef PCMON_PERF_PLACEMENT_H
#define PCMON_PERF_PLACEMENT_H

#include "cpudb/cpudb.h"
#include "kmod/math/multiplex.h"

/* Masks of the counters that can count an event, and of those on which the driver may put it. */
struct perf_limits {
	uint8_t real, driver;
};

#define PERF_FILLER PCMON_NONE

/**
 * struct perf_placement - how to open a group
 * @order: The position in the caller's list of each event to open, or PERF_FILLER.
 * @count: The length of @order.
 * @exclusive: The group must not share its box, since another event could change the counters.
 */
struct perf_placement {
	uint8_t order[PCMON_MAX_COUNTERS];
	unsigned int count;
	bool exclusive;
};

struct perf_limits perf_limits_of(const struct cpudb_box_type *type,
				  const struct cpudb_event *event);

/* Finds an order for @count events on a box with so many @counters. Returns false if none works. */
bool perf_place(const struct perf_limits *events, unsigned int count, unsigned int counters,
		struct perf_placement *placement);

/*
 * Whether two events cannot be in one group although they fit the counters: the driver would give
 * the second the only counter that can count the first.
 */
bool perf_is_displaced(struct perf_limits event, struct perf_limits other, unsigned int counters);

#endif
