/* SPDX-License-Identifier: GPL-2.0-only */
/* One event's encoding. It starts from a unit or a listed event, takes terms, and is finished. */
#ifndef PCMCTL_EVENTS_EVENT_H
#define PCMCTL_EVENTS_EVENT_H

#include "perfmon.h"

struct event {
	const struct unit *unit;
	const char *pmu; /* static: the kernel's name for one kind of core; NULL for every kind */
	uint64_t config; /* without the enable bit, and without a core's user and kernel bits */
	uint64_t filter, filter_mask; /* a box's second filter is in the upper half */
	uint32_t counters; /* those of a box that can count it; 0 for any */
	bool user, kernel; /* where a core counts it */
	bool fixed; /* a core has a counter of its own for it */
	bool alone; /* a core can count no other general event beside it */

	/* What the terms have set, and what a list has set of a box's filter. */
	uint64_t config_given, filter_given;
	uint64_t filter_typed; /* of that, what the terms have set */
	/* Of that, what was set by a field's own name and not as part of a whole register. */
	uint64_t config_named, filter_named;
};

/* Each returns false, with the reason in @why, for what could not be counted right. */
bool event_from_list(struct event *event, const struct listed_event *listed,
		     const struct cpu_id *cpu, struct text *why);
bool event_set_field(struct event *event, const char *name, uint64_t value, struct text *why);
/* A term is a modifier or a field: "k", "c1", "umask=0x14". It is overwritten. */
bool event_take_term(struct event *event, char *term, struct text *why);
/* @listed is NULL for an event that was given by its fields. */
bool event_finish(struct event *event, const struct listed_event *listed, struct text *why);

/* The bits of the filter that act on this event. */
uint64_t event_filter_in_effect(const struct event *event);
/* Whether it is one of Skylake's request queue, which the second filter acts on. */
bool event_has_queue_filter(const struct event *event);
/* Gives an event without a filter of its own as much of @other's as acts on it. */
void event_inherit_filter(struct event *event, const struct event *other);

/* In the syntax that reads back as the same event. */
void event_add_encoding(struct text *text, const struct event *event);

#endif
