/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cpu view is computed in three steps:
 *
 * 1. Each logical CPU counts perf events (cpu_counters.c).
 *
 * 2. Weighted sums of those events give the CPU's terms, such as its L3 misses (cpu_models.c).
 * Terms can be added up over a socket and over the system (cpu_provider.c, cpu_rows.c).
 *
 * 3. Each metric is a term, or a ratio of terms (cpu.c).
 */
#ifndef PCMCTL_VIEWS_CPU_H
#define PCMCTL_VIEWS_CPU_H

#include "cpu_models.h"
#include "host/cpus.h"
#include "model/view.h"

#define CORE_ROW_PREFIX "cpu" /* a row's name is this followed by the CPU's number */
#define DIE_SCOPE "die"

/* Whether @row is one of those that the filter's @by_die adds. */
static inline bool row_is_die(const struct row *row)
{
	return strcmp(row->scope, DIE_SCOPE) == 0;
}

/* The name of the column that holds each term. */
extern const char *const cpu_term_names[CPU_TERMS];

extern const struct provider cpu_provider;

/* A quotient that is capped at 1. The inputs are read a moment apart, so it could be just above. */
void derive_share(const struct derivation *from, struct pcmon_value *share);

#endif
