// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl selftest': its options, and the order of its output. The test itself is in selftest/. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "selftest/measurement.h"
#include "selftest/report.h"
#include "selftest/report_file.h"
#include "topology.h"
#include "util/message.h"

#define DEFAULT_DURATION_NS (5 * NS_PER_S)
#define MIN_DURATION_NS (100 * NS_PER_MS)

enum {
	OPTION_REPORT = OPTION_FIRST_LONG,
	OPTION_ONE_BACKEND
};

static const char help[] =
	"Usage: pcmctl selftest [OPTIONS]\n\n"
	"Measures which counters see each port, by reading its device's vendor id, which works on an\n"
	"idle machine too. Then compares each port's inbound bytes with the kernel's own counts for the\n"
	"network interfaces and disks below it, under whatever load is running. If both the module and\n"
	"Linux's intel_uncore driver are loaded, it also counts the same traffic through each. It changes\n"
	"no device, and needs the same permission as 'pcmctl watch'.\n\n"
	"Options:\n"
	"  -t, --duration TIME   how long each comparison lasts, from 100ms to 10m (default 5s)\n"
	"      --report FILE     also write the versions, the PCI layout, the firmware's maps and the\n"
	"                        results to a new file, in JSON, for a bug report. It has no serial\n"
	"                        number, MAC address or host name\n"
	"      --backend NAME    test only the module, or only perf (default auto)\n"
	"  -h, --help            show this help\n\n"
	"A port may count more than the kernel does, but never much less. The two backends must agree\n"
	"within 2%. The exit status is 0 if something agrees and nothing disagrees, and 3 if something\n"
	"disagrees. If all traffic is under 10 MB/s, it is 0 if some port's map was measured. It is 4 if\n"
	"nothing could be judged.\n";

/* @report_fd is the file of --report once it is open, and otherwise -1. */
struct request {
	struct selftest test;
	const char *report_path;
	int report_fd;
};

static int take_option(void *context, int option, const char *value)
{
	struct request *request = context;

	if (option == 't')
		return take_time("--duration", value, MIN_DURATION_NS, SELFTEST_MAX_DURATION_NS,
				 &request->test.duration_ns);
	if (option == OPTION_REPORT) {
		request->report_path = value;
		return 0;
	}
	request->test.one_backend = strcmp(value, "auto") != 0;
	return take_backend(value);
}

static int parse_arguments(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "duration", required_argument, NULL, 't' },
		{ "report", required_argument, NULL, OPTION_REPORT },
		{ "backend", required_argument, NULL, OPTION_ONE_BACKEND },
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.help = help,
	};

	return parse_options(&syntax, argc, argv, request, NULL);
}

/* The file is made first, so that a wrong path costs no wait. */
static int create_report(struct request *request)
{
	request->report_fd =
		open(request->report_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (request->report_fd >= 0)
		return 0;
	if (errno == EEXIST)
		return fail("'%s' exists; remove it, or give --report another name",
			    request->report_path);
	return fail("cannot create '%s': %s", request->report_path, strerror(errno));
}

/* Returns @status, or a failure. */
static int write_report(const struct request *request, int status)
{
	struct text text = { 0 };

	report_file_render(&text, &request->test, status);
	if (dprintf(request->report_fd, "%s", text_string(&text)) < 0 || fsync(request->report_fd))
		status = fail("cannot write '%s': %s", request->report_path, strerror(errno));
	text_free(&text);
	return status;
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
	return report_checks(test->checks, test->check_count, test->statistics, &test->pairs,
			     measured_ports);
}

static int run(int argc, char **argv)
{
	struct request request = { .test.duration_ns = DEFAULT_DURATION_NS, .report_fd = -1 };
	int status = parse_arguments(&request, argc, argv);

	if (!status && request.report_path)
		status = create_report(&request);
	if (!status)
		status = selftest_measure(&request.test);
	if (!status) {
		status = report(&request.test);
		if (request.report_fd >= 0)
			status = write_report(&request, status);
	}
	if (request.report_fd >= 0) {
		close(request.report_fd);
		if (status == EXIT_FAILURE || status == EXIT_USAGE)
			unlink(request.report_path);
	}
	selftest_release(&request.test);
	return status;
}

const struct command selftest_command = {
	.name = "selftest",
	.summary = "check each port's bytes against the kernel's NIC and disk counters",
	.run = run,
};
