/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The files of this folder touch neither the kernel nor the hardware, so the unit tests build them
 * as they are. This header gives them their types in both places.
 */
#ifndef PCMON_TYPES_H
#define PCMON_TYPES_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t s64;
#endif

/*
 * Returns a number below @limit from Marsaglia's xorshift. Time slices need only be unrelated to
 * the traffic, and need not be unpredictable.
 */
static inline u32 pcmon_random_below(u32 *state, u32 limit)
{
	*state ^= *state << 13;
	*state ^= *state >> 17;
	*state ^= *state << 5;
	return (u32)(((u64)*state * limit) >> 32);
}

#endif
