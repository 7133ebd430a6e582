// SPDX-License-Identifier: GPL-2.0-only
/* Prints the CSV of PCM's program pcm: two lines of headings, then one wide line for each sample. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "cells.h"
#include "pcm_core.h"
#include "util/numbers.h"

#define NAME_SIZE 48

/**
 * struct report - the output for one sample, while it is being built
 * @run: The run.
 * @frame: The sample.
 * @groups: The first heading line, with the group of each column, such as "Socket 0".
 * @headings: The second heading line, with the name of each column.
 * @values: The line of values.
 *
 * The heading lines are built together with the first line of values.
 */
struct report {
	struct pcm_run *run;
	const struct frame *frame;
	struct text groups, headings, values;
};

static void add_cell(struct report *report, const char *group, const char *heading, double value,
		     enum pcm_style style)
{
	if (!report->run->writer.frames) {
		text_printf(&report->groups, "%s,", group);
		text_printf(&report->headings, "%s,", heading);
	}
	if (!isnan(value) && style == STYLE_WHOLE_PERCENT)
		text_printf(&report->values, "%d%%", (int)value);
	else if (!isnan(value) && style == STYLE_WHOLE_SHARE)
		text_printf(&report->values, "%d", (int)value);
	else if (style == STYLE_KIBIBYTES || style == STYLE_MEBIBYTES)
		pcm_add_integer(&report->values, value);
	else if (!isnan(value))
		text_number(&report->values, value, 6);
	text_char(&report->values, ',');
}

static void add_figure(struct report *report, const char *group, const char *heading,
		       const struct row *row, const struct pcm_figure *figure)
{
	if (pcm_has_figure(report->run, report->frame, row, figure))
		add_cell(report, group, heading,
			 pcm_figure_value(report->run, report->frame, row, figure), figure->style);
}

static void add_figures(struct report *report, const char *group, const struct row *row,
			const struct pcm_figure *figures)
{
	for (; figures->metric; figures++)
		add_figure(report, group, figures->heading, row, figures);
}

static void add_core_figures(struct report *report, const char *group, const struct row *row)
{
	add_figures(report, group, row, pcm_core_figures);
	add_figures(report, group, row, pcm_top_down);
	add_figures(report, group, row, pcm_top_down_parts);
	if (row->parent)
		add_figures(report, group, row, pcm_cache_monitoring);
}

static void add_system(struct report *report)
{
	const struct row *row = report->frame->rows[0];
	bool qpi = strcmp(pcm_link_kind(report->frame), "QPI") == 0;

	add_core_figures(report, "System", row);
	add_figures(report, "System", row, pcm_memory_figures);
	add_figures(report, "System", row, pcm_cycle_figures);
	if (pcm_has_links(report->frame))
		add_figures(report, "System", row, qpi ? pcm_qpi_totals : pcm_upi_totals);
	add_figures(report, "System Core C-States", row, pcm_core_states);
	add_figures(report, "System Pack C-States", row, pcm_package_states);
	add_figures(report, "System", row, pcm_energies);
	add_figures(report, "System", row, pcm_system_energy);
	add_figures(report, "System", row, pcm_uncore_figures);
}

static void add_socket(struct report *report, const struct row *row)
{
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "Socket %d", row->socket);
	add_core_figures(report, group, row);
	add_figures(report, group, row, pcm_memory_figures);
	add_figures(report, group, row, pcm_temperature);
	add_figures(report, group, row, pcm_cycle_figures);
}

static void add_links(struct report *report, const struct row *socket,
		      const struct pcm_figure *figure)
{
	char group[NAME_SIZE], heading[sizeof(socket->name)];

	for (; figure->metric && pcm_has_links(report->frame); figure++) {
		snprintf(group, sizeof(group), "SKT%d%s", socket->socket, figure->heading);
		for_each_row(report->frame, link) {
			if (link->parent != socket || !row_is(link, PCMON_SCOPE_LINK))
				continue;
			for (size_t i = 0; i < sizeof(heading); i++)
				heading[i] = (char)toupper(link->name[i]);
			add_figure(report, group, heading, link, figure);
		}
	}
}

