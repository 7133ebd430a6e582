// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "percpu_group.h"
#include "util/memory.h"

/* What read() gives for the format below. */
struct reading {
	uint64_t count, enabled_ns, running_ns;
	uint64_t values[MAX_GROUP_EVENTS];
};

#define READ_FORMAT \
	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
/* Files that the rest of the program may still need once the events are open. */
#define SPARE_FILES 16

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
	case EBUSY:
		return "another program has the PMU to itself";
	case EINVAL:
	case ENOSPC:
		return "the kernel refused the event, or has no counter for it in its group";
	default:
		return "perf_event_open failed";
	}
}

/* Raises the soft limit only if it must, since a wrapped command inherits it. */
static bool leaves_spare_files(int fd)
{
	rlim_t needed = (rlim_t)fd + SPARE_FILES;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || needed <= limit.rlim_cur)
		return true;
	limit.rlim_cur = needed;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

static int leader_fd(const struct perf_group *group)
{
	for (size_t i = 0; i < group->member_count; i++)
		if (group->members[i].fd >= 0)
			return group->members[i].fd;
	return -1;
}

static void close_member(struct perf_member *member, int error)
{
	if (member->fd >= 0)
		close(member->fd);
	member->fd = -1;
	member->error = error;
	member->refusal = perf_error_reason(error);
}

static void open_member(struct perf_group *group, struct perf_member *member)
{
	int leader = leader_fd(group);

	member->attr.size = sizeof(member->attr);
	member->attr.read_format = READ_FORMAT;
	member->attr.disabled = leader < 0;
	member->count.last = 0;
	member->error = 0;
	member->refusal = NULL;
	member->fd = (int)syscall(SYS_perf_event_open, &member->attr, -1, group->cpu, leader,
				  PERF_FLAG_FD_CLOEXEC);
	if (member->fd < 0)
		close_member(member, errno);
	else if (!leaves_spare_files(member->fd))
		close_member(member, EMFILE);
}

size_t perf_group_add_missing(struct perf_group *group, const char *reason)
{
	group->members =
		reallocate(group->members, group->member_count + 1, sizeof(*group->members));
	group->members[group->member_count] = (struct perf_member){ .fd = -1, .refusal = reason };
	return group->member_count++;
}

size_t perf_group_add(struct perf_group *group, const struct perf_event_attr *attr)
{
	size_t position = perf_group_add_missing(group, perf_error_reason(ENOSPC));

	group->members[position].attr = *attr;
	if (position < MAX_GROUP_EVENTS)
		open_member(group, &group->members[position]);
	return position;
}

void perf_group_start(struct perf_group *group)
{
	int leader = leader_fd(group);

	if (leader >= 0)
		ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
}

static void advance(struct perf_figure *figure, uint64_t now)
{
	figure->step = now - figure->last;
	figure->total += figure->step;
	figure->last = now;
}

/* The kernel stops the clock of a CPU's events when it goes offline, and breaks up their groups. */
static bool take_reading(struct perf_group *group, int leader)
{
	struct reading reading;
	size_t open = 0;

	for (size_t i = 0; i < group->member_count; i++)
		open += group->members[i].fd >= 0;
	if (read(leader, &reading, sizeof(reading)) <= 0 || reading.count != open ||
	    reading.enabled_ns == group->enabled_ns.last)
		return false;
	advance(&group->enabled_ns, reading.enabled_ns);
	advance(&group->running_ns, reading.running_ns);
	for (size_t i = 0, next = 0; i < group->member_count; i++)
		if (group->members[i].fd >= 0)
			advance(&group->members[i].count, reading.values[next++]);
	return true;
}

static void reopen(struct perf_group *group)
{
	for (size_t i = 0; i < group->member_count; i++)
		if (group->members[i].fd >= 0)
			close_member(&group->members[i], ENODEV);
	for (size_t i = 0; i < group->member_count; i++)
		if (group->members[i].error == ENODEV)
			open_member(group, &group->members[i]);
	group->enabled_ns.last = 0;
	group->running_ns.last = 0;
	perf_group_start(group);
}

void perf_group_read(struct perf_group *group)
{
	int leader = leader_fd(group);

	if (leader >= 0)
		group->offline = !take_reading(group, leader);
	group->interrupted |= group->offline;
	if (group->offline)
		reopen(group);
}

void perf_group_value(const struct perf_group *group, size_t position, bool totals,
		      struct pcmon_value *value)
{
	const struct perf_member *member = &group->members[position];
	double enabled_ns = (double)(totals ? group->enabled_ns.total : group->enabled_ns.step);
	double running_ns = (double)(totals ? group->running_ns.total : group->running_ns.step);
	double count = (double)(totals ? member->count.total : member->count.step);

	*value = (struct pcmon_value)PCMON_VALUE_ZERO;
	if (member->refusal)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE, member->refusal);
	else if (group->offline && !totals)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE, perf_error_reason(ENODEV));
	else if (running_ns == 0)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
				    "it had no turn on a counter: other perf events hold them");
	if (value->status)
		return;

	value->value = count * ((totals ? enabled_ns : (double)NS_PER_S) / running_ns);
	if (running_ns < enabled_ns) {
		value->coverage = running_ns / enabled_ns;
		pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED, "it takes turns on a counter");
	}
	if (totals && group->interrupted)
		pcmon_value_degrade(value, PCMON_STATUS_DISTURBED,
				    "a CPU was offline meanwhile, and some counts are lost");
}

void perf_group_close(struct perf_group *group)
{
	for (size_t i = 0; i < group->member_count; i++)
		close_member(&group->members[i], 0);
	free(group->members);
	*group = (struct perf_group){ .cpu = group->cpu };
}
