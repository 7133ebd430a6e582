// SPDX-License-Identifier: GPL-2.0-only
/*
 * region-probe MODE CALLS EVENTS writes regions.csv, and prints the nanoseconds that the calls took
 * and how many event sets were multiplexed. The modes:
 *   empty  regions with nothing in them
 *   work   call N faults N % 7 pages in a nested region, sleeps N % 3 times, and spins for 200 us
 *   reads  no region, but two plain read()s of one perf event
 */
#include <err.h>
#include <linux/perf_event.h>
#include <pcmon_regions.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clock.h"

#define PAGE 4096UL
#define SPIN_NS 200000

static struct pcmon_regions *regions;
static int plain_event;

static void check(int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", pcmon_last_error());
}

static void empty(long call)
{
	(void)call;
	check(pcmon_region_begin(regions, "empty"));
	check(pcmon_region_end(regions));
}

static void work(long call)
{
	static _Alignas(PAGE) volatile char pages[7 * PAGE];

	madvise((void *)pages, sizeof(pages), MADV_DONTNEED);
	check(pcmon_region_begin(regions, "outer"));
	check(pcmon_region_begin(regions, "inner"));
	for (long i = 0; i < call % 7; i++)
		pages[i * PAGE] = 1;
	check(pcmon_region_end(regions));
	for (long i = 0; i < call % 3; i++)
		usleep(100);
	for (long long start = monotonic_ns(); monotonic_ns() - start < SPIN_NS;)
		;
	check(pcmon_region_end(regions));
}

static void reads(long call)
{
	uint64_t count;

	(void)call;
	for (int i = 0; i < 2; i++)
		if (read(plain_event, &count, sizeof(count)) < 0)
			err(EXIT_FAILURE, "read");
}

int main(int argc, char **argv)
{
	struct perf_event_attr cycles = { .size = sizeof(cycles), .type = PERF_TYPE_HARDWARE };
	void (*mode)(long call) = empty;
	long long start;
	long calls;

	if (argc != 4)
		errx(2, "usage: region-probe empty|work|reads CALLS EVENTS");
	if (strcmp(argv[1], "work") == 0)
		mode = work;
	if (strcmp(argv[1], "reads") == 0) {
		mode = reads;
		plain_event = (int)syscall(SYS_perf_event_open, &cycles, 0, -1, -1, 0);
	}
	calls = strtol(argv[2], NULL, 10);
	check(pcmon_regions_open("regions.csv", argv[3], &regions));
	start = monotonic_ns();
	for (long call = 0; call < calls; call++)
		mode(call);
	printf("%lld %u\n", monotonic_ns() - start, pcmon_regions_turns(regions));
	check(pcmon_regions_close(regions));
	return EXIT_SUCCESS;
}
