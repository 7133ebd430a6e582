// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's pcm-iio: a table for each stack. It usually comes from the iio view, with bytes per
 * second for each part and IOMMU events for the whole stack. An event file in the current folder
 * replaces those with raw events.
 */
#include <math.h>

#include "cells.h"
#include "events/words.h"
#include "host/capability.h"
#include "pcm_iio_file.h"
#include "pcm_iio_names.h"
#include "pcm_iio_parts.h"
#include "pcm_iio_stacks.h"
#include "run.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/message.h"

#define NUMBER_WIDTH 6
/* The least indentation of a device, in steps */
#define TABLE_DEVICE_LEVEL 1
#define LIST_DEVICE_LEVEL 5

enum {
	HUMAN_READABLE = PCM_FIRST_FREE,
	ROOT_PORT = PCM_FIRST_FREE << 1,
};

/**
 * struct table - the shape of every stack's table
 * @headings: The headings of the columns.
 * @columns: How many those are.
 * @labels: The labels of the rows, which are allocated.
 * @lengths: For each row, the number of columns up to its last cell.
 * @rows: How many rows there are.
 * @label_width: The length of the longest label.
 */
struct table {
	const char *headings[MAX_BOX_EVENTS];
	size_t columns;
	char *labels[MAX_BOX_EVENTS];
	size_t lengths[MAX_BOX_EVENTS];
	size_t rows;
	size_t label_width;
};

static struct {
	const struct iio_layout *layout;
	struct iio_file file; /* without events, if there is no file */
	struct box_events events;
	struct table table;
} state;

/* The output for one stack in one sample, while it is being built. */
struct report {
	struct pcm_run *run;
	const struct frame *frame;
	struct text *text;
	const struct pcmon_node *socket;
	const struct iio_stack *stack;
};

static void add_row(struct table *table, const char *label, size_t length)
{
	table->labels[table->rows] = format_string("%s", label);
	table->lengths[table->rows++] = length;
	if (strlen(label) > table->label_width)
		table->label_width = strlen(label);
}

/* Only Part0 has the columns of the whole stack. */
static void use_view(struct pcm_run *run)
{
	struct table *table = &state.table;
	struct text label = { 0 };

	run->loop.session.split = true;
	for (const struct iio_column *column = state.layout->columns; column->metric; column++) {
		pcm_request_metric(run, column->metric);
		table->headings[table->columns++] = column->heading;
	}
	for (unsigned int part = 0; part < state.layout->parts; part++) {
		label.length = 0;
		iio_add_part_name(&label, state.layout, part);
		add_row(table, text_string(&label), part ? IIO_BYTE_COLUMNS : table->columns);
	}
	text_free(&label);
}

/* A row has the label of its leftmost event. */
static void use_file(struct pcm_run *run)
{
	const struct iio_file *file = &state.file;
	struct table *table = &state.table;

	table->columns = file->columns;
	for (size_t row = 0; row < file->rows; row++) {
		for (size_t column = 0; column < file->columns; column++) {
			const struct iio_file_event *event = iio_file_find(file, row, column);

			if (!event)
				continue;
			if (table->rows == row)
				add_row(table, event->label, 0);
			table->lengths[row] = column + 1;
			table->headings[column] = event->heading;
			box_events_request(&state.events, run, event->metric, &event->request);
		}
	}
}

static int read_file(const struct cpu_id *cpu, const char *name)
{
	struct text content = { 0 }, why = { 0 };
	bool good;

	good = read_whole_file(name, MAX_OPCODE_FILE, &content, &why) &&
	       iio_file_parse(&state.file, cpu, name, &content, &why);
	text_free(&content);
	if (!good)
		return fail_events(&why);
	if (!is_administrator())
		note("%s in the current folder asks for raw events; without it, pcm-iio needs none",
		     name);
	return 0;
}

/* Reads the event file, if there is one. PCM 202302 has no family in the file's name. */
static int find_file(const struct cpu_id *cpu)
{
	char *name = format_string("opCode-%u-%u.txt", cpu->family, cpu->model);
	char *old_name = format_string("opCode-%u.txt", cpu->model);
	int status = 0;

	if (is_in_current_folder(name))
		status = read_file(cpu, name);
	else if (is_in_current_folder(old_name))
		status = read_file(cpu, old_name);
	free(name);
	free(old_name);
	return status;
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	int status;

	state.layout = iio_find_layout(catalogue);
	if (!state.layout)
		return fail("pcm-iio has no columns for this CPU; use 'pcmctl watch iio'");
	status = run->flags & PCM_LIST ? 0 : find_file(pcm_cpu(run));
	if (status)
		return status;
	if (state.file.count)
		use_file(run);
	else
		use_view(run);
	return 0;
}

