/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The frame: one sample as a table of rows and fields, with a cell where they meet. A session or a
 * recording fills a frame, and every output format reads one.
 *
 * The rows form a tree: the system, its sockets, and below those the stacks, ports, channels, links
 * and CPUs. The fields are the columns of the chosen views.
 */
#ifndef PCMCTL_MODEL_FRAME_H
#define PCMCTL_MODEL_FRAME_H

#include "devices.h"

/*
 * A flag that pcmctl adds to struct pcmon_value: the metric could be counted, but was left out so
 * that the inbound bytes need not be multiplexed.
 */
#define VALUE_LEFT_OUT (UINT32_C(1) << 31)
/* Another such flag: the machine cannot count the metric, so it is unavailable in every sample. */
#define VALUE_LACKING (UINT32_C(1) << 30)
/* Why a ratio or a latency is unavailable while there is no traffic. */
#define NO_DIVISOR_REASON "there was nothing to divide by"
/* The unit of a share, where 1 is the whole. Tables show it as a percentage. */
#define UNIT_RATIO "ratio"
/* The unit of a latency. */
#define UNIT_NS "ns"

/**
 * struct field - a column of a frame, as the output formats see it
 * @name: The metric's name, as in --metrics and in JSON.
 * @section: A table groups the fields by this, and keeps different sections apart.
 * @heading: The heading in a table, as short lines separated by '\n'. It may be NULL.
 * @line: If set, a table shows the field in a grid instead of a column. This is the label of its
 *	line in the grid, and @heading, which is then one word, selects the grid's column.
 * @rate_unit: The unit in a frame of rates.
 * @total_unit: The unit in a frame of totals.
 * @decimals: The number of decimals to which values are rounded.
 * @bar: If set, a table also draws this share as a run of that character in a bar.
 * @shown: The field is output. Otherwise it is only an input of derived fields.
 */
struct field {
	const char *name;
	const char *section;
	const char *heading;
	const char *line;
	char rate_unit[32], total_unit[32];
	unsigned int decimals;
	char bar;
	bool shown;
};

/**
 * struct cell - the value of one field in one row
 * @present: The field applies to this row. Otherwise the other members mean nothing.
 * @value: The value in this sample, with its status.
 * @initial: What @value is reset to before each sample is filled in.
 * @span_ns: For the rate of a multiplexed series, the time over which it is the mean. For the total
 *	of a series that was always counted, the time that it covers. Otherwise 0.
 */
