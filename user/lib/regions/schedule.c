// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "region.h"

static int open_event(const struct region_event *event, int leader)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = event->type,
		.config = event->config[0],
		.config1 = event->config[1],
		.config2 = event->config[2],
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		.exclude_kernel = event->user_only,
		.exclude_hv = event->user_only,
	};
	long fd = syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

static int fail_event(const struct region_event *event, int error)
{
	const char *reason = strerror(error);

	if (error == EACCES || error == EPERM)
		reason =
			"permission denied; set the sysctl kernel.perf_event_paranoid to 2 or less, or run with CAP_PERFMON or as root";
	else if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)
		reason = "this machine has no counter for it (a virtual one often has none)";
	else if (error == EINVAL && event->user_only)
		reason = "the kernel refuses it, or cannot count it in user space alone";
	return pcmon_fail(error, "cannot count '%s': %s", event->name, reason);
}

static int add_members(struct region_group *group, const struct region_plan *plan, uint64_t events,
		       bool software)
{
	for (unsigned int i = 0; i < plan->event_count; i++) {
		const struct region_event *event = &plan->events[i];
		int fd;

		if (!(events & BIT(i)) || (event->type == PERF_TYPE_SOFTWARE) != software)
			continue;
		fd = open_event(event, group->count ? group->members[0].fd : -1);
		if (fd < 0)
			return fail_event(event, -fd);
		group->members[group->count++] = (struct region_member){ .fd = fd, .column = i };
	}
	return 0;
}

int region_group_open(struct region_group *group, const struct region_plan *plan, uint64_t events)
{
	int error;

	*group = (struct region_group){ 0 };
	error = add_members(group, plan, events, false);
	group->hardware_count = group->count;
	if (!error)
		error = add_members(group, plan, events, true);
	if (error)
		region_group_close(group, false);
	return error;
}

/* It fails past the limit on locked memory. The group is then read by a system call. */
void region_group_map(struct region_group *group)
{
	for (unsigned int i = 0; i < group->count; i++) {
		struct region_member *member = &group->members[i];
		void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, member->fd, 0);

		if (page == MAP_FAILED)
			return;
		member->page = page;
		member->seen = member->page->lock; /* also takes the page's fault */
	}
	group->mapped = true;
}

void region_group_close(struct region_group *group, bool forked)
{
	while (group->count) {
		const struct region_member *member = &group->members[--group->count];

		/* A child does not inherit perf's mappings. */
		if (member->page && !forked)
			munmap((void *)member->page, getpagesize());
		close(member->fd);
	}
}

bool region_group_switch(const struct region_group *group, bool on)
{
	return !ioctl(group->members[0].fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

bool region_group_read(const struct region_group *group, struct region_reading *reading)
{
	size_t size = offsetof(struct region_reading, values) + group->count * sizeof(uint64_t);

	return read(group->members[0].fd, reading, size) == (ssize_t)size;
}

/* The kernel accepts a group that needs the NMI watchdog's counter, and never runs it. So try. */
static bool fits(const struct region_plan *plan, uint64_t events)
{
	struct region_reading reading;
	struct region_group group;
	bool ran;

	if (region_group_open(&group, plan, events))
		return false;
	ran = region_group_switch(&group, true) && region_group_read(&group, &reading) &&
	      reading.running_ns;
	region_group_close(&group, false);
	return ran;
}

static void place(struct region_plan *plan, uint64_t event)
{
	unsigned int i = 0;

	while (i < plan->group_count && !fits(plan, plan->groups[i] | event))
		i++;
	plan->groups[i] |= event;
	plan->group_count += i == plan->group_count;
}

static bool is_software(const struct region_event *event, uint64_t config)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config[0] == config;
}

/* Counted in user space alone, these would always read 0. */
static bool happens_in_kernel(const struct region_event *event)
{
	return is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS) ||
	       is_software(event, PERF_COUNT_SW_CGROUP_SWITCHES);
}

/* These include the time in the kernel, whatever they are told. */
static bool is_clock(const struct region_event *event)
{
	return is_software(event, PERF_COUNT_SW_CPU_CLOCK) ||
	       is_software(event, PERF_COUNT_SW_TASK_CLOCK);
}

static int probe(struct region_plan *plan, struct region_event *event)
{
	int fd = open_event(event, -1);

	if ((fd == -EACCES || fd == -EPERM) && !event->user_only) {
		plan->user_only = event->user_only = true;
		event->fell_back = !is_clock(event);
		fd = open_event(event, -1);
	}
	if (fd < 0)
		return fail_event(event, -fd);
	close(fd);
	return 0;
}

int region_plan_make(struct region_plan *plan, const char *events)
{
	int count = region_events_parse(events, REGION_PMU_ROOT, plan->events);
	uint64_t software = 0;

	if (count < 0)
		return count;
	plan->event_count = count;
	for (int i = 0; i < count; i++) {
		struct region_event *event = &plan->events[i];
		int error = probe(plan, event);

		if (error)
			return error;
		if (event->type != PERF_TYPE_SOFTWARE)
			place(plan, BIT(i));
		else if (!event->user_only || !happens_in_kernel(event))
			software |= BIT(i);
	}
	if (!plan->group_count && !software)
		return pcmon_fail(
			EACCES,
			"cannot count '%s' in user space alone; name it without ':u', and set the sysctl kernel.perf_event_paranoid to 1 or run with CAP_PERFMON",
			plan->events[0].name);
	plan->group_count += !plan->group_count;
	/* Software events need no counter, so every call has them. */
	for (unsigned int i = 0; i < plan->group_count; i++)
		plan->groups[i] |= software;
	return 0;
}
