// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens an event set as a perf group, and words the kernel's refusals. */
#include <string.h>
#include <sys/mman.h>

#include "last_error.h"
#include "regions/event_set.h"
#include "util.h"

_Static_assert(PCMON_REGION_MAX_EVENTS <= EVENT_GROUP_MAX_EVENTS, "a set must fit in one group");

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

/* Adds either the software events in @mask, or all the others. */
static int add_members(struct region_set *set, const struct region_event *events, uint64_t mask,
		       bool software)
{
	for (unsigned int i = 0; i < PCMON_REGION_MAX_EVENTS; i++) {
		struct perf_event_attr attr;
		int position;

		if (!(mask & BIT(i)) || (events[i].attr.type == PERF_TYPE_SOFTWARE) != software)
			continue;
		attr = events[i].attr;
		attr.exclude_kernel = events[i].user_only;
		attr.exclude_hv = events[i].user_only;
		position = event_group_add(&set->group, &attr);
		if (position < 0)
			return fail_event(&events[i], -position);
		set->members[position].column = i;
	}
	return 0;
}

int region_set_open(struct region_set *set, const struct region_event *events, uint64_t mask)
{
	int error;

	*set = (struct region_set){ .group.cpu = EVENT_GROUP_THIS_THREAD };
	error = add_members(set, events, mask, false);
	set->hardware_count = set->group.count;
	if (!error)
		error = add_members(set, events, mask, true);
	if (error)
		event_group_close(&set->group);
	return error;
}

void region_set_map(struct region_set *set)
{
	for (unsigned int i = 0; i < set->group.count; i++) {
		struct region_set_member *member = &set->members[i];
		void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, set->group.fds[i], 0);

		if (page == MAP_FAILED)
			return;
		member->page = page;
		/* This first access also takes the page fault, which no region should count. */
		member->sequence = member->page->lock;
	}
	set->mapped = true;
}

void region_set_close(struct region_set *set, bool forked)
{
	for (unsigned int i = 0; i < set->group.count; i++)
		if (set->members[i].page && !forked)
			munmap((void *)set->members[i].page, getpagesize());
	event_group_close(&set->group);
}
