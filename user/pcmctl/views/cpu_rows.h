/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows of logical CPUs, for the providers of the cpu, raw and pcm views. This file also tracks CPU
 * hotplug and late reads, which lower the status of the values and their sums.
 */
#ifndef PCMCTL_VIEWS_CPU_ROWS_H
#define PCMCTL_VIEWS_CPU_ROWS_H

#include "cpu.h"

/**
 * struct cpu_rows - the CPUs that a provider counts on
 * @cpus: The CPUs that were online at the start.
 * @presences: For each of those, whether it has been offline.
 * @origin_ns: When the counters were started.
 * @start_ns: When they were read for the previous sample.
 * @end_ns: When they were read for this sample.
 * @has_uncounted_cpu: A CPU that was offline at the start is online now, and is not counted.
 * @had_uncounted_cpu: That has been so in any sample.
 */
struct cpu_rows {
	struct cpus cpus;
	struct presence *presences;
	uint64_t origin_ns, start_ns, end_ns;
	bool has_uncounted_cpu, had_uncounted_cpu;
};

/* Finds the online CPUs, and returns 0 or an exit status. Release @rows even after a failure. */
int cpu_rows_open(struct cpu_rows *rows);
void cpu_rows_release(struct cpu_rows *rows);
/* Call the first when the counters are started, and the second each time that they are read. */
void cpu_rows_start(struct cpu_rows *rows);
void cpu_rows_sample(struct cpu_rows *rows);

/* Finds or adds the row of @cpu. It is below its socket's row, which the module's metrics share. */
struct row *cpu_row(struct frame *frame, const struct cpu *cpu);
/* The same, but with the row of its die between. @cpu must be one of @rows->cpus. */
struct row *cpu_row_in_die(const struct cpu_rows *rows, struct frame *frame, const struct cpu *cpu);
/* Adds a filled cell of @row, which is the row of @cpu, to the sums in the rows above it. */
void cpu_rows_add_up(const struct cpu_rows *rows, const struct frame *frame, const struct cpu *cpu,
		     struct row *row, int field);

#endif
