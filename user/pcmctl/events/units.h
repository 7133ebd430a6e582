/* SPDX-License-Identifier: GPL-2.0-only */
/* The kinds of counter that each CPU has, and where an event's fields go in their registers. */
#ifndef PCMCTL_EVENTS_UNITS_H
#define PCMCTL_EVENTS_UNITS_H

#include "host/cpus.h"
#include "util/text.h"

#define BITS(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define ONE_BIT(bit) BITS(bit, bit)
#define CODE_BITS BITS(7, 0)
#define UMASK_BITS BITS(15, 8)

struct bit_field {
	const char *name;
	uint64_t mask; /* a value's bits go to these in order, even across a gap */
	bool in_filter; /* or else in the control word */
	uint64_t enables; /* the control bit that applies this filter */
	uint64_t extension; /* the bits of @mask that a value of eight bits leaves as they are */
};

/* A field that acts on the events whose control word has @config in the bits of @mask. */
struct term_rule {
	const char *field;
	uint64_t config, mask;
	bool needed; /* those events count nothing while it is 0 */
};

/* A core, or a type of box. A core's "filter" is its extra register: perf's config1. */
struct unit {
	const char *name; /* for a box, as the module has it */
	const struct bit_field *fields; /* ends with a NULL name; they hide the common ones */
	uint64_t enable; /* the control bit that the module or the kernel sets */
	/* On Skylake, the request queue's events match nothing through an empty filter. */
	bool filters_queue;
	/* Ends with a NULL field. A filter's field acts only on the events that it is listed for. */
	const struct term_rule *rules;
	uint8_t match_events[4]; /* the codes that need mask and match registers; ends with 0 */
	const char *match_hint; /* how else to count those, or NULL */
};

extern const struct unit core_unit;

/* As in "GenuineIntel-6-55-4": the model and the stepping, which may be left out, in hex. */
bool cpu_id_parse(const char *string, struct cpu_id *id);

/* Takes the names of pcmon, PCM, perf and Intel's lists. NULL if the module programs no such box. */
const struct unit *unit_find(const struct cpu_id *cpu, const char *name);
void unit_explain_missing(const struct cpu_id *cpu, const char *name, struct text *why);

/* Walks a unit's fields from 0. Returns NULL after the last. */
const struct bit_field *unit_field_at(const struct unit *unit, size_t index);
/* Takes a field's other names too. Returns NULL if there is none. */
const struct bit_field *unit_field(const struct unit *unit, const char *name);
/* All the bits of its filter registers, with the second in the upper half. */
uint64_t unit_filter_bits(const struct unit *unit);

#endif
