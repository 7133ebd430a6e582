/* SPDX-License-Identifier: GPL-2.0-only */
/* The macros and constants that every part of pcmctl uses. */
#ifndef PCMCTL_UTIL_BASE_H
#define PCMCTL_UTIL_BASE_H

#include <pcmon.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_INLINE __attribute__((noinline))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define UNUSED __attribute__((unused))

#define EXIT_USAGE 2
/* A function returns this in place of an exit status to end the program early and successfully. */
#define STATUS_DONE (-1)

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define BUDGET_PARAMETER "/sys/module/pcmon/parameters/budget_percent"

#endif
