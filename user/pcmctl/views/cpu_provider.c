// SPDX-License-Identifier: GPL-2.0-only
/* The provider of the cpu view. It fills in each logical CPU's terms and thermal headroom. */

#include "cpu_counters.h"
#include "cpu_rows.h"
#include "host/thermal.h"
#include "model/filter.h"
#include "util/memory.h"
#include "util/message.h"

#define NO_SENSOR \
	"coretemp has no sensor for it: try 'sudo modprobe coretemp', unless in a virtual machine"
/* C1 is the time that is neither active nor deeply idle, which would include other processes. */
#define NO_C1_FOR_PROCESS "C1 is unknown while only one process is counted"

struct watched_cpu {
	const struct cpu *cpu;
	struct cpu_counters counters;
	const struct thermal_sensor *sensor;
	struct row *row;
};

struct cpu_watch {
	const struct filter *filter;
	struct cpu_id id;
	struct cpu_rows rows;
	struct process process;
	struct thermal_sensors sensors;
	struct watched_cpu *watched;
	size_t count;
	int fields[CPU_TERMS], headroom_field; /* indices of fields; -1 if not wanted */
};

static void close_watch(void *state)
{
	struct cpu_watch *watch = state;

	for (size_t i = 0; i < watch->count; i++)
		cpu_counters_close(&watch->watched[i].counters);
	free(watch->watched);
	process_release(&watch->process);
	thermal_sensors_release(&watch->sensors);
	cpu_rows_release(&watch->rows);
	free(watch);
}

/* Finds the fields of the terms and of the headroom. Returns whether the frame has any of them. */
static bool find_fields(struct cpu_watch *watch, const struct frame *frame)
{
	bool found = false;

	for (size_t term = 0; term < CPU_TERMS; term++) {
		watch->fields[term] = frame_find_field(frame, cpu_term_names[term]);
		found |= watch->fields[term] >= 0;
	}
	watch->headroom_field = frame_find_field(frame, HEADROOM_METRIC);
	return found || watch->headroom_field >= 0;
}

static int check_sockets(const struct cpus *cpus, const struct filter *filter)
{
	for (size_t s = 0; s < filter->socket_count; s++) {
		size_t i = 0;

		while (i < cpus->count && cpus->items[i].socket != filter->sockets[s])
			i++;
		if (i == cpus->count)
			return fail("there is no socket %u with a CPU online", filter->sockets[s]);
	}
	return 0;
}

static int limit_to_process(struct cpu_watch *watch)
{
	int status = process_find(&watch->process, watch->filter->process), error = 0;

	for (size_t i = 0; !status && !error && i < watch->count; i++)
		error = cpu_counters_limit_to(&watch->watched[i].counters, &watch->process);
	if (!error)
		return status;
	return fail("cannot count the %zu threads of process %d: %s", watch->process.thread_count,
		    watch->filter->process,
		    error == EACCES || error == EPERM ?
			    "another user's process needs root or CAP_PERFMON" :
			    perf_error_reason(error));
}

static int open_counters(struct cpu_watch *watch)
{
	const char *why_not = NULL;

	watch->watched = allocate(watch->rows.cpus.count, sizeof(*watch->watched));
	for (size_t i = 0; i < watch->rows.cpus.count; i++) {
		const struct cpu *cpu = &watch->rows.cpus.items[i];
		struct watched_cpu *watched = &watch->watched[watch->count];
		int denial;

		if (!filter_has_socket(watch->filter, cpu->socket))
			continue;
		watch->count++;
		watched->cpu = cpu;
		watched->sensor = thermal_sensor_of_core(&watch->sensors, cpu);
		denial = cpu_counters_open(&watched->counters, &watch->id, cpu, watch->fields);
		if (denial)
			return fail("permission denied: %s", perf_error_reason(denial));
		if (!why_not)
			why_not = cpu_counters_why_not(&watched->counters);
	}
	/* Print the reason once, because CSV output has no place for it. */
	if (why_not)
		note("some CPU metrics are unavailable: %s", why_not);
	return watch->filter->process ? limit_to_process(watch) : 0;
}