static void add_links_in(struct report *report, const struct row *socket)
{
	add_links(report, socket, pcm_links_in);
}

static void add_links_out(struct report *report, const struct row *socket)
{
	add_links(report, socket, pcm_links_out);
}

static void add_states(struct report *report, const struct row *socket)
{
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "SKT%d Core C-State", socket->socket);
	add_figures(report, group, socket, pcm_core_states);
	snprintf(group, sizeof(group), "SKT%d Package C-State", socket->socket);
	add_figures(report, group, socket, pcm_package_states);
}

/* Adds a group for each figure, with a column for each socket. */
static void add_by_socket(struct report *report, const struct pcm_figure *figure)
{
	char heading[NAME_SIZE];

	for (; figure->metric; figure++) {
		for_each_row(report->frame, row) {
			snprintf(heading, sizeof(heading), "SKT%d", row->socket);
			if (row_is(row, PCMON_SCOPE_SOCKET))
				add_figure(report, figure->heading, heading, row, figure);
		}
	}
}

static void add_die_clocks(struct report *report, const struct row *socket)
{
	char group[NAME_SIZE], heading[NAME_SIZE];

	snprintf(heading, sizeof(heading), "SKT%d", socket->socket);
	for (unsigned int die = 0; die < pcm_dies(report->run)->per_socket; die++) {
		snprintf(group, sizeof(group), "UncFREQ Die %u (Ghz)", die);
		add_cell(report, group, heading,
			 pcm_value(report->run, report->frame, socket, die_clock_metrics[die]),
			 STYLE_PLAIN);
	}
}

static void add_sockets(struct report *report)
{
	static void (*const passes[])(struct report * report,
				      const struct row *socket) = { add_socket, add_links_in,
								    add_links_out, add_states };

	for (size_t i = 0; i < ARRAY_SIZE(passes); i++)
		for_each_row(report->frame, row)
			if (row_is(row, PCMON_SCOPE_SOCKET))
				passes[i](report, row);
	add_by_socket(report, pcm_energies);
	add_by_socket(report, pcm_uncore_figures);
	for_each_row(report->frame, row)
		if (row_is(row, PCMON_SCOPE_SOCKET))
			add_die_clocks(report, row);
}

static void add_cores(struct report *report)
{
	char group[NAME_SIZE];

	for (const struct row *row = NULL;
	     (row = pcm_next_core(report->run, report->frame, row));) {
		snprintf(group, sizeof(group), "Core%u (Socket %d)", row_number(row), row->socket);
		add_core_figures(report, group, row);
		add_figures(report, group, row, pcm_core_states);
		add_figures(report, group, row, pcm_temperature);
		add_figures(report, group, row, pcm_cycle_figures);
	}
}

static void add_die(struct report *report, const struct row *row)
{
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "SKT%d.%u", row->socket, row_number(row));
	add_core_figures(report, group, row);
	/* PCM has this column for a die, although only cores and sockets have a sensor. */
	if (pcm_has_figure(report->run, report->frame, row->parent, pcm_temperature))
		add_cell(report, group, pcm_temperature->heading, NAN, STYLE_PLAIN);
	add_figures(report, group, row, pcm_cycle_figures);
}

void pcm_print_csv(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct report report = { .run = run, .frame = frame };

	pcm_add_date_and_time(&report.values, frame->unix_ns, ",");
	text_char(&report.values, ',');
	if (!(run->flags & NO_SYSTEM))
		add_system(&report);
	if (!(run->flags & NO_SOCKETS))
		add_sockets(&report);
	for_each_row(frame, row)
		if (row_is_die(row))
			add_die(&report, row);
	add_cores(&report);
	if (!run->writer.frames)
		text_printf(text, "System,System,%s\nDate,Time,%s\n", text_string(&report.groups),
			    text_string(&report.headings));
	text_printf(text, "%s\n", text_string(&report.values));
	text_free(&report.groups);
	text_free(&report.headings);
	text_free(&report.values);
}
