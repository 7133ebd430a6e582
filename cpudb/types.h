/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* The basic types and bit masks, which let the tables compile in the kernel and outside it. */
#ifndef CPUDB_TYPES_H
#define CPUDB_TYPES_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#define CPUDB_BIT(bit) (1ULL << (bit))
#define CPUDB_BITS(high, low) ((~0ULL >> (63 - (high))) & (~0ULL << (low)))

#endif