static void release(void)
{
	while (state.table.rows)
		free(state.table.labels[--state.table.rows]);
	iio_file_release(&state.file);
}

static double cell_value(const struct report *report, size_t row, size_t column)
{
	const struct pcmon_node *stack = report->stack->node;
	const struct row *whole;

	/* A stack that does not exist has no traffic. */
	if (!stack)
		return 0;
	whole = frame_find_row(report->frame, stack->id);
	if (state.file.count) {
		const struct iio_file_event *event = iio_file_find(&state.file, row, column);

		if (!event)
			return NAN;
		return event->scale * pcm_value(report->run, report->frame, whole, event->metric);
	}
	if (column < IIO_BYTE_COLUMNS)
		return iio_part_value(report->run, report->frame, stack, (unsigned int)row,
				      state.layout->columns[column].metric);
	return pcm_value(report->run, report->frame, whole, state.layout->columns[column].metric);
}

static void add_csv_header(const struct pcm_run *run, struct text *text)
{
	const char *delimiter = run->delimiter;

	text_printf(text, "Date%sTime%sSocket%s", delimiter, delimiter, delimiter);
	if (run->flags & ROOT_PORT)
		text_printf(text, "Root Port%s", delimiter);
	text_printf(text, "Name%sPart", delimiter);
	for (size_t column = 0; column < state.table.columns; column++)
		text_printf(text, "%s%s", delimiter, state.table.headings[column]);
	text_char(text, '\n');
}

static void add_root_port(const struct report *report, size_t part)
{
	const struct pcmon_node *stack = report->stack->node, *port = NULL;

	if (stack && part < state.layout->parts)
		port = iio_root_port(stack, (unsigned int)part);
	if (port)
		text_printf(report->text, "%02x:%02x.%u", port->pci_bus, port->pci_devfn >> 3,
			    port->pci_devfn & 7);
	else
		text_printf(report->text, "%8s", "");
	text_add(report->text, report->run->delimiter);
}

static void add_csv_line(const struct report *report, size_t row)
{
	const char *delimiter = report->run->delimiter;
	bool human = report->run->flags & HUMAN_READABLE;
	struct text *text = report->text;

	pcm_add_date_and_time(text, report->frame->unix_ns, delimiter);
	text_printf(text, "%sSocket%u%s", delimiter, report->socket->socket, delimiter);
	if (report->run->flags & ROOT_PORT)
		add_root_port(report, row);
	text_add(text, report->stack->name);
	while (!human && text->data[text->length - 1] == ' ')
		text->length--;
	text_printf(text, "%s%-*s", delimiter, human ? (int)state.table.label_width : 0,
		    state.table.labels[row]);
	for (size_t column = 0; column < state.table.lengths[row]; column++) {
		double value = cell_value(report, row, column);

		text_add(text, delimiter);
		if (human && !isnan(value))
			pcm_add_scaled(text, value, NUMBER_WIDTH);
		else
			pcm_add_integer(text, value);
	}
	text_char(text, '\n');
}

/* PCM stops at a heading that is narrower than a number. Here the column is widened. */
static size_t column_width(size_t column)
{
	size_t length = strlen(state.table.headings[column]);

	return length > NUMBER_WIDTH ? length : NUMBER_WIDTH;
}

static void add_underscores(struct text *text, size_t width, char edge)
{
	memset(text_extend(text, width), '_', width);
	text_char(text, edge);
}

static void add_rule(const struct report *report, char edge)
{
	text_char(report->text, edge);
	add_underscores(report->text, strlen(report->stack->name), edge);
	for (size_t column = 0; column < state.table.columns; column++)
		add_underscores(report->text, column_width(column), edge);
	text_char(report->text, '\n');
}

static void add_table_line(const struct report *report, size_t row)
{
	struct text *text = report->text;

	text_printf(text, "| %-*s|", (int)strlen(report->stack->name) - 1, state.table.labels[row]);
	for (size_t column = 0; column < state.table.lengths[row]; column++) {
		pcm_add_scaled(text, cell_value(report, row, column), NUMBER_WIDTH);
		text_printf(text, "%*s|", (int)(column_width(column) - NUMBER_WIDTH), "");
	}
	text_char(text, '\n');
}

