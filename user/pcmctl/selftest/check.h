/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges the bytes that a port counted one way against the kernel's. */
#ifndef PCMCTL_SELFTEST_CHECK_H
#define PCMCTL_SELFTEST_CHECK_H

#include "model/frame.h"
#include "statistics.h"

enum verdict {
	VERDICT_AGREES,
	VERDICT_DISAGREES,
	VERDICT_TOO_LITTLE,
	VERDICT_UNEXPLAINED, /* the kernel saw too little of what the port counted */
	VERDICT_NOT_COUNTED, /* one of the two figures cannot be trusted */
	VERDICTS,
};

struct check {
	const struct row *row;
	enum direction direction;
	struct pcmon_value counted; /* B/s */
	double kernel, operations; /* a second */
	bool has_statistics, statistics_failed;
};

enum verdict check_verdict(const struct check *check);
/* The one of @checks that is likeliest to have counted what @lacking did not, or NULL. */
const struct check *check_find_carrier(const struct check *lacking, const struct check *checks,
				       size_t count);

#endif