static int open_watch(const struct view *view UNUSED, const struct filter *filter, void **state)
{
	struct cpu_watch *watch = allocate(1, sizeof(*watch));
	int status = cpu_rows_open(&watch->rows);

	watch->filter = filter;
	cpu_id_read(&watch->id, PROC_CPUINFO);
	if (!status)
		status = check_sockets(&watch->rows.cpus, watch->filter);
	if (status)
		close_watch(watch);
	else
		*state = watch;
	return status;
}

static int prepare(void *state, struct frame *frame)
{
	struct cpu_watch *watch = state;

	if (!*frame->machine)
		frame->machine = watch->id.name;
	if (!find_fields(watch, frame))
		return 0;
	if (watch->headroom_field >= 0)
		thermal_sensors_find(&watch->sensors, &watch->rows.cpus, SYSFS_DEVICES);
	return open_counters(watch);
}

static void start(void *state)
{
	struct cpu_watch *watch = state;

	for (size_t i = 0; i < watch->count; i++)
		cpu_counters_start(&watch->watched[i].counters);
	cpu_rows_start(&watch->rows);
}

static void lay_out(void *state, struct frame *frame)
{
	struct cpu_watch *watch = state;

	for (size_t i = 0; i < watch->count; i++) {
		struct watched_cpu *watched = &watch->watched[i];

		watched->row = watch->filter->by_die ?
				       cpu_row_in_die(&watch->rows, frame, watched->cpu) :
				       cpu_row(frame, watched->cpu);
		for (struct row *row = watched->row; row; row = row->parent) {
			for (size_t term = 0; term < CPU_TERMS; term++)
				if (watch->fields[term] >= 0)
					cell_enable(&row->cells[watch->fields[term]]);
			if (watch->headroom_field >= 0 && row->parent)
				cell_enable(&row->cells[watch->headroom_field]);
		}
	}
}

static int sample(void *state)
{
	struct cpu_watch *watch = state;

	for (size_t i = 0; i < watch->count; i++)
		cpu_counters_read(&watch->watched[i].counters);
	cpu_rows_sample(&watch->rows);
	thermal_sensors_read(&watch->sensors);
	return 0;
}

static void fill_terms(const struct cpu_watch *watch, const struct watched_cpu *watched,
		       const struct frame *frame)
{
	struct pcmon_value events[CPU_EVENTS];

	cpu_counters_values(&watched->counters, frame->totals, events);
	for (size_t term = 0; term < CPU_TERMS; term++) {
		int field = watch->fields[term];

		if (field < 0)
			continue;
		cpu_formula_apply(&watched->counters.formula_set.formulas[term], events,
				  &watched->row->cells[field].value);
		if (term == TERM_DEEP_IDLE && watch->filter->process)
			pcmon_value_degrade(&watched->row->cells[field].value,
					    PCMON_STATUS_UNAVAILABLE, NO_C1_FOR_PROCESS);
		cpu_rows_add_up(&watch->rows, frame, watched->cpu, watched->row, field);
	}
}

static void fill_headroom(struct cell *cell, const struct thermal_sensor *sensor)
{
	cell->value = sensor ? sensor->headroom : cpu_lacking(NO_SENSOR);
}

static void fill(void *state, struct frame *frame)
{
	const struct cpu_watch *watch = state;
	const struct row *socket = NULL;

	for (size_t i = 0; i < watch->count; i++) {
		const struct watched_cpu *watched = &watch->watched[i];
		struct row *row = watched->row;

		fill_terms(watch, watched, frame);
		if (watch->headroom_field < 0)
			continue;
		fill_headroom(&row->cells[watch->headroom_field], watched->sensor);
		row = row->parent;
		if (row_is_die(row)) {
			row->cells[watch->headroom_field].value =
				cpu_lacking("a die has no thermal sensor of its own");
			row = row->parent;
		}
		if (row != socket)
			fill_headroom(
				&row->cells[watch->headroom_field],
				thermal_sensor_of_socket(&watch->sensors, watched->cpu->socket));
		socket = row;
	}
}

const struct provider cpu_provider = {
	.open = open_watch,
	.prepare = prepare,
	.start = start,
	.lay_out = lay_out,
	.sample = sample,
	.fill = fill,
	.close = close_watch,
};
