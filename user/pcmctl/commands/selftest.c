// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "commands.h"
#include "selftest/report.h"
#include "session/module.h"
#include "session/session.h"
#include "topology.h"
#include "util/memory.h"
#include "util/message.h"
#include "views/pcie.h"

#define DEFAULT_DURATION_NS (5 * NS_PER_S)
#define MIN_DURATION_NS (100 * NS_PER_MS)
#define MAX_DURATION_NS (600 * NS_PER_S)
/* Samples are asked for. This outlasts the test, and no other reader's deadlines will share it. */
#define INTERVAL_NS (2 * MAX_DURATION_NS + 1)
#define SAMPLE_TIMEOUT_MS 10000

static const char help[] =
	"Usage: pcmctl selftest [OPTIONS]\n\n"
	"Compares each port's inbound bytes with the kernel's own counts for the network interfaces\n"
	"and disks below it, under whatever load is running. It makes no traffic and changes no\n"
	"device. The output is meant for a bug report. It needs the same permission as 'pcmctl watch'.\n\n"
	"Options:\n"
	"  -t, --duration TIME   how long to compare, from 100ms to 10m (default 5s)\n"
	"  -h, --help            show this help\n\n"
	"A port may show more than the kernel does, but never much less. The exit status is 0 if some\n"
	"port agrees and none disagrees, 3 if one disagrees, and 4 if none could be judged, as with\n"
	"under 10 MB/s of traffic.\n";

struct selftest {
	uint64_t duration_ns;
	struct pcmon_info *info;
	struct session *session;
	const struct frame *frame; /* the rates between the last two samples */
	uint32_t generation; /* of the last sample's topology */
	struct statistic *statistics;
	struct check *checks;
	size_t check_count;
};

static int take_duration(void *duration_ns, int option UNUSED, const char *value)
{
	return take_time("--duration", value, MIN_DURATION_NS, MAX_DURATION_NS, duration_ns);
}

static int parse_arguments(struct selftest *test, int argc, char **argv)
{
	static const struct option options[] = { { "duration", required_argument, NULL, 't' },
						 { 0 } };
	static const struct syntax syntax = { options, take_duration, .help = help };

	return parse_options(&syntax, argc, argv, &test->duration_ns, NULL);
}

static int check_machine(struct selftest *test)
{
	struct pcmon_metric **catalogue = NULL;
	struct pcmon *connection = NULL;
	int status = connect_module(&connection, &test->info);
	int error = status ? 0 : pcmon_get_metrics(connection, &catalogue);

	if (error < 0)
		status = fail_library(error);
	else if (!status && !has_port_counters(catalogue))
		status = fail("this %s has no IIO counters, so there are no ports to test",
			      test->info->cpu_name);
	pcmon_list_free(catalogue);
	pcmon_disconnect(connection);
	return status;
}

static int take_sample(struct selftest *test)
{
	struct pollfd wait = { .fd = session_fd(test->session), .events = POLLIN };
	const struct pcmon_sample *sample = NULL;
	int status = session_request_sample(test->session);

	while (!status && !(sample && sample->requested)) {
		if (!session_buffered(test->session) && poll(&wait, 1, SAMPLE_TIMEOUT_MS) == 0)
			return fail("the module sent no sample");
		status = session_read(test->session, &sample);
	}
	if (status)
		return status;
	test->frame = session_frame(test->session, false);
	test->generation = sample->generation;
	return 0;
}

static int measure(struct selftest *test)
{
	/* The search of sysfs is slow, so a sample of its own says which devices there are. */
	int status = take_sample(test);
	uint32_t generation = test->generation;

	if (status)
		return status;
	for (size_t r = 0; r < test->frame->row_count; r++)
		for (size_t i = 0; i < test->frame->rows[r]->device_count; i++)
			statistics_find(&test->statistics, SYSFS_PCI_DEVICES,
					test->frame->rows[r]->devices[i].address);
	status = take_sample(test);
	if (status)
		return status;
	statistics_read(test->statistics);
	if (poll(NULL, 0, (int)(test->duration_ns / NS_PER_MS)) < 0)
		return fail("cannot wait: %s", strerror(errno));
	status = take_sample(test);
	statistics_read(test->statistics);
	if (!status && test->generation != generation)
		return fail("devices came or went during the test; run it again");
	return status;
}

static void add_statistics(struct check *check, const struct statistic *statistic,
			   const char *address)
{
	for (; statistic; statistic = statistic->next) {
		if (strcmp(statistic->address, address) != 0)
			continue;
		check->has_statistics = true;
		check->statistics_failed |= !statistic->valid;
		check->kernel += statistic->rate.bytes[check->direction];
		check->operations += statistic->rate.operations;
	}
}

static void add_check(struct selftest *test, const struct row *row, enum direction direction)
{
	int field = frame_find_field(test->frame, direction_metrics[direction]);
	struct check *check;

	if (field < 0 || !row->cells[field].present)
		return;
	test->checks = reallocate(test->checks, test->check_count + 1, sizeof(*check));
	check = &test->checks[test->check_count++];
	*check = (struct check){
		.row = row,
		.direction = direction,
		.counted = row->cells[field].value,
	};
	for (size_t i = 0; i < row->device_count; i++)
		add_statistics(check, test->statistics, row->devices[i].address);
}

static int report(struct selftest *test)
{
	const struct frame *frame = test->frame;

	/* Every row that is not a sum, since those without statistics may carry missing bytes. */
	for (size_t r = 0; r < frame->row_count; r++) {
		if (r + 1 < frame->row_count && frame->rows[r + 1]->parent == frame->rows[r])
			continue;
		add_check(test, frame->rows[r], TO_MEMORY);
		add_check(test, frame->rows[r], FROM_MEMORY);
	}
	report_machine(test->info);
	putchar('\n');
	topology_print(frame->topology);
	printf("\nCompared over %.1f s; ~ marks an estimate.\n", frame_seconds(frame));
	return report_checks(test->checks, test->check_count, test->statistics);
}

static int run(int argc, char **argv)
{
	/* The split shows bytes that arrive on another input of the right stack. */
	static const struct session_options options = {
		.views = "pcie",
		.metrics = "inbound_write,inbound_read",
		.interval_ns = INTERVAL_NS,
		.split = true,
	};
	struct selftest test = { .duration_ns = DEFAULT_DURATION_NS };
	int status = parse_arguments(&test, argc, argv);

	if (!status)
		status = check_machine(&test);
	if (!status)
		status = session_open(&options, &test.session);
	if (!status)
		status = measure(&test);
	if (!status)
		status = report(&test);
	if (test.session)
		session_close(test.session);
	statistics_free(test.statistics);
	free(test.checks);
	pcmon_info_free(test.info);
	return status;
}

const struct command selftest_command = {
	.name = "selftest",
	.summary = "check each port's bytes against the kernel's NIC and disk counters",
	.run = run,
};
