/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a core is in its socket, in more detail than Linux gives. */
#ifndef PCMCTL_HOST_CORE_PLACE_H
#define PCMCTL_HOST_CORE_PLACE_H

#include "cpus.h"

/* The levels of CPUID's topology, by their numbers in leaf 0x1f. */
enum topology_level {
	LEVEL_THREAD = 1,
	LEVEL_CORE,
	LEVEL_MODULE,
	LEVEL_TILE,
	LEVEL_DIE,
	LEVEL_DIE_GROUP,
};

/**
 * struct core_place - the ids of a core's levels, each within the next level that the CPU has
 * @core: The core's own.
 * @module: Its module's.
 * @die: Its die's.
 * @die_group: Its group of dies'.
 *
 * A level that the CPU lacks has the id 0. If the CPU is too old to list them, it is -1.
 */
struct core_place {
	int core, module, die, die_group;
};

/* Splits Linux's core_id, which is unique in its socket, into the ids of the levels. */
struct core_place core_place_of(unsigned int core_id);

#endif
