// SPDX-License-Identifier: GPL-2.0-only
/* The screen forms and the CSV of pcm-memory. Scripts depend on every line and space of them. */
#include <math.h>

#include "cells.h"
#include "pcm_memory_layouts.h"
#include "util/memory.h"

#define MEGABYTE 1e6
#define CAS_BYTES 64
#define IDLE_CHANNEL (-1.0) /* shown for an idle channel that is beside a busy one */
#define CLEAR_SCREEN "\033[2J\033[0;0H"
#define RULE "|---------------------------------------|"
#define RANK_RULE "|-------------------------------------------|"
/* PCM starts the system's lines with spaces and a carriage return, which a terminal hides. */
#define SYSTEM_INDENT 12

/**
 * struct report - the output for one sample, while it is being built
 * @run: The run.
 * @layout: What to print.
 * @frame: The sample.
 * @text: The output.
 * @sockets: The rows of the sockets that are being printed side by side.
 * @socket_count: How many those are.
 * @channels: The highest channel number on any socket, plus 1. A socket may lack some channels.
 * @groups: The first heading line of CSV.
 * @names: Its second heading line.
 * @values: Its line of values.
 */
struct report {
	struct pcm_run *run;
	const struct memory_layout *layout;
	const struct frame *frame;
	struct text *text;
	const struct row **sockets;
	size_t socket_count;
	uint32_t channels;
	struct text groups, names, values;
};

static double rate_of(struct report *report, const struct row *row, const char *metric)
{
	return pcm_per_second(report->frame, pcm_value(report->run, report->frame, row, metric));
}

static double value_of(struct report *report, const struct row *row,
		       const struct memory_figure *figure)
{
	switch (figure->source) {
	case FROM_READS:
		return rate_of(report, row, "memory_read") / MEGABYTE;
	case FROM_WRITES:
		return rate_of(report, row, "memory_write") / MEGABYTE;
	case FROM_TOTAL:
		return rate_of(report, row, "memory_total") / MEGABYTE;
	case FROM_PARTIAL_WRITES:
		return rate_of(report, row, PARTIAL_WRITES_METRIC);
	case FROM_PERSISTENT:
		return report->layout->lacks_persistent ? 0 : NAN;
	case FROM_NEAR_MEMORY:
		return report->layout->lacks_cxl ? 0 : NAN;
	}
	return NAN;
}

static int decimals_of(const struct memory_figure *figure)
{
	return figure->source == FROM_PARTIAL_WRITES ? 0 : 2;
}

static const struct pcmon_node *channel_node(const struct frame *frame, const struct row *row)
{
	const struct pcmon_node *node = pcmon_topology_find(frame->topology, row->node);

	return node && node->scope == PCMON_SCOPE_CHANNEL ? node : NULL;
}

static const struct row *find_channel(const struct frame *frame, const struct row *socket,
				      uint32_t index)
{
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];
		const struct pcmon_node *node =
			row->parent == socket ? channel_node(frame, row) : NULL;

		if (node && node->index == index)
			return row;
	}
	return NULL;
}

/* Returns NULL for a channel that is absent or, without -all, idle. */
static const struct row *shown_channel(struct report *report, const struct row *socket,
				       uint32_t index)
{
	const struct row *row = find_channel(report->frame, socket, index);

	if (report->run->flags & MEMORY_ALL_CHANNELS)
		return row;
	return rate_of(report, row, "memory_total") == 0 ? NULL : row;
}

static double rank_value(struct report *report, const struct row *socket, uint32_t channel,
			 const char *metric)
{
	return rate_of(report, find_channel(report->frame, socket, channel), metric) * CAS_BYTES /
	       MEGABYTE;
}

/* ---- The screen forms ---- */

static void add_number(struct text *text, double value, int width, int decimals)
{
	if (isnan(value))
		text_printf(text, "%*s", width, "n/a");
	else
		text_printf(text, "%*.*f", width, decimals, value);
}

static void add_for_each_socket(struct report *report, const char *box)
{
	for (size_t i = 0; i < report->socket_count; i++)
		text_add(report->text, box);
	text_char(report->text, '\n');
}

