// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl selftest': its options, and the order of its output. The test itself is in selftest/. */
#include <stdio.h>

#include "commands.h"
#include "selftest/measurement.h"
#include "selftest/report.h"
#include "topology.h"

#define DEFAULT_DURATION_NS (5 * NS_PER_S)
#define MIN_DURATION_NS (100 * NS_PER_MS)

static const char help[] =
	"Usage: pcmctl selftest [OPTIONS]\n\n"
	"Measures which counters see each port, by reading its device's vendor id, which works on an\n"
	"idle machine too. Then compares each port's inbound bytes with the kernel's own counts for the\n"
	"network interfaces and disks below it, under whatever load is running. It changes no device.\n"
	"The output is meant for a bug report. It needs the same permission as 'pcmctl watch'.\n\n"
	"Options:\n"
	"  -t, --duration TIME   how long to compare, from 100ms to 10m (default 5s)\n"
	"  -h, --help            show this help\n\n"
	"A port may count more than the kernel does, but never much less. The exit status is 0 if some\n"
	"port agrees and none disagrees, and 3 if one disagrees. If all traffic is under 10 MB/s, it is 0\n"
	"if some port's map was measured. It is 4 if no port could be judged.\n";

static int take_duration(void *duration_ns, int option UNUSED, const char *value)
{
	return take_time("--duration", value, MIN_DURATION_NS, SELFTEST_MAX_DURATION_NS,
			 duration_ns);
}

static int parse_arguments(struct selftest *test, int argc, char **argv)
{
	static const struct option options[] = { { "duration", required_argument, NULL, 't' },
						 { 0 } };
	static const struct syntax syntax = {
		.options = options,
		.take = take_duration,
		.help = help,
	};

	return parse_options(&syntax, argc, argv, &test->duration_ns, NULL);
}

static int report(const struct selftest *test)
{
	size_t measured_ports;

	report_machine(test->info);
	putchar('\n');
	topology_print(test->frame->topology);
	putchar('\n');
	measured_ports = report_map(test->frame->topology);
	printf("\nCompared over %.1f s; ~ marks an estimate.\n", frame_seconds(test->frame));
	return report_checks(test->checks, test->check_count, test->statistics, measured_ports);
}

static int run(int argc, char **argv)
{
	struct selftest test = { .duration_ns = DEFAULT_DURATION_NS };
	int status = parse_arguments(&test, argc, argv);

	if (!status)
		status = selftest_measure(&test);
	if (!status)
		status = report(&test);
	selftest_release(&test);
	return status;
}

const struct command selftest_command = {
	.name = "selftest",
	.summary = "check each port's bytes against the kernel's NIC and disk counters",
	.run = run,
};
