// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens and closes the events of a perf event group. See group.h. */
#include <sys/syscall.h>

#include "group.h"

int event_group_add(struct event_group *group, const struct perf_event_attr *attr)
{
	pid_t pid = group->thread || group->cpu == EVENT_GROUP_THIS_THREAD ? group->thread : -1;
	int leader = group->count ? group->fds[0] : -1;
	struct perf_event_attr member = *attr;
	long fd;

	if (group->count == EVENT_GROUP_MAX_EVENTS)
		return -ENOSPC;
	member.size = sizeof(member);
	member.read_format =
		PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	/* The other events count whenever the leader does, so only the leader starts disabled. */
	member.disabled = leader < 0;
	fd = syscall(SYS_perf_event_open, &member, pid, group->cpu, leader, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return -errno;
	group->fds[group->count] = (int)fd;
	return (int)group->count++;
}

void event_group_close(struct event_group *group)
{
	while (group->count)
		close(group->fds[--group->count]);
}
