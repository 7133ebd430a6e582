/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A perf event group that counts everything that runs on one CPU, for the cpu and raw views.
 *
 * The library's perf/group.h makes the system calls. This file adds what a long run needs: a reason
 * for each event that is not counted, recovery after the CPU was offline, and values that are
 * scaled for multiplexing and have a status.
 */
#ifndef PCMCTL_HOST_PERCPU_GROUP_H
#define PCMCTL_HOST_PERCPU_GROUP_H

#include "perf/group.h"
#include "process_group.h"
#include "util/base.h"

#define MAX_GROUP_EVENTS 16
#define NO_CORE_PMU "the kernel has no core PMU; a virtual machine needs one from its host"

/**
 * struct percpu_count - a count or a time that continues when the group is reopened
 * @delta: The increase between the last two reads.
 * @total: The increase since the group was first started.
 * @last: The kernel's figure at the last read. It restarts at zero when the group is reopened.
 */
struct percpu_count {
	uint64_t delta, total;
	uint64_t last;
};

/**
 * struct percpu_event - one event of a group, whether or not it could be opened
 * @attr: What was asked for, which is kept for reopening the event.
 * @index: Its index in the values that the kernel returns. It is valid unless @why_not is set.
 * @error: The errno with which the kernel refused the event, or 0.
 * @why_not: Why the event is not counted, or NULL if it is open.
 * @count: What it has counted.
 */
struct percpu_event {
	struct perf_event_attr attr;
	int index;
	int error;
	const char *why_not;
	struct percpu_count count;
};

/**
 * struct percpu_group - a group on one CPU; to make one, set @kernel.cpu and zero the rest
 * @kernel: The events that are open.
 * @process: The events that are open instead, if the group is limited to a process.
 * @members: All events, in the order in which they were added.
 * @member_count: How many those are.
 * @enabled_ns: The time for which the group was enabled.
 * @running_ns: The part of that time for which it was on the counters.
 * @offline: The CPU was offline at some time between the last two reads.
 * @interrupted: The CPU was offline at some time since the start.
 * @unread: The last read of @process failed.
 */
struct percpu_group {
	struct event_group kernel;
	struct process_group process;
	struct percpu_event *members;
	size_t member_count;
	struct percpu_count enabled_ns, running_ns;
	bool offline;
	bool interrupted;
	bool unread;
};

/*
 * Opens an event, and returns its position in @group->members. If the kernel refuses the event, it
 * still gets a position, and its values are unavailable. Only the type, the configs and the
 * exclusions of @attr need to be set.
 */
size_t percpu_group_add(struct percpu_group *group, const struct perf_event_attr *attr);
/* Adds an event that is known to be uncountable, and returns its position. @reason is static. */
size_t percpu_group_add_missing(struct percpu_group *group, const char *reason);
/*
 * Makes the group count only @process. Call it after the last event was added, and before the start.
 * Returns 0 or an errno.
 */
int percpu_group_limit_to(struct percpu_group *group, const struct process *process);
/* Starts counting from zero. */
void percpu_group_start(struct percpu_group *group);
/* Reads all events with one system call. If the CPU was offline, it tries to reopen them. */
void percpu_group_read(struct percpu_group *group);
/*
 * Gives an event's rate between the last two reads or, with @totals, its count since the start.
 * If the group was multiplexed, the value is scaled up to the whole time and is an estimate.
 */
void percpu_group_value(const struct percpu_group *group, size_t position, bool totals,
			struct pcmon_value *value);
void percpu_group_close(struct percpu_group *group);

/* Returns a static explanation of an errno of perf_event_open(), with a hint if there is one. */
const char *perf_error_reason(int error);

#endif
