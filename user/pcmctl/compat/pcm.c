// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's program pcm, which reports on each core, each socket and the whole system. The
 * figures come from the cpu view and, if the module is loaded, from the memory, upi and power
 * views. The tables below give PCM's heading for each metric.
 */
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

#include "cells.h"
#include "program.h"
#include "run.h"
#include "util/message.h"
#include "util/numbers.h"
#include "util/parse.h"
#include "views/cpu.h"

#define NAME_SIZE 48
#define SCREEN_CELL 8

enum {
	NO_CORES = PCM_FIRST_FREE,
	NO_SOCKETS = PCM_FIRST_FREE << 1,
	NO_SYSTEM = PCM_FIRST_FREE << 2,
};

enum style {
	PLAIN,
	PERCENT,
	MILLIONS, /* a count per interval, in millions */
	BILLIONS, /* a count per interval, in billions */
	JOULES, /* the energy per interval */
	WHOLE_PERCENT, /* a percentage without decimals, followed by "%" */
};

/**
 * struct figure - one column of PCM's output; a table of them ends with a NULL metric
 * @metric: The metric that gives its value.
 * @heading: PCM's name for it.
 * @style: How the value is scaled and printed.
 */
struct figure {
	const char *metric, *heading;
	enum style style;
};

static const struct figure core_figures[] = {
	{ .metric = "exec", .heading = "EXEC", .style = PLAIN },
	{ .metric = "ipc", .heading = "IPC", .style = PLAIN },
	{ .metric = "freq", .heading = "FREQ", .style = PLAIN },
	{ .metric = "afreq", .heading = "AFREQ", .style = PLAIN },
	{ .metric = "cfreq", .heading = "CFREQ", .style = PLAIN },
	{ .metric = "l3_misses", .heading = "L3MISS", .style = MILLIONS },
	{ .metric = "l2_misses", .heading = "L2MISS", .style = MILLIONS },
	{ .metric = "l3_hit_ratio", .heading = "L3HIT", .style = PLAIN },
	{ .metric = "l2_hit_ratio", .heading = "L2HIT", .style = PLAIN },
	{ .metric = "l3_mpi", .heading = "L3MPI", .style = PLAIN },
	{ .metric = "l2_mpi", .heading = "L2MPI", .style = PLAIN },
	{ 0 },
};

static const struct figure memory[] = {
	{ .metric = "memory_read", .heading = "READ", .style = BILLIONS },
	{ .metric = "memory_write", .heading = "WRITE", .style = BILLIONS },
	{ 0 },
};

static const struct figure temperature[] = {
	{ .metric = HEADROOM_METRIC, .heading = "TEMP", .style = PLAIN },
	{ 0 },
};

static const struct figure cycle_figures[] = {
	{ .metric = "instructions", .heading = "INST", .style = MILLIONS },
	{ .metric = "active_cycles", .heading = "ACYC", .style = MILLIONS },
	{ .metric = "time_ticks", .heading = "TIME(ticks)", .style = MILLIONS },
	{ .metric = "phys_ipc", .heading = "PhysIPC", .style = PLAIN },
	{ .metric = "phys_ipc_percent", .heading = "PhysIPC%", .style = PLAIN },
	{ .metric = "inst_nom", .heading = "INSTnom", .style = PLAIN },
	{ .metric = "inst_nom_percent", .heading = "INSTnom%", .style = PLAIN },
	{ 0 },
};

static const struct figure upi_totals[] = {
	{ .metric = "upi_data_in", .heading = "TotalUPIin", .style = MILLIONS },
	{ .metric = "upi_to_memory", .heading = "UPItoMC", .style = PLAIN },
	{ .metric = "upi_traffic_out", .heading = "TotalUPIout", .style = MILLIONS },
	{ 0 },
};

static const struct figure qpi_totals[] = {
	{ .metric = "upi_data_in", .heading = "TotalQPIin", .style = MILLIONS },
	{ .metric = "upi_to_memory", .heading = "QPItoMC", .style = PLAIN },
	{ .metric = "upi_traffic_out", .heading = "TotalQPIout", .style = MILLIONS },
	{ 0 },
};

