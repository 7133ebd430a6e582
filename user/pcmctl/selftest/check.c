// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "check.h"

/* B/s. Below it, a burst that falls outside a counter's turn could decide the verdict. */
#define LEAST_TRAFFIC 10e6
/* The kernel counts headers that a NIC adds or strips itself, and some drivers count late. */
#define LEAST_SHARE 0.8
#define MOST_SHARE 1.25
/* Besides, for each packet or request: descriptors, a completion, and padding to cache lines. */
#define OVERHEAD_BYTES 256

enum verdict check_verdict(const struct check *check)
{
	if (check->counted.status >= PCMON_STATUS_DISTURBED || check->statistics_failed)
		return VERDICT_NOT_COUNTED;
	if (check->kernel < LEAST_TRAFFIC)
		return VERDICT_TOO_LITTLE;
	if (check->counted.value < LEAST_SHARE * check->kernel)
		return VERDICT_DISAGREES;
	if (check->counted.value > MOST_SHARE * check->kernel + OVERHEAD_BYTES * check->operations)
		return VERDICT_UNEXPLAINED;
	return VERDICT_AGREES;
}

const struct check *check_find_carrier(const struct check *lacking, const struct check *checks,
				       size_t count)
{
	double missing = lacking->kernel - lacking->counted.value, least_misfit = INFINITY;
	const struct check *carrier = NULL;

	for (const struct check *other = checks; other < checks + count; other++) {
		enum verdict verdict = check_verdict(other);
		double surplus = other->counted.value - other->kernel;
		/* It has the missing bytes on top of its own, or all of them instead of its own. */
		double on_top = fabs(surplus - missing);
		double instead = fabs(other->counted.value - lacking->kernel);
		double misfit = on_top < instead ? on_top : instead;

		if (other->direction != lacking->direction || verdict == VERDICT_AGREES ||
		    verdict == VERDICT_NOT_COUNTED || surplus < LEAST_SHARE * missing ||
		    misfit >= least_misfit)
			continue;
		carrier = other;
		least_misfit = misfit;
	}
	return carrier;
}
