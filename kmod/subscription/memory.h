/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocates the memory whose size a reader chooses, and charges it to the reader's cgroup. */
#ifndef PCMON_MEMORY_H
#define PCMON_MEMORY_H

#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

/*
 * Returns a zeroed array that kvfree() frees, or NULL.
 *
 * The caller holds the machine's lock, for which CPU hotplug and suspend wait. An ordinary charge to
 * a cgroup that is over its limit could sleep for seconds, or run the cgroup's OOM killer because a
 * card was plugged in. Without reclaim the charge is forced, and the cgroup makes up for it in its
 * own next allocation. __GFP_NOMEMALLOC keeps us out of the emergency reserves meanwhile.
 */
static inline void *pcmon_reader_calloc(size_t count, size_t size)
{
	unsigned int flags = memalloc_noreclaim_save();
	void *array = kvcalloc(count, size, GFP_KERNEL_ACCOUNT | __GFP_NOMEMALLOC | __GFP_NOWARN);

	memalloc_noreclaim_restore(flags);
	return array;
}

#endif
