// SPDX-License-Identifier: GPL-2.0-only
/* pcm-iio: bytes a second by stack and part, and IOMMU events by stack, from the iio view. */
#include <math.h>

#include "cells.h"
#include "pcm_iio_names.h"
#include "run.h"
#include "util/message.h"

#define NAME_WIDTH 29
#define NUMBER_WIDTH 6

enum {
	HUMAN_READABLE = PCM_FIRST_FREE,
	ROOT_PORT = PCM_FIRST_FREE << 1,
};

struct sheet {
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
		pcm_want(run, column->metric);
	return 0;
}

static double value_at(struct sheet *sheet, const struct pcmon_node *node, const char *metric)
{
	return pcm_value(sheet->run, sheet->frame, frame_find_row(sheet->frame, node->id), metric);
}

/*
 * Parts that are counted together have their figure on the first of them, so that the stack's
 * lines add up. A port that has just been removed has no parts, and its last bytes go on Part0.
 */
static double share_of_part(struct sheet *sheet, const struct pcmon_node *node, uint32_t parts,
			    unsigned int part, const char *metric)
{
	unsigned int first = parts ? __builtin_ctz(parts) : 0;
	double value;

	if (part != first && !(parts >> part & 1))
		return 0;
	value = value_at(sheet, node, metric);
	if (!(value > 0))
		return value;
	if (!(node->flags & (PCMON_NODE_UNATTRIBUTED | PCMON_NODE_UNMAPPED)) ||
	    parts == 1U << first)
		return part == first ? value : 0;

	/* Nothing says which of these parts was busy. */
	if (node->flags & PCMON_NODE_UNMAPPED)
		pcm_explain(
			sheet->run,
			"a stack whose bus is unknown is counted whole, and shown on its Part0");
	else
		pcm_explain(
			sheet->run,
			"a stack's parts with no known device are counted together, and shown on the first of them");
	return part == first ? value : NAN;
}

static double part_value(struct sheet *sheet, const struct pcmon_node *stack, unsigned int part,
			 const char *metric)
{
	bool counted = false, uncertain = false;
	double sum = 0;

	if (stack->flags & PCMON_NODE_UNMAPPED)
		return share_of_part(sheet, stack, UINT32_MAX, part, metric);
	for (const struct pcmon_node *port = stack->first_child; port; port = port->next_sibling) {
		double share;

		if (port->scope != PCMON_SCOPE_PORT || !frame_find_row(sheet->frame, port->id))
			continue;
		counted |= port->parts >> part & 1;
		share = share_of_part(sheet, port, port->parts, part, metric);
		/* The part of a device that was just pulled also belongs to the unattributed ones. */
		if (isnan(share) && value_at(sheet, port, metric) > 0)
			uncertain = true;
		else
			sum += share;
	}
	return sum > 0 || (counted && !uncertain) ? sum : NAN;
}

/* Only the first part's line goes on past the byte columns. */
static size_t column_count(const struct iio_layout *layout, unsigned int part)
{
	size_t count = IIO_BYTE_COLUMNS;

	while (!part && layout->columns[count].metric)
		count++;
	return count;
}

static double cell_value(struct sheet *sheet, const struct pcmon_node *stack, unsigned int part,
			 size_t column)
{
	const char *metric = sheet->layout->columns[column].metric;

	return column < IIO_BYTE_COLUMNS ? part_value(sheet, stack, part, metric) :
					   value_at(sheet, stack, metric);
}

static void add_csv_header(struct sheet *sheet)
{
	const char *delimiter = sheet->run->delimiter;

	text_printf(sheet->text, "Date%sTime%sSocket%s", delimiter, delimiter, delimiter);
	if (sheet->run->flags & ROOT_PORT)
		text_printf(sheet->text, "Root Port%s", delimiter);
	text_printf(sheet->text, "Name%sPart", delimiter);
	for (const struct iio_column *column = sheet->layout->columns; column->metric; column++)
		text_printf(sheet->text, "%s%s", delimiter, column->heading);
	text_char(sheet->text, '\n');
}

