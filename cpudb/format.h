/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The shape of the tables that name the fields of a box's control and filter registers. pcmctl uses
 * them to encode and check a raw event such as "iio/event=0x83,umask=1,ch_mask=1,fc_mask=7/". The
 * names are those of perf and PCM.
 */
#ifndef CPUDB_FORMAT_H
#define CPUDB_FORMAT_H

#include "types.h"

/**
 * struct cpudb_bit_field - a named field of a control or filter register
 * @name: Its name. NULL ends a table.
 * @mask: Its bits. The bits of a value go to these in order, even across a gap.
 * @in_filter: The field is in the filter, and not in the control register.
 * @enables: The control bit that makes the counter apply this filter field, if it needs one.
 * @extension: The bits of @mask that extend an 8-bit field. A value that fits in 8 bits leaves
 *	them as they are.
 */
struct cpudb_bit_field {
	const char *name;
	uint64_t mask;
	bool in_filter;
	uint64_t enables;
	uint64_t extension;
};

/**
 * struct cpudb_term_rule - says that a field acts on certain events
 * @field: The name of the field. NULL ends a table.
 * @config: The rule is for each event whose control has this value in the bits of @mask.
 * @mask: The bits that are compared.
 * @needed: Those events count nothing while the field is 0.
 *
 * A filter field acts only on the events for which a rule names it. The rules agree with Linux's
 * uncore driver and with Intel's event lists.
 */
struct cpudb_term_rule {
	const char *field;
	uint64_t config;
	uint64_t mask;
	bool needed;
};

#define CPUDB_MAX_MATCH_EVENTS 4

/**
 * struct cpudb_format - the fields of one type of box
 * @fields: The fields beyond cpudb_common_fields[]. An entry with the name of one of those replaces
 *	it. This may be NULL.
 * @rules: The events that each field acts on, or NULL.
 * @filters_queue: The events of the request queue match nothing while the filter is empty.
 * @separate_filters: Each event reads only the fields that its rules name, so events with different
 *	fields can be counted together.
 * @match_events: The codes of the events that need mask and match registers, which pcmon does not
 *	program. A code of 0 ends the list.
 * @match_hint: The end of a message that says how else to count those events, or NULL.
 */
struct cpudb_format {
	const struct cpudb_bit_field *fields;
	const struct cpudb_term_rule *rules;
	bool filters_queue;
	bool separate_filters;
	uint8_t match_events[CPUDB_MAX_MATCH_EVENTS + 1];
	const char *match_hint;
};

/* The fields that every box has: event, umask, edge, inv and thresh. */
extern const struct cpudb_bit_field cpudb_common_fields[];

/* The format of a box that has no others. */
extern const struct cpudb_format cpudb_common_format;

#endif
