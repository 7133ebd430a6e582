// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds out by trial which events the thread may count, and which of them fit on the counters
 * together.
 */
#include "last_error.h"
#include "perf/pmu.h"
#include "regions/event_set.h"
#include "regions/schedule.h"
#include "util.h"

/*
 * Whether the events in @mask can be on the counters together. Opening them is no proof: the kernel
 * accepts a group that needs the NMI watchdog's counter, and then never runs it. So run the group.
 */
static bool fits(const struct region_schedule *schedule, uint64_t mask)
{
	struct event_group_reading reading;
	struct region_set set;
	bool ran;

	if (region_set_open(&set, schedule->events, mask))
		return false;
	ran = !event_group_enable(&set.group) && !event_group_read(&set.group, &reading) &&
	      reading.running_ns;
	region_set_close(&set, false);
	return ran;
}

/* Adds an event, given by its bit, to the first set that has room for it, or else to a new set. */
static void assign(struct region_schedule *schedule, uint64_t event)
{
	unsigned int i = 0;

	while (i < schedule->set_count && !fits(schedule, schedule->sets[i] | event))
		i++;
	schedule->sets[i] |= event;
	if (i == schedule->set_count)
		schedule->set_count++;
}

static bool is_software(const struct region_event *event, uint64_t config)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == config;
}

/* These events would always read 0 if they were counted in user space alone. */
static bool happens_in_kernel(const struct region_event *event)
{
	return is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS) ||
	       is_software(event, SOFTWARE_CGROUP_SWITCHES);
}

/* The clocks include the time in the kernel, even when they are told to exclude it. */
static bool is_clock(const struct region_event *event)
{
	return is_software(event, PERF_COUNT_SW_CPU_CLOCK) ||
	       is_software(event, PERF_COUNT_SW_TASK_CLOCK);
}

/* Checks that @event can be opened, if need be by counting it in user space alone. */
static int probe(struct region_schedule *schedule, struct region_event *event)
{
	struct region_set set;
	int error = region_set_open(&set, event, BIT(0));

	if ((error == -EACCES || error == -EPERM) && !event->user_only) {
		schedule->user_only = true;
		event->user_only = true;
		event->fell_back = !is_clock(event);
		error = region_set_open(&set, event, BIT(0));
	}
	if (error)
		return error;
	region_set_close(&set, false);
	return 0;
}

int region_schedule_make(struct region_schedule *schedule, const char *events)
{
	int count = region_events_parse(events, PERF_PMU_ROOT, schedule->events);
	uint64_t software = 0;

	if (count < 0)
		return count;
	schedule->event_count = count;
	for (int i = 0; i < count; i++) {
		struct region_event *event = &schedule->events[i];
		int error = probe(schedule, event);

		if (error)
			return error;
		if (event->attr.type != PERF_TYPE_SOFTWARE)
			assign(schedule, BIT(i));
		else if (!event->user_only || !happens_in_kernel(event))
			software |= BIT(i);
	}
	if (!schedule->set_count && !software)
		return pcmon_fail(
			EACCES,
			"cannot count '%s' in user space alone; name it without ':u', and set the sysctl kernel.perf_event_paranoid to 1 or run with CAP_PERFMON",
			schedule->events[0].name);
	if (!schedule->set_count)
		schedule->set_count = 1;
	/* Software events need no counter, so every set includes them. */
	for (unsigned int i = 0; i < schedule->set_count; i++)
		schedule->sets[i] |= software;
	return 0;
}