static void add_csv_line(struct sheet *sheet, const struct pcmon_node *stack, unsigned int part)
{
	const struct pcmon_node *port = iio_root_port(stack, part);
	const char *delimiter = sheet->run->delimiter;
	bool human = sheet->run->flags & HUMAN_READABLE;
	struct text *text = sheet->text;

	pcm_add_date_and_time(text, sheet->frame->unix_ns, delimiter);
	text_printf(text, "%sSocket%u%s", delimiter, stack->socket, delimiter);
	if ((sheet->run->flags & ROOT_PORT) && port)
		text_printf(text, "%02x:%02x.%u%s", port->pci_bus, port->pci_devfn >> 3,
			    port->pci_devfn & 7, delimiter);
	else if (sheet->run->flags & ROOT_PORT)
		text_printf(text, "%8s%s", "", delimiter);
	text_printf(text, "%-*s%s", human ? NAME_WIDTH : 0, text_string(&sheet->name), delimiter);
	iio_add_part_name(text, sheet->layout, part);
	for (size_t i = 0; i < column_count(sheet->layout, part); i++) {
		double value = cell_value(sheet, stack, part, i);

		text_add(text, delimiter);
		if (human && !isnan(value))
			pcm_add_scaled(text, value, NUMBER_WIDTH);
		else
			pcm_add_integer(text, value);
	}
	text_char(text, '\n');
}

static void add_rule(struct sheet *sheet)
{
	text_char(sheet->text, '|');
	memset(text_extend(sheet->text, NAME_WIDTH), '-', NAME_WIDTH);
	for (const struct iio_column *column = sheet->layout->columns; column->metric; column++) {
		text_char(sheet->text, '|');
		memset(text_extend(sheet->text, strlen(column->heading)), '-',
		       strlen(column->heading));
	}
	text_add(sheet->text, "|\n");
}

static void add_box(struct sheet *sheet, const struct pcmon_node *stack)
{
	const struct iio_layout *layout = sheet->layout;
	struct text *text = sheet->text;

	add_rule(sheet);
	text_printf(text, "|%-*s|", NAME_WIDTH, text_string(&sheet->name));
	for (const struct iio_column *column = layout->columns; column->metric; column++)
		text_printf(text, "%s|", column->heading);
	text_char(text, '\n');
	add_rule(sheet);
	for (unsigned int part = 0; part < layout->parts; part++) {
		sheet->name.length = 0;
		iio_add_part_name(&sheet->name, layout, part);
		text_printf(text, "|%-*s|", NAME_WIDTH, text_string(&sheet->name));
		for (size_t i = 0; i < column_count(layout, part); i++) {
			pcm_add_scaled(text, cell_value(sheet, stack, part, i),
				       strlen(layout->columns[i].heading));
			text_char(text, '|');
		}
		text_char(text, '\n');
	}
	add_rule(sheet);
}

/* Without a frame, it is only the topology. */
static void add_socket(struct sheet *sheet, const struct pcmon_node *socket, bool csv)
{
	if (!csv)
		text_printf(sheet->text, "Socket%u\n", socket->socket);
	for (const struct pcmon_node *stack = NULL; (stack = iio_next_stack(socket, stack));) {
		sheet->name.length = 0;
		iio_add_stack_name(&sheet->name, sheet->layout, stack);
		for (unsigned int part = 0; csv && part < sheet->layout->parts; part++)
			add_csv_line(sheet, stack, part);
		if (csv)
			continue;
		if (sheet->frame)
			add_box(sheet, stack);
		else
			text_printf(sheet->text, "%s\n", text_string(&sheet->name));
		iio_add_devices(sheet->text, stack);
		text_char(sheet->text, '\n');
	}
}

static void add_machine(struct sheet *sheet, const struct pcmon_topology *topology, bool csv)
{
	if (csv)
		add_csv_header(sheet);
	for (const struct pcmon_node *socket = pcmon_topology_root(topology)->first_child; socket;
	     socket = socket->next_sibling)
		add_socket(sheet, socket, csv);
	text_free(&sheet->name);
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct sheet sheet = { .run = run, .layout = run->layout, .frame = frame, .text = text };

	add_machine(&sheet, frame->topology, run->flags & PCM_CSV);
}

static void list(struct pcm_run *run, const struct pcmon_topology *topology, struct text *text)
{
	struct sheet sheet = { .run = run, .layout = run->layout, .text = text };

	add_machine(&sheet, topology, false);
}

static int take_delimiter(struct pcm_run *run, const char *value)
{
	run->delimiter = value;
	return *value ? 0 : fail_usage("-csv-delimiter= needs a delimiter");
}

static const struct pcm_flag flags[] = {
	{ "csv-delimiter=", 0, take_delimiter },
	{ "human-readable", HUMAN_READABLE, NULL },
	{ "root-port", ROOT_PORT, NULL },
	{ "list", PCM_LIST, NULL },
	{ "-list", PCM_LIST, NULL },
	{ 0 },
};

const struct pcm_program pcm_iio_program = {
	.name = "pcm-iio",
	.summary = "PCIe bytes by stack and part, and IOMMU events by stack",
	.help = "  -csv-delimiter=S  put S between the cells, instead of a comma\n"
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
