// SPDX-License-Identifier: GPL-2.0-only
/* The provider of the views in pcm.c. It fills in resctrl's figures and the clocks of the dies. */
#include <math.h>

#include "cpu_rows.h"
#include "host/resctrl.h"
#include "model/filter.h"
#include "pcm.h"
#include "util/memory.h"

#define NOT_MOUNTED                                                                                    \
	"the cores' use of the cache and of memory needs 'sudo mount -t resctrl resctrl " RESCTRL_ROOT \
	"'"
#define NO_GROUP "a core has figures from resctrl only if a group has just that CPU and no tasks"
#define NO_COUNT "resctrl gave no count, or its groups changed"
#define NO_CLOCK "the clock of a die cannot be read; Linux shows it only to root"

enum figure {
	OCCUPANCY,
	LOCAL_TRAFFIC,
	REMOTE_TRAFFIC,
	FIGURES,
};

static const char *const figure_names[FIGURES] = {
	[OCCUPANCY] = OCCUPANCY_METRIC,
	[LOCAL_TRAFFIC] = LOCAL_TRAFFIC_METRIC,
	[REMOTE_TRAFFIC] = REMOTE_TRAFFIC_METRIC,
};

/* The bytes of a CPU or a cache in the latest sample, and since the start. NaN means unknown. */
struct usage {
	struct resctrl_reading last;
	double latest[FIGURES], totals[FIGURES];
};

struct watched_cpu {
	struct usage own, whole; /* as in struct resctrl_cpu */
	struct row *row;
};

/**
 * struct pcm_watch - the provider's state
 * @filter: The session's filter.
 * @rows: The CPUs.
 * @readings: One for each CPU, or NULL if no figure of resctrl is wanted.
 * @watched: One for each CPU.
 * @fields: The index of each figure's field, or -1 if it is not wanted.
 * @dies: The uncore's dies.
 * @clock_fields: The same for the clock of each die.
 */
struct pcm_watch {
	const struct filter *filter;
	struct cpu_rows rows;
	struct resctrl_cpu *readings;
	struct watched_cpu *watched;
	int fields[FIGURES];
	struct uncore_dies dies;
	int clock_fields[MAX_UNCORE_DIES];
};

static void close_watch(void *state)
{
	struct pcm_watch *watch = state;

	uncore_dies_release(&watch->dies);
	free(watch->readings);
	free(watch->watched);
	cpu_rows_release(&watch->rows);
	free(watch);
}

static int open_watch(const struct view *view UNUSED, const struct filter *filter, void **state)
{
	struct pcm_watch *watch = allocate(1, sizeof(*watch));
	int status = cpu_rows_open(&watch->rows);

	watch->filter = filter;
	watch->watched = allocate(watch->rows.cpus.count, sizeof(*watch->watched));
	if (status)
		close_watch(watch);
	else
		*state = watch;
	return status;
}

static int prepare(void *state, struct frame *frame)
{
	struct pcm_watch *watch = state;

	for (size_t i = 0; i < FIGURES; i++) {
		watch->fields[i] = frame_find_field(frame, figure_names[i]);
		if (watch->fields[i] >= 0 && !watch->readings)
			watch->readings = resctrl_make_cpus(&watch->rows.cpus, SYSFS_DEVICES);
	}
	uncore_dies_find(&watch->dies, SYSFS_DEVICES);
	for (size_t i = 0; i < watch->dies.per_socket; i++)
		watch->clock_fields[i] = frame_find_field(frame, die_clock_metrics[i]);
	return 0;
}

static void start(void *state)
{
	struct pcm_watch *watch = state;

	cpu_rows_start(&watch->rows);
	if (!watch->readings)
		return;
	resctrl_read(RESCTRL_ROOT, watch->readings, watch->rows.cpus.count);
	for (size_t i = 0; i < watch->rows.cpus.count; i++) {
		watch->watched[i].own.last = watch->readings[i].own;
		watch->watched[i].whole.last = watch->readings[i].whole;
	}
}

static void enable_cells(struct row *row, const int *fields, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (fields[i] >= 0)
			cell_enable(&row->cells[fields[i]]);
}

static struct row *socket_of(struct row *cpu)
{
	return row_is_die(cpu->parent) ? cpu->parent->parent : cpu->parent;
}

