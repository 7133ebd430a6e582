/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A perf group: events that count together, over all that one CPU runs. None is pinned or
 * exclusive, so the kernel shares the counters with the NMI watchdog and with other users.
 */
#ifndef PCMCTL_HOST_GROUP_H
#define PCMCTL_HOST_GROUP_H

#include <linux/perf_event.h>

#include "util/base.h"

#define MAX_GROUP_EVENTS 16

struct perf_figure {
	uint64_t step, total; /* between the last two reads, and since the start */
	uint64_t last; /* the kernel's own figure */
};

struct perf_member {
	struct perf_event_attr attr;
	int fd;
	int error; /* the errno with which the kernel refused it, or 0 */
	const char *refusal; /* why it is not counted, or NULL */
	struct perf_figure count;
};

/* Starts zeroed but for @cpu. */
struct perf_group {
	unsigned int cpu;
	struct perf_member *members;
	size_t member_count;
	struct perf_figure enabled_ns, running_ns;
	bool offline; /* its CPU was, at some time between the last two reads */
	bool interrupted; /* the same, since the start */
};

/*
 * Opens an event and returns its position. One that is refused keeps its position, and its values
 * are unavailable with the reason. Only the type, the configs and the exclusions need be set.
 */
size_t perf_group_add(struct perf_group *group, const struct perf_event_attr *attr);
/* Takes a position for an event that cannot be counted. @reason is static. */
size_t perf_group_add_missing(struct perf_group *group, const char *reason);
/* Starts counting, from zero. */
void perf_group_start(struct perf_group *group);
/* One system call. A group whose CPU was offline is opened again once that is back. */
void perf_group_read(struct perf_group *group);
/* Events a second between the last two reads, or events since the start, scaled to full time. */
void perf_group_value(const struct perf_group *group, size_t position, bool totals,
		      struct pcmon_value *value);
void perf_group_close(struct perf_group *group);

/* A static phrase for an errno of perf_event_open(), with the hint where there is one. */
const char *perf_error_reason(int error);

#endif
