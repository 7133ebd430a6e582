/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A perf event group: events that the kernel puts on the counters together, and that one read()
 * returns together. No group is pinned or exclusive, so the kernel may multiplex it with the NMI
 * watchdog and with other users of perf.
 *
 * Like pmu.h, this uses nothing else of the library, and reports failure as a negative errno.
 * The calls that a region makes are inline, because their cost adds to what the region measures.
 */
#ifndef PCMON_PERF_GROUP_H
#define PCMON_PERF_GROUP_H

#include <errno.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define EVENT_GROUP_MAX_EVENTS 64
/* In place of a CPU's number: count the calling thread, wherever it runs. */
#define EVENT_GROUP_THIS_THREAD (-1)

/* To make an empty group, set @cpu and leave the rest zero. */
struct event_group {
	int cpu; /* the CPU on which everything is counted, or EVENT_GROUP_THIS_THREAD */
	unsigned int count;
	int fds[EVENT_GROUP_MAX_EVENTS]; /* the first is the group's leader */
	pid_t thread; /* if not 0, only this thread is counted on @cpu */
};

/* What the kernel returns for a read of a group. All figures are totals since it was opened. */
struct event_group_reading {
	uint64_t count; /* the number of events */
	uint64_t enabled_ns; /* the time for which the group was enabled */
	uint64_t running_ns; /* the part of that time for which it was on the counters */
	uint64_t values[EVENT_GROUP_MAX_EVENTS]; /* in the order in which the events were added */
};

/*
 * Opens an event, of which @attr need only give the type, the configs and the exclusions. Returns
 * its position in the group, the negative errno of perf_event_open(), or -ENOSPC if the group is
 * full. A failure leaves the group as it was. A new group is disabled.
 */
int event_group_add(struct event_group *group, const struct perf_event_attr *attr);
/* Closes every event. The group is then empty, and can be filled again. */
void event_group_close(struct event_group *group);

/* The next three each make one system call. The group must not be empty. */

static inline int event_group_enable(const struct event_group *group)
{
	return ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
}

static inline int event_group_disable(const struct event_group *group)
{
	return ioctl(group->fds[0], PERF_EVENT_IOC_DISABLE, 0) ? -errno : 0;
}

/*
 * Fails with -EIO unless the kernel returns every event. The kernel breaks up a group when its CPU
 * goes offline, and the group must then be closed and filled again.
 */
static inline int event_group_read(const struct event_group *group,
				   struct event_group_reading *reading)
{
	size_t size =
		offsetof(struct event_group_reading, values) + group->count * sizeof(uint64_t);

	return read(group->fds[0], reading, size) == (ssize_t)size ? 0 : -EIO;
}

#endif
