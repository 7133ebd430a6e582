/* SPDX-License-Identifier: GPL-2.0-only */
/* Words the self-test's findings, for pasting into a bug report. */
#ifndef PCMCTL_SELFTEST_REPORT_H
#define PCMCTL_SELFTEST_REPORT_H

#include "check.h"

#define EXIT_DISAGREES 3
#define EXIT_UNDECIDED 4

extern const char *const direction_metrics[DIRECTIONS];

void report_machine(const struct pcmon_info *info);
/* Returns the exit status that sums them up. */
int report_checks(const struct check *checks, size_t count, const struct statistic *statistics);

#endif
