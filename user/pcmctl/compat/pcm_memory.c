// SPDX-License-Identifier: GPL-2.0-only
/* Emulates PCM's pcm-memory from the memory view: MB/s by channel, socket and system. */
#include <math.h>

#include "cells.h"
#include "program.h"
#include "run.h"

#define MEGABYTE 1e6

enum {
	NO_CHANNELS = PCM_FIRST_FREE,
};

static const struct figure {
	const char *metric, *name, *socket_heading;
} figures[] = {
	{ .metric = "memory_read", .name = "Read", .socket_heading = "Mem Read (MB/s)" },
	{ .metric = "memory_write", .name = "Write", .socket_heading = "Mem Write (MB/s)" },
	{ .metric = "memory_total", .name = "Memory", .socket_heading = "Memory (MB/s)" },
};

#define CHANNEL_FIGURES 2 /* a channel has only the first two, and no total */

/* The two heading lines of CSV and its line of values, which are built together. */
struct lines {
	struct text groups, names, values;
};

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue UNUSED)
{
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		pcm_request_metric(run, figures[i].metric);
	return 0;
}

static void add_figure(struct pcm_run *run, const struct frame *frame, struct text *text,
		       const struct row *row, const struct figure *figure)
{
	double value = pcm_per_second(frame, pcm_value(run, frame, row, figure->metric)) / MEGABYTE;

	if (run->flags & PCM_CSV)
		text_char(text, ',');
	if (!isnan(value))
		text_printf(text, run->flags & PCM_CSV ? "%8.2f" : " %11.2f", value);
	else if (!(run->flags & PCM_CSV))
		text_printf(text, " %11s", "n/a");
}

/* Returns the highest channel number on any socket, plus 1. A socket may lack some channels. */
static uint32_t count_channels(const struct pcm_run *run, const struct frame *frame)
{
	uint32_t count = 0;

	for (size_t i = 0; !(run->flags & NO_CHANNELS) && i < frame->row_count; i++) {
		const struct pcmon_node *node =
			pcmon_topology_find(frame->topology, frame->rows[i]->node);

		if (node && node->scope == PCMON_SCOPE_CHANNEL && node->index >= count)
			count = node->index + 1;
	}
	return count;
}

static const struct row *find_channel(const struct frame *frame, const struct row *socket,
				      uint32_t index)
{
	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->parent == socket &&
		    pcmon_topology_find(frame->topology, frame->rows[i]->node)->index == index)
			return frame->rows[i];
	return NULL;
}

static void add_socket_cells(struct pcm_run *run, const struct frame *frame, struct lines *lines,
			     const struct row *socket)
{
	for (uint32_t channel = 0, count = count_channels(run, frame); channel < count; channel++) {
		for (const struct figure *figure = figures; figure < figures + CHANNEL_FIGURES;
		     figure++) {
			text_printf(&lines->groups, ",SKT%d", socket->socket);
			text_printf(&lines->names, ",Ch%u%s", channel, figure->name);
			add_figure(run, frame, &lines->values, find_channel(frame, socket, channel),
				   figure);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		text_printf(&lines->groups, ",SKT%d", socket->socket);
		text_printf(&lines->names, ",%s", figures[i].socket_heading);
		add_figure(run, frame, &lines->values, socket, &figures[i]);
	}
}

static void render_csv(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct lines lines = { 0 };

	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->parent == frame->rows[0])
			add_socket_cells(run, frame, &lines, frame->rows[i]);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		text_add(&lines.groups, ",System");
		text_printf(&lines.names, ",%s", figures[i].name);
		add_figure(run, frame, &lines.values, frame->rows[0], &figures[i]);
	}
	if (!run->writer.frames)
		text_printf(text, ",%s\nDate,Time%s\n", text_string(&lines.groups),
			    text_string(&lines.names));
	pcm_add_date_and_time(text, frame->unix_ns, ",");
	text_printf(text, "%s\n", text_string(&lines.values));
	text_free(&lines.groups);
	text_free(&lines.names);
	text_free(&lines.values);
}

static void render_screen(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	text_printf(text, "%-20s %11s %11s %11s\n", "MB/s", "Read", "Write", "Memory");
	for (size_t i = 1; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];

		if (row->parent == frame->rows[0])
			text_printf(text, "Socket %-13d", row->socket);
		else if (run->flags & NO_CHANNELS)
			continue;
		else
			text_printf(text, "  Mem Ch %-11u",
				    pcmon_topology_find(frame->topology, row->node)->index);
		for (size_t f = 0; f < ARRAY_SIZE(figures); f++)
			add_figure(run, frame, text, row, &figures[f]);
		text_char(text, '\n');
	}
	for (size_t f = 0; f < ARRAY_SIZE(figures); f++) {
		text_printf(text, "System %s Throughput(MB/s):", figures[f].name);
		add_figure(run, frame, text, frame->rows[0], &figures[f]);
		text_char(text, '\n');
	}
	text_char(text, '\n');
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	if (!frame->row_count)
		return;
	if (run->flags & PCM_CSV)
		render_csv(run, frame, text);
	else
		render_screen(run, frame, text);
}

static const struct pcm_flag flags[] = {
	{ .name = "nc", .sets = NO_CHANNELS },
	{ .name = "-nochannel", .sets = NO_CHANNELS },
	/* These are ignored: output is always flushed, has no CXL, and shows every channel. */
	{ .name = "f" },
	{ .name = "-nocxl" },
	{ .name = "all" },
	{ 0 },
};

const struct pcm_program pcm_memory_program = {
	.name = "pcm-memory",
	.summary = "DRAM bandwidth by channel and socket, in MB/s",
	.help = "  -nc, --nochannel  leave out the channels\n"
		"  -f, -all, --nocxl these are accepted, and change nothing\n\n"
		"The figures are per second. The default interval is 1 s, which is also the shortest without\n"
		"-csv.\n",
	.flags = flags,
	.views = "memory",
	.default_interval_ns = NS_PER_S,
	.least_screen_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
};