static void lay_out(void *state, struct frame *frame)
{
	struct pcm_watch *watch = state;

	enable_cells(frame->rows[0], watch->fields, FIGURES);
	for (size_t i = 0; i < watch->rows.cpus.count; i++) {
		const struct cpu *cpu = &watch->rows.cpus.items[i];
		struct row *row = watch->filter->by_die ? cpu_row_in_die(&watch->rows, frame, cpu) :
							  cpu_row(frame, cpu);

		watch->watched[i].row = row;
		enable_cells(row, watch->fields, FIGURES);
		enable_cells(socket_of(row), watch->fields, FIGURES);
		enable_cells(socket_of(row), watch->clock_fields, watch->dies.per_socket);
	}
}

static void take_reading(struct usage *usage, const struct resctrl_reading *now)
{
	double local = resctrl_difference(&usage->last, now, RESCTRL_LOCAL);
	double remote = resctrl_difference(&usage->last, now, RESCTRL_TOTAL) - local;

	usage->latest[OCCUPANCY] = now->bytes[RESCTRL_OCCUPANCY];
	usage->latest[LOCAL_TRAFFIC] = local;
	usage->latest[REMOTE_TRAFFIC] =
		remote < 0 ? 0 : remote; /* the two are read a moment apart */
	usage->totals[OCCUPANCY] = usage->latest[OCCUPANCY];
	usage->totals[LOCAL_TRAFFIC] += usage->latest[LOCAL_TRAFFIC];
	usage->totals[REMOTE_TRAFFIC] += usage->latest[REMOTE_TRAFFIC];
	usage->last = *now;
}

static int sample(void *state)
{
	struct pcm_watch *watch = state;

	if (!watch->readings)
		return 0;
	cpu_rows_sample(&watch->rows);
	resctrl_read(RESCTRL_ROOT, watch->readings, watch->rows.cpus.count);
	for (size_t i = 0; i < watch->rows.cpus.count; i++) {
		take_reading(&watch->watched[i].own, &watch->readings[i].own);
		take_reading(&watch->watched[i].whole, &watch->readings[i].whole);
	}
	return 0;
}

static struct pcmon_value number_or(double number, const char *why_not)
{
	struct pcmon_value value = PCMON_VALUE_ZERO;

	if (isnan(number))
		pcmon_value_degrade(&value, PCMON_STATUS_UNAVAILABLE, why_not);
	else
		value.value = number;
	return value;
}

static struct pcmon_value value_of(const struct pcm_watch *watch, const struct frame *frame,
				   const struct usage *usage, enum figure figure)
{
	double bytes = frame->totals ? usage->totals[figure] : usage->latest[figure];

	if (!usage->last.groups)
		return cpu_lacking(watch->readings[0].whole.groups ? NO_GROUP : NOT_MOUNTED);
	if (figure != OCCUPANCY && !frame->totals)
		bytes /= (double)(watch->rows.end_ns - watch->rows.start_ns) / NS_PER_S;
	return number_or(bytes, NO_COUNT);
}

static void fill_figure(const struct pcm_watch *watch, struct frame *frame, enum figure figure)
{
	int field = watch->fields[figure];

	for (size_t i = 0; field >= 0 && i < watch->rows.cpus.count; i++) {
		const struct watched_cpu *watched = &watch->watched[i];
		struct pcmon_value whole = value_of(watch, frame, &watched->whole, figure);

		watched->row->cells[field].value = value_of(watch, frame, &watched->own, figure);
		if (!watch->readings[i].first_of_cache)
			continue;
		for (struct row *row = socket_of(watched->row); row; row = row->parent)
			pcmon_value_add(&row->cells[field].value, &whole);
	}
}

static void fill_clocks(const struct pcm_watch *watch, struct row *row)
{
	for (unsigned int die = 0; die < watch->dies.per_socket; die++) {
		int field = watch->clock_fields[die];

		if (field >= 0 && row->cells[field].present)
			row->cells[field].value = number_or(
				uncore_die_gigahertz(&watch->dies, row->socket, die), NO_CLOCK);
	}
}

static void fill(void *state, struct frame *frame)
{
	const struct pcm_watch *watch = state;

	for (enum figure figure = 0; figure < FIGURES; figure++)
		fill_figure(watch, frame, figure);
	for (size_t i = 0; i < frame->row_count; i++)
		fill_clocks(watch, frame->rows[i]);
}

const struct provider pcm_provider = {
	.open = open_watch,
	.prepare = prepare,
	.start = start,
	.lay_out = lay_out,
	.sample = sample,
	.fill = fill,
	.close = close_watch,
};
