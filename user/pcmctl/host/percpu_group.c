// SPDX-License-Identifier: GPL-2.0-only
/* Opens, reads and reopens the perf event group of one CPU. See percpu_group.h. */
#include <errno.h>

#include "percpu_group.h"
#include "util/file_limit.h"
#include "util/memory.h"

const char *perf_error_reason(int error)
{
	switch (error) {
	case EACCES:
	case EPERM:
		return "counting a whole CPU needs root, CAP_PERFMON with kernel.perf_event_paranoid at 2 or less, or that sysctl at 0";
	case ENOENT:
	case EOPNOTSUPP:
		return "no PMU counts this event; a virtual machine needs one from its host";
	case ENOSYS:
		return "this kernel or container has no perf_event_open";
	case EMFILE:
	case ENFILE:
		return "too many open files: each event takes one on each CPU; raise 'ulimit -Hn'";
	case ENODEV:
	case ENXIO:
		return "a CPU is offline";
	case ESRCH:
		return "the process has ended";
	case EBUSY:
		return "another program has the PMU to itself";
	case EINVAL:
	case ENOSPC:
		return "the kernel refused the event, or has no counter for it in its group";
	default:
		return "perf_event_open failed";
	}
}

static void open_member(struct percpu_group *group, struct percpu_event *member)
{
	int result =
		make_room_for_file() ? event_group_add(&group->kernel, &member->attr) : -EMFILE;

	member->index = result;
	member->error = result < 0 ? -result : 0;
	member->why_not = result < 0 ? perf_error_reason(-result) : NULL;
	member->count.last = 0;
}

size_t percpu_group_add_missing(struct percpu_group *group, const char *reason)
{
	group->members =
		reallocate(group->members, group->member_count + 1, sizeof(*group->members));
	group->members[group->member_count] = (struct percpu_event){ .why_not = reason };
	return group->member_count++;
}

size_t percpu_group_add(struct percpu_group *group, const struct perf_event_attr *attr)
{
	size_t position = percpu_group_add_missing(group, perf_error_reason(ENOSPC));

	group->members[position].attr = *attr;
	if (position < MAX_GROUP_EVENTS)
		open_member(group, &group->members[position]);
	return position;
}

int percpu_group_limit_to(struct percpu_group *group, const struct process *process)
{
	struct perf_event_attr attrs[MAX_GROUP_EVENTS];
	size_t count = group->kernel.count;

	if (!count)
		return 0;
	for (size_t i = 0; i < group->member_count; i++)
		if (!group->members[i].why_not)
			attrs[group->members[i].index] = group->members[i].attr;
	event_group_close(&group->kernel);
	return process_group_open(&group->process, process, group->kernel.cpu, attrs, count);
}

void percpu_group_start(struct percpu_group *group)
{
	if (group->process.copy_count)
		process_group_start(&group->process);
	else if (group->kernel.count)
		event_group_enable(&group->kernel);
}

static void advance(struct percpu_count *count, uint64_t now)
{
	count->delta = now - count->last;
	count->total += count->delta;
	count->last = now;
}

static void take_reading(struct percpu_group *group, const struct event_group_reading *reading)
{
	advance(&group->enabled_ns, reading->enabled_ns);
	advance(&group->running_ns, reading->running_ns);
	for (size_t i = 0; i < group->member_count; i++) {
		struct percpu_event *member = &group->members[i];

		if (!member->why_not)
			advance(&member->count, reading->values[member->index]);
	}
}

/*
 * Returns false if the CPU has been offline. The kernel then breaks up the group, which makes the
 * read fail, and stops the group's clock, which is the only sign if the group has a single event.
 */
static bool read_counts(struct percpu_group *group)
{
	struct event_group_reading reading;

	if (event_group_read(&group->kernel, &reading) ||
	    reading.enabled_ns == group->enabled_ns.last)
		return false;
	take_reading(group, &reading);
	return true;
}

/* While the CPU is still offline, each event fails with ENODEV, and the next read tries again. */
static void reopen(struct percpu_group *group)
{
	event_group_close(&group->kernel);
	for (size_t i = 0; i < group->member_count; i++)
		if (!group->members[i].why_not || group->members[i].error == ENODEV)
			open_member(group, &group->members[i]);
	group->enabled_ns.last = 0;
	group->running_ns.last = 0;
	percpu_group_start(group);
}

/* A thread's events survive while the CPU is offline, so they are never reopened. */
static void read_process(struct percpu_group *group)
{
	struct event_group_reading reading;

	group->unread = !process_group_read(&group->process, &reading);
	if (!group->unread)
		take_reading(group, &reading);
}

void percpu_group_read(struct percpu_group *group)
{
	if (group->process.copy_count)
		read_process(group);
	if (group->kernel.count)
		group->offline = !read_counts(group);
	group->interrupted |= group->offline;
	if (group->offline)
		reopen(group);
}

void percpu_group_value(const struct percpu_group *group, size_t position, bool totals,
			struct pcmon_value *value)
{
	const struct percpu_event *member = &group->members[position];
	double enabled_ns = (double)(totals ? group->enabled_ns.total : group->enabled_ns.delta);
	double running_ns = (double)(totals ? group->running_ns.total : group->running_ns.delta);
	double count = (double)(totals ? member->count.total : member->count.delta);

	*value = (struct pcmon_value)PCMON_VALUE_ZERO;
	if (member->why_not)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE, member->why_not);
	else if (group->offline && !totals)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE, perf_error_reason(ENODEV));
	else if (group->unread)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
				    "the kernel refused to read a thread's counters");
	else if (running_ns == 0)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
				    "no counter was free for it: other perf events hold them");
	if (value->status)
		return;

	value->value = count * ((totals ? enabled_ns : (double)NS_PER_S) / running_ns);
	if (running_ns < enabled_ns) {
		value->coverage = running_ns / enabled_ns;
		pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED,
				    "it is multiplexed with other events");
	}
	if (totals && group->interrupted)
		pcmon_value_degrade(value, PCMON_STATUS_DISTURBED,
				    "a CPU was offline meanwhile, and some counts are lost");
}

void percpu_group_close(struct percpu_group *group)
{
	event_group_close(&group->kernel);
	process_group_close(&group->process);
	free(group->members);
	*group = (struct percpu_group){ .kernel.cpu = group->kernel.cpu };
}
