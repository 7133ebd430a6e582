// SPDX-License-Identifier: GPL-2.0-only
/* Takes a sample at each end of the test, and reads the kernel's statistics at the same moments. */
#include <errno.h>
#include <poll.h>

#include "measurement.h"
#include "report.h"
#include "session/module.h"
#include "util/memory.h"
#include "util/message.h"
#include "views/pcie.h"

/*
 * The test requests each sample itself, so the interval is longer than any test. The odd nanosecond
 * keeps the module from aligning its deadlines with another subscription's.
 */
#define INTERVAL_NS (2 * SELFTEST_MAX_DURATION_NS + 1)
#define SAMPLE_TIMEOUT_MS 10000

/* Checks that there are ports, and has every one of them measured afresh. */
static int prepare_machine(struct selftest *test)
{
	struct pcmon_metric **catalogue = NULL;
	struct pcmon *connection = NULL;
	int status = connect_module(&connection, &test->info);
	int error = status ? 0 : pcmon_get_metrics(connection, &catalogue);

	if (!status && error >= 0) {
		if (has_port_counters(catalogue))
			error = pcmon_measure_map(connection, 0, true);
		else
			status = fail("this %s has no IIO counters, so there are no ports to test",
				      test->info->cpu_name);
	}
	/* An older module cannot measure its map, but the bytes can still be compared. */
	if (error < 0 && error != -EOPNOTSUPP)
		status = fail_library(error);
	pcmon_list_free(catalogue);
	pcmon_disconnect(connection);
	return status;
}

/* Requests a sample and waits for it. The frame then has the rates since the previous sample. */
static int take_sample(struct selftest *test)
{
	struct pollfd wait = { .fd = session_fd(test->session), .events = POLLIN };
	const struct pcmon_sample *sample = NULL;
	int status = session_request_sample(test->session);

	while (!status && !(sample && sample->requested)) {
		if (!session_buffered(test->session) && poll(&wait, 1, SAMPLE_TIMEOUT_MS) == 0)
			return fail("no sample came");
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
	/*
	 * Searching sysfs is slow, so do it before the test starts, with an extra sample's devices.
	 */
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

/*
 * Adds the checks of every row that is not a sum. A port without kernel statistics is included,
 * since it may have counted the bytes that another port lacks.
 */
static void add_checks(struct selftest *test)
{
	const struct frame *frame = test->frame;

	for (size_t r = 0; r < frame->row_count; r++) {
		if (r + 1 < frame->row_count && frame->rows[r + 1]->parent == frame->rows[r])
			continue;
		add_check(test, frame->rows[r], TO_MEMORY);
		add_check(test, frame->rows[r], FROM_MEMORY);
	}
}

int selftest_measure(struct selftest *test)
{
	/* Splitting reveals bytes that arrive on the right stack, but on another of its parts. */
	static const struct session_options options = {
		.views = "pcie",
		.metrics = "inbound_write,inbound_read",
		.interval_ns = INTERVAL_NS,
		.split = true,
	};
	int status = prepare_machine(test);

	/* This needs the counters to itself, and the session keeps them until the report is done. */
	if (!status && !test->one_backend && test->info->capabilities & PCMON_CAN_SEE_OTHERS)
		status = compare_backends(&test->pairs, test->duration_ns);
	if (!status)
		status = session_open(&options, &test->session);
	if (!status)
		status = measure(test);
	if (!status)
		add_checks(test);
	return status;
}

void selftest_release(struct selftest *test)
{
	if (test->session)
		session_close(test->session);
	statistics_free(test->statistics);
	free(test->checks);
	pairs_release(&test->pairs);
	pcmon_info_free(test->info);
}
