// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linux's core_id is the part of the APIC id between the thread's bits and the socket's. CPUID says
 * how many of those bits each level has.
 */
#include <cpuid.h>

#include "core_place.h"

#define TOPOLOGY_LEAF 0x1f
#define MAX_LEVELS 16

struct core_place core_place_of(unsigned int core_id)
{
	unsigned int eax, ebx, ecx, edx, shift = 0, index = 0;
	int ids[LEVEL_DIE_GROUP + 1] = { 0 };

	for (;
	     index < MAX_LEVELS && __get_cpuid_count(TOPOLOGY_LEAF, index, &eax, &ebx, &ecx, &edx);
	     index++) {
		unsigned int level = (ecx >> 8) & 0xff, next_shift = eax & 0x1f;

		if (!level || next_shift < shift)
			break;
		if (level != LEVEL_THREAD) {
			if (level < ARRAY_SIZE(ids))
				ids[level] = (int)(core_id & ((1U << (next_shift - shift)) - 1));
			core_id >>= next_shift - shift;
		}
		shift = next_shift;
	}
	if (!index)
		return (struct core_place){
			.core = (int)core_id, .module = -1, .die = -1, .die_group = -1
		};
	return (struct core_place){ .core = ids[LEVEL_CORE],
				    .module = ids[LEVEL_MODULE],
				    .die = ids[LEVEL_DIE],
				    .die_group = ids[LEVEL_DIE_GROUP] };
}
