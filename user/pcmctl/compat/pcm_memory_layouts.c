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
#define HBM_INDENT 20
#define EMPTY_BOX "|--                                   --|"

enum box_kind {
	DRAM_CHANNEL,
	HBM_CHANNEL,
	CXL_LINK,
	CXL_DATA_PATH,
	CONTROLLER,
	BOX_KINDS,
};

/**
 * struct report - the output for one sample, while it is being built
 * @run: The run.
 * @layout: What to print.
 * @frame: The sample.
 * @text: The output.
 * @sockets: The rows of the sockets that are being printed side by side.
 * @socket_count: How many those are.
 * @counts: For each kind of box, its highest number on any socket, plus 1. A socket may lack some.
 * @first_hbm: The index of the HBM channel that PCM numbers 0.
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
	uint32_t counts[BOX_KINDS], first_hbm;
	struct text groups, names, values;
};

static double rate_of(struct report *report, const struct row *row, const char *metric)
{
	return pcm_per_second(report->frame, pcm_value(report->run, report->frame, row, metric));
}

static int decimals_of(const struct memory_figure *figure)
{
	return figure->source == FROM_PARTIAL_WRITES ? 0 : 2;
}

/* Returns the node of @row if it is a box of this kind. */
static const struct pcmon_node *node_of(const struct frame *frame, const struct row *row,
					enum box_kind kind)
{
	static const char *const types[] = {
		[HBM_CHANNEL] = "hbm",
		[CXL_LINK] = "cxlcm",
		[CXL_DATA_PATH] = "cxldp",
		[CONTROLLER] = "m2m",
	};
	const struct pcmon_node *node = pcmon_topology_find(frame->topology, row->node);
	const char *type = node && node->box_type ? node->box_type : "";

	if (!node || kind != DRAM_CHANNEL)
		return node && strcmp(type, types[kind]) == 0 ? node : NULL;
	return node->scope == PCMON_SCOPE_CHANNEL && strcmp(type, types[HBM_CHANNEL]) != 0 ? node :
											     NULL;
}

/* Finds a box by PCM's number for it. Returns NULL if the socket lacks it. */
static const struct row *find_box(const struct report *report, const struct row *socket,
				  enum box_kind kind, uint32_t number)
{
	const struct frame *frame = report->frame;

	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];
		const struct pcmon_node *node =
			row->parent == socket ? node_of(frame, row, kind) : NULL;

		if (node && node->index == number + (kind == HBM_CHANNEL ? report->first_hbm : 0))
			return row;
	}
	return NULL;
}

/* As in PCM, the share is 0 for a controller that is absent or idle. */
static double controller_hits(struct report *report, const struct row *socket, uint32_t controller)
{
	uint32_t channels = report->layout->controller_channels;
	double reads = 0;

	if (report->layout->lacks_far_memory)
		return 0;
	for (uint32_t i = 0; i < channels; i++) {
		const struct row *row =
			find_box(report, socket, DRAM_CHANNEL, controller * channels + i);

		reads += row ? rate_of(report, row, "memory_read") / CAS_BYTES : 0;
	}
	if (reads == 0)
		return 0;
	return rate_of(report, find_box(report, socket, CONTROLLER, controller), READ_HITS_METRIC) /
	       reads;
}

static double value_of(struct report *report, const struct row *row,
		       const struct memory_figure *figure)
{
	if (figure->source == FROM_CONTROLLER_HITS)
		return controller_hits(report, row, figure->controller);
	return memory_value(report->run, report->frame, row, figure->source);
}

/* Returns NULL for a channel that is absent or, without -all, idle. */
static const struct row *shown_channel(struct report *report, const struct row *socket,
				       enum box_kind kind, uint32_t number)
{
	const struct row *row = find_box(report, socket, kind, number);

	if (report->run->flags & MEMORY_ALL_CHANNELS)
		return row;
	return memory_value(report->run, report->frame, row, FROM_DRAM | FROM_HBM | FROM_PMM) == 0 ?
		       NULL :
		       row;
}

