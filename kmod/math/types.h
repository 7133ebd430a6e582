/* SPDX-License-Identifier: GPL-2.0-only */
/* The types of the code that touches neither kernel nor hardware, and so builds in unit tests. */
#ifndef PCMON_PURE_H
#define PCMON_PURE_H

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

/* Marsaglia's xorshift: turns must be unrelated to the traffic, not unpredictable. */
static inline u32 pcmon_random_below(u32 *state, u32 limit)
{
	*state ^= *state << 13;
	*state ^= *state >> 17;
	*state ^= *state << 5;
	return (u32)(((u64)*state * limit) >> 32);
}

#endif
