// SPDX-License-Identifier: GPL-2.0-only
/* Opens and reads the perf events of a process's threads on one CPU. See process_group.h. */
#include <dirent.h>
#include <limits.h>
#include <string.h>

#include "process_group.h"
#include "util/clock.h"
#include "util/file_limit.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/parse.h"

/* A group and its clock are read a moment apart. A gap below this is that, and not multiplexing. */
#define READ_SKEW_NS (NS_PER_MS / 2)

/**
 * struct thread_group - one thread's copy of the group
 * @events: The events.
 * @clock: A software event, whose running time is the thread's time on this CPU.
 *
 * The enabled time of @events includes the thread's time on other CPUs, so it cannot show whether
 * they were multiplexed. @clock needs no counter, and is never multiplexed.
 */
struct thread_group {
	struct event_group events, clock;
};

static const struct perf_event_attr clock_event = { .type = PERF_TYPE_SOFTWARE,
						    .config = PERF_COUNT_SW_DUMMY };

/* Makes new threads inherit the event, but not child processes. Older headers cannot say that. */
static void follow_threads(struct perf_event_attr *attr UNUSED)
{
#ifdef PERF_ATTR_SIZE_VER7
	attr->inherit = 1;
	attr->inherit_thread = 1;
#endif
}

static bool can_follow_threads(void)
{
	struct event_group probe = { .cpu = EVENT_GROUP_THIS_THREAD };
	struct perf_event_attr attr = clock_event;
	bool can;

	follow_threads(&attr);
	can = attr.inherit && event_group_add(&probe, &attr) != -EINVAL;
	event_group_close(&probe);
	return can;
}

int process_find(struct process *process, pid_t pid)
{
	char *path = format_string("/proc/%d/task", pid);
	DIR *tasks = opendir(path);
	int error = errno;
	uint64_t id;

	free(path);
	*process = (struct process){ .follows_threads = can_follow_threads() };
	if (!tasks && error == ENOENT)
		return fail("there is no process %d", pid);
	if (!tasks)
		return fail("cannot list the threads of process %d: %s", pid, strerror(error));
	for (const struct dirent *entry; (entry = readdir(tasks));) {
		if (!parse_unsigned(entry->d_name, INT_MAX, &id))
			continue;
		process->threads =
			reallocate(process->threads, process->thread_count + 1, sizeof(pid_t));
		process->threads[process->thread_count++] = (pid_t)id;
	}
	closedir(tasks);
	if (!process->follows_threads)
		note("threads that process %d starts from now on are not counted: that needs Linux 5.13",
		     pid);
	return 0;
}

void process_release(struct process *process)
{
	free(process->threads);
}

static int add_event(struct event_group *group, const struct process *process,
		     struct perf_event_attr attr)
{
	int result;

	if (process->follows_threads)
		follow_threads(&attr);
	result = make_room_for_file() ? event_group_add(group, &attr) : -EMFILE;
	return result < 0 ? -result : 0;
}

static void close_copy(struct thread_group *copy)
{
	event_group_close(&copy->events);
	event_group_close(&copy->clock);
}

int process_group_open(struct process_group *group, const struct process *process, int cpu,
		       const struct perf_event_attr *attrs, size_t count)
{
	group->copies = allocate(process->thread_count, sizeof(*group->copies));
	for (size_t i = 0; i < process->thread_count; i++) {
		struct thread_group *copy = &group->copies[group->copy_count];
		int error;

		copy->events = (struct event_group){ .cpu = cpu, .thread = process->threads[i] };
		copy->clock = copy->events;
		error = add_event(&copy->clock, process, clock_event);
		for (size_t event = 0; !error && event < count; event++)
			error = add_event(&copy->events, process, attrs[event]);
		if (error)
			close_copy(copy);
		else
			group->copy_count++;
		/* A thread that has ended meanwhile has nothing left to count. */
		if (error && error != ESRCH)
			return error;
	}
	return group->copy_count ? 0 : ESRCH;
}

void process_group_start(struct process_group *group)
{
	for (size_t i = 0; i < group->copy_count; i++) {
		event_group_enable(&group->copies[i].events);
		event_group_enable(&group->copies[i].clock);
	}
	group->read_ns = monotonic_ns();
}

uint64_t process_covered_ns(uint64_t elapsed_ns, uint64_t on_cpu_ns, uint64_t counted_ns)
{
	if (on_cpu_ns < counted_ns + READ_SKEW_NS)
		return elapsed_ns;
	return (uint64_t)((double)elapsed_ns * (double)counted_ns / (double)on_cpu_ns);
}

bool process_group_read(struct process_group *group, struct event_group_reading *sum)
{
	uint64_t now_ns = monotonic_ns(), on_cpu_ns = 0, counted_ns = 0;

	*sum = (struct event_group_reading){ 0 };
	for (size_t i = 0; i < group->copy_count; i++) {
		struct event_group_reading events, clock;

		if (event_group_read(&group->copies[i].clock, &clock) ||
		    event_group_read(&group->copies[i].events, &events))
			return false;
		on_cpu_ns += clock.running_ns;
		counted_ns += events.running_ns;
		sum->count = events.count;
		for (size_t event = 0; event < events.count; event++)
			sum->values[event] += events.values[event];
	}
	group->enabled_ns += now_ns - group->read_ns;
	group->running_ns +=
		process_covered_ns(now_ns - group->read_ns, on_cpu_ns - group->on_cpu_ns,
				   counted_ns - group->counted_ns);
	group->read_ns = now_ns;
	group->on_cpu_ns = on_cpu_ns;
	group->counted_ns = counted_ns;
	sum->enabled_ns = group->enabled_ns;
	sum->running_ns = group->running_ns;
	return true;
}

void process_group_close(struct process_group *group)
{
	for (size_t i = 0; i < group->copy_count; i++)
		close_copy(&group->copies[i]);
	free(group->copies);
}
