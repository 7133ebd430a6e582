/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts a perf event group for one process on one CPU. perf counts single threads, so there is a
 * copy of the group for each of them, and a read adds the copies up.
 */
#ifndef PCMCTL_HOST_PROCESS_GROUP_H
#define PCMCTL_HOST_PROCESS_GROUP_H

#include "perf/group.h"
#include "util/base.h"

/**
 * struct process - the threads that a process had when it was looked up
 * @threads: Their ids.
 * @thread_count: How many those are.
 * @follows_threads: The kernel also counts the threads that those start, as Linux 5.13 can.
 */
struct process {
	pid_t *threads;
	size_t thread_count;
	bool follows_threads;
};

/* Returns 0 or an exit status. Release @process even after a failure. */
int process_find(struct process *process, pid_t pid);
void process_release(struct process *process);

/**
 * struct process_group - the copies of a group on one CPU; it starts zeroed
 * @copies: One for each thread.
 * @copy_count: How many those are.
 * @read_ns: When they were started or last read.
 * @enabled_ns: The time from the start to @read_ns.
 * @running_ns: That time, less the share of the process's run time that multiplexing took away.
 * @on_cpu_ns: How long the threads had run on this CPU at @read_ns.
 * @counted_ns: For how much of that their groups were on the counters.
 */
struct process_group {
	struct thread_group *copies;
	size_t copy_count;
	uint64_t read_ns, enabled_ns, running_ns;
	uint64_t on_cpu_ns, counted_ns;
};

/* Opens @count events for every thread. Returns 0 or an errno. Close @group even after a failure. */
int process_group_open(struct process_group *group, const struct process *process, int cpu,
		       const struct perf_event_attr *attrs, size_t count);
void process_group_start(struct process_group *group);
/*
 * Gives the sums since the start, with times that scale them as those of a whole CPU's group do.
 * Returns false if the kernel refuses a read, which it may while a thread is starting or ending.
 */
bool process_group_read(struct process_group *group, struct event_group_reading *sum);
void process_group_close(struct process_group *group);

/* Returns the part of @elapsed_ns that counts as covered, given the threads' times within it. */
uint64_t process_covered_ns(uint64_t elapsed_ns, uint64_t on_cpu_ns, uint64_t counted_ns);

#endif
