/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the CPUs from which perf programs the uncore. */
#ifndef PCMON_PERF_CPU_H
#define PCMON_PERF_CPU_H

#include <linux/cpumask.h>

/* Finds one CPU for each socket, or none if perf's uncore driver is not loaded. It may sleep. */
void pcmon_find_perf_cpus(struct cpumask *cpus);

#endif
