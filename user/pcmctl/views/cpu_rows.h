/* SPDX-License-Identifier: GPL-2.0-only */
/* For a source that counts on each logical CPU: their rows, and how far their sums hold. */
#ifndef PCMCTL_VIEWS_CPU_ROWS_H
#define PCMCTL_VIEWS_CPU_ROWS_H

#include "cpu.h"

struct cpu_rows {
	struct cpus cpus; /* those that were online at the start */
	struct presence *presences; /* one each */
	uint64_t origin_ns, start_ns, end_ns; /* when the counters were started and read */
	bool has_newcomer, had_newcomer; /* a CPU that was offline at the start */
};

/* Release it even if this fails. */
int cpu_rows_open(struct cpu_rows *rows);
void cpu_rows_release(struct cpu_rows *rows);
/* Call these as the counters are started, and each time that they are read. */
void cpu_rows_start(struct cpu_rows *rows);
void cpu_rows_sample(struct cpu_rows *rows);

/* Finds or adds a CPU's row, below that of its socket, which it shares with the module. */
struct row *cpu_row(struct frame *frame, const struct cpu *cpu);
/* Adds the cell of the row of @cpu, once it has its value, to the sums above it. */
void cpu_rows_add_up(const struct cpu_rows *rows, const struct frame *frame, const struct cpu *cpu,
		     struct row *row, int field);

#endif
