/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures each port's traffic and the kernel's own statistics over the same time. */
#ifndef PCMCTL_SELFTEST_MEASUREMENT_H
#define PCMCTL_SELFTEST_MEASUREMENT_H

#include "check.h"
#include "session/session.h"

#define SELFTEST_MAX_DURATION_NS (600 * NS_PER_S)

struct selftest {
	uint64_t duration_ns;
	struct pcmon_info *info;
	struct session *session;
	const struct frame *frame; /* the rates between the last two samples */
	uint32_t generation; /* of the last sample's topology */
	struct statistic *statistics;
	struct check *checks;
	size_t check_count;
};

/* Measures for the test's duration, and fills in its other members. Returns an exit status. */
int selftest_measure(struct selftest *test);

/* Frees what selftest_measure() made, whether or not it succeeded. */
void selftest_release(struct selftest *test);

#endif
