// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps the list of a box's events, and counts the users of each. See counting.h. */
#include <stdlib.h>

#include "counting.h"
#include "util.h"

/* In Linux's unit of 2^-32 J, these are 4 kW and 1 MW. The platform's counter moves in large steps. */
#define ENERGY_RATE_BITS 44
#define PLATFORM_RATE_BITS 52

static void change_users(struct perf_box *box, struct perf_event *event,
			 enum pcmon_priority priority, int change)
{
	int before = pcmon_highest_priority(event->users);

	event->users[priority] += change;
	box->counting->needs_schedule |= pcmon_highest_priority(event->users) != before;
}

static bool is_same(const struct perf_event *a, const struct perf_event *b)
{
	return a->config == b->config && a->filter == b->filter &&
	       a->filter_mask == b->filter_mask && a->group_id == b->group_id &&
	       a->limits.real == b->limits.real && a->count_shift == b->count_shift;
}

static bool start_counting(struct perf_box *box)
{
	box->counting = calloc(1, sizeof(*box->counting));
	if (!box->counting)
		return false;
	STAILQ_INIT(&box->counting->events);
	box->counting->needs_schedule = true;
	box->counting->read_at = clock_now_ns();
	box->counting->clock = box->counting->read_at;
	box->counting->turn_at = UINT64_MAX;
	return true;
}

static uint8_t rate_bits_of(const struct cpudb_box_type *type, const struct cpudb_event *table)
{
	if (type->perf_event)
		return type->once_in_machine ? PLATFORM_RATE_BITS : ENERGY_RATE_BITS;
	return table->rate_bits ?: type->rate_bits;
}

static struct perf_event *find_or_add(struct perf_box *box, const struct cpudb_event *table,
				      unsigned int parts)
{
	const struct cpudb_box_type *type = box->type;
	struct perf_event *event, wanted = {
		.config = cpudb_event_config(type, table, parts),
		.filter = table->filter,
		.filter_mask = table->filter_mask,
		.group_id = cpudb_event_group(table, parts),
		.limits = perf_limits_of(type, table),
		.rate_bits = rate_bits_of(type, table),
		.count_shift = cpudb_event_count_shift(type, table),
		.direction = table->direction,
		.defect = box->defect,
		.why_not = PCMON_REASON_NOT_SCHEDULED,
	};

	if (!box->counting && !start_counting(box))
		return NULL;
	STAILQ_FOREACH(event, &box->counting->events, list)
		if (is_same(event, &wanted))
			return event;
	if (!wanted.defect && !type->gauge && !perf_box_has_bits(box, wanted.config, wanted.filter))
		wanted.defect = PCMON_REASON_NO_FIELD;
	wanted.counts.scaled_until = box->counting->clock;
	wanted.moved_at = type->longest_rest_ms ? box->counting->clock : 0;
	event = malloc(sizeof(*event));
	if (!event)
		return NULL;
	*event = wanted;
	STAILQ_INSERT_TAIL(&box->counting->events, event, list);
	return event;
}

struct perf_event *perf_event_get(struct perf_box *box, const struct cpudb_event *table,
				  unsigned int parts, enum pcmon_priority priority)
{
	struct perf_event *event = find_or_add(box, table, parts);

	if (event && priority == PCMON_PRIORITY_ON_DEMAND) {
		struct perf_event *detector = find_or_add(box, table->detector, parts);

		if (!detector)
			return NULL;
		event->detector = detector;
		change_users(box, detector, PCMON_PRIORITY_SPARE, 1);
	}
	if (event)
		change_users(box, event, priority, 1);
	return event;
}

void perf_event_put(struct perf_box *box, struct perf_event *event, enum pcmon_priority priority)
{
	change_users(box, event, priority, -1);
	if (priority != PCMON_PRIORITY_ON_DEMAND)
		return;
	change_users(box, event->detector, PCMON_PRIORITY_SPARE, -1);
}

void perf_events_free_unused(struct perf_counting *counting)
{
	struct perf_event *event, *next;

	STAILQ_FOREACH(event, &counting->events, list)
		if (!event->users[PCMON_PRIORITY_ON_DEMAND])
			event->detector = NULL;
	event = STAILQ_FIRST(&counting->events);
	STAILQ_INIT(&counting->events);
	for (; event; event = next) {
		next = STAILQ_NEXT(event, list);
		if (pcmon_highest_priority(event->users) < 0)
			free(event);
		else
			STAILQ_INSERT_TAIL(&counting->events, event, list);
	}
}
