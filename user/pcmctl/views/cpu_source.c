// SPDX-License-Identifier: GPL-2.0-only
/* The cpu view's rows: one a logical CPU, below the sockets' rows, which it shares with the module. */
#include <stdio.h>

#include "core/thermal.h"
#include "cpu_counters.h"
#include "feed.h"

#define NO_SENSOR \
	"coretemp has no sensor for it: try 'sudo modprobe coretemp', unless in a virtual machine"
/* Counts that are read later than this, and by a tenth of the sample, are not the sample's own. */
#define LATE_NS (20 * NS_PER_MS)

struct watched_cpu {
	const struct cpu *cpu;
	struct cpu_counters counters;
	const struct sensor *sensor;
	struct row *row;
	bool was_offline, is_offline; /* at the sample's start and end */
};

struct cpu_watch {
	const struct filter *filter;
	struct cpu_id id;
	struct cpus cpus;
	struct sensors sensors;
	struct watched_cpu *watched;
	size_t count;
	int fields[CPU_TERMS], headroom_field; /* -1 for those that are not wanted */
	uint64_t origin_ns, start_ns, end_ns; /* when the counters were started and read */
	bool has_newcomer, had_newcomer; /* a CPU that was offline at the start */
};

static void close_watch(void *state)
{
	struct cpu_watch *watch = state;

	for (size_t i = 0; i < watch->count; i++)
		cpu_counters_close(&watch->watched[i].counters);
	free(watch->watched);
	sensors_release(&watch->sensors);
	cpus_release(&watch->cpus);
	free(watch);
}

/* Returns whether the frame has any. */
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

static int open_counters(struct cpu_watch *watch)
{
	const char *refusal = NULL;

	watch->watched = allocate(watch->cpus.count, sizeof(*watch->watched));
	for (size_t i = 0; i < watch->cpus.count; i++) {
		const struct cpu *cpu = &watch->cpus.items[i];
		struct watched_cpu *watched = &watch->watched[watch->count];
		int denial;

		if (!filter_has_socket(watch->filter, cpu->socket))
			continue;
		watch->count++;
		watched->cpu = cpu;
		watched->sensor = sensor_of_core(&watch->sensors, cpu);
		denial = cpu_counters_open(&watched->counters, &watch->id, cpu, watch->fields);
		if (denial)
			return fail("permission denied: %s", perf_error_reason(denial));
		if (!refusal)
			refusal = cpu_counters_refusal(&watched->counters);
	}
	/* CSV has no place for a reason. */
	if (refusal)
		note("some CPU metrics are unavailable: %s", refusal);
	return 0;
}

static int open_watch(const struct feed_options *options, void **state)
{
	struct cpu_watch *watch = allocate(1, sizeof(*watch));
	int status = cpus_read(&watch->cpus, SYSFS_DEVICES);

	watch->filter = &options->filter;
	cpu_id_read(&watch->id, PROC_CPUINFO);
	if (!status)
		status = check_sockets(&watch->cpus, watch->filter);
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
		sensors_find(&watch->sensors, &watch->cpus, SYSFS_DEVICES);
	return open_counters(watch);
}

static void start(void *state)
{
	struct cpu_watch *watch = state;

	for (size_t i = 0; i < watch->count; i++)
		cpu_counters_start(&watch->watched[i].counters);
	watch->origin_ns = monotonic_ns();
	watch->end_ns = watch->origin_ns;
}

static struct row *socket_row(struct frame *frame, unsigned int socket)
{
	const char *scope = pcmon_scope_name(PCMON_SCOPE_SOCKET);
	char name[32];
	struct row *row;

	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->socket == (int)socket &&
		    strcmp(frame->rows[i]->scope, scope) == 0)
			return frame->rows[i];
	snprintf(name, sizeof(name), "socket%u", socket);
	row = frame_add_row(frame, frame->rows[0], scope, name);
	row->socket = (int)socket;
	return row;
}

struct row *cpu_row(struct frame *frame, const struct cpu *cpu)
{
	char name[32];
	struct row *row;

	snprintf(name, sizeof(name), CORE_ROW_PREFIX "%u", cpu->number);
	for (size_t i = 0; i < frame->row_count; i++)
		if (strcmp(frame->rows[i]->name, name) == 0)
			return frame->rows[i];
	row = frame_add_row(frame, socket_row(frame, cpu->socket), CORE_SCOPE, name);
	if (cpu->kind >= CORE_EFFICIENT)
		row->flags = ROW_EFFICIENT_CORE;
	return row;
}

