/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks that a box is really counting. All of them run on the socket's CPU. */
#ifndef PCMON_SELF_CHECK_H
#define PCMON_SELF_CHECK_H

#include <linux/time64.h>

#include "box.h"

/* A busy box is checked this often, and before each sample whose interval is at least this long. */
#define PCMON_CHECK_EVERY_NS (10 * NSEC_PER_MSEC)

enum pcmon_test_result {
	PCMON_UNTESTED, /* no counter was free for the test, or another program interfered */
	PCMON_STILL,
	PCMON_RUNNING,
};

/* Call this before a schedule is installed. */
void pcmon_self_check_prepare(struct pcmon_box *box, const struct pcmon_schedule *schedule);

/* Call this just after a sample has read the box. @silent says that no count had moved. */
void pcmon_self_check_run(struct pcmon_box *box, bool silent);

/* Tests whether the box runs, by one of our counters or else by its clock, in at most 17 accesses. */
enum pcmon_test_result pcmon_self_check_test(struct pcmon_box *box);

#endif
