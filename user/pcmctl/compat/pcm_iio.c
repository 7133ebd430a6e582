// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's pcm-iio from the iio view: bytes per second for each part of each stack, and IOMMU
 * events for each stack. pcmon counts by port, so this file maps the ports back to parts.
 * pcm_iio_names.c has PCM's names.
 */
#include <math.h>

#include "cells.h"
#include "host/pci.h"
#include "pcm_iio_names.h"
#include "run.h"
#include "util/message.h"

#define NAME_WIDTH 29
#define NUMBER_WIDTH 6

enum {
	HUMAN_READABLE = PCM_FIRST_FREE,
	ROOT_PORT = PCM_FIRST_FREE << 1,
};

/**
 * struct report - the output for one sample, while it is being built
 * @run: The run.
 * @layout: The columns and parts of this CPU model.
 * @frame: The sample, or NULL for -list.
 * @text: The output.
 * @name: The name of the stack or part that is being printed.
 */
struct report {
	struct pcm_run *run;
	const struct iio_layout *layout;
	const struct frame *frame;
	struct text *text;
	struct text name;
};

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	const struct iio_layout *layout = iio_find_layout(catalogue);

	if (!layout)
		return fail("pcm-iio has no columns for this CPU; use 'pcmctl watch iio'");
	run->layout = layout;
	run->loop.session.split = true;
	for (const struct iio_column *column = layout->columns; column->metric; column++)
		pcm_request_metric(run, column->metric);
	return 0;
}

static double value_at(struct report *report, const struct pcmon_node *node, const char *metric)
{
	return pcm_value(report->run, report->frame, frame_find_row(report->frame, node->id),
			 metric);
}

/*
 * Returns the node on whose parts a port's bytes are shown. A port that has just been removed has
 * no parts, since they have passed to the stack's unattributed port.
 */
static const struct pcmon_node *owner_of_parts(const struct pcmon_node *port)
{
	for (const struct pcmon_node *other = port->parent->first_child; other && !port->parts;
	     other = other->next_sibling)
		if ((other->flags & PCMON_NODE_UNATTRIBUTED) && other->parts)
			return other;
	return port;
}

/*
 * Returns which of a stack's parts without a known device is the likeliest to have had their bytes.
 * That is one whose root port has a link, or else one without a root port. An empty slot has none.
 */
static unsigned int likeliest_part(const struct pcmon_node *stack, uint32_t parts)
{
	uint32_t with_link = 0, without_port = 0;

	for (uint32_t left = parts; left; left &= left - 1) {
		const struct pcmon_node *port = iio_root_port(stack, __builtin_ctz(left));

		if (!port)
			without_port |= left & -left;
		else if (pci_port_has_link(SYSFS_ROOT, port->name))
			with_link |= left & -left;
	}
	return __builtin_ctz(with_link ?: without_port ?: parts);
}

/*
 * Returns how much of @node's value belongs on the line of @part. The value of several parts that
 * are counted together goes on one of them, so that the stack's lines add up.
 */
static double share_of_part(struct report *report, const struct pcmon_node *node, unsigned int part,
			    const char *metric)
{
	bool unmapped = node->flags & PCMON_NODE_UNMAPPED;
	const struct pcmon_node *owner = unmapped ? node : owner_of_parts(node);
	uint32_t parts = unmapped ? UINT32_MAX : owner->parts;
	unsigned int first = parts ? __builtin_ctz(parts) : 0;
	double value;

	if (part != first && !(parts >> part & 1))
		return 0;
	value = value_at(report, node, metric);
	if (!(value > 0))
		return value;
	if (!parts) {
		pcm_explain(report->run,
			    "a device moved bytes while Linux did not list it, on an unknown part");
		return 0;
	}
	if (!(owner->flags & (PCMON_NODE_UNATTRIBUTED | PCMON_NODE_UNMAPPED)) ||
	    parts == 1U << first)
		return part == first ? value : 0;

	/*
	 * Any of these parts could have carried the traffic, so the others are unknown and not 0.
	 */
	if (unmapped) {
		pcm_explain(
			report->run,
			"a stack whose bus is unknown is counted whole, and shown on its Part0");
		return part == first ? value : NAN;
	}
	pcm_explain(
		report->run,
		"a stack's parts with no known device are counted together, and shown on one of them");
	return part == likeliest_part(owner->parent, parts) ? value : NAN;
}

/* Returns a part's value, summed over the stack's ports, or NaN if it is not known. */
static double part_value(struct report *report, const struct pcmon_node *stack, unsigned int part,
			 const char *metric)
{
	bool counted = false, uncertain = false;
	double sum = 0;

	if (stack->flags & PCMON_NODE_UNMAPPED)
		return share_of_part(report, stack, part, metric);
	for (const struct pcmon_node *port = stack->first_child; port; port = port->next_sibling) {
		double share;

		if (port->scope != PCMON_SCOPE_PORT || !frame_find_row(report->frame, port->id))
			continue;
		counted |= port->parts >> part & 1;
		share = share_of_part(report, port, part, metric);
		/* After a device is removed, its part also belongs to the unattributed port. */
		if (isnan(share) && value_at(report, port, metric) > 0)
			uncertain = true;
		else
			sum += share;
	}
	return sum > 0 || (counted && !uncertain) ? sum : NAN;
}

/* Returns the number of columns on a part's line. Only Part0 has those of the whole stack. */
static size_t column_count(const struct iio_layout *layout, unsigned int part)
{
	size_t count = IIO_BYTE_COLUMNS;

	while (!part && layout->columns[count].metric)
		count++;
	return count;
}

