// SPDX-License-Identifier: GPL-2.0-only
/* libpcmon's regions, counted with the host's software events, and the parsing of event names. */
#include <criterion/criterion.h>
#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perf/pmu.h"
#include "regions/events.h"
#include "util.h"

#define THREADS 4
#define CALLS 3000

static struct pcmon_regions *regions;
static char path[32];

static void open_regions(void)
{
	int error;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", memfd_create("regions", 0));
	error = pcmon_regions_open(path, "page-faults", &regions);
	if (error == -EACCES || error == -EPERM || error == -ENOSYS)
		cr_skip_test("%s", pcmon_last_error());
	cr_assert_eq(error, 0, "%s", pcmon_last_error());
}

static int count_rows(const char *start)
{
	FILE *file = fopen(path, "re");
	char line[256];
	int count = 0;

	while (fgets(line, sizeof(line), file))
		count += strncmp(line, start, strlen(start)) == 0;
	fclose(file);
	return count;
}

static int call(const char *name)
{
	int error = pcmon_region_begin(regions, name);

	if (error)
		return error;
	return pcmon_region_end(regions);
}

static void *call_often(void *name)
{
	for (int i = 0; i < CALLS; i++)
		call(name);
	return NULL;
}

Test(regions, threads_write_their_rows_as_they_exit)
{
	pthread_t threads[THREADS];

	open_regions();
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, call_often, "a,\"b\"");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	cr_assert_eq(count_rows("\"a,\"\"b\"\"\","), THREADS * CALLS);
	cr_assert_eq(pcmon_regions_close(regions), 0);
}

Test(regions, a_child_repeats_none_of_its_parents_rows)
{
	int status;

	open_regions();
	cr_assert_eq(call("parent"), 0);
	if (!fork())
		_exit(call("child") != -ECHILD || pcmon_regions_close(regions));
	cr_assert(wait(&status) > 0 && status == 0);
	cr_assert_eq(pcmon_regions_close(regions), 0);
	cr_assert(count_rows("parent") == 1 && count_rows("child") == 0);
}

Test(regions, nothing_is_written_inside_a_region_and_a_loss_is_reported)
{
	open_regions();
	cr_assert_eq(pcmon_region_begin(regions, "outer"), 0);
	call_often("inner");
	call_often("inner");
	cr_assert_eq(call("inner"), -ENOBUFS);
	cr_assert_eq(pcmon_regions_flush(regions), -EBUSY);
	cr_assert_eq(count_rows("inner"), 0);
	cr_assert_eq(pcmon_region_end(regions), 0);
	cr_assert(count_rows("outer") == 1 && count_rows("inner") == 4095);
	cr_assert_eq(pcmon_regions_close(regions), -ENOBUFS);
}

Test(regions, a_name_in_utf8_is_written_unchanged)
{
	open_regions();
	cr_assert(call("解析") == 0 && call("发送") == 0 && call("del\x7f") == -EINVAL);
	cr_assert_eq(pcmon_regions_close(regions), 0);
	cr_assert(count_rows("解析,") == 1 && count_rows("发送,") == 1);
}

Test(regions, misuse_is_refused)
{
	open_regions();
	cr_assert_eq(pcmon_region_end(regions), -EINVAL);
	cr_assert(call("") == -EINVAL && call("two\nlines") == -EINVAL);
	cr_assert_eq(pcmon_region_end(regions), -EINVAL);
	for (int i = 0; i < PCMON_REGION_MAX_DEPTH; i++)
		cr_assert_eq(pcmon_region_begin(regions, "deep"), 0);
	cr_assert_eq(pcmon_region_begin(regions, "deep"), -EOVERFLOW);
	cr_assert_eq(pcmon_regions_close(regions), 0);
	cr_assert_eq(count_rows("deep"), 0);
}

Test(regions, a_failed_write_reaches_close)
{
	open_regions();
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 50000, 50000 });
	call_often("a name that makes the rows outgrow the limit");
	cr_assert_eq(pcmon_regions_close(regions), -EFBIG);
}

Test(regions, names_encode_as_in_perf)
{
	static const char *const refused[] = { "",     "cycles,", "cycles,cycles", "cylces",  "r",
					       "rxyz", "cpu/",	  "none/event=1/", "cycles:k" };
	static struct region_event events[PCMON_REGION_MAX_EVENTS];

	cr_assert_eq(region_events_parse("cs, dTLB-store-misses:u,r01c2", "/none", events), 3);
	cr_assert(events[0].attr.type == PERF_TYPE_SOFTWARE && events[0].attr.config == 3);
	cr_assert(events[1].attr.type == PERF_TYPE_HW_CACHE && events[1].attr.config == 0x10103);
	cr_assert(events[1].user_only && !events[2].user_only);
	cr_assert(events[2].attr.type == PERF_TYPE_RAW && events[2].attr.config == 0x1c2);
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		cr_assert_lt(region_events_parse(refused[i], "/none", events), 0, "%s", refused[i]);
}

static char pmu_root[] = "/tmp/pcmon-pmus-XXXXXX";

static void write_line(const char *name, const char *line)
{
	FILE *file = fopen(name, "we");

	cr_assert_not_null(file);
	fprintf(file, "%s\n", line);
	fclose(file);
}

/* Makes a folder like PERF_PMU_ROOT, with one PMU. */
static void make_pmus(void)
{
	cr_assert(mkdtemp(pmu_root) && !chdir(pmu_root));
	cr_assert(!mkdir("cpu", 0700) && !mkdir("cpu/format", 0700) && !mkdir("cpu/events", 0700));
	write_line("cpu/type", "4");
	write_line("cpu/format/event", "config:0-7,32-35");
	write_line("cpu/format/edge", "config:18");
	write_line("cpu/format/ldlat", "config1:0-15");
	write_line("cpu/events/loads", "event=0xcd,ldlat=3");
}

static int remove_entry(const char *name, const struct stat *status __attribute__((unused)),
			int type __attribute__((unused)), struct FTW *walk __attribute__((unused)))
{
	return remove(name);
}

static void remove_pmus(void)
{
	nftw(pmu_root, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

Test(regions, fields_and_named_events_come_from_sysfs, .init = make_pmus, .fini = remove_pmus)
{
	static struct region_event events[PCMON_REGION_MAX_EVENTS];
	struct perf_event_attr attr;

	cr_assert_eq(
		region_events_parse("cpu/event=0x1c2,edge/,cpu/loads,ldlat=8/u", pmu_root, events),
		2);
	cr_assert(events[0].attr.type == 4 && events[0].attr.config == 0x1000400c2);
	cr_assert(events[1].attr.config == 0xcd && events[1].attr.config1 == 8);
	cr_assert_eq(region_events_parse("cpu/edge=2/", pmu_root, events), -ERANGE);
	cr_assert_eq(region_events_parse("cpu/edge=x/", pmu_root, events), -EINVAL);
	cr_assert(strstr(pcmon_last_error(), "'edge' needs a number, not 'x'"));

	cr_assert_eq(perf_pmu_named_event(pmu_root, "cpu", "loads", &attr), 0);
	cr_assert(attr.type == 4 && attr.config == 0xcd && attr.config1 == 3);
	cr_assert_eq(perf_pmu_named_event(pmu_root, "cpu", "edge", &attr), -ENOENT);
	cr_assert_eq(perf_pmu_set_field(pmu_root, "cpu", "any", 1, &attr), -ENOENT);
}
