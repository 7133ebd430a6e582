/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures each port's traffic and the kernel's own statistics over the same time. */
#ifndef PCMCTL_SELFTEST_MEASUREMENT_H
#define PCMCTL_SELFTEST_MEASUREMENT_H

#include "backends.h"
#include "session/session.h"

#define SELFTEST_MAX_DURATION_NS (600 * NS_PER_S)

/**
 * struct selftest - one run of the self-test
 * @duration_ns: How long to measure.
 * @one_backend: The user has chosen a backend, so the two are not compared.
 * @info: What the module says about itself and the CPU.
 * @session: Counts the inbound bytes of every port.
 * @frame: The rates between the last two samples.
 * @generation: The topology's generation in the last sample.
 * @statistics: The list of network interfaces and disks, with the kernel's counts.
 * @checks: One comparison for each port and direction.
 * @check_count: The number of @checks.
 * @pairs: The module against Linux's own driver.
 *
 * Set the first two members, and zero the rest.
 */
struct selftest {
	uint64_t duration_ns;
	bool one_backend;
	struct pcmon_info *info;
	struct session *session;
	const struct frame *frame;
	uint32_t generation;
	struct statistic *statistics;
	struct check *checks;
	size_t check_count;
	struct pairs pairs;
};

/* Measures for the test's duration, and fills in its other members. Returns an exit status. */
int selftest_measure(struct selftest *test);

/* Frees what selftest_measure() made, whether or not it succeeded. */
void selftest_release(struct selftest *test);

#endif
