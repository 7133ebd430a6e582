/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The encoding of one raw event. An event starts with just its unit set, or from an entry in
 * Intel's lists. The user's terms, such as "umask=0x14", are then applied, and event_finish()
 * checks it.
 */
#ifndef PCMCTL_EVENTS_EVENT_H
#define PCMCTL_EVENTS_EVENT_H

#include "perfmon.h"

/* The kernel's code for the fixed counter of top-down slots. */
#define SLOTS_CONFIG 0x400

#define PEBS_ONLY_REASON "counts only while PEBS samples it; use 'perf record'"
#define STOPPED_REASON "a control word of 0 stops a %s counter"

/* What a core event's config means. All but the first are numbers of perf_event_open(2). */
enum event_source {
	SOURCE_RAW,
	SOURCE_HARDWARE,
	SOURCE_CACHE,
	SOURCE_SOFTWARE,
};

/* The one box of each socket that counts an event, unless all of its type do. */
struct event_box {
	bool chosen;
	unsigned int index; /* as in struct pcmon_node */
	unsigned int perf_number; /* as in uncore_imc_3 */
};

/**
 * struct event - what one counter is programmed to count
 * @unit: The core, or the type of box.
 * @pmu: On a hybrid CPU, the static name of the PMU of one kind of core. NULL means every kind.
 * @box: Which boxes count it.
 * @source: For a core, what @config means.
 * @named: @config comes from one of perf's names.
 * @config: The control word, without the enable bit, and without a core's user and kernel bits.
 * @filter: A box's first filter register in the lower half, and its second in the upper half. For a
 *	core, this is perf's config1.
 * @filter_mask: The bits of a box's filter that must be written. event_finish() sets this.
 * @counters: A mask of the box's counters that can count the event, or 0 for any.
 * @user: A core counts it in user code.
 * @kernel: A core counts it in kernel code.
 * @fixed: The core or the box has a fixed counter for it.
 * @alone: A core cannot count any other general-purpose event at the same time.
 * @needs_pebs: A core counts it only while it is sampled, so event_finish() refuses it.
 * @config_given: The bits of @config that the user's terms have set.
 * @filter_given: The bits of @filter that the terms or Intel's list have set.
 * @filter_typed: The bits of @filter that the terms have set.
 * @config_named: The bits of @config that a term set by a field's name, not as a whole register.
 * @filter_named: The same for @filter.
 */
struct event {
	const struct unit *unit;
	const char *pmu;
	struct event_box box;
	enum event_source source;
	bool named;
	uint64_t config;
	uint64_t filter, filter_mask;
	uint32_t counters;
	bool user, kernel;
	bool fixed;
	bool alone;
	bool needs_pebs;

	uint64_t config_given, filter_given;
	uint64_t filter_typed;
	uint64_t config_named, filter_named;
};

/*
 * The next four return false, and add the reason to @why, if the event would not count correctly.
 * This one starts an event from an entry in Intel's lists.
 */
bool event_from_list(struct event *event, const struct listed_event *listed,
		     const struct cpu_id *cpu, struct text *why);
bool event_set_field(struct event *event, const char *name, uint64_t value, struct text *why);
/* Applies a field, such as "edge", "c1" or "umask=0x14". It overwrites @term. */
bool event_take_term(struct event *event, char *term, struct text *why);
/* Checks the event and fills in defaults. @listed is NULL if it was given by its fields. */
bool event_finish(struct event *event, const struct listed_event *listed, struct text *why);
/* Whether its control word is 0 on a box without an enable bit, which event_finish() refuses. */
bool event_stops_counter(const struct event *event);

/* Returns the bits of the filter that affect this event. */
uint64_t event_filter_in_effect(const struct event *event);
/* Whether the event counts Skylake's request queue, to which the second filter applies. */
bool event_has_queue_filter(const struct event *event);
/* If @event has no filter of its own, copies the bits of @other's filter that affect it. */
void event_inherit_filter(struct event *event, const struct event *other);

/* Appends the encoding. For SOURCE_RAW, it parses as the same event. */
void event_add_encoding(struct text *text, const struct event *event);

#endif
