// SPDX-License-Identifier: GPL-2.0-only
/* Opens and reads the perf events of one logical CPU. See cpu_counters.h. */
#include <errno.h>

#include "cpu_counters.h"
#include "model/frame.h"
#include "perf/pmu.h"

#define IDLE_PMU "cstate_core"
#define UNIFORM_PMU "cpu" /* the core PMU of a CPU that is not a hybrid */

static const struct event {
	enum cpu_group group;
	const char *pmu; /* NULL for the CPU's core PMU */
	const char *name; /* NULL for one of the model's cache events */
} perf_events[PERF_EVENTS] = {
	[EVENT_INSTRUCTIONS] = { .group = GROUP_FIXED, .name = "instructions" },
	[EVENT_CYCLES] = { .group = GROUP_FIXED, .name = "cpu-cycles" },
	[EVENT_REFERENCE_CYCLES] = { .group = GROUP_FIXED, .name = "ref-cycles" },
	[EVENT_CACHE] = { .group = GROUP_L3 },
	[EVENT_CACHE + 1] = { .group = GROUP_L3 },
	[EVENT_CACHE + 2] = { .group = GROUP_L2 },
	[EVENT_CACHE + 3] = { .group = GROUP_L2 },
	[EVENT_TICKS] = { .group = GROUP_TICKS, .pmu = "msr", .name = "tsc" },
	[EVENT_C3] = { .group = GROUP_IDLE, .pmu = IDLE_PMU, .name = "c3-residency" },
	[EVENT_C6] = { .group = GROUP_IDLE, .pmu = IDLE_PMU, .name = "c6-residency" },
	[EVENT_C7] = { .group = GROUP_IDLE, .pmu = IDLE_PMU, .name = "c7-residency" },
	[EVENT_SMIS] = { .group = GROUP_TICKS, .pmu = "msr", .name = "smi" },
	[EVENT_SLOTS] = { .group = GROUP_TOP_DOWN, .name = "slots" },
	[EVENT_FRONTEND] = { .group = GROUP_TOP_DOWN, .name = "topdown-fe-bound" },
	[EVENT_BAD_SPECULATION] = { .group = GROUP_TOP_DOWN, .name = "topdown-bad-spec" },
	[EVENT_BACKEND] = { .group = GROUP_TOP_DOWN, .name = "topdown-be-bound" },
	[EVENT_RETIRING] = { .group = GROUP_TOP_DOWN, .name = "topdown-retiring" },
	[EVENT_FETCH_LATENCY] = { .group = GROUP_TOP_DOWN, .name = "topdown-fetch-lat" },
	[EVENT_MISPREDICTS] = { .group = GROUP_TOP_DOWN, .name = "topdown-br-mispredict" },
	[EVENT_MEMORY] = { .group = GROUP_TOP_DOWN, .name = "topdown-mem-bound" },
	[EVENT_HEAVY] = { .group = GROUP_TOP_DOWN, .name = "topdown-heavy-ops" },
};

static bool kernel_lists(enum cpu_event event)
{
	struct perf_event_attr attr;

	return !perf_pmu_named_event(SYSFS_DEVICES, perf_events[event].pmu ?: UNIFORM_PMU,
				     perf_events[event].name, &attr);
}

unsigned int cpu_top_down_levels(void)
{
	if (!kernel_lists(EVENT_SLOTS) || !kernel_lists(EVENT_FRONTEND))
		return 0;
	return kernel_lists(EVENT_FETCH_LATENCY) ? 2 : 1;
}

bool cpu_counts_smis(void)
{
	return kernel_lists(EVENT_SMIS);
}

/* Returns a mask of the core C-states that this kernel can count. */
static unsigned int find_idle_states(void)
{
	unsigned int states = 0;

	for (enum cpu_event event = EVENT_C3; event <= EVENT_C7; event++)
		if (kernel_lists(event))
			states |= IDLE_STATE(event);
	return states;
}

/* Whether any term that has a field depends on @event. */
static bool is_needed(const struct cpu_formula_set *formula_set, const int *fields,
		      enum cpu_event event)
{
	if (event == EVENT_SLOTS)
		return fields[TERM_SLOTS] >= 0;
	for (size_t term = 0; term < CPU_TERMS; term++) {
		const float *weights = formula_set->formulas[term].weights;

		if (fields[term] >= 0 && (weights[event] != 0 ||
					  (event == EVENT_TICKS && weights[EVENT_TICK_RATE] != 0)))
			return true;
	}
	return false;
}

