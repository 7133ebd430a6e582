/* SPDX-License-Identifier: GPL-2.0-only */
/* The row model: one sample as rows of cells. Every view fills it and every format reads it. */
#ifndef PCMCTL_MODEL_FRAME_H
#define PCMCTL_MODEL_FRAME_H

#include "devices.h"

/* A flag of struct pcmon_value: left out to spare the counters, though it could be counted. */
#define VALUE_WITHHELD (UINT32_C(1) << 31)
/* Another: the machine lacks it, so it will be unavailable in every sample. */
#define VALUE_LACKING (UINT32_C(1) << 30)
/* The unit of a share, where 1 is all. Tables show it as a percentage. */
#define UNIT_RATIO "ratio"

/* What a format needs to know of a column. */
struct field {
	const char *name;
	const char *section; /* a table keeps the columns of different sections apart */
	const char *heading; /* short lines for a table, with '\n' between them; may be NULL */
	/* If set, a table has a line of this label, on which the heading, one word, picks a cell. */
	const char *line;
	char rate_unit[32], total_unit[32];
	unsigned int decimals;
	char bar; /* if set, a table also draws this share as a run of that character in a bar */
	bool shown; /* or else it is only the input of another */
};

struct cell {
	bool present; /* whether the field means anything for this row */
	struct pcmon_value value;
	struct pcmon_value initial; /* what each sample starts from */
	/* The time that a multiplexed series' rate is the mean over. 0 for any other cell. */
	uint64_t span_ns;
};

enum row_flag {
	ROW_UNVERIFIED = 1 << 0,
	ROW_UNMAPPED = 1 << 1,
	ROW_UNATTRIBUTED = 1 << 2,
	ROW_LINK_DEGRADED = 1 << 3,
	ROW_LINK_NARROW_UPSTREAM = 1 << 4,
	ROW_EFFICIENT_CORE = 1 << 5,
	ROW_ALL_FLAGS = (1 << 6) - 1,
};

/* For bit n of a row's flags. The list ends with a NULL name. */
extern const struct row_flag_text {
	const char *name, *meaning;
} row_flag_texts[];

struct link {
	uint32_t speed, width; /* MT/s and lanes, at the root port */
	double capacity; /* B/s of payload each way while the frame's bytes moved; 0 if unknown */
};

static inline bool link_equals(const struct link *a, const struct link *b)
{
	return a->speed == b->speed && a->width == b->width && a->capacity == b->capacity;
}

#define NO_SOCKET (-1)
/* Of a logical CPU's row. The other scopes are the module's. */
#define CORE_SCOPE "core"
/* The one metric of such rows that is a temperature. Some outputs give it special treatment. */
#define HEADROOM_METRIC "core_thermal_headroom"

struct row {
	struct row *parent; /* the nearest row above it, or NULL */
	const char *scope; /* static. "selection" stands in for "system" under a filter */
	char name[40], stack[40], port[40]; /* empty where they do not apply */
	int socket;
	uint32_t node; /* the module's id; 0 for the first row and for those of other sources */
	uint32_t flags; /* enum row_flag */
	bool whole; /* all that is below it is counted, so that it can hold sums */
	bool blank; /* all its cells are only the inputs of others */
	bool shown; /* in this sample */
	struct link link;
	struct device *devices;
	size_t device_count;
	struct cell cells[]; /* one a field */
};

struct frame {
	const char *machine; /* the CPU's name; may be empty */
	const struct pcmon_topology *topology; /* has the rows' nodes; NULL without a module */
	uint64_t unix_ns; /* the wall clock at @end_ns */
	uint64_t start_ns, end_ns, lost;
	uint32_t flags; /* enum pcmon_sample_flag */
	bool totals; /* the values are amounts since the start, not rates */
	const struct field *fields; /* the same for every sample */
	size_t field_count;
	uint64_t layout; /* changes when anything about the rows does, but values and @shown */
	struct row **rows; /* parents first */
	size_t row_count;
};

/* Adds a row with no cell present, after the last one below @parent, whose place it inherits. */
struct row *frame_add_row(struct frame *frame, struct row *parent, const char *scope,
			  const char *name);
/* Drops the rows that have no cell present: even the first, if no field adds up. */
void frame_prune(struct frame *frame);
void frame_clear(struct frame *frame);
/* Returns the first row of that node, or NULL. */
struct row *frame_find_row(const struct frame *frame, uint32_t node);
/* Returns the field's position, or -1. */
int frame_find_field(const struct frame *frame, const char *name);

static inline double frame_seconds(const struct frame *frame)
{
	return (double)(frame->end_ns - frame->start_ns) / NS_PER_S;
}

static inline const char *frame_unit(const struct frame *frame, const struct field *field)
{
	return frame->totals ? field->total_unit : field->rate_unit;
}

static inline bool field_is_ratio(const struct field *field)
{
	return strcmp(field->rate_unit, UNIT_RATIO) == 0;
}

/* One count over another, such as "inst/cycle": a small number that takes no prefix. */
static inline bool field_is_factor(const struct field *field)
{
	const char *divisor = strrchr(field->rate_unit, '/');

	return divisor && strcmp(divisor, "/s") != 0;
}

bool row_is(const struct row *row, enum pcmon_scope scope);
bool row_is_cpu(const struct row *row);
/* A row counts as below itself. */
bool row_is_below(const struct row *row, const struct row *top);
/* The number in a name such as "cpu12" or "upi1". */
unsigned int row_number(const struct row *row);
/* What people call the first row. */
const char *row_top_name(const struct row *row);
/* With spaces between them. */
void text_row_flags(struct text *text, const struct row *row);
/* Fills two empty lists, as a line of CSV has them. */
void row_list_devices(const struct row *row, struct text *addresses, struct text *names);

/* Makes a cell present, to start each sample as an exact zero. */
void cell_enable(struct cell *cell);

#endif