static void add_socket_titles(struct report *report, const char *rule, int margin)
{
	add_for_each_socket(report, rule);
	for (size_t i = 0; i < report->socket_count; i++)
		text_printf(report->text, "|--%*sSocket %2d%*s--|", margin, "",
			    report->sockets[i]->socket, margin, "");
	text_char(report->text, '\n');
	add_for_each_socket(report, rule);
}

static void add_figure(struct report *report, const struct memory_figure *figure, double value)
{
	text_add(report->text, figure->label);
	add_number(report->text, value, figure->width, decimals_of(figure));
	text_add(report->text, " --|");
}

static void add_channel_lines(struct report *report, uint32_t channel)
{
	const struct memory_figure *const *figures = report->layout->figures.channel;
	bool any = false;

	for (size_t i = 0; i < report->socket_count; i++)
		any |= shown_channel(report, report->sockets[i], channel) != NULL;
	for (size_t line = 0; any && figures[line]; line++) {
		for (size_t i = 0; i < report->socket_count; i++) {
			const struct row *row = shown_channel(report, report->sockets[i], channel);
			bool marks_idle = !row && figures[line]->source != FROM_PERSISTENT;

			text_add(report->text, "|--");
			if (!line)
				text_printf(report->text, " Mem Ch %2u", channel);
			add_figure(report, figures[line],
				   marks_idle ? IDLE_CHANNEL :
						value_of(report, row, figures[line]));
		}
		text_char(report->text, '\n');
	}
}

static void add_socket_boxes(struct report *report)
{
	add_socket_titles(report, RULE, 13);
	if (!(report->run->flags & MEMORY_NO_CHANNELS)) {
		add_for_each_socket(report, "|--     Memory Channel Monitoring     --|");
		add_for_each_socket(report, RULE);
		for (uint32_t channel = 0; channel < report->channels; channel++)
			add_channel_lines(report, channel);
	}
	for (const struct memory_figure *const *figure = report->layout->figures.socket; *figure;
	     figure++) {
		for (size_t i = 0; i < report->socket_count; i++) {
			text_printf(report->text, "|-- SKT %2d", report->sockets[i]->socket);
			add_figure(report, *figure, value_of(report, report->sockets[i], *figure));
		}
		text_char(report->text, '\n');
	}
	add_for_each_socket(report, RULE);
}

static void add_system_box(struct report *report)
{
	struct text *text = report->text;

	text_printf(text, "%*s\r" RULE RULE "\n", SYSTEM_INDENT, "");
	for (const struct memory_figure *const *figure = report->layout->figures.system; *figure;
	     figure++) {
		text_printf(text, "%*s\r|--%28s Throughput(MB/s):", SYSTEM_INDENT, "",
			    (*figure)->label);
		add_number(text, value_of(report, report->frame->rows[0], *figure),
			   (*figure)->width, 2);
		text_printf(text, "%16s--|\n", "");
	}
	text_printf(text, "%*s\r" RULE RULE "\n", SYSTEM_INDENT, "");
}

static void add_rank_lines(struct report *report, uint32_t channel, const struct memory_rank *rank)
{
	for (size_t line = 0; line < ARRAY_SIZE(rank->metrics); line++) {
		for (size_t i = 0; i < report->socket_count; i++) {
			if (!line)
				text_printf(report->text,
					    "|-- Mem Ch %2u R %u: Reads (MB/s): ", channel,
					    rank->number);
			else
				text_add(report->text, "|--                Writes(MB/s): ");
			add_number(report->text,
				   rank_value(report, report->sockets[i], channel,
					      rank->metrics[line]),
				   8, 2);
			text_add(report->text, " --|");
		}
		text_char(report->text, '\n');
	}
}

static void add_rank_boxes(struct report *report)
{
	add_socket_titles(report, RANK_RULE, 15);
	add_for_each_socket(report, "|--           DIMM Rank Monitoring        --|");
	add_for_each_socket(report, RANK_RULE);
	for (uint32_t channel = 0; channel < report->channels; channel++)
		for (size_t i = 0; i < report->layout->rank_count; i++)
			add_rank_lines(report, channel, &report->layout->ranks[i]);
	add_for_each_socket(report, RANK_RULE);
}

