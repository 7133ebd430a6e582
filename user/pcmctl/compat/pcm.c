// SPDX-License-Identifier: GPL-2.0-only
/* pcm: cores, sockets and the system, from the cpu view and what the module adds to it. */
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
	MILLIONS, /* this and the next two are per interval */
	BILLIONS,
	JOULES,
	WHOLE_PERCENT, /* with its sign */
};

/* A list of them ends with a NULL metric. */
struct figure {
	const char *metric, *heading;
	enum style style;
};

/* clang-format off */
static const struct figure base[] = {
	{ "exec", "EXEC", PLAIN }, { "ipc", "IPC", PLAIN }, { "freq", "FREQ", PLAIN },
	{ "afreq", "AFREQ", PLAIN }, { "cfreq", "CFREQ", PLAIN },
	{ "l3_misses", "L3MISS", MILLIONS }, { "l2_misses", "L2MISS", MILLIONS },
	{ "l3_hit_ratio", "L3HIT", PLAIN }, { "l2_hit_ratio", "L2HIT", PLAIN },
	{ "l3_mpi", "L3MPI", PLAIN }, { "l2_mpi", "L2MPI", PLAIN }, { 0 },
}, memory[] = {
	{ "memory_read", "READ", BILLIONS }, { "memory_write", "WRITE", BILLIONS }, { 0 },
}, temperature[] = {
	{ HEADROOM_METRIC, "TEMP", PLAIN }, { 0 },
}, tail[] = {
	{ "instructions", "INST", MILLIONS }, { "active_cycles", "ACYC", MILLIONS },
	{ "time_ticks", "TIME(ticks)", MILLIONS },
	{ "phys_ipc", "PhysIPC", PLAIN }, { "phys_ipc_percent", "PhysIPC%", PLAIN },
	{ "inst_nom", "INSTnom", PLAIN }, { "inst_nom_percent", "INSTnom%", PLAIN }, { 0 },
}, upi_totals[] = {
	{ "upi_data_in", "TotalUPIin", MILLIONS }, { "upi_to_memory", "UPItoMC", PLAIN },
	{ "upi_traffic_out", "TotalUPIout", MILLIONS }, { 0 },
}, qpi_totals[] = {
	{ "upi_data_in", "TotalQPIin", MILLIONS }, { "upi_to_memory", "QPItoMC", PLAIN },
	{ "upi_traffic_out", "TotalQPIout", MILLIONS }, { 0 },
}, links_in[] = {
	{ "upi_data_in", "dataIn", MILLIONS },
	{ "upi_in_utilisation", "dataIn (percent)", WHOLE_PERCENT }, { 0 },
}, links_out[] = {
	{ "upi_traffic_out", "trafficOut", MILLIONS },
	{ "upi_out_utilisation", "trafficOut (percent)", WHOLE_PERCENT }, { 0 },
}, core_states[] = {
	{ "core_c0", "C0res%", PERCENT }, { "core_c1", "C1res%", PERCENT },
	{ "core_c3", "C3res%", PERCENT }, { "core_c6", "C6res%", PERCENT },
	{ "core_c7", "C7res%", PERCENT }, { 0 },
}, package_states[] = {
	{ "package_c0", "C0res%", PERCENT }, { "package_c2", "C2res%", PERCENT },
	{ "package_c3", "C3res%", PERCENT }, { "package_c6", "C6res%", PERCENT },
	{ "package_c7", "C7res%", PERCENT }, { "package_c8", "C8res%", PERCENT },
	{ "package_c10", "C10res%", PERCENT }, { 0 },
}, energies[] = {
	{ "package_energy", "Proc Energy (Joules)", JOULES },
	{ "pp0_energy", "Power Plane 0 Energy (Joules)", JOULES },
	{ "pp1_energy", "Power Plane 1 Energy (Joules)", JOULES },
	{ "dram_energy", "DRAM Energy (Joules)", JOULES }, { 0 },
}, screen[] = {
	{ "util", "UTIL", PLAIN }, { "ipc", "IPC", PLAIN }, { "cfreq", "CFREQ", PLAIN },
	{ "l3_misses", "L3MISS", MILLIONS }, { "l2_misses", "L2MISS", MILLIONS },
	{ "l3_hit_ratio", "L3HIT", PLAIN }, { "l2_hit_ratio", "L2HIT", PLAIN },
	{ "l3_mpi", "L3MPI", PLAIN }, { "l2_mpi", "L2MPI", PLAIN },
	{ HEADROOM_METRIC, "TEMP", PLAIN }, { 0 },
};
/* clang-format on */

