// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens groups, finds room for their descriptors, and words the refusals. See open.h. */
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "last_error.h"
#include "open.h"
#include "pmu.h"
#include "sysfs.h"
#include "util.h"

#define SPARE_FILES 32 /* are left for the program itself */
#define LIMIT_STEP 256
#define START_ATTEMPTS 8
#define MOST_WAIT_NS (10 * NS_IN_MS)
/* An enabling that seems to take longer was interrupted. */
#define LONGEST_STOP_OF_ALL_NS (5 * NS_IN_MS)

bool perf_find_target(const struct perf_box *box, const char *pmu, struct perf_target *target)
{
	long type = perf_sysfs_number(PERF_PMU_ROOT "/%s/type", pmu), cpu = -1;
	char cpus[PERF_PMU_LINE_SIZE];
	const char *list = cpus;

	perf_sysfs_text(cpus, sizeof(cpus), PERF_PMU_ROOT "/%s/cpumask", pmu);
	while (type >= 0 && perf_cpu_list_next(&list, &cpu)) {
		if (perf_package_of_cpu(cpu) == box->socket->package) {
			*target = (struct perf_target){ .type = type, .cpu = (int)cpu };
			return true;
		}
	}
	return false;
}

static int fail_permission(int error)
{
	long level = perf_sysfs_number("/proc/sys/kernel/perf_event_paranoid");

	if (error != -EACCES)
		return pcmon_fail(
			EPERM,
			"perf_event_open is blocked, as by a seccomp filter; allow that call, or load the pcmon module");
	/* Debian and Ubuntu add the levels above 2. */
	if (level > 2)
		return pcmon_fail(
			EPERM,
			"counting through perf needs CAP_SYS_ADMIN while kernel.perf_event_paranoid is %ld, and CAP_PERFMON once it is set to 2",
			level);
	return pcmon_fail(
		EPERM,
		"counting through perf needs CAP_PERFMON, or kernel.perf_event_paranoid set to 0");
}

static int fail_files(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	return pcmon_fail(
		EMFILE,
		"perf needs an open file for each event on each box, and the hard limit of %llu is too low; raise it with 'ulimit -n' or LimitNOFILE=, count less, or load the pcmon module",
		(unsigned long long)limit.rlim_max);
}

/* Raises the soft limit on open files a little. Returns false if it is at the hard limit. */
static bool raise_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max - limit.rlim_cur > LIMIT_STEP ?
				 limit.rlim_cur + LIMIT_STEP :
				 limit.rlim_max;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

static bool leaves_spare_files(int fd)
{
	struct rlimit limit;

	return (!getrlimit(RLIMIT_NOFILE, &limit) && (rlim_t)fd + SPARE_FILES < limit.rlim_cur) ||
	       raise_limit();
}

/*
 * A big machine needs thousands of descriptors. Those beyond the first few hundred are moved past
 * FD_SETSIZE if the limit allows, so that the program's own files still work with select().
 */
static bool make_room(int *fd)
{
	int moved = -1;

	if (*fd >= FD_SETSIZE / 2 && *fd < FD_SETSIZE)
		while ((moved = fcntl(*fd, F_DUPFD_CLOEXEC, FD_SETSIZE)) < 0 && raise_limit())
			continue;
	if (moved < 0)
		return leaves_spare_files(*fd);
	close(*fd);
	*fd = moved;
	return true;
}

int perf_open_event(struct event_group *group, const struct perf_event_attr *attr)
{
	int result;

	while ((result = event_group_add(group, attr)) == -EMFILE && raise_limit())
		continue;
	if (result >= 0)
		return make_room(&group->fds[result]) ? 0 : fail_files();
	if (result == -EACCES || result == -EPERM || result == -ENOSYS)
		return fail_permission(result);
	if (result == -EMFILE)
		return fail_files();
	if (result == -ENODEV)
		return pcmon_fail(ENODEV, "a CPU has gone offline");
	if (result == -ENOMEM || result == -ENFILE)
		return pcmon_fail(ENOMEM, "cannot open a perf event: %s", strerror(-result));
	return pcmon_fail(EINVAL, "Linux's uncore driver refuses an event: %s", strerror(-result));
}

int perf_open_group(const struct perf_box *box, const struct perf_target *target,
		    const struct perf_group_request *request, struct event_group *group,
		    struct perf_placement *placement)
{
	const struct cpudb_box_type *type = box->type;
	int error = 0;

	group->cpu = target->cpu;
	group->count = 0;
	if (!perf_place(request->limits, request->count, type->layout.counters, placement))
		return pcmon_fail(EINVAL, "perf cannot put these events on the counters they need");
	if (request->timed)
		error = perf_open_event(
			group, &(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
							  .config = PERF_COUNT_SW_CPU_CLOCK,
							  .pinned = request->pinned,
							  .exclusive = placement->exclusive });
	for (unsigned int i = 0; i < placement->count && !error; i++) {
		unsigned int position = placement->order[i];
		struct perf_event_attr attr = {
			.type = target->type,
			.config = type->clock & ~type->enable,
			.pinned = !group->count && request->pinned,
			.exclusive = !group->count && placement->exclusive,
		};

		if (position != PERF_FILLER) {
			attr.config = request->configs[position];
			attr.config1 = request->filters[position];
		}
		if (type->perf_event) {
			perf_pmu_named_event(PERF_PMU_ROOT, box->pmu, type->perf_event, &attr);
			attr.type = target->type;
		}
		error = perf_open_event(group, &attr);
	}
	if (error)
		event_group_close(group);
	return error;
}

void perf_sleep_at_random(uint64_t most_ns)
{
	perf_sleep(clock_now_ns() * 2654435761U % most_ns);
}

int perf_enable_group(const struct perf_box *box, const struct event_group *group)
{
	uint64_t start_ns = clock_now_ns(), took_ns;
	int error = event_group_enable(group);

	took_ns = clock_now_ns() - start_ns;
	if (perf_machine.enable_stops_all)
		box->socket->stopped_ns +=
			took_ns < LONGEST_STOP_OF_ALL_NS ? took_ns : LONGEST_STOP_OF_ALL_NS;
	return error;
}

int perf_start_group(const struct perf_box *box, const struct perf_group_request *request,
		     struct event_group *group)
{
	struct event_group_reading reading;
	struct perf_placement placement;
	struct perf_target target;

	for (int attempt = 0; attempt < START_ATTEMPTS; attempt++) {
		int error;

		if (attempt)
			perf_sleep_at_random(MOST_WAIT_NS);
		if (!perf_find_target(box, box->pmu, &target))
			return -EINVAL;
		error = perf_open_group(box, &target, request, group, &placement);
		if (error)
			return error == -ENODEV ? -EINVAL : error;
		/* A pinned group that has found no counter cannot be read. */
		if (!perf_enable_group(box, group) && !event_group_read(group, &reading))
			return 0;
		event_group_close(group);
	}
	return pcmon_fail(EBUSY, "another program has pinned the counters of %s", box->pmu);
}

/* The check is the same for every event that counts a whole CPU. */
int perf_check_permission(void)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .config = PERF_COUNT_SW_DUMMY };
	struct event_group group = { .cpu = sched_getcpu() };
	int error = perf_open_event(&group, &attr);

	event_group_close(&group);
	return error == -EINVAL ? 0 : error;
}
