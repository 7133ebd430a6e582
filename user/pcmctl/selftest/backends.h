/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts the same traffic through the module and through Linux's driver, and compares the two. */
#ifndef PCMCTL_SELFTEST_BACKENDS_H
#define PCMCTL_SELFTEST_BACKENDS_H

#include "check.h"
#include "util/text.h"

/**
 * struct pair - one metric of one port or socket, as each backend counted it
 * @place: Where that is, such as "socket 0, port 0000:17:00.0".
 * @metric: The metric's name, as a static string.
 * @module: The module's rate.
 * @perf: The rate through perf.
 * @doubt: By how much the two may differ because their spans are not quite the same.
 */
struct pair {
	char place[64];
	const char *metric;
	struct pcmon_value module, perf;
	double doubt;
};

/**
 * struct pairs - all the pairs; it starts zeroed
 * @items: The pairs.
 * @count: How many those are.
 * @why_not: Why the backends were not compared, or empty if they were.
 */
struct pairs {
	struct pair *items;
	size_t count;
	struct text why_not;
};

/* Compares for about this long in all, and leaves the module chosen. Returns an exit status. */
int compare_backends(struct pairs *pairs, uint64_t duration_ns);
void pairs_release(struct pairs *pairs);

enum verdict pair_verdict(const struct pair *pair);

#endif
