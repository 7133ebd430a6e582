// SPDX-License-Identifier: LGPL-2.1-or-later
/* Plays the driver's assignment of counters on each order of a group. See placement.h. */
#include "placement.h"

struct perf_limits perf_limits_of(const struct cpudb_box_type *type,
				  const struct cpudb_event *event)
{
	const struct cpudb_constraint *constraint = cpudb_event_constraint(type, event);
	unsigned int counters = type->perf_counters ?: type->layout.counters;
	struct perf_limits limits = { .real = cpudb_event_counters(type, event),
				      .driver = (1U << counters) - 1 };

	if (constraint && !constraint->unknown_to_perf)
		limits.driver &= constraint->counters;
	return limits;
}

static bool lands_right(const struct perf_limits *events, unsigned int all,
			const struct perf_placement *placement)
{
	const struct perf_limits filler = { .real = all, .driver = all };
	unsigned int free = all;

	for (int choices = 1; choices <= PCMON_MAX_COUNTERS; choices++) {
		for (unsigned int i = 0; i < placement->count; i++) {
			unsigned int position = placement->order[i];
			struct perf_limits event =
				position == PERF_FILLER ? filler : events[position];
			unsigned int usable = event.driver & free, lowest = usable & -usable;

			if (__builtin_popcount(event.driver) != choices)
				continue;
			if (!(lowest & event.real))
				return false;
			free &= ~lowest;
		}
	}
	return true;
}

/*
 * Makes an order from the digits of @code, in base @count + 1, where the highest digit is a filler.
 * Returns whether it has each event once.
 */
static bool decode(unsigned int code, unsigned int count, struct perf_placement *placement)
{
	unsigned int seen = 0;

	for (unsigned int i = placement->count; i--; code /= count + 1) {
		unsigned int digit = code % (count + 1);

		placement->order[i] = digit == count ? PERF_FILLER : digit;
		if (digit < count && seen & 1U << digit)
			return false;
		seen |= 1U << digit;
	}
	return (~seen & ((1U << count) - 1)) == 0;
}

bool perf_place(const struct perf_limits *events, unsigned int count, unsigned int counters,
		struct perf_placement *placement)
{
	bool any_unknown = false;

	for (unsigned int i = 0; i < count; i++) {
		any_unknown |= events[i].real != events[i].driver;
		placement->order[i] = i;
	}
	placement->count = count;
	placement->exclusive = any_unknown;
	if (!any_unknown)
		return true;

	for (; placement->count <= counters; placement->count++) {
		unsigned int codes = 1;

		for (unsigned int i = 0; i < placement->count; i++)
			codes *= count + 1;
		for (unsigned int code = 0; code < codes; code++)
			if (decode(code, count, placement) &&
			    lands_right(events, (1U << counters) - 1, placement))
				return true;
	}
	return false;
}

bool perf_is_displaced(struct perf_limits event, struct perf_limits other, unsigned int counters)
{
	const struct perf_limits both[] = { event, other };
	struct perf_placement placement;

	return event.real != event.driver && other.real == other.driver &&
	       !perf_place(both, 2, counters, &placement);
}
