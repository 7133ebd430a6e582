// SPDX-License-Identifier: GPL-2.0-only
/* Reads the monotonic clock. */
#include <time.h>

#include "clock.h"

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