static const char *chosen_cores; /* the list after -yc, or NULL for all */

/* One sample's output. CSV makes its three lines side by side; the screen has only the last. */
struct sheet {
	struct pcm_run *run;
	const struct frame *frame;
	struct text groups, headings, *values;
	char group[NAME_SIZE]; /* of the last figure on the screen */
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

static double value_of(const struct sheet *sheet, const struct row *row,
		       const struct figure *figure)
{
	static const double factors[] = {
		[PLAIN] = 1,	   [PERCENT] = 100, [MILLIONS] = 1e-6,
		[BILLIONS] = 1e-9, [JOULES] = 1,    [WHOLE_PERCENT] = 100
	};
	double value = pcm_value(sheet->run, sheet->frame, row, figure->metric);

	if (figure->style >= MILLIONS && figure->style <= JOULES)
		value = pcm_per_interval(sheet->run, sheet->frame, value);
	return value * factors[figure->style];
}

/* On the screen, a group is a paragraph. */
static void add_screen_heading(struct sheet *sheet, const char *group, const char *heading)
{
	struct text *text = sheet->values;
	bool same = strcmp(sheet->group, group) == 0;

	if (!same || text->length - sheet->line_start + strlen(heading) + 12 > LINE_WIDTH) {
		text_char(text, '\n');
		sheet->line_start = text->length;
		text_printf(text, " %s%s", same ? "" : group, same ? "" : ":");
	}
	snprintf(sheet->group, sizeof(sheet->group), "%s", group);
	text_printf(text, "  %s ", heading);
}

static void add_figure(struct sheet *sheet, const char *group, const char *heading,
		       const struct row *row, const struct figure *figure)
{
	bool csv = sheet->run->flags & PCM_CSV;
	double value;

	if (!has_figure(sheet->frame, row, figure))
		return;
	if (!csv) {
		add_screen_heading(sheet, group, heading);
	} else if (!sheet->run->writer.frames) {
		text_printf(&sheet->groups, "%s,", group);
		text_printf(&sheet->headings, "%s,", heading);
	}
	value = value_of(sheet, row, figure);
	if (isnan(value))
		text_add(sheet->values, csv ? "" : "n/a");
	else if (figure->style == WHOLE_PERCENT)
		text_printf(sheet->values, "%d%%", (int)value);
	else
		text_number(sheet->values, value, csv ? 6 : 2);
	text_add(sheet->values, csv ? "," : "");
}

static void add_figures(struct sheet *sheet, const char *group, const struct row *row,
			const struct figure *figures)
{
	for (; figures->metric; figures++)
		add_figure(sheet, group, figures->heading, row, figures);
}

/* A lone socket's links lead nowhere. */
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

static void add_system(struct sheet *sheet)
{
	const struct row *row = sheet->frame->rows[0];

	if (sheet->run->flags & PCM_CSV)
		add_figures(sheet, "System", row, base);
	add_figures(sheet, "System", row, memory);
	add_figures(sheet, "System", row, tail);
	if (has_links(sheet->frame))
		add_figures(sheet, "System", row, link_totals(sheet->frame));
	add_figures(sheet, "System Core C-States", row, core_states);
	add_figures(sheet, "System Pack C-States", row, package_states);
	add_figures(sheet, "System", row, energies);
}

static void add_socket(struct sheet *sheet, const struct row *row)
{
	bool csv = sheet->run->flags & PCM_CSV;
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "Socket %d", row->socket);
	if (csv)
		add_figures(sheet, group, row, base);
	add_figures(sheet, group, row, memory);
	if (csv) {
		add_figures(sheet, group, row, temperature);
		add_figures(sheet, group, row, tail);
	}
}

