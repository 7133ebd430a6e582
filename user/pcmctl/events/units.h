/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the units that a raw event can be counted on, and the fields of their registers, by the
 * names that users type. A unit is the core, or one of the box types that cpudb/ gives the CPU.
 */
#ifndef PCMCTL_EVENTS_UNITS_H
#define PCMCTL_EVENTS_UNITS_H

#include "cpudb/format.h"
#include "host/cpus.h"
#include "util/text.h"

#define BITS(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define ONE_BIT(bit) BITS(bit, bit)
#define CODE_BITS BITS(7, 0)
#define UMASK_BITS BITS(15, 8)

/* For the core, the "filter" is the event's extra register, which perf calls config1. */
struct unit {
	const char *name; /* for a box, the name by which the module knows its type */
	const struct cpudb_box_type *type; /* NULL for the core */
	uint64_t enable; /* the control bit that the module or the kernel sets to start a counter */
	const struct cpudb_event *events; /* those of the box's metrics */
	uint64_t clock; /* the control word that counts the box's clock */
	unsigned int
		channels; /* of a memory controller, if perf's numbers for them have gaps; or 0 */

	/* The remaining members are described with struct cpudb_format. */
	const struct cpudb_bit_field *fields;
	const struct cpudb_term_rule *rules;
	bool filters_queue, separate_filters;
	uint8_t match_events[CPUDB_MAX_MATCH_EVENTS + 1];
	const char *match_hint;
};

extern const struct unit core_unit;

/* Parses an id like "GenuineIntel-6-55-4". The model and the optional stepping are in hex. */
bool cpu_id_parse(const char *string, struct cpu_id *id);

/*
 * Accepts the names that pcmon, PCM, perf and Intel's lists have for a unit. Returns NULL if the
 * module programs no such box. The unit stays valid until one of these two functions is called for
 * a different CPU.
 */
const struct unit *unit_find(const struct cpu_id *cpu, const char *name);
void unit_explain_missing(const struct cpu_id *cpu, const char *name, struct text *why);

/* Converts perf's number for a box to its index. Returns false if there can be no such box. */
bool unit_find_box(const struct unit *unit, uint64_t number, unsigned int *index);

/* Returns a unit's fields one by one from index 0, and NULL after the last. */
const struct cpudb_bit_field *unit_field_at(const struct unit *unit, size_t index);
/* Finds a field by any of its names. Returns NULL if the unit has no such field. */
const struct cpudb_bit_field *unit_field(const struct unit *unit, const char *name);
/* Returns the bits of all the unit's filter fields. The second register is the upper half. */
uint64_t unit_filter_bits(const struct unit *unit);

#endif
