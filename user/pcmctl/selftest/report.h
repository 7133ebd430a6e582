/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the self-test's findings, in a form that can be pasted into a bug report. */
#ifndef PCMCTL_SELFTEST_REPORT_H
#define PCMCTL_SELFTEST_REPORT_H

#include "backends.h"

#define EXIT_DISAGREES 3
#define EXIT_UNDECIDED 4

/* The metric that counts each direction. */
extern const char *const direction_metrics[DIRECTIONS];
extern const char *const verdict_words[VERDICTS];
/* Words an enum pcmon_measurement. */
const char *measurement_word(uint32_t measurement);

/* Prints the versions, the kernel, the CPU and the board. */
void report_machine(const struct pcmon_info *info);

/* Prints what came of measuring each port, and returns how many gave an answer. */
size_t report_map(const struct pcmon_topology *topology);

/*
 * Prints each check that has kernel statistics, the comparison, and a result. Returns 0, EXIT_DISAGREES or
 * EXIT_UNDECIDED.
 */
int report_checks(const struct check *checks, size_t count, const struct statistic *statistics,
		  const struct pairs *pairs, size_t measured_ports);

#endif