static void add_screen(struct report *report)
{
	const struct memory_layout *layout = report->layout;

	if (report->run->flags & MEMORY_REDRAW)
		text_add(report->text, CLEAR_SCREEN);
	for (size_t left = report->socket_count; left; left -= report->socket_count) {
		report->socket_count = left < layout->columns ? left : layout->columns;
		if (layout->rank_count)
			add_rank_boxes(report);
		else
			add_socket_boxes(report);
		report->sockets += report->socket_count;
	}
	if (!layout->rank_count)
		add_system_box(report);
}

/* ---- CSV ---- */

/* Adds a column's group and value. The caller adds its name. */
static void add_cell(struct report *report, const struct row *group, double value, int width,
		     int decimals)
{
	if (group->socket == NO_SOCKET)
		text_add(&report->groups, ",System");
	else
		text_printf(&report->groups, ",SKT%d", group->socket);
	text_char(&report->values, ',');
	if (!isnan(value))
		text_printf(&report->values, "%*.*f", width, decimals, value);
}

static void add_sum_cells(struct report *report, const struct row *row,
			  const struct memory_figure *const *figure)
{
	for (; *figure; figure++) {
		text_printf(&report->names, ",%s", (*figure)->heading);
		add_cell(report, row, value_of(report, row, *figure), (*figure)->csv_width,
			 decimals_of(*figure));
	}
}

static void add_channel_cells(struct report *report, const struct row *socket, uint32_t channel)
{
	const struct row *row = shown_channel(report, socket, channel);

	for (const struct memory_figure *const *figure = report->layout->figures.channel; *figure;
	     figure++) {
		text_printf(&report->names, ",Ch%u%s", channel, (*figure)->heading);
		add_cell(report, socket, row ? value_of(report, row, *figure) : NAN,
			 (*figure)->csv_width, 2);
	}
}

static void add_rank_cells(struct report *report, const struct row *socket, uint32_t channel)
{
	const struct memory_layout *layout = report->layout;

	for (const struct memory_rank *rank = layout->ranks;
	     rank < layout->ranks + layout->rank_count; rank++) {
		for (size_t i = 0; i < ARRAY_SIZE(rank->metrics); i++) {
			text_printf(&report->names, ",Mem_Ch%u_R%u_%s", channel, rank->number,
				    i ? "writes" : "reads");
			add_cell(report, socket,
				 rank_value(report, socket, channel, rank->metrics[i]), 0, 2);
		}
	}
}

static void add_csv(struct report *report)
{
	const struct memory_layout *layout = report->layout;
	const char *end = layout->rank_count ? ",\n" : "\n";

	for (size_t i = 0; i < report->socket_count; i++) {
		for (uint32_t channel = 0; channel < report->channels; channel++) {
			if (layout->rank_count)
				add_rank_cells(report, report->sockets[i], channel);
			else if (!(report->run->flags & MEMORY_NO_CHANNELS))
				add_channel_cells(report, report->sockets[i], channel);
		}
		if (!layout->rank_count)
			add_sum_cells(report, report->sockets[i], layout->figures.socket);
	}
	if (!layout->rank_count)
		add_sum_cells(report, report->frame->rows[0], layout->figures.system);
	if (!report->run->writer.frames)
		text_printf(report->text, ",%s%sDate,Time%s%s", text_string(&report->groups), end,
			    text_string(&report->names), end);
	pcm_add_date_and_time(report->text, report->frame->unix_ns, ",");
	text_printf(report->text, "%s%s", text_string(&report->values), end);
	text_free(&report->groups);
	text_free(&report->names);
	text_free(&report->values);
}

void memory_render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct report report = { .run = run, .layout = run->layout, .frame = frame, .text = text };
	const struct row **sockets;

	if (!frame->row_count)
		return;
	report.sockets = sockets = allocate(frame->row_count, sizeof(void *));
	for (size_t i = 1; i < frame->row_count; i++) {
		const struct pcmon_node *channel = channel_node(frame, frame->rows[i]);

		if (frame->rows[i]->parent == frame->rows[0])
			sockets[report.socket_count++] = frame->rows[i];
		else if (channel && channel->index >= report.channels)
			report.channels = channel->index + 1;
	}
	if (run->flags & PCM_CSV)
		add_csv(&report);
	else
		add_screen(&report);
	free(sockets);
}
