/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cores' use of the L3 cache and of memory, from Linux's resctrl file system. It is only read:
 * mounting it or making a group would change what other programs monitor.
 */
#ifndef PCMCTL_HOST_RESCTRL_H
#define PCMCTL_HOST_RESCTRL_H

#include "cpus.h"

#define RESCTRL_ROOT "/sys/fs/resctrl"

enum resctrl_event {
	RESCTRL_OCCUPANCY, /* the bytes that are in the cache now */
	RESCTRL_LOCAL, /* a running count of the bytes between the cache and local memory */
	RESCTRL_TOTAL, /* the same for all memory */
	RESCTRL_EVENTS,
};

/**
 * struct resctrl_reading - the sum of some groups' files
 * @groups: Identifies those groups, or is 0 if there are none. Two counts can be subtracted only
 *	if this is the same in both.
 * @bytes: The sum of each event, or NaN if a file had no number.
 */
struct resctrl_reading {
	uint64_t groups;
	double bytes[RESCTRL_EVENTS];
};

/**
 * struct resctrl_cpu - what is read for one logical CPU
 * @number: Linux's number for it.
 * @cache: The id of its L3 cache, or -1 if that is unknown.
 * @first_of_cache: No CPU before it has that cache, so @whole is read.
 * @own: The group that has only this CPU, and no tasks.
 * @whole: All groups' use of that cache.
 */
struct resctrl_cpu {
	unsigned int number;
	int cache;
	bool first_of_cache;
	struct resctrl_reading own, whole;
};

/* In these calls, @root is RESCTRL_ROOT and @devices is SYSFS_DEVICES, except in tests. */
bool resctrl_is_mounted(const char *root);
bool resctrl_has_event(const char *root, enum resctrl_event event);
/* Returns an entry for each of @cpus, without readings. The caller frees it. */
struct resctrl_cpu *resctrl_make_cpus(const struct cpus *cpus, const char *devices);
/* Replaces the readings of @count CPUs. */
void resctrl_read(const char *root, struct resctrl_cpu *cpus, size_t count);
/* Returns how many bytes an event counted between two readings, or NaN if that is unknown. */
double resctrl_difference(const struct resctrl_reading *before, const struct resctrl_reading *now,
			  enum resctrl_event event);

#endif