static const struct figure links_in[] = {
	{ .metric = "upi_data_in", .heading = "dataIn", .style = MILLIONS },
	{ .metric = "upi_in_utilisation", .heading = "dataIn (percent)", .style = WHOLE_PERCENT },
	{ 0 },
};

static const struct figure links_out[] = {
	{ .metric = "upi_traffic_out", .heading = "trafficOut", .style = MILLIONS },
	{ .metric = "upi_out_utilisation",
	  .heading = "trafficOut (percent)",
	  .style = WHOLE_PERCENT },
	{ 0 },
};

static const struct figure core_states[] = {
	{ .metric = "core_c0", .heading = "C0res%", .style = PERCENT },
	{ .metric = "core_c1", .heading = "C1res%", .style = PERCENT },
	{ .metric = "core_c3", .heading = "C3res%", .style = PERCENT },
	{ .metric = "core_c6", .heading = "C6res%", .style = PERCENT },
	{ .metric = "core_c7", .heading = "C7res%", .style = PERCENT },
	{ 0 },
};

static const struct figure package_states[] = {
	{ .metric = "package_c0", .heading = "C0res%", .style = PERCENT },
	{ .metric = "package_c2", .heading = "C2res%", .style = PERCENT },
	{ .metric = "package_c3", .heading = "C3res%", .style = PERCENT },
	{ .metric = "package_c6", .heading = "C6res%", .style = PERCENT },
	{ .metric = "package_c7", .heading = "C7res%", .style = PERCENT },
	{ .metric = "package_c8", .heading = "C8res%", .style = PERCENT },
	{ .metric = "package_c10", .heading = "C10res%", .style = PERCENT },
	{ 0 },
};

static const struct figure energies[] = {
	{ .metric = "package_energy", .heading = "Proc Energy (Joules)", .style = JOULES },
	{ .metric = "pp0_energy", .heading = "Power Plane 0 Energy (Joules)", .style = JOULES },
	{ .metric = "pp1_energy", .heading = "Power Plane 1 Energy (Joules)", .style = JOULES },
	{ .metric = "dram_energy", .heading = "DRAM Energy (Joules)", .style = JOULES },
	{ 0 },
};

static const struct figure screen_figures[] = {
	{ .metric = "util", .heading = "UTIL", .style = PLAIN },
	{ .metric = "ipc", .heading = "IPC", .style = PLAIN },
	{ .metric = "cfreq", .heading = "CFREQ", .style = PLAIN },
	{ .metric = "l3_misses", .heading = "L3MISS", .style = MILLIONS },
	{ .metric = "l2_misses", .heading = "L2MISS", .style = MILLIONS },
	{ .metric = "l3_hit_ratio", .heading = "L3HIT", .style = PLAIN },
	{ .metric = "l2_hit_ratio", .heading = "L2HIT", .style = PLAIN },
	{ .metric = "l3_mpi", .heading = "L3MPI", .style = PLAIN },
	{ .metric = "l2_mpi", .heading = "L2MPI", .style = PLAIN },
	{ .metric = HEADROOM_METRIC, .heading = "TEMP", .style = PLAIN },
	{ 0 },
};

static const char *chosen_cores; /* the list after -yc, or NULL for all */

/**
 * struct report - the output for one sample, while it is being built
 * @run: The run.
 * @frame: The sample.
 * @groups: The first heading line of CSV, with the group of each column, such as "Socket 0".
 * @headings: The second heading line of CSV, with the name of each column.
 * @values: The line of values for CSV, or the whole output for the screen.
 * @group: The group of the last figure that was put on the screen.
 * @line_start: Where the screen's current line starts in @values.
 *
 * CSV has two heading lines, which are built together with the first line of values.
 */
struct report {
	struct pcm_run *run;
	const struct frame *frame;
	struct text groups, headings, *values;
	char group[NAME_SIZE];
	size_t line_start;
};

#define for_each_row(frame, each)                              \
	for (struct row *const *next = (frame)->rows, *(each); \
	     next < (frame)->rows + (frame)->row_count && ((each) = *next); next++)