/* From Sapphire Rapids on, PCM gives the parts of each device instead of the lanes of each part. */
static void add_devices(struct text *text, const struct iio_stack *stack, unsigned int level)
{
	if (stack->node)
		iio_add_devices(text, stack->node, level, !state.layout->describes_parts);
}

static void add_table(const struct report *report)
{
	add_rule(report, ' ');
	text_printf(report->text, "|%s|", report->stack->name);
	for (size_t column = 0; column < state.table.columns; column++)
		text_printf(report->text, "%-*s|", NUMBER_WIDTH, state.table.headings[column]);
	text_char(report->text, '\n');
	add_rule(report, '|');
	for (size_t row = 0; row < state.table.rows; row++)
		add_table_line(report, row);
	add_rule(report, '|');
	add_devices(report->text, report->stack, TABLE_DEVICE_LEVEL);
	add_rule(report, ' ');
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct report report = { .run = run, .frame = frame, .text = text };
	struct iio_stack stacks[IIO_MAX_STACKS];
	bool csv = run->flags & PCM_CSV;

	if (csv)
		add_csv_header(run, text);
	else
		device_names_load(frame->topology, NULL);
	for (report.socket = pcmon_topology_root(frame->topology)->first_child; report.socket;
	     report.socket = report.socket->next_sibling) {
		size_t count = iio_list_stacks(stacks, pcm_cpu(run), report.socket);

		if (!csv)
			text_printf(text, "Socket%u\n", report.socket->socket);
		for (report.stack = stacks; report.stack < stacks + count; report.stack++) {
			for (size_t row = 0; csv && row < state.table.rows; row++)
				add_csv_line(&report, row);
			if (!csv)
				add_table(&report);
		}
	}
}

/* PCM never finds a stack to be flipped. */
static void list(struct pcm_run *run, const struct pcmon_topology *topology, struct text *text)
{
	struct iio_stack stacks[IIO_MAX_STACKS];

	for (const struct pcmon_node *socket = pcmon_topology_root(topology)->first_child; socket;
	     socket = socket->next_sibling) {
		size_t count = iio_list_stacks(stacks, pcm_cpu(run), socket);

		text_printf(text, "Socket %u\n", socket->socket);
		for (const struct iio_stack *stack = stacks; stack < stacks + count; stack++) {
			text_printf(text, "\t%s domain 0x%04x; root bus: 0x%02x\tflipped: false\n",
				    stack->name, stack->node ? stack->node->pci_domain : 0,
				    stack->node ? stack->node->pci_bus : 0);
			add_devices(text, stack, LIST_DEVICE_LEVEL);
		}
	}
}

static int take_delimiter(struct pcm_run *run, const char *value)
{
	run->delimiter = value;
	return *value ? 0 : fail_usage("-csv-delimiter= needs a delimiter");
}

static const struct pcm_flag flags[] = {
	{ .name = "csv-delimiter=", .take = take_delimiter },
	{ .name = "human-readable", .sets = HUMAN_READABLE },
	{ .name = "root-port", .sets = ROOT_PORT },
	{ .name = "list", .sets = PCM_LIST },
	{ .name = "-list", .sets = PCM_LIST },
	{ 0 },
};

const struct pcm_program pcm_iio_program = {
	.name = "pcm-iio",
	.summary = "PCIe bytes by stack and part, and IOMMU events by stack",
	.help = "  -csv-delimiter=S  put S between the cells of CSV (default: a comma)\n"
		"  -human-readable   in CSV, write numbers such as 1986 M, and pad the names\n"
		"  -root-port        add a column for the root port to the CSV\n"
		"  -list, --list     show the stacks and their devices, and exit\n\n"
		"The figures are per second. The default interval is 3 s. If the current folder has PCM's\n"
		"event file for this CPU, such as opCode-6-85.txt, that file defines the columns and rows. Its\n"
		"events need CAP_SYS_ADMIN.\n",
	.flags = flags,
	.views = "iio",
	.default_interval_ns = 3 * NS_PER_S,
	.prepare = prepare,
	.render = render,
	.list = list,
	.release = release,
};
