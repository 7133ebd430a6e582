/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * On Skylake, a stack's free-running counters have the unit of its programmed ones. While they gain
 * no more than those, the dormant events have no traffic, and no detector needs a counter.
 */
#ifndef PCMON_PERF_FREE_RUNNING_H
#define PCMON_PERF_FREE_RUNNING_H

#include "counting.h"

/* Opens and enables the counters. Returns false if the CPU or Linux does not have them. */
bool perf_free_running_open(const struct perf_box *box, struct perf_free_running *counters);

/*
 * Reads the counters, straight after the programmed ones, whose reading began at @since_ns and whose
 * gains have been taken off the excess. Returns whether the two kinds still agree.
 */
bool perf_free_running_agree(struct perf_free_running *counters, uint64_t since_ns);

#endif