static bool has_figure(const struct frame *frame, const struct row *row,
		       const struct figure *figure)
{
	int field = frame_find_field(frame, figure->metric);

	return field >= 0 && frame->fields[field].shown && row->cells[field].present &&
	       !(row->cells[field].value.flags & VALUE_LACKING);
}

static double value_of(const struct report *report, const struct row *row,
		       const struct figure *figure)
{
	static const double factors[] = {
		[PLAIN] = 1,	   [PERCENT] = 100, [MILLIONS] = 1e-6,
		[BILLIONS] = 1e-9, [JOULES] = 1,    [WHOLE_PERCENT] = 100
	};
	double value = pcm_value(report->run, report->frame, row, figure->metric);

	if (figure->style >= MILLIONS && figure->style <= JOULES)
		value = pcm_per_interval(report->run, report->frame, value);
	return value * factors[figure->style];
}

/* Starts a figure on the screen. Each group begins a new line, and long lines are wrapped. */
static void add_screen_heading(struct report *report, const char *group, const char *heading)
{
	struct text *text = report->values;
	bool same = strcmp(report->group, group) == 0;

	if (!same || text->length - report->line_start + strlen(heading) + 12 > LINE_WIDTH) {
		text_char(text, '\n');
		report->line_start = text->length;
		text_printf(text, " %s%s", same ? "" : group, same ? "" : ":");
	}
	snprintf(report->group, sizeof(report->group), "%s", group);
	text_printf(text, "  %s ", heading);
}

static void add_figure(struct report *report, const char *group, const char *heading,
		       const struct row *row, const struct figure *figure)
{
	bool csv = report->run->flags & PCM_CSV;
	double value;

	if (!has_figure(report->frame, row, figure))
		return;
	if (!csv) {
		add_screen_heading(report, group, heading);
	} else if (!report->run->writer.frames) {
		text_printf(&report->groups, "%s,", group);
		text_printf(&report->headings, "%s,", heading);
	}
	value = value_of(report, row, figure);
	if (isnan(value))
		text_add(report->values, csv ? "" : "n/a");
	else if (figure->style == WHOLE_PERCENT)
		text_printf(report->values, "%d%%", (int)value);
	else
		text_number(report->values, value, csv ? 6 : 2);
	text_add(report->values, csv ? "," : "");
}

static void add_figures(struct report *report, const char *group, const struct row *row,
			const struct figure *figures)
{
	for (; figures->metric; figures++)
		add_figure(report, group, figures->heading, row, figures);
}

/* Socket links are shown only if there is a second socket for them to lead to. */
static bool has_links(const struct frame *frame)
{
	size_t sockets = 0;

	for_each_row(frame, row)
		sockets += row_is(row, PCMON_SCOPE_SOCKET);
	return sockets > 1;
}

static const struct figure *link_totals(const struct frame *frame)
{
	for_each_row(frame, row)
		if (row_is(row, PCMON_SCOPE_LINK) && strncasecmp(row->name, "qpi", 3) == 0)
			return qpi_totals;
	return upi_totals;
}

static void add_system(struct report *report)
{
	const struct row *row = report->frame->rows[0];

	if (report->run->flags & PCM_CSV)
		add_figures(report, "System", row, core_figures);
	add_figures(report, "System", row, memory);
	add_figures(report, "System", row, cycle_figures);
	if (has_links(report->frame))
		add_figures(report, "System", row, link_totals(report->frame));
	add_figures(report, "System Core C-States", row, core_states);
	add_figures(report, "System Pack C-States", row, package_states);
	add_figures(report, "System", row, energies);
}

static void add_socket(struct report *report, const struct row *row)
{
	bool csv = report->run->flags & PCM_CSV;
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "Socket %d", row->socket);
	if (csv)
		add_figures(report, group, row, core_figures);
	add_figures(report, group, row, memory);
	if (csv) {
		add_figures(report, group, row, temperature);
		add_figures(report, group, row, cycle_figures);
	}
}

