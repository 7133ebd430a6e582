/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VM_TOOLS_CLOCK_H
#define VM_TOOLS_CLOCK_H

#include <time.h>

static inline long long monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif
