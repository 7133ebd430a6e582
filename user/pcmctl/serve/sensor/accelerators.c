// SPDX-License-Identifier: GPL-2.0-only
/* Finds, starts and reads the accelerators. See accelerators.h. */
#include <math.h>

#include "accelerators.h"
#include "events/opcode_file.h"
#include "events/words.h"
#include "perf/pmu.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/message.h"

/* PCM reads this file on every CPU, if the current folder has it. */
#define USUAL_FILE "opCode-6-143-accel.txt"
#define SHORTEST_INTERVAL_NS (NS_PER_S / 4)

static int choose_events(struct accelerator_events *events, const char *file)
{
	struct text content = { 0 }, why = { 0 };
	int status = 0;

	if (!file && is_in_current_folder(USUAL_FILE))
		file = USUAL_FILE;
	if (!file)
		accelerator_events_use_stock(events);
	else if (!read_whole_file(file, MAX_OPCODE_FILE, &content, &why) ||
		 !accelerator_events_parse(events, file, &content, &why))
		status = fail_events(&why);
	text_free(&content);
	return status;
}

static int open_pmu(struct percpu_group *group, const struct accelerator_events *events,
		    const char *directory)
{
	const char *pmu = strrchr(directory, '/') + 1;
	struct perf_event_attr attr = { 0 };
	char cpus[32];

	if (perf_pmu_type(PERF_PMU_ROOT, pmu, &attr.type))
		return fail("cannot read the type of the PMU %s", pmu);
	read_sysfs_line(directory, "cpumask", cpus, sizeof(cpus));
	group->kernel.cpu = (int)strtol(cpus, NULL, 10);
	for (size_t i = 0; i < events->count; i++) {
		attr.config = events->items[i].config;
		attr.config1 = events->items[i].filters;
		percpu_group_add(group, &attr);
		if (group->members[i].why_not)
			return fail("cannot count '%s' on %s: %s", events->measures[i].key, pmu,
				    group->members[i].why_not);
	}
	percpu_group_start(group);
	return 0;
}

static void find_devices(const struct accelerator_kind *kind, glob_t *folders)
{
	char *pattern;

	if (!kind->pmu) {
		qat_telemetry_find("/sys", folders);
		return;
	}
	pattern = format_string("%s[0-9]*", kind->pmu);
	find_paths(PERF_PMU_ROOT, pattern, folders);
	free(pattern);
}

int accelerators_open(struct accelerators *accelerators, const char *name, const char *file)
{
	const struct accelerator_kind *kind = accelerator_kind_find(name);
	glob_t folders;
	int status;

	accelerators->events.kind = kind;
	status = choose_events(&accelerators->events, file);
	if (status)
		return status;
	find_devices(kind, &folders);
	if (!folders.gl_pathc)
		status = fail("no %s device with counters was found; %s", kind->heading,
			      kind->needs);
	accelerators->devices = allocate(folders.gl_pathc, sizeof(*accelerators->devices));
	for (size_t i = 0; !status && i < folders.gl_pathc; i++) {
		struct accelerator *device = &accelerators->devices[accelerators->count++];

		if (kind->pmu)
			status = open_pmu(&device->group, &accelerators->events,
					  folders.gl_pathv[i]);
		else
			status = qat_telemetry_open(&device->telemetry, folders.gl_pathv[i]);
	}
	globfree(&folders);
	return status;
}

static void read_pmu(struct accelerator *device, const struct accelerator_events *events)
{
	percpu_group_read(&device->group);
	for (size_t i = 0; i < events->count; i++) {
		struct pcmon_value rate;

		percpu_group_value(&device->group, i, false, &rate);
		device->values[i] = rate.status < PCMON_STATUS_DISTURBED ? rate.value : NAN;
	}
}

static void read_telemetry(struct accelerator *device, const struct accelerator_events *events,
			   uint64_t now_ns)
{
	qat_telemetry_read(&device->telemetry, now_ns);
	for (size_t i = 0; i < events->count; i++) {
		const struct accelerator_event *event = &events->items[i];

		device->values[i] = qat_telemetry_value(&device->telemetry, event->figure);
		if (isnan(device->values[i]) && event->figure_in_linux)
			device->values[i] =
				qat_telemetry_value(&device->telemetry, event->figure_in_linux);
	}
}

void accelerators_read(struct accelerators *accelerators)
{
	uint64_t now_ns = monotonic_ns();

	/*
	 * If the server falls behind, it takes several samples at once. The rates that it reads for the
	 * first of them cover the others too.
	 */
	if (accelerators->read_ns && now_ns - accelerators->read_ns < SHORTEST_INTERVAL_NS)
		return;
	accelerators->read_ns = now_ns;
	for (size_t i = 0; i < accelerators->count; i++) {
		if (accelerators->events.kind->pmu)
			read_pmu(&accelerators->devices[i], &accelerators->events);
		else
			read_telemetry(&accelerators->devices[i], &accelerators->events, now_ns);
	}
}

void accelerators_close(struct accelerators *accelerators)
{
	for (size_t i = 0; i < accelerators->count; i++) {
		percpu_group_close(&accelerators->devices[i].group);
		qat_telemetry_close(&accelerators->devices[i].telemetry);
	}
	free(accelerators->devices);
	accelerator_events_release(&accelerators->events);
}