static void add_links(struct report *report, const struct row *socket, const struct figure *figure)
{
	char group[NAME_SIZE], heading[sizeof(socket->name)];

	for (; figure->metric && has_links(report->frame); figure++) {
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
	add_links(report, socket, links_in);
}

static void add_links_out(struct report *report, const struct row *socket)
{
	add_links(report, socket, links_out);
}

static void add_states(struct report *report, const struct row *socket)
{
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "SKT%d Core C-State", socket->socket);
	add_figures(report, group, socket, core_states);
	snprintf(group, sizeof(group), "SKT%d Package C-State", socket->socket);
	add_figures(report, group, socket, package_states);
}

static void add_sockets(struct report *report)
{
	static void (*const passes[])(struct report * report,
				      const struct row *socket) = { add_socket, add_links_in,
								    add_links_out, add_states };
	char heading[NAME_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(passes); i++)
		for_each_row(report->frame, row)
			if (row_is(row, PCMON_SCOPE_SOCKET))
				passes[i](report, row);
	for (const struct figure *energy = energies; energy->metric; energy++) {
		for_each_row(report->frame, row) {
			snprintf(heading, sizeof(heading), "SKT%d", row->socket);
			if (row_is(row, PCMON_SCOPE_SOCKET))
				add_figure(report, energy->heading, heading, row, energy);
		}
	}
}

/*
 * Returns the core that follows @last, the first core if @last is NULL, or NULL at the end. PCM
 * lists the cores by CPU number, whatever their socket.
 */
static const struct row *next_core(const struct report *report, const struct row *last)
{
	long after = last ? (long)row_number(last) : -1, least = LONG_MAX;
	const struct row *found = NULL;

	for_each_row(report->frame, row) {
		long number = row_is_cpu(row) ? (long)row_number(row) : -1;

		if (number > after && number < least &&
		    (!chosen_cores || cpu_list_has(chosen_cores, number))) {
			least = number;
			found = row;
		}
	}
	return report->run->flags & NO_CORES ? NULL : found;
}

static void add_cores(struct report *report)
{
	char group[NAME_SIZE];

	for (const struct row *row = next_core(report, NULL); row; row = next_core(report, row)) {
		snprintf(group, sizeof(group), "Core%u (Socket %d)", row_number(row), row->socket);
		add_figures(report, group, row, core_figures);
		add_figures(report, group, row, core_states);
		add_figures(report, group, row, temperature);
		add_figures(report, group, row, cycle_figures);
	}
}

static void add_screen_line(struct report *report, const struct row *row)
{
	for (const struct figure *figure = screen_figures; figure->metric; figure++) {
		double value = has_figure(report->frame, row, figure) ?
				       value_of(report, row, figure) :
				       NAN;

		if (figure->style == MILLIONS || isnan(value))
			pcm_add_scaled(report->values, value * 1e6, SCREEN_CELL);
		else
			text_printf(report->values, "%*.*f", SCREEN_CELL,
				    strstr(figure->heading, "MPI") ? 4 : 2, value);
	}
	text_char(report->values, '\n');
}

static void add_screen_table(struct report *report)
{
	struct text *text = report->values;

	text_add(text, " Core (SKT)");
	for (const struct figure *figure = screen_figures; figure->metric; figure++)
		text_printf(text, " |%*s", SCREEN_CELL - 2, figure->heading);
	text_char(text, '\n');
	for (const struct row *row = next_core(report, NULL); row; row = next_core(report, row)) {
		text_printf(text, " %4u %4d ", row_number(row), row->socket);
		add_screen_line(report, row);
	}
	for_each_row(report->frame, row) {
		if (row_is(row, PCMON_SCOPE_SOCKET) && !(report->run->flags & NO_SOCKETS)) {
			text_printf(text, " SKT  %4d ", row->socket);
			add_screen_line(report, row);
		}
	}
	if (!(report->run->flags & NO_SYSTEM)) {
		text_add(text, " TOTAL   * ");
		add_screen_line(report, report->frame->rows[0]);
	}
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct text values = { 0 };
	struct report report = { .run = run, .frame = frame, .values = &values };
	bool csv = run->flags & PCM_CSV;

	if (csv) {
		pcm_add_date_and_time(&values, frame->unix_ns, ",");
		text_char(&values, ',');
	} else {
		add_screen_table(&report);
	}
	if (!(run->flags & NO_SYSTEM))
		add_system(&report);
	if (!(run->flags & NO_SOCKETS))
		add_sockets(&report);
	if (csv)
		add_cores(&report);
	if (csv && !run->writer.frames)
		text_printf(text, "System,System,%s\nDate,Time,%s\n", text_string(&report.groups),
			    text_string(&report.headings));
	text_printf(text, "%s\n%s", text_string(&values), csv ? "" : "\n");
	text_free(&report.groups);
	text_free(&report.headings);
	text_free(&values);
}

