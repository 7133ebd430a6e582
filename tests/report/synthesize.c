// SPDX-License-Identifier: GPL-2.0-only
/*
 * synthesize FILE: writes a made-up recording with an interval of 20 us, for the tests and the
 * benchmark of 'pcmctl report'. It needs no module. Each line on stdin is one of these commands:
 *
 * port NAMES
 *	Adds a port above the other ports. It has one device, with these kernel names.
 * samples COUNT WRITE READ NOISE STATUS LOST
 *	Adds COUNT samples. The port that was added first moves WRITE and READ B/s, each plus a
 *	random amount up to NOISE, and the other ports are idle. STATUS is the enum pcmon_status of
 *	WRITE. LOST samples are lost before each one.
 * gap COUNT
 *	Adds COUNT samples in which WRITE is multiplexed and has no value.
 * skip COUNT
 *	Leaves out the time of COUNT samples, as between two firings of a trigger.
 * link CAPACITY
 *	Retrains the link of the first port to CAPACITY B/s.
 * command WAIT_STATUS WORDS
 *	Stores a command with all its words, which have tabs between them. WAIT_STATUS is as from
 *	waitpid(), or -1.
 * totals
 *	Adds a frame of totals, as at the end of 'pcmctl record -- COMMAND'.
 */
#include <assert.h>
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "recording/gaps.h"
#include "recording/info.h"
#include "recording/recorder.h"
#include "util/memory.h"

#define INTERVAL_NS UINT64_C(20000)
#define ORIGIN_NS (5000 * NS_PER_S)
#define WALL_OFFSET_NS (1700000000 * NS_PER_S)

static const struct field fields[] = {
	{ .name = "inbound_write", .rate_unit = "B/s", .total_unit = "B", .shown = true },
	{ .name = "inbound_read", .rate_unit = "B/s", .total_unit = "B", .shown = true },
};
static struct frame frame = {
	.machine = "Synthetic Xeon",
	.fields = fields,
	.field_count = ARRAY_SIZE(fields),
	.end_ns = ORIGIN_NS,
};
static struct recorder *recorder;
static struct row *system_row, *first_port;

static struct row *add_row(struct row *parent, const char *scope, const char *name)
{
	struct row *row = frame_add_row(&frame, parent, scope, name);

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		cell_enable(&row->cells[i]);
		row->cells[i].value = row->cells[i].initial;
	}
	frame.layout++;
	return row;
}

static void add_port(const char *names)
{
	struct row *row = add_row(system_row, "port", "port");
	size_t number = frame.row_count - 1;

	memmove(&frame.rows[2], &frame.rows[1], (number - 1) * sizeof(void *));
	frame.rows[1] = row;
	if (!first_port)
		first_port = row;
	row->socket = 0;
	row->node = (uint32_t)number;
	snprintf(row->stack, sizeof(row->stack), "PCIe%zu", number);
	snprintf(row->port, sizeof(row->port), "0000:%zu0:02.0", number);
	row->link = (struct link){ .speed = 16000, .width = 16, .capacity = 28e9 };
	row->device_count = 1;
	row->devices = allocate(1, sizeof(struct device));
	snprintf(row->devices->address, sizeof(row->devices->address), "0000:%zu1:00.0", number);
	row->devices->kernel_names = format_string("%s", names);
	row->devices->name = format_string("Ethernet controller");
	row->devices->driver = format_string("nic");
}

static void record(uint64_t start_ns, uint64_t end_ns)
{
	frame.start_ns = start_ns;
	frame.end_ns = end_ns;
	frame.unix_ns = end_ns + WALL_OFFSET_NS;
	if (recorder_take(recorder, &frame))
		exit(EXIT_FAILURE);
}

static void add_samples(char *words)
{
	enum {
		COUNT,
		WRITE,
		READ,
		NOISE,
		STATUS,
		LOST,
		WORDS
	};
	struct cell *port = first_port->cells, *sum = system_row->cells;
	double given[WORDS];

	for (size_t i = 0; i < WORDS; i++)
		given[i] = strtod(words, &words);
	frame.lost = (uint64_t)given[LOST];
	port->value = port->initial;
	if (given[STATUS] != PCMON_STATUS_EXACT) {
		pcmon_value_degrade(&port->value, (enum pcmon_status)given[STATUS], "as scripted");
		port->value.coverage = 0.5;
	}
	for (uint64_t left = (uint64_t)given[COUNT]; left; left--) {
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
			port[i].value.value = port[i].value.status == PCMON_STATUS_UNAVAILABLE ?
						      NAN :
						      given[WRITE + i] + given[NOISE] * drand48();
			sum[i].value = port[i].value;
		}
		record(frame.end_ns, frame.end_ns + (frame.lost + 1) * INTERVAL_NS);
	}
}

static void add_gap(unsigned long count)
{
	pcmon_value_degrade(&first_port->cells->value, PCMON_STATUS_UNAVAILABLE, GAP_REASON);
	system_row->cells->value = first_port->cells->value;
	frame.lost = 0;
	while (count--)
		record(frame.end_ns, frame.end_ns + INTERVAL_NS);
}

static void add_command(char *line)
{
	int wait_status = (int)strtol(strsep(&line, " "), NULL, 10);
	char *words[16] = { 0 };

	for (size_t i = 0; line && i + 1 < ARRAY_SIZE(words); i++)
		words[i] = strsep(&line, "\t");
	recorder_take_command(recorder, words, true, wait_status);
}

int main(int argc, char **argv)
{
	const struct recording_info info = {
		.host = "synthetic",
		.views = "pcie",
		.interval_ns = INTERVAL_NS,
	};
	char line[1024];

	if (argc != 2)
		errx(EXIT_USAGE, "usage: synthesize FILE <SCRIPT");
	if (recorder_open(argv[1], true, &info, &recorder))
		return EXIT_FAILURE;
	system_row = add_row(NULL, "system", "system");
	assert(frame.rows);
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *verb;

		line[strcspn(line, "\n")] = '\0';
		verb = strsep(&rest, " ");
		if (rest && strcmp(verb, "port") == 0) {
			add_port(rest);
		} else if (rest && first_port && strcmp(verb, "samples") == 0) {
			add_samples(rest);
		} else if (rest && first_port && strcmp(verb, "gap") == 0) {
			add_gap(strtoul(rest, NULL, 10));
		} else if (rest && strcmp(verb, "skip") == 0) {
			frame.end_ns += strtoul(rest, NULL, 10) * INTERVAL_NS;
		} else if (rest && first_port && strcmp(verb, "link") == 0) {
			first_port->link.capacity = strtod(rest, NULL);
			frame.layout++;
		} else if (rest && strcmp(verb, "command") == 0) {
			add_command(rest);
		} else if (strcmp(verb, "totals") == 0) {
			frame.totals = true;
			record(ORIGIN_NS, frame.end_ns);
		} else {
			errx(EXIT_USAGE, "unknown line '%s'", verb);
		}
	}
	return recorder_close(recorder);
}