struct cell {
	bool present;
	struct pcmon_value value;
	struct pcmon_value initial;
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

/* Entry n describes bit n of a row's flags. The list ends with a NULL name. */
extern const struct row_flag_text {
	const char *name, *meaning;
} row_flag_texts[];

/* A PCIe link. */
struct link {
	uint32_t speed, width; /* of the root port, in MT/s and lanes */
	double capacity; /* payload B/s in each direction during the frame; 0 if unknown */
};

static inline bool link_equals(const struct link *a, const struct link *b)
{
	return a->speed == b->speed && a->width == b->width && a->capacity == b->capacity;
}

#define NO_SOCKET (-1)
/* The scope of a logical CPU's row. The other scopes are named by pcmon_scope_name(). */
#define CORE_SCOPE "core"
/* The only metric of a CPU's row that is a temperature. Some outputs treat it specially. */
#define HEADROOM_METRIC "core_thermal_headroom"

/**
 * struct row - one part of the machine, such as a socket, a port or a CPU
 * @parent: The nearest row above it in the tree, or NULL.
 * @scope: Its level in the tree, as a static string. The top row has "system", or "selection" if
 *	there is a filter.
 * @name: Its name, such as "socket0".
 * @stack: The name of the IIO stack that it is or belongs to, or empty.
 * @port: The name of the port that it is, or empty.
 * @socket: The number of its socket, or NO_SOCKET.
 * @node: The module's id for it. This is 0 for the top row, and for a row that a provider added.
 * @flags: A mask of enum row_flag.
 * @whole: No filter leaves out anything below it, so its cells can hold sums.
 * @inputs_only: It is never shown, because its cells serve only as inputs of other cells.
 * @shown: It is output in this sample. An idle row may be hidden.
 * @link: The PCIe link of a port.
 * @devices: The PCI functions whose traffic it counts.
 * @device_count: How many those are.
 * @cells: One cell for each field of the frame.
 */
struct row {
	struct row *parent;
	const char *scope;
	char name[40], stack[40], port[40];
	int socket;
	uint32_t node;
	uint32_t flags;
	bool whole;
	bool inputs_only;
	bool shown;
	struct link link;
	struct device *devices;
	size_t device_count;
	struct cell cells[];
};

/**
 * struct frame - one sample, ready for output
 * @machine: The name of the CPU model. It may be empty.
 * @backend: What counts the uncore, as in struct pcmon_info. It is NULL or empty if nothing does.
 * @topology: The topology that holds the rows' nodes, or NULL if the module is not in use.
 * @unix_ns: The wall-clock time at @end_ns.
 * @start_ns: The start of the time that the values cover, on the monotonic clock.
 * @end_ns: The end of that time.
 * @lost: How many samples were lost just before this one.
 * @resolution_ns: The length of the windows of its peaks, or 0 if that is unknown.
 * @flags: A mask of enum pcmon_sample_flag.
 * @totals: The values are amounts since the start of the session, and not rates.
 * @fields: The columns. They are the same in every frame of a session.
 * @field_count: How many those are.
 * @layout: A number that changes whenever anything about the rows changes, other than their values
 *	and whether they are shown. A format may cache what it has rendered until then.
 * @rows: The rows in depth-first order, so that a parent comes before its children.
 * @row_count: How many those are.
 */
struct frame {
	const char *machine, *backend;
	const struct pcmon_topology *topology;
	uint64_t unix_ns;
	uint64_t start_ns, end_ns, lost;
	uint64_t resolution_ns;
	uint32_t flags;
	bool totals;
	const struct field *fields;
	size_t field_count;
	uint64_t layout;
	struct row **rows;
	size_t row_count;
};

/*
 * Adds a row as the last child of @parent, and returns it. The row inherits its parent's socket and
 * stack, and has no cell present yet. @parent is NULL for the top row.
 */
struct row *frame_add_row(struct frame *frame, struct row *parent, const char *scope,
			  const char *name);
/* Removes every row that has no cell present. That includes the top row, if no field has a sum. */
void frame_prune(struct frame *frame);
/* Frees all rows, and counts that as a change of layout. */
void frame_clear(struct frame *frame);
/* Returns the first row whose node has the id @node, or NULL. */
struct row *frame_find_row(const struct frame *frame, uint32_t node);
/* Returns the index of the field with that name, or -1. */
int frame_find_field(const struct frame *frame, const char *name);

static inline double frame_seconds(const struct frame *frame)
{
	return (double)(frame->end_ns - frame->start_ns) / NS_PER_S;
}

static inline const char *frame_unit(const struct frame *frame, const struct field *field)
{
	return frame->totals ? field->total_unit : field->rate_unit;
}

/*
 * Whether a value with this coverage was estimated from a free-running counter. The module counts
 * each such estimate as covered but for 1 ns, which multiplexing alone never comes near.
 */
static inline bool coverage_is_tracked(double coverage)
{
	return coverage > 0.9999 && coverage < 1;
}

static inline bool field_is_ratio(const struct field *field)
{
	return strcmp(field->rate_unit, UNIT_RATIO) == 0;
}

/* Whether the unit is one count per another, such as "inst/cycle". It is shown with no prefix. */
static inline bool field_is_factor(const struct field *field)
{
	const char *divisor = strrchr(field->rate_unit, '/');

	return divisor && strcmp(divisor, "/s") != 0;
}

bool row_is(const struct row *row, enum pcmon_scope scope);
bool row_is_cpu(const struct row *row);
/* Whether @row is @top or one of its descendants. */
bool row_is_below(const struct row *row, const struct row *top);
/* Returns the number in a row's name, such as 12 for "cpu12". */
unsigned int row_number(const struct row *row);
/* Returns the label of the top row: "System", or "Selected" if there is a filter. */
const char *row_top_name(const struct row *row);
/* Appends the names of the row's flags, separated by spaces. */
void text_row_flags(struct text *text, const struct row *row);
/* Lists the addresses and the names of the row's devices for CSV. Both texts must be empty. */
void row_list_devices(const struct row *row, struct text *addresses, struct text *names);

/* Marks a cell as present. It then starts each sample as an exact zero. */
void cell_enable(struct cell *cell);

#endif