static const char *choose_views(struct pcmon_metric *const *catalogue)
{
	static const struct {
		const char *view,
			*marker; /* the view is used if the module has the marker metric */
	} extras[] = {
		{ .view = "memory", .marker = "memory_read" },
		{ .view = "upi", .marker = "upi_traffic_out" },
		{ .view = "power", .marker = "package_energy" },
	};
	static char names[NAME_SIZE];
	int length = snprintf(names, sizeof(names), "cpu");

	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		if (pcmon_metric_find(catalogue, extras[i].marker))
			length += snprintf(names + length, sizeof(names) - length, ",%s",
					   extras[i].view);
	return names;
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	static const struct figure *const lists[] = { core_figures,  memory,	  temperature,
						      cycle_figures, upi_totals,  links_in,
						      links_out,     core_states, package_states,
						      screen_figures };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct figure *figure = lists[i]; figure->metric; figure++)
			pcm_request_metric(run, figure->metric);
	for (const struct figure *energy = energies; energy->metric; energy++)
		if (pcmon_metric_find(catalogue, energy->metric))
			pcm_request_metric(run, energy->metric);
	return 0;
}

static int take_cores(struct pcm_run *run UNUSED, const char *list)
{
	const char *rest = list;
	uint64_t number;
	char item[32];

	while (next_item(&rest, item, sizeof(item)))
		if (!parse_unsigned(item, INT_MAX, &number))
			return fail_usage("-yc takes CPU numbers such as 0,2,5, not '%s'", list);
	chosen_cores = list;
	return 0;
}

static int take_mode(struct pcm_run *run UNUSED, const char *mode)
{
	return strcmp(mode, "2") == 0 ? 0 : fail_usage("only -m=2 is supported");
}

static const struct pcm_flag flags[] = {
	{ .name = "nc", .sets = NO_CORES },
	{ .name = "-nocores", .sets = NO_CORES },
	{ .name = "ns", .sets = NO_SOCKETS },
	{ .name = "-nosockets", .sets = NO_SOCKETS },
	{ .name = "nsys", .sets = NO_SYSTEM },
	{ .name = "-nosystem", .sets = NO_SYSTEM },
	{ .name = "yc", .take = take_cores },
	{ .name = "-yescores", .take = take_cores },
	/*
	 * The rest are accepted and ignored: nothing needs a reset, and output is flushed and
	 * plain.
	 */
	{ .name = "r" },
	{ .name = "-reset" },
	{ .name = "f" },
	{ .name = "m=", .take = take_mode },
	{ .name = "-color" },
	{ .name = "-no-color" },
	{ 0 },
};

const struct pcm_program pcm_core_program = {
	.name = "pcm",
	.summary = "the cores, sockets and system: IPC, caches, memory, links, C-states and energy",
	.help = "  -nc, --nocores    leave out the cores\n"
		"  -yc, --yescores LIST\n"
		"                    show only these cores, as in 0,2,5\n"
		"  -ns, --nosockets  leave out the sockets\n"
		"  -nsys, --nosystem leave out the system\n"
		"  -r, --reset, -f, -m=2, --color, --no-color\n"
		"                    these are accepted, and change nothing\n\n"
		"Counts are per interval, which is 1 s by default. Columns that the machine lacks are left out.\n"
		"Without the module, so are memory, links, energy and package C-states.\n",
	.flags = flags,
	.choose_views = choose_views,
	.default_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
};