static double cell_value(struct report *report, const struct pcmon_node *stack, unsigned int part,
			 size_t column)
{
	const char *metric = report->layout->columns[column].metric;

	return column < IIO_BYTE_COLUMNS ? part_value(report, stack, part, metric) :
					   value_at(report, stack, metric);
}

static void add_csv_header(struct report *report)
{
	const char *delimiter = report->run->delimiter;

	text_printf(report->text, "Date%sTime%sSocket%s", delimiter, delimiter, delimiter);
	if (report->run->flags & ROOT_PORT)
		text_printf(report->text, "Root Port%s", delimiter);
	text_printf(report->text, "Name%sPart", delimiter);
	for (const struct iio_column *column = report->layout->columns; column->metric; column++)
		text_printf(report->text, "%s%s", delimiter, column->heading);
	text_char(report->text, '\n');
}

static void add_csv_line(struct report *report, const struct pcmon_node *stack, unsigned int part)
{
	const struct pcmon_node *port = iio_root_port(stack, part);
	const char *delimiter = report->run->delimiter;
	bool human = report->run->flags & HUMAN_READABLE;
	struct text *text = report->text;

	pcm_add_date_and_time(text, report->frame->unix_ns, delimiter);
	text_printf(text, "%sSocket%u%s", delimiter, stack->socket, delimiter);
	if ((report->run->flags & ROOT_PORT) && port)
		text_printf(text, "%02x:%02x.%u%s", port->pci_bus, port->pci_devfn >> 3,
			    port->pci_devfn & 7, delimiter);
	else if (report->run->flags & ROOT_PORT)
		text_printf(text, "%8s%s", "", delimiter);
	text_printf(text, "%-*s%s", human ? NAME_WIDTH : 0, text_string(&report->name), delimiter);
	iio_add_part_name(text, report->layout, part);
	for (size_t i = 0; i < column_count(report->layout, part); i++) {
		double value = cell_value(report, stack, part, i);

		text_add(text, delimiter);
		if (human && !isnan(value))
			pcm_add_scaled(text, value, NUMBER_WIDTH);
		else
			pcm_add_integer(text, value);
	}
	text_char(text, '\n');
}

static void add_rule(struct report *report)
{
	text_char(report->text, '|');
	memset(text_extend(report->text, NAME_WIDTH), '-', NAME_WIDTH);
	for (const struct iio_column *column = report->layout->columns; column->metric; column++) {
		text_char(report->text, '|');
		memset(text_extend(report->text, strlen(column->heading)), '-',
		       strlen(column->heading));
	}
	text_add(report->text, "|\n");
}

static void add_stack_table(struct report *report, const struct pcmon_node *stack)
{
	const struct iio_layout *layout = report->layout;
	struct text *text = report->text;

	add_rule(report);
	text_printf(text, "|%-*s|", NAME_WIDTH, text_string(&report->name));
	for (const struct iio_column *column = layout->columns; column->metric; column++)
		text_printf(text, "%s|", column->heading);
	text_char(text, '\n');
	add_rule(report);
	for (unsigned int part = 0; part < layout->parts; part++) {
		report->name.length = 0;
		iio_add_part_name(&report->name, layout, part);
		text_printf(text, "|%-*s|", NAME_WIDTH, text_string(&report->name));
		for (size_t i = 0; i < column_count(layout, part); i++) {
			pcm_add_scaled(text, cell_value(report, stack, part, i),
				       strlen(layout->columns[i].heading));
			text_char(text, '|');
		}
		text_char(text, '\n');
	}
	add_rule(report);
}

/* Adds a socket's stacks. If the report has no frame, it adds only their names and devices. */
static void add_socket(struct report *report, const struct pcmon_node *socket, bool csv)
{
	if (!csv)
		text_printf(report->text, "Socket%u\n", socket->socket);
	for (const struct pcmon_node *stack = NULL; (stack = iio_next_stack(socket, stack));) {
		report->name.length = 0;
		iio_add_stack_name(&report->name, report->layout, stack);
		for (unsigned int part = 0; csv && part < report->layout->parts; part++)
			add_csv_line(report, stack, part);
		if (csv)
			continue;
		if (report->frame)
			add_stack_table(report, stack);
		else
			text_printf(report->text, "%s\n", text_string(&report->name));
		iio_add_devices(report->text, stack);
		text_char(report->text, '\n');
	}
}

static void add_machine(struct report *report, const struct pcmon_topology *topology, bool csv)
{
	if (csv)
		add_csv_header(report);
	for (const struct pcmon_node *socket = pcmon_topology_root(topology)->first_child; socket;
	     socket = socket->next_sibling)
		add_socket(report, socket, csv);
	text_free(&report->name);
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct report report = { .run = run, .layout = run->layout, .frame = frame, .text = text };

	add_machine(&report, frame->topology, run->flags & PCM_CSV);
}

static void list(struct pcm_run *run, const struct pcmon_topology *topology, struct text *text)
{
	struct report report = { .run = run, .layout = run->layout, .text = text };

	add_machine(&report, topology, false);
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
		"  -list             show the stacks and their devices, and exit\n\n"
		"The figures are per second. The default interval is 3 s.\n",
	.flags = flags,
	.views = "iio",
	.default_interval_ns = 3 * NS_PER_S,
	.prepare = prepare,
	.render = render,
	.list = list,
};