static void lay_out(void *state, struct frame *frame)
{
	struct cpu_watch *watch = state;

	for (size_t i = 0; i < watch->count; i++) {
		struct watched_cpu *watched = &watch->watched[i];

		watched->row = cpu_row(frame, watched->cpu);
		for (struct row *row = watched->row; row; row = row->parent) {
			for (size_t term = 0; term < CPU_TERMS; term++)
				if (watch->fields[term] >= 0)
					cell_enable(&row->cells[watch->fields[term]]);
			if (watch->headroom_field >= 0 && row->parent)
				cell_enable(&row->cells[watch->headroom_field]);
		}
	}
}

static void follow_hotplug(struct cpu_watch *watch)
{
	char online[CPU_LIST_BYTES];
	size_t known = 0;

	if (!read_sysfs_line(SYSFS_DEVICES, ONLINE_CPUS, online, sizeof(online)))
		return;
	for (size_t i = 0; i < watch->cpus.count; i++)
		known += cpu_list_has(online, watch->cpus.items[i].number);
	watch->has_newcomer = cpu_list_count(online) > known;
	watch->had_newcomer |= watch->has_newcomer;
	for (size_t i = 0; i < watch->count; i++) {
		struct watched_cpu *watched = &watch->watched[i];

		watched->was_offline = watched->is_offline;
		watched->is_offline = !cpu_list_has(online, watched->cpu->number);
	}
}

static int sample(void *state)
{
	struct cpu_watch *watch = state;

	watch->start_ns = watch->end_ns;
	watch->end_ns = monotonic_ns();
	for (size_t i = 0; i < watch->count; i++)
		cpu_counters_read(&watch->watched[i].counters);
	sensors_read(&watch->sensors);
	follow_hotplug(watch);
	return 0;
}

/* The module's samples wait in a queue for a slow reader, but these counters run on. */
static bool was_read_late(const struct cpu_watch *watch, const struct frame *frame)
{
	uint64_t start_ns = frame->totals ? watch->origin_ns : watch->start_ns;
	uint64_t lag_ns = llabs((int64_t)(start_ns - frame->start_ns)) +
			  llabs((int64_t)(watch->end_ns - frame->end_ns));

	return lag_ns > LATE_NS && lag_ns > (frame->end_ns - frame->start_ns) / 10;
}

static void fill_terms(const struct cpu_watch *watch, const struct watched_cpu *watched,
		       const struct frame *frame)
{
	/* A CPU that was offline all along did nothing, and the sums are whole without it. */
	bool summed = frame->totals || !watched->was_offline || !watched->is_offline;
	bool newcomer = frame->totals ? watch->had_newcomer : watch->has_newcomer;
	bool late = was_read_late(watch, frame);
	struct pcmon_value events[CPU_EVENTS];

	cpu_counters_values(&watched->counters, frame->totals, events);
	for (size_t term = 0; term < CPU_TERMS; term++) {
		int field = watch->fields[term];
		struct pcmon_value *value;

		if (field < 0)
			continue;
		value = &watched->row->cells[field].value;
		cpu_formula_apply(&watched->counters.recipe.formulas[term], events, value);
		if (late)
			pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED,
					    "it was read late, so it is not of quite this span");
		for (struct row *row = watched->row->parent; row && summed; row = row->parent) {
			pcmon_value_add(&row->cells[field].value, value);
			if (newcomer)
				pcmon_value_degrade(
					&row->cells[field].value, PCMON_STATUS_DISTURBED,
					"a CPU that came online after the start is not counted");
		}
	}
}

static void fill_headroom(struct cell *cell, const struct sensor *sensor)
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
		if (row->parent != socket)
			fill_headroom(&row->parent->cells[watch->headroom_field],
				      sensor_of_socket(&watch->sensors, watched->cpu->socket));
		socket = row->parent;
	}
}

const struct source cpu_source = {
	.open = open_watch,
	.prepare = prepare,
	.start = start,
	.lay_out = lay_out,
	.sample = sample,
	.fill = fill,
	.close = close_watch,
};
