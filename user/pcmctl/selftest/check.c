// SPDX-License-Identifier: GPL-2.0-only
/* The tolerances within which a port's count agrees with the kernel's. */
#include <math.h>

#include "check.h"

/*
 * In B/s. With less traffic, one burst that a multiplexed counter misses could decide the verdict.
 */
#define LEAST_TRAFFIC 10e6
/*
 * The port's count may be between these multiples of the kernel's. The two differ because a NIC
 * adds or strips some headers itself, and because some drivers update their statistics late.
 */
#define LEAST_SHARE 0.8
#define MOST_SHARE 1.25
/*
 * The port may also count this much more for each packet or disk request: descriptors, a
 * completion, and padding to whole cache lines.
 */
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

const struct check *check_find_suspect(const struct check *failed, const struct check *checks,
				       size_t count)
{
	double missing = failed->kernel - failed->counted.value, least_distance = INFINITY;
	const struct check *suspect = NULL;

	for (const struct check *other = checks; other < checks + count; other++) {
		enum verdict verdict = check_verdict(other);
		double surplus = other->counted.value - other->kernel;
		/*
		 * The other port may have counted the missing bytes on top of its own. Or the two
		 * ports may be swapped, so that it counted this port's bytes instead.
		 */
		double on_top = fabs(surplus - missing);
		double instead = fabs(other->counted.value - failed->kernel);
		double distance = on_top < instead ? on_top : instead;

		if (other->direction != failed->direction || verdict == VERDICT_AGREES ||
		    verdict == VERDICT_NOT_COUNTED || surplus < LEAST_SHARE * missing ||
		    distance >= least_distance)
			continue;
		suspect = other;
		least_distance = distance;
	}
	return suspect;
}
