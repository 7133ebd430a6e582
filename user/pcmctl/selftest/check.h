/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares the bytes that a port counted in one direction with the kernel's count. */
#ifndef PCMCTL_SELFTEST_CHECK_H
#define PCMCTL_SELFTEST_CHECK_H

#include "host/statistics.h"
#include "model/frame.h"

enum verdict {
	VERDICT_AGREES,
	VERDICT_DISAGREES, /* the port counted far less than the kernel */
	VERDICT_TOO_LITTLE, /* there was too little traffic to judge */
	VERDICT_UNEXPLAINED, /* the port counted far more than the kernel knows of */
	VERDICT_NOT_COUNTED, /* the port's count or the kernel's is invalid */
	VERDICTS,
};

/**
 * struct check - one port's traffic in one direction, as pcmon and the kernel saw it
 * @row: The port's row.
 * @direction: Which way the data went.
 * @counted: What pcmon counted, in B/s.
 * @kernel: The sum of the kernel's statistics for the port's devices, in B/s.
 * @operations: Their packets and disk requests per second, in both directions.
 * @has_statistics: The port has at least one network interface or disk.
 * @statistics_failed: One of the statistics could not be read, or was reset.
 */
struct check {
	const struct row *row;
	enum direction direction;
	struct pcmon_value counted;
	double kernel, operations;
	bool has_statistics, statistics_failed;
};

enum verdict check_verdict(const struct check *check);

/*
 * @failed counted too few bytes. Returns the one of @checks that is most likely to have counted
 * them in its place, or NULL if none has enough to spare.
 */
const struct check *check_find_suspect(const struct check *failed, const struct check *checks,
				       size_t count);

#endif
