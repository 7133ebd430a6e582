/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small helpers that any file of the library may use. */
#ifndef PCMON_UTIL_H
#define PCMON_UTIL_H

#include <stdint.h>
#include <time.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(position) (UINT64_C(1) << (position))

#define NS_IN_US UINT64_C(1000)
#define NS_IN_MS UINT64_C(1000000)
#define NS_IN_S UINT64_C(1000000000)

static inline uint64_t clock_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_IN_S + now.tv_nsec;
}

/* Unlike the time of day, this leaves out the waits for a CPU. */
static inline uint64_t thread_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NS_IN_S + now.tv_nsec;
}

#endif