/* A CXL port has two boxes, of which one has the figure. A port that the socket lacks moves nothing. */
static double port_value(struct report *report, const struct row *socket, uint32_t port,
			 const struct memory_figure *figure)
{
	const struct row *link = find_box(report, socket, CXL_LINK, port);
	double value = link ? value_of(report, link, figure) : 0;

	return isnan(value) ?
		       value_of(report, find_box(report, socket, CXL_DATA_PATH, port), figure) :
		       value;
}

static bool is_of_cxl_memory(const struct memory_figure *figure)
{
	return figure->source & (FROM_CXL_READS | FROM_CXL_WRITES);
}

static double rank_value(struct report *report, const struct row *socket, uint32_t channel,
			 const char *metric)
{
	return rate_of(report, find_box(report, socket, DRAM_CHANNEL, channel), metric) *
	       CAS_BYTES / MEGABYTE;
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
		any |= shown_channel(report, report->sockets[i], DRAM_CHANNEL, channel) != NULL;
	for (size_t line = 0; any && figures[line]; line++) {
		for (size_t i = 0; i < report->socket_count; i++) {
			const struct row *row =
				shown_channel(report, report->sockets[i], DRAM_CHANNEL, channel);
			bool marks_idle = !row && !(figures[line]->source & FROM_PMM);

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

static void add_port_lines(struct report *report, uint32_t port)
{
	const struct memory_figure *const *figures = report->layout->figures.cxl_port;

	for (size_t line = 0; figures[line]; line++) {
		const struct memory_figure *figure = figures[line];
		const char *protocol = is_of_cxl_memory(figure) ? ".mem" : ".cache";
		bool first =
			!line || is_of_cxl_memory(figures[line - 1]) != is_of_cxl_memory(figure);
		bool to_host = figure->source & (FROM_CXL_READS | FROM_CXL_TO_HOST);

		/* Without a figure for reads, the protocol's name has a line of its own. */
		for (size_t i = 0; first && !to_host && i < report->socket_count; i++)
			text_printf(report->text, "|-- %-34s--|", protocol);
		if (first && !to_host)
			text_char(report->text, '\n');
		for (size_t i = 0; i < report->socket_count; i++) {
			text_add(report->text, "|--");
			if (to_host)
				text_printf(report->text, " %-7s%2u", protocol, port);
			add_figure(report, figure,
				   port_value(report, report->sockets[i], port, figure));
		}
		text_char(report->text, '\n');
	}
}

static void add_cxl_boxes(struct report *report)
{
	add_for_each_socket(report, RULE);
	add_for_each_socket(report, "|--        CXL Port Monitoring        --|");
	add_for_each_socket(report, RULE);
	for (uint32_t port = 0; port < report->counts[CXL_LINK]; port++)
		add_port_lines(report, port);
}

static void add_socket_boxes(struct report *report)
{
	add_socket_titles(report, RULE, 13);
	if (!(report->run->flags & MEMORY_NO_CHANNELS)) {
		add_for_each_socket(report, "|--     Memory Channel Monitoring     --|");
		add_for_each_socket(report, RULE);
		for (uint32_t channel = 0; channel < report->counts[DRAM_CHANNEL]; channel++)
			add_channel_lines(report, channel);
	}
	for (const struct memory_figure *const *figure = report->layout->figures.socket; *figure;
	     figure++) {
		if (!(*figure)->label)
			continue;
		for (size_t i = 0; i < report->socket_count; i++) {
			text_printf(report->text, "|-- SKT %2d", report->sockets[i]->socket);
			add_figure(report, *figure, value_of(report, report->sockets[i], *figure));
		}
		text_char(report->text, '\n');
	}
	add_for_each_socket(report, RULE);
	if (report->counts[CXL_LINK] && !(report->run->flags & MEMORY_NO_CXL))
		add_cxl_boxes(report);
}

/* Adds half of a line in the box of a socket that has HBM. @row is NULL for an empty half. */
static void add_half_line(struct report *report, const struct row *row, const char *name,
			  uint32_t channel, const struct memory_figure *figure)
{
	if (!row) {
		text_add(report->text, EMPTY_BOX);
		return;
	}
	text_add(report->text, "|--");
	if (name)
		text_printf(report->text, " %s Ch %2u", name, channel);
	add_figure(report, figure, value_of(report, row, figure));
}

static void add_hbm_channel_lines(struct report *report, uint32_t channel)
{
	static const struct memory_figure figures[] = {
		{ .label = ": Reads (MB/s):", .width = 8, .source = FROM_DRAM_READS },
		{ .label = "             Writes(MB/s):", .width = 8, .source = FROM_DRAM_WRITES },
	};
	const struct row *dram = shown_channel(report, report->sockets[0], DRAM_CHANNEL, channel);
	const struct row *hbm = shown_channel(report, report->sockets[0], HBM_CHANNEL, channel);

	for (size_t line = 0; (dram || hbm) && line < ARRAY_SIZE(figures); line++) {
		add_half_line(report, dram, line ? NULL : "DRAM", channel, &figures[line]);
		add_half_line(report, hbm, line ? NULL : "HBM", channel,
			      report->layout->figures.hbm_channel[line]);
		text_char(report->text, '\n');
	}
}

/* A socket that has HBM fills the width, with its DRAM on the left. */
static void add_hbm_box(struct report *report)
{
	static const struct memory_figure sums[] = {
		{ .label = " DRAM Mem Read  (MB/s):", .width = 11, .source = FROM_DRAM_READS },
		{ .label = " DRAM Mem Write (MB/s):", .width = 11, .source = FROM_DRAM_WRITES },
		{ .label = " DRAM Memory (MB/s)   :", .width = 11, .source = FROM_DRAM },
	};
	const struct row *socket = report->sockets[0];
	struct text *text = report->text;

	text_printf(text, "%*s\r" RULE RULE "\n", HBM_INDENT, "");
	text_printf(text, "%*s\r|--%30sProcessor socket %d%28s--|\n", HBM_INDENT, "", "",
		    socket->socket, "");
	text_printf(text, "%*s\r" RULE RULE "\n", HBM_INDENT, "");
	text_printf(text,
		    "%*s\r|--       DRAM Channel Monitoring     --|"
		    "|--        HBM Channel Monitoring     --|\n",
		    HBM_INDENT, "");
	text_printf(text, "%*s\r" RULE RULE "\n%*s\r", HBM_INDENT, "", HBM_INDENT, "");
	for (uint32_t channel = 0;
	     !(report->run->flags & MEMORY_NO_CHANNELS) &&
	     (channel < report->counts[DRAM_CHANNEL] || channel < report->counts[HBM_CHANNEL]);
	     channel++)
		add_hbm_channel_lines(report, channel);
	for (size_t line = 0; line < ARRAY_SIZE(sums); line++) {
		text_printf(text, "%*s\r", HBM_INDENT, "");
		add_half_line(report, socket, NULL, 0, &sums[line]);
		add_half_line(report, socket, NULL, 0, report->layout->figures.hbm_socket[line]);
		text_char(text, '\n');
	}
	text_printf(text, "%*s\r" RULE RULE "\n%*s\r", HBM_INDENT, "", HBM_INDENT, "");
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
	for (uint32_t channel = 0; channel < report->counts[DRAM_CHANNEL]; channel++)
		for (size_t i = 0; i < report->layout->rank_count; i++)
			add_rank_lines(report, channel, &report->layout->ranks[i]);
	add_for_each_socket(report, RANK_RULE);
}

static void add_screen(struct report *report)
{
	const struct memory_layout *layout = report->layout;
	bool hbm = layout->figures.hbm_socket[0];
	size_t columns = hbm ? 1 : layout->columns;

	if (report->run->flags & MEMORY_REDRAW)
		text_add(report->text, CLEAR_SCREEN);
	for (size_t left = report->socket_count; left; left -= report->socket_count) {
		report->socket_count = left < columns ? left : columns;
		if (layout->rank_count)
			add_rank_boxes(report);
		else if (hbm)
			add_hbm_box(report);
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
		if (!(*figure)->heading)
			continue;
		text_printf(&report->names, ",%s", (*figure)->heading);
		add_cell(report, row, value_of(report, row, *figure), (*figure)->csv_width,
			 decimals_of(*figure));
	}
}

static void add_channel_cells(struct report *report, const struct row *socket, uint32_t channel)
{
	const struct row *row = shown_channel(report, socket, DRAM_CHANNEL, channel);

	for (const struct memory_figure *const *figure = report->layout->figures.channel; *figure;
	     figure++) {
		text_printf(&report->names, ",Ch%u%s", channel, (*figure)->heading);
		add_cell(report, socket, row ? value_of(report, row, *figure) : NAN,
			 (*figure)->csv_width, 2);
	}
}

/* PCM leaves out an idle HBM channel, which shifts the later columns. Here its cells are empty. */
static void add_hbm_cells(struct report *report, const struct row *socket, uint32_t channel)
{
	const struct row *row = shown_channel(report, socket, HBM_CHANNEL, channel);

	for (const struct memory_figure *const *figure = report->layout->figures.hbm_channel;
	     *figure; figure++) {
		text_printf(&report->names, ",EDC_Ch%u%s", channel, (*figure)->heading);
		add_cell(report, socket, value_of(report, row, *figure), (*figure)->csv_width, 2);
	}
}

static void add_port_cells(struct report *report, const struct row *socket, uint32_t port)
{
	for (const struct memory_figure *const *figure = report->layout->figures.cxl_port; *figure;
	     figure++) {
		text_printf(&report->names, ",CXL.%s_P%u%s",
			    is_of_cxl_memory(*figure) ? "mem" : "cache", port, (*figure)->heading);
		add_cell(report, socket, port_value(report, socket, port, *figure),
			 (*figure)->csv_width, 2);
	}
}

static void add_socket_cells(struct report *report, const struct row *socket)
{
	const struct memory_figures *figures = &report->layout->figures;
	bool channels = !(report->run->flags & MEMORY_NO_CHANNELS);

	for (uint32_t channel = 0; channels && channel < report->counts[DRAM_CHANNEL]; channel++)
		add_channel_cells(report, socket, channel);
	add_sum_cells(report, socket, figures->socket);
	for (uint32_t channel = 0; channels && channel < report->counts[HBM_CHANNEL]; channel++)
		add_hbm_cells(report, socket, channel);
	add_sum_cells(report, socket, figures->hbm_socket);
	for (uint32_t port = 0; port < report->counts[CXL_LINK]; port++)
		if (!(report->run->flags & MEMORY_NO_CXL) &&
		    find_box(report, socket, CXL_LINK, port))
			add_port_cells(report, socket, port);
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
		if (!layout->rank_count) {
			add_socket_cells(report, report->sockets[i]);
			continue;
		}
		for (uint32_t channel = 0; channel < report->counts[DRAM_CHANNEL]; channel++)
			add_rank_cells(report, report->sockets[i], channel);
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

static void count_boxes(struct report *report)
{
	const struct frame *frame = report->frame;

	report->first_hbm = UINT32_MAX;
	for (size_t i = 0; i < frame->row_count; i++) {
		for (enum box_kind kind = 0; kind < BOX_KINDS; kind++) {
			const struct pcmon_node *node = node_of(frame, frame->rows[i], kind);

			if (node && node->index >= report->counts[kind])
				report->counts[kind] = node->index + 1;
			if (node && kind == HBM_CHANNEL && node->index < report->first_hbm)
				report->first_hbm = node->index;
		}
	}
	if (report->counts[HBM_CHANNEL])
		report->counts[HBM_CHANNEL] -= report->first_hbm;
}

void memory_render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct report report = { .run = run, .layout = run->layout, .frame = frame, .text = text };
	const struct row **sockets;

	if (!frame->row_count)
		return;
	report.sockets = sockets = allocate(frame->row_count, sizeof(void *));
	for (size_t i = 1; i < frame->row_count; i++)
		if (frame->rows[i]->parent == frame->rows[0])
			sockets[report.socket_count++] = frame->rows[i];
	count_boxes(&report);
	if (run->flags & PCM_CSV)
		add_csv(&report);
	else
		add_screen(&report);
	free(sockets);
}
