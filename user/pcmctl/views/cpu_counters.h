/* SPDX-License-Identifier: GPL-2.0-only */
/* The perf groups of one logical CPU, for the cpu view. */
#ifndef PCMCTL_VIEWS_CPU_COUNTERS_H
#define PCMCTL_VIEWS_CPU_COUNTERS_H

#include "cpu_models.h"
#include "host/percpu_group.h"

/*
 * A perf group runs only when all its events get a counter at once. The groups are therefore small,
 * so that they fit beside the NMI watchdog and other users of perf.
 */
enum cpu_group {
	GROUP_FIXED,
	GROUP_L3,
	GROUP_L2,
	GROUP_TOP_DOWN,
	GROUP_TICKS,
	GROUP_IDLE,
	CPU_GROUPS,
};

/**
 * struct cpu_counters - what is counted on one logical CPU
 * @formula_set: The CPU model's cache events, and its formula for each term.
 * @groups: The perf groups.
 * @positions: Each event's position in its group, or -1 if no term needs the event.
 * @cache_flags: The flags to add to the values of the cache events.
 */
struct cpu_counters {
	struct cpu_formula_set formula_set;
	struct percpu_group groups[CPU_GROUPS];
	int positions[PERF_EVENTS];
	uint32_t cache_flags;
};

/*
 * Returns how many levels of the top-down analysis the kernel counts: 0, 1 or 2. A hybrid CPU has
 * none, because its E-cores have no counter of slots.
 */
unsigned int cpu_top_down_levels(void);
/* Whether the kernel counts the firmware's system management interrupts on this CPU. */
bool cpu_counts_smis(void);

/*
 * Opens the events that the wanted terms need. @fields has the index of each term's field, or -1 if
 * the term is not wanted. Returns EACCES or EPERM if the kernel denied access, and otherwise 0.
 */
int cpu_counters_open(struct cpu_counters *counters, const struct cpu_id *id, const struct cpu *cpu,
		      const int fields[CPU_TERMS]);
/* Makes the core PMU's events count only @process. Returns 0 or an errno. */
int cpu_counters_limit_to(struct cpu_counters *counters, const struct process *process);
void cpu_counters_start(struct cpu_counters *counters);
void cpu_counters_read(struct cpu_counters *counters);
/* Gives each event's rate or total at the last read. An event that is not needed is zero. */
void cpu_counters_values(const struct cpu_counters *counters, bool totals,
			 struct pcmon_value events[CPU_EVENTS]);
/* Returns the reason for the first needed event that is not counted, or NULL if all are counted. */
const char *cpu_counters_why_not(const struct cpu_counters *counters);
void cpu_counters_close(struct cpu_counters *counters);

#endif