static void add_links(struct sheet *sheet, const struct row *socket, const struct figure *figure)
{
	char group[NAME_SIZE], heading[sizeof(socket->name)];

	for (; figure->metric && has_links(sheet->frame); figure++) {
		snprintf(group, sizeof(group), "SKT%d%s", socket->socket, figure->heading);
		for_each_row(sheet->frame, link) {
			if (link->parent != socket || !row_is(link, PCMON_SCOPE_LINK))
				continue;
			for (size_t i = 0; i < sizeof(heading); i++)
				heading[i] = (char)toupper(link->name[i]);
			add_figure(sheet, group, heading, link, figure);
		}
	}
}

static void add_links_in(struct sheet *sheet, const struct row *socket)
{
	add_links(sheet, socket, links_in);
}

static void add_links_out(struct sheet *sheet, const struct row *socket)
{
	add_links(sheet, socket, links_out);
}

static void add_states(struct sheet *sheet, const struct row *socket)
{
	char group[NAME_SIZE];

	snprintf(group, sizeof(group), "SKT%d Core C-State", socket->socket);
	add_figures(sheet, group, socket, core_states);
	snprintf(group, sizeof(group), "SKT%d Package C-State", socket->socket);
	add_figures(sheet, group, socket, package_states);
}

static void add_sockets(struct sheet *sheet)
{
	static void (*const passes[])(struct sheet * sheet,
				      const struct row *socket) = { add_socket, add_links_in,
								    add_links_out, add_states };
	char heading[NAME_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(passes); i++)
		for_each_row(sheet->frame, row)
			if (row_is(row, PCMON_SCOPE_SOCKET))
				passes[i](sheet, row);
	for (const struct figure *energy = energies; energy->metric; energy++) {
		for_each_row(sheet->frame, row) {
			snprintf(heading, sizeof(heading), "SKT%d", row->socket);
			if (row_is(row, PCMON_SCOPE_SOCKET))
				add_figure(sheet, energy->heading, heading, row, energy);
		}
	}
}

/* PCM lists them by number, across the sockets. Returns the first for NULL, and NULL at the end. */
static const struct row *next_core(const struct sheet *sheet, const struct row *last)
{
	long after = last ? (long)row_number(last) : -1, least = LONG_MAX;
	const struct row *found = NULL;

	for_each_row(sheet->frame, row) {
		long number = row_is_cpu(row) ? (long)row_number(row) : -1;

		if (number > after && number < least &&
		    (!chosen_cores || cpu_list_has(chosen_cores, number))) {
			least = number;
			found = row;
		}
	}
	return sheet->run->flags & NO_CORES ? NULL : found;
}

static void add_cores(struct sheet *sheet)
{
	char group[NAME_SIZE];

	for (const struct row *row = next_core(sheet, NULL); row; row = next_core(sheet, row)) {
		snprintf(group, sizeof(group), "Core%u (Socket %d)", row_number(row), row->socket);
		add_figures(sheet, group, row, base);
		add_figures(sheet, group, row, core_states);
		add_figures(sheet, group, row, temperature);
		add_figures(sheet, group, row, tail);
	}
}

static void add_screen_line(struct sheet *sheet, const struct row *row)
{
	for (const struct figure *figure = screen; figure->metric; figure++) {
		double value =
			has_figure(sheet->frame, row, figure) ? value_of(sheet, row, figure) : NAN;

		if (figure->style == MILLIONS || isnan(value))
			pcm_add_scaled(sheet->values, value * 1e6, SCREEN_CELL);
		else
			text_printf(sheet->values, "%*.*f", SCREEN_CELL,
				    strstr(figure->heading, "MPI") ? 4 : 2, value);
	}
	text_char(sheet->values, '\n');
}