static size_t open_event(struct cpu_counters *counters, const struct cpu *cpu, enum cpu_event index)
{
	const struct event *event = &perf_events[index];
	struct percpu_group *group = &counters->groups[event->group];
	const char *pmu = event->pmu ? event->pmu : cpu->pmu;
	struct perf_event_attr attr = { 0 };

	if (perf_pmu_type(SYSFS_DEVICES, pmu, &attr.type))
		return percpu_group_add_missing(
			group, event->pmu ? "the kernel has no msr PMU, which counts the TSC" :
					    NO_CORE_PMU);
	if (!event->name)
		attr.config = counters->formula_set.cache_events[index - EVENT_CACHE];
	else if (perf_pmu_named_event(SYSFS_DEVICES, pmu, event->name, &attr))
		return percpu_group_add_missing(group, "this CPU's PMU has no event for it");
	return percpu_group_add(group, &attr);
}

static const struct percpu_event *member_of(const struct cpu_counters *counters,
					    enum cpu_event event)
{
	int position = counters->positions[event];

	return position < 0 ? NULL : &counters->groups[perf_events[event].group].members[position];
}

int cpu_counters_open(struct cpu_counters *counters, const struct cpu_id *id, const struct cpu *cpu,
		      const int fields[CPU_TERMS])
{
	int denial = 0;

	/* A hypervisor may block model-specific events, which then count nothing. */
	counters->cache_flags = id->hypervisor ? PCMON_VALUE_UNVERIFIED : 0;
	cpu_formula_set_make(&counters->formula_set, id, cpu, find_idle_states());
	for (size_t i = 0; i < CPU_GROUPS; i++)
		counters->groups[i] = (struct percpu_group){ .kernel.cpu = (int)cpu->number };
	for (enum cpu_event event = 0; event < PERF_EVENTS; event++) {
		int error;

		counters->positions[event] = -1;
		if (!is_needed(&counters->formula_set, fields, event))
			continue;
		counters->positions[event] = (int)open_event(counters, cpu, event);
		error = member_of(counters, event)->error;
		if (error == EACCES || error == EPERM)
			denial = error;
	}
	return denial;
}

/* The TSC and the idle states belong to the CPU, whatever runs on it. */
int cpu_counters_limit_to(struct cpu_counters *counters, const struct process *process)
{
	int error = 0;

	for (size_t i = GROUP_FIXED; !error && i <= GROUP_TOP_DOWN; i++)
		error = percpu_group_limit_to(&counters->groups[i], process);
	return error;
}

void cpu_counters_start(struct cpu_counters *counters)
{
	for (size_t i = 0; i < CPU_GROUPS; i++)
		percpu_group_start(&counters->groups[i]);
}

void cpu_counters_read(struct cpu_counters *counters)
{
	for (size_t i = 0; i < CPU_GROUPS; i++)
		percpu_group_read(&counters->groups[i]);
}

void cpu_counters_values(const struct cpu_counters *counters, bool totals,
			 struct pcmon_value events[CPU_EVENTS])
{
	for (enum cpu_event event = 0; event < PERF_EVENTS; event++) {
		const struct percpu_event *member = member_of(counters, event);

		events[event] = (struct pcmon_value)PCMON_VALUE_ZERO;
		if (!member)
			continue;
		percpu_group_value(&counters->groups[perf_events[event].group],
				   counters->positions[event], totals, &events[event]);
		if (member->why_not && (!member->error || member->error == ENOENT))
			events[event].flags |= VALUE_LACKING;
		else if (!perf_events[event].name)
			events[event].flags |= counters->cache_flags;
	}
	events[EVENT_ONE] = (struct pcmon_value)PCMON_VALUE_ZERO;
	events[EVENT_ONE].value = 1;
	events[EVENT_TICK_RATE] = events[EVENT_TICKS];
	if (totals)
		events[EVENT_TICK_RATE].value /=
			(double)counters->groups[GROUP_TICKS].enabled_ns.total / NS_PER_S;
}

const char *cpu_counters_why_not(const struct cpu_counters *counters)
{
	for (enum cpu_event event = 0; event < PERF_EVENTS; event++) {
		const struct percpu_event *member = member_of(counters, event);

		if (member && member->why_not)
			return member->why_not;
	}
	return NULL;
}

void cpu_counters_close(struct cpu_counters *counters)
{
	for (size_t i = 0; i < CPU_GROUPS; i++)
		percpu_group_close(&counters->groups[i]);
}
