/* SPDX-License-Identifier: GPL-2.0-only */
/* The perf groups of one logical CPU, for the cpu view. */
#ifndef PCMCTL_VIEWS_CPU_COUNTERS_H
#define PCMCTL_VIEWS_CPU_COUNTERS_H

#include "cpu.h"
#include "host/percpu_group.h"

/* A group needs all its counters at once, so small ones fit beside the watchdog and others. */
enum cpu_group {
	GROUP_FIXED,
	GROUP_L3,
	GROUP_L2,
	GROUP_TICKS,
	GROUP_IDLE,
	CPU_GROUPS,
};

struct cpu_counters {
	struct cpu_formula_set formula_set;
	struct percpu_group groups[CPU_GROUPS];
	int positions[PERF_EVENTS]; /* of each event in its group; -1 if nothing needs it */
	uint32_t cache_flags; /* for the values of the cache events */
};

/* Opens the events of the terms that have a field. Returns the errno of a refusal of access. */
int cpu_counters_open(struct cpu_counters *counters, const struct cpu_id *id, const struct cpu *cpu,
		      const int fields[CPU_TERMS]);
void cpu_counters_start(struct cpu_counters *counters);
void cpu_counters_read(struct cpu_counters *counters);
void cpu_counters_values(const struct cpu_counters *counters, bool totals,
			 struct pcmon_value events[CPU_EVENTS]);
/* Why the first of its events that is not counted is not, or NULL. */
const char *cpu_counters_refusal(const struct cpu_counters *counters);
void cpu_counters_close(struct cpu_counters *counters);

#endif