static void add_screen_table(struct sheet *sheet)
{
	struct text *text = sheet->values;

	text_add(text, " Core (SKT)");
	for (const struct figure *figure = screen; figure->metric; figure++)
		text_printf(text, " |%*s", SCREEN_CELL - 2, figure->heading);
	text_char(text, '\n');
	for (const struct row *row = next_core(sheet, NULL); row; row = next_core(sheet, row)) {
		text_printf(text, " %4u %4d ", row_number(row), row->socket);
		add_screen_line(sheet, row);
	}
	for_each_row(sheet->frame, row) {
		if (row_is(row, PCMON_SCOPE_SOCKET) && !(sheet->run->flags & NO_SOCKETS)) {
			text_printf(text, " SKT  %4d ", row->socket);
			add_screen_line(sheet, row);
		}
	}
	if (!(sheet->run->flags & NO_SYSTEM)) {
		text_add(text, " TOTAL   * ");
		add_screen_line(sheet, sheet->frame->rows[0]);
	}
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct text values = { 0 };
	struct sheet sheet = { .run = run, .frame = frame, .values = &values };
	bool csv = run->flags & PCM_CSV;

	if (csv) {
		pcm_add_date_and_time(&values, frame->unix_ns, ",");
		text_char(&values, ',');
	} else {
		add_screen_table(&sheet);
	}
	if (!(run->flags & NO_SYSTEM))
		add_system(&sheet);
	if (!(run->flags & NO_SOCKETS))
		add_sockets(&sheet);
	if (csv)
		add_cores(&sheet);
	if (csv && !run->writer.frames)
		text_printf(text, "System,System,%s\nDate,Time,%s\n", text_string(&sheet.groups),
			    text_string(&sheet.headings));
	text_printf(text, "%s\n%s", text_string(&values), csv ? "" : "\n");
	text_free(&sheet.groups);
	text_free(&sheet.headings);
	text_free(&values);
}

static const char *choose_views(struct pcmon_metric *const *catalogue)
{
	static const struct {
		const char *view, *sign; /* a metric that the module has if it has the view */
	} extras[] = {
		{ "memory", "memory_read" },
		{ "upi", "upi_traffic_out" },
		{ "power", "package_energy" },
	};
	static char names[NAME_SIZE];
	int length = snprintf(names, sizeof(names), "cpu");

	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		if (pcmon_metric_find(catalogue, extras[i].sign))
			length += snprintf(names + length, sizeof(names) - length, ",%s",
					   extras[i].view);
	return names;
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	static const struct figure *const lists[] = { base,	 memory,      temperature,
						      tail,	 upi_totals,  links_in,
						      links_out, core_states, package_states,
						      screen };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct figure *figure = lists[i]; figure->metric; figure++)
			pcm_want(run, figure->metric);
	for (const struct figure *energy = energies; energy->metric; energy++)
		if (pcmon_metric_find(catalogue, energy->metric))
			pcm_want(run, energy->metric);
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

static int take_version(struct pcm_run *run UNUSED, const char *version)
{
	return strcmp(version, "2") == 0 ? 0 : fail_usage("only -m=2 is supported");
}

static const struct pcm_flag flags[] = {
	{ "nc", NO_CORES, NULL },
	{ "-nocores", NO_CORES, NULL },
	{ "ns", NO_SOCKETS, NULL },
	{ "-nosockets", NO_SOCKETS, NULL },
	{ "nsys", NO_SYSTEM, NULL },
	{ "-nosystem", NO_SYSTEM, NULL },
	{ "yc", 0, take_cores },
	{ "-yescores", 0, take_cores },
	/* Nothing needs a reset, and output is always flushed and plain. */
	{ "r", 0, NULL },
	{ "-reset", 0, NULL },
	{ "f", 0, NULL },
	{ "m=", 0, take_version },
	{ "-color", 0, NULL },
	{ "-no-color", 0, NULL },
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
		"                    accepted, and change nothing\n\n"
		"Figures are per interval, by default 1 s. Columns that the machine lacks are left out, and\n"
		"without the module so are memory, links, energy and package C-states.\n",
	.flags = flags,
	.choose_views = choose_views,
	.default_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
};
