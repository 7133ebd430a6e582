// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the screen form of PCM's program pcm. Scripts grep its lines and count their fields, so
 * the labels and the spacing are PCM's, even where a cell does not line up with its heading.
 */
#include <math.h>

#include "cells.h"
#include "pcm_core.h"
#include "util/parse.h"

#define RULE_WIDTH 111
#define BAR_WIDTH 80
#define DIE_WIDTH 7
#define NOT_AVAILABLE "N/A"
#define PLAIN_COLOUR "\033[0m"

/**
 * struct screen_column - one column of a table; a list of them ends with a NULL metric
 * @figure: Its value. The heading includes its padding. Without one, only the legend has a line.
 * @legend: Its line in the legend, or NULL.
 * @legend_with: If it has a metric, the legend has that line only if this figure is shown too.
 * @only_with: It is shown only if the run's EXEC_AND_FREQ flag is set (1) or clear (-1).
 * @sockets_only: The line of the system's sums has no cell for it.
 * @gap: The number of spaces before a cell.
 * @width: The least width of a cell.
 * @decimals: The decimals of a cell.
 */
struct screen_column {
	struct pcm_figure figure;
	const char *legend;
	struct pcm_figure legend_with;
	int only_with;
	bool sockets_only;
	int gap, width, decimals;
};

#define COLUMN(from, title, how, before, least, after_point)                             \
	.figure.metric = (from), .figure.heading = (title), .figure.style = STYLE_##how, \
	.gap = (before), .width = (least), .decimals = (after_point)

/* clang-format off */
static const struct screen_column core_columns[] = {
	{ COLUMN("util", " UTIL |", PLAIN, 5, 4, 2), .only_with = -1,
	  .legend = " UTIL  : the share of the time that the CPU was not halted, from 0 to 1" },
	{ COLUMN("exec", " EXEC |", PLAIN, 5, 4, 2), .only_with = 1,
	  .legend = " EXEC  : instructions in each tick of the TSC" },
	{ COLUMN("ipc", " IPC  |", PLAIN, 3, 4, 2),
	  .legend = " IPC   : instructions in each active cycle" },
	{ COLUMN("cfreq", " CFREQ |", PLAIN, 4, 4, 2), .only_with = -1,
	  .legend = " CFREQ : the clock while active, in GHz" },
	{ COLUMN("freq", " FREQ  |", PLAIN, 3, 4, 2), .only_with = 1,
	  .legend = " FREQ  : the clock as a multiple of the TSC's, with halted time as zero" },
	{ COLUMN("afreq", " AFREQ |", PLAIN, 4, 4, 2), .only_with = 1,
	  .legend = " AFREQ : the clock while active, as a multiple of the TSC's" },
	{ COLUMN("l3_misses", " L3MISS |", MILLIONS, 4, 6, 0), .figure.trait = HAS_CORE_BASICS,
	  .legend = " L3MISS: misses of the L3 cache" },
	{ COLUMN("l2_misses", " L2MISS |", MILLIONS, 3, 6, 0), .figure.trait = HAS_CORE_BASICS,
	  .legend = " L2MISS: misses of the L2 cache",
	  .legend_with = { .metric = "l2_hit_ratio", .trait = HAS_L2_HITS } },
	{ COLUMN("l3_hit_ratio", " L3HIT |", PLAIN, 4, 4, 2), .figure.trait = HAS_CORE_BASICS,
	  .legend = " L3HIT : the share of the L3's lookups that hit, from 0 to 1" },
	{ COLUMN("l2_hit_ratio", " L2HIT |", PLAIN, 4, 4, 2), .figure.trait = HAS_L2_HITS,
	  .legend = " L2HIT : the share of the L2's lookups that hit, from 0 to 1" },
	{ COLUMN("l3_mpi", " L3MPI |", PLAIN, 2, 6, 4), .figure.trait = HAS_CORE_BASICS,
	  .legend = " L3MPI : L3 misses for each instruction" },
	{ COLUMN("l2_mpi", " L2MPI | ", PLAIN, 2, 6, 4), .figure.trait = HAS_CORE_BASICS,
	  .legend = " L2MPI : L2 misses for each instruction" },
	{ .figure.metric = NULL },
};

static const struct screen_column monitoring_columns[] = {
	{ COLUMN(OCCUPANCY_METRIC, "  L3OCC |", KIBIBYTES, 3, 6, 0), .figure.trait = HAS_OCCUPANCY,
	  .legend = " L3OCC : KiB of the L3 cache in use" },
	{ COLUMN(LOCAL_TRAFFIC_METRIC, "   LMB  |", MEBIBYTES, 3, 6, 0), .figure.trait = HAS_LOCAL_BANDWIDTH,
	  .legend = " LMB   : MiB of the cores' traffic with local memory" },
	{ COLUMN(REMOTE_TRAFFIC_METRIC, "   RMB  |", MEBIBYTES, 3, 6, 0), .figure.trait = HAS_REMOTE_BANDWIDTH,
	  .legend = " RMB   : MiB of the cores' traffic with remote memory" },
	{ .figure.metric = NULL },
};

static const struct screen_column temperature = { COLUMN(HEADROOM_METRIC, " TEMP", PLAIN, 5, 2, 0) };

static const struct screen_column socket_columns[] = {
	{ COLUMN("memory_read", "  READ |", BILLIONS, 4, 5, 2), .figure.less = "hbm_read",
	  .figure.trait = HAS_MEMORY, .legend = " READ  : gigabytes read from DRAM" },
	{ COLUMN("memory_write", "  WRITE |", BILLIONS, 4, 5, 2), .figure.less = "hbm_write",
	  .figure.trait = HAS_MEMORY, .legend = " WRITE : gigabytes written to DRAM" },
	{ COLUMN(LOCAL_SHARE_METRIC, " LOCAL |", WHOLE_PERCENT, 2, 3, 0), .figure.trait = HAS_LOCAL,
	  .legend = " LOCAL : the share of the requests to a socket's memory that came from that socket" },
	{ .figure = { .metric = MISS_LATENCY_METRIC, .trait = HAS_MISS_LATENCY },
	  .legend = "LLCRDMISSLAT: the mean time that the cache takes for a core's read that misses" },
	{ COLUMN("pmem_read", " PMM RD |", BILLIONS, 5, 5, 2), .figure.trait = HAS_PERSISTENT,
	  .legend = " PMM RD : gigabytes read from persistent memory" },
	{ COLUMN("pmem_write", " PMM WR |", BILLIONS, 5, 5, 2), .figure.trait = HAS_PERSISTENT,
	  .legend = " PMM WR : gigabytes written to persistent memory" },
	{ COLUMN("hbm_read", " HBM READ |", BILLIONS, 3, 11, 2), .sockets_only = true,
	  .legend = " HBM READ  : gigabytes read from HBM" },
	{ COLUMN("hbm_write", " HBM WRITE |", BILLIONS, 4, 11, 2), .sockets_only = true,
	  .legend = " HBM WRITE : gigabytes written to HBM" },
	{ COLUMN("package_energy", " CPU energy |", JOULES, 5, 6, 2) },
	{ COLUMN("pp0_energy", " PP0 energy |", JOULES, 5, 6, 2), .figure.trait = HAS_POWER_PLANES },
	{ COLUMN("pp1_energy", " PP1 energy |", JOULES, 5, 6, 2), .figure.trait = HAS_POWER_PLANES },
	{ COLUMN("dram_energy", " DIMM energy |", JOULES, 5, 6, 2) },
	{ COLUMN(MISS_LATENCY_METRIC, " LLCRDMISSLAT (ns)|", PLAIN, 9, 6, 2),
	  .figure.trait = HAS_MISS_LATENCY },
	{ COLUMN("uncore_frequency", " UncFREQ (Ghz)|", PLAIN, 13, 4, 2),
	  .figure.trait = HAS_UNCORE_CLOCK },
	{ .figure.metric = NULL },
};
/* clang-format on */

struct screen {
	struct pcm_run *run;
	const struct frame *frame;
	const struct row *system;
	struct text *text;
	unsigned int colours_used; /* since the last reset */
};

static void next_colour(struct screen *screen)
{
	static const int colours[] = { 32, 33, 35, 36 }; /* green, yellow, magenta and cyan */

	if (screen->run->flags & COLOUR)
		text_printf(screen->text, "\033[0;%dm",
			    colours[screen->colours_used++ % ARRAY_SIZE(colours)]);
}

/* The colour is reset before the newline, so that every line starts with its label. */
static void end_line(struct screen *screen)
{
	text_add(screen->text, screen->colours_used ? PLAIN_COLOUR "\n" : "\n");
	screen->colours_used = 0;
}

static void add_rule(struct screen *screen)
{
	memset(text_extend(screen->text, RULE_WIDTH), '-', RULE_WIDTH);
	end_line(screen);
}

static bool has(const struct screen *screen, const struct pcm_figure *figure)
{
	return pcm_has_figure(screen->run, screen->frame, screen->system, figure);
}

static double value_of(const struct screen *screen, const struct row *row,
		       const struct pcm_figure *figure)
{
	return pcm_figure_value(screen->run, screen->frame, row, figure);
}

/* Every missing value is one word, so that the fields after it keep their positions. */
static void add_number(struct screen *screen, double value, int width, int decimals)
{
	if (isnan(value))
		text_printf(screen->text, "%*s", width, NOT_AVAILABLE);
	else
		text_printf(screen->text, "%*.*f", width, decimals, value);
}

/* Adds a count per interval in the style of "1986 M". */
static void add_count(struct screen *screen, const struct row *row, const char *metric)
{
	double count = pcm_per_interval(screen->run, screen->frame,
					pcm_value(screen->run, screen->frame, row, metric));

	if (isnan(count))
		text_add(screen->text, " " NOT_AVAILABLE "  ");
	else
		pcm_add_scaled(screen->text, count, strlen("1986 M"));
}

static bool is_shown(const struct screen *screen, const struct screen_column *column)
{
	return column->only_with != (screen->run->flags & EXEC_AND_FREQ ? -1 : 1) &&
	       has(screen, &column->figure);
}

#define for_each_column(screen, columns, column)                                        \
	for (const struct screen_column *(column) = (columns); (column)->figure.metric; \
	     (column)++)                                                                \
		if (is_shown(screen, column))

static void add_legend(struct screen *screen, const struct screen_column *columns)
{
	for_each_column(screen, columns, column)
		if (column->legend &&
		    (!column->legend_with.metric || has(screen, &column->legend_with)))
			text_printf(screen->text, "%s\n", column->legend);
}

static void add_headings(struct screen *screen, const struct screen_column *columns)
{
	for_each_column(screen, columns, column) {
		if (!column->figure.heading)
			continue;
		next_colour(screen);
		text_add(screen->text, column->figure.heading);
	}
}

static void add_cell(struct screen *screen, const struct row *row,
		     const struct screen_column *column)
{
	double value = value_of(screen, row, &column->figure);

	next_colour(screen);
	text_printf(screen->text, "%*s", column->gap, "");
	if (column->figure.style == STYLE_MILLIONS) {
		add_count(screen, row, column->figure.metric);
	} else if (column->figure.style == STYLE_WHOLE_PERCENT) {
		add_number(screen, trunc(value), column->width, 0);
		text_add(screen->text, " %");
	} else {
		add_number(screen, value, column->width, column->decimals);
	}
}

static void add_cells(struct screen *screen, const struct row *row,
		      const struct screen_column *columns)
{
	for_each_column(screen, columns, column)
		if (column->figure.heading && (row->parent || !column->sockets_only))
			add_cell(screen, row, column);
}

static void add_core_line(struct screen *screen, const struct row *row)
{
	add_cells(screen, row, core_columns);
	add_cells(screen, row, monitoring_columns);
	add_cell(screen, row, &temperature);
	end_line(screen);
}

static void add_core_table(struct screen *screen)
{
	const struct frame *frame = screen->frame;
	struct text *text = screen->text;
	uint32_t flags = screen->run->flags;

	text_add(text, " Core (SKT) |");
	add_headings(screen, core_columns);
	add_headings(screen, monitoring_columns);
	next_colour(screen);
	text_add(text, temperature.figure.heading);
	end_line(screen);
	end_line(screen);
	for (const struct row *row = NULL; (row = pcm_next_core(screen->run, frame, row));) {
		text_printf(text, " %3u   %2d", row_number(row), row->socket);
		add_core_line(screen, row);
	}
	if (flags & DIES)
		add_rule(screen);
	for_each_row(frame, row) {
		if (row_is_die(row)) {
			text_printf(text, " SKT %2d.%u", row->socket, row_number(row));
			add_core_line(screen, row);
		}
	}
	if (!(flags & NO_SOCKETS))
		add_rule(screen);
	for_each_row(frame, row) {
		if (row_is(row, PCMON_SCOPE_SOCKET) && !(flags & NO_SOCKETS)) {
			text_printf(text, " SKT   %2d", row->socket);
			add_core_line(screen, row);
		}
	}
	add_rule(screen);
}

/* Returns the number of the state whose heading is, for example, "C6res%". */
static unsigned int state_number(const struct pcm_figure *state)
{
	return strtoul(state->heading + 1, NULL, 10);
}

static void add_residencies(struct screen *screen, const struct pcm_figure *states)
{
	for (const struct pcm_figure *state = states; state->metric; state++) {
		if (!has(screen, state))
			continue;
		next_colour(screen);
		text_printf(screen->text, " C%u%s: ", state_number(state),
			    state == pcm_core_states ? " (active,non-halted)" : "");
		add_number(screen, value_of(screen, screen->system, state), 0, 2);
		text_add(screen->text, " %;");
	}
	end_line(screen);
}

static void add_border(struct text *text, size_t indent, const char *left, size_t width,
		       const char *right)
{
	text_printf(text, "%*s%s", (int)indent, "", left);
	while (width--)
		text_add(text, "─");
	text_printf(text, "%s\n", right);
}

/* Draws a box in which each figure is a run of its character in @fills. */
static void add_bar(struct screen *screen, const char *label, const struct pcm_figure *figure,
		    const char *fills)
{
	struct text bar = { 0 };

	for (; figure->metric; figure++, fills++) {
		double percent = has(screen, figure) ? value_of(screen, screen->system, figure) : 0;
		size_t width = percent > 0 ? lround(fmin(percent, 100) * BAR_WIDTH / 100) : 0;

		memset(text_extend(&bar, width), *fills, width);
	}
	add_border(screen->text, strlen(label), "┌", bar.length, "┐");
	text_printf(screen->text, "%s│%s│\n", label, text_string(&bar));
	add_border(screen->text, strlen(label), "└", bar.length, "┘");
	text_free(&bar);
}

/* Adds each figure's whole percentage after its label. */
static void add_shares(struct screen *screen, const struct pcm_figure *figure,
		       const char *const *labels)
{
	for (; figure->metric; figure++, labels++) {
		text_add(screen->text, *labels);
		add_number(screen, trunc(value_of(screen, screen->system, figure)), 0, 0);
		text_add(screen->text, " %");
	}
}

static void add_top_down(struct screen *screen)
{
	static const char *const labels[] = { "Frontend bound: ", ", bad Speculation: ",
					      ", Backend bound: ", ", Retiring: " };
	static const char *const part_labels[] = {
		"Frontend (fetch latency: ",
		", fetch bandwidth: ",
		")\n                  bad Speculation (branch misprediction: ",
		", machine clears: ",
		")\n                  Backend (buffer/cache/memory: ",
		", core: ",
		")\n                  Retiring (heavy operations: ",
		", light operations: ",
	};

	text_add(screen->text, " Pipeline stalls: ");
	if (has(screen, pcm_top_down_parts)) {
		add_shares(screen, pcm_top_down_parts, part_labels);
		text_char(screen->text, ')');
	} else {
		add_shares(screen, pcm_top_down, labels);
	}
	end_line(screen);
	add_bar(screen, " Pipeline stall distribution ", pcm_top_down, "FSBR");
	end_line(screen);
}

/* Unlike the CSV, the screen has this only on a machine that counts it. */
static void add_system_energy(struct screen *screen)
{
	if (!has(screen, &(struct pcm_figure){ .metric = pcm_system_energy->metric }))
		return;
	text_add(screen->text, " SYS energy: ");
	add_number(screen, value_of(screen, screen->system, pcm_system_energy), 0, 2);
	text_add(screen->text, " J;");
}

static void add_system(struct screen *screen)
{
	struct text *text = screen->text;

	text_add(text, " TOTAL  *");
	add_core_line(screen, screen->system);
	text_add(text, "\n Instructions retired: ");
	add_count(screen, screen->system, "instructions");
	text_add(text, " ; Active cycles: ");
	add_count(screen, screen->system, "active_cycles");
	text_add(text, " ; Time (TSC): ");
	add_count(screen, screen->system, "time_ticks");
	text_add(text, "ticks;");
	add_system_energy(screen);
	text_add(text, "\n\n Core C-state residencies:");
	add_residencies(screen, pcm_core_states);
	text_add(text, " Package C-state residencies: ");
	add_residencies(screen, pcm_package_states);
	add_bar(screen, " Core    C-state distribution", pcm_core_states, "01367");
	add_bar(screen, " Package C-state distribution", pcm_package_states, "0234678a");
	if (has(screen, pcm_top_down))
		add_top_down(screen);
}

#define for_each_link(frame, socket, link) \
	for_each_row(frame, link)          \
		if ((link)->parent == (socket) && row_is(link, PCMON_SCOPE_LINK))

static void add_link_headings(struct screen *screen)
{
	const char *kind = pcm_link_kind(screen->frame);
	const struct row *socket = NULL;

	for_each_row(screen->frame, row)
		if (!socket && row_is(row, PCMON_SCOPE_LINK))
			socket = row->parent;
	text_add(screen->text, "              ");
	for_each_link(screen->frame, socket, link)
		text_printf(screen->text, " %s%u    ", kind, row_number(link));
	text_add(screen->text, "| ");
	for_each_link(screen->frame, socket, link)
		text_printf(screen->text, " %s%u  ", kind, row_number(link));
	end_line(screen);
	add_rule(screen);
}

static void add_link_line(struct screen *screen, const struct row *socket,
			  const struct pcm_figure *bytes, const struct pcm_figure *share)
{
	text_printf(screen->text, " SKT   %2d     ", socket->socket);
	for_each_link(screen->frame, socket, link) {
		add_count(screen, link, bytes->metric);
		text_add(screen->text, "   ");
	}
	text_add(screen->text, "|  ");
	for_each_link(screen->frame, socket, link) {
		double percent = value_of(screen, link, share);

		add_number(screen, trunc(percent), 3, 0);
		text_add(screen->text, isnan(percent) ? "    " : "%   ");
	}
	end_line(screen);
}

/* @figures has the bytes, and then the utilisation. */
static void add_link_table(struct screen *screen, const struct pcm_figure *figures)
{
	add_link_headings(screen);
	for_each_row(screen->frame, row)
		if (row_is(row, PCMON_SCOPE_SOCKET))
			add_link_line(screen, row, &figures[0], &figures[1]);
}

static void add_links(struct screen *screen)
{
	const char *kind = pcm_link_kind(screen->frame);
	bool links = pcm_has_links(screen->frame), sockets = !(screen->run->flags & NO_SOCKETS);
	bool incoming = links && has(screen, pcm_links_in),
	     system = !(screen->run->flags & NO_SYSTEM);
	struct text *text = screen->text;

	if (sockets && incoming) {
		text_printf(
			text,
			"Intel(r) %s data traffic estimation in bytes (data traffic coming to CPU/socket through %s links):\n\n",
			kind, kind);
		add_link_table(screen, pcm_links_in);
	}
	if (system)
		add_rule(screen);
	if (system && incoming) {
		text_printf(text, "Total %s incoming data traffic: ", kind);
		add_count(screen, screen->system, pcm_links_in->metric);
		text_printf(text, "     %s data traffic/Memory controller traffic: ", kind);
		add_number(screen,
			   pcm_value(screen->run, screen->frame, screen->system, "upi_to_memory"),
			   0, 2);
		end_line(screen);
	}
	if (sockets && links && has(screen, pcm_links_out)) {
		text_printf(
			text,
			"\nIntel(r) %s traffic estimation in bytes (data and non-data traffic outgoing from CPU/socket through %s links):\n\n",
			kind, kind);
		add_link_table(screen, pcm_links_out);
		add_rule(screen);
		text_printf(text, "Total %s outgoing data and non-data traffic: ", kind);
		add_count(screen, screen->system, pcm_links_out->metric);
		end_line(screen);
	}
}

/* A die's heading says what it holds, or else has its number. */
static void add_die_heading(struct screen *screen, unsigned int die)
{
	static const char *const labels[][2] = {
		{ "core", "COR" },
		{ "io", "IO" },
		{ "cache", "LLC" },
		{ "memory", "M" },
	};
	struct text name = { 0 };
	int before;

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (has_word(uncore_die_agents(pcm_dies(screen->run), die), labels[i][0]))
			text_add(&name, labels[i][1]);
	if (!name.length)
		text_printf(&name, "DIE%u", die);
	before = name.length < DIE_WIDTH ? (DIE_WIDTH - (int)name.length) / 2 : 0;
	next_colour(screen);
	text_printf(screen->text, "%*s%-*s ", before, "", DIE_WIDTH - before, text_string(&name));
	text_free(&name);
}

static void add_die_headings(struct screen *screen)
{
	if (!pcm_dies(screen->run)->per_socket)
		return;
	next_colour(screen);
	text_add(screen->text, " Unc(Ghz) ");
	for (unsigned int die = 0; die < pcm_dies(screen->run)->per_socket; die++)
		add_die_heading(screen, die);
	text_char(screen->text, '|');
}

static void add_die_clocks(struct screen *screen, const struct row *socket)
{
	for (unsigned int die = 0; die < pcm_dies(screen->run)->per_socket; die++) {
		next_colour(screen);
		text_printf(screen->text, "%*s", die ? 2 : 18, "");
		add_number(screen,
			   pcm_value(screen->run, screen->frame, socket, die_clock_metrics[die]), 4,
			   2);
		text_add(screen->text, "  ");
	}
}

static void add_socket_table(struct screen *screen)
{
	size_t sockets = 0;

	text_add(screen->text, "\nMEM (GB)->|");
	add_headings(screen, socket_columns);
	add_die_headings(screen);
	end_line(screen);
	add_rule(screen);
	for_each_row(screen->frame, row) {
		if (!row_is(row, PCMON_SCOPE_SOCKET))
			continue;
		sockets++;
		text_printf(screen->text, " SKT  %2d", row->socket);
		add_cells(screen, row, socket_columns);
		add_die_clocks(screen, row);
		end_line(screen);
	}
	add_rule(screen);
	if (sockets > 1) {
		text_add(screen->text, "       *");
		add_cells(screen, screen->system, socket_columns);
		end_line(screen);
	}
}

void pcm_print_screen(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	struct screen screen = {
		.run = run, .frame = frame, .system = frame->rows[0], .text = text
	};

	text_char(text, '\n');
	add_legend(&screen, core_columns);
	add_legend(&screen, socket_columns);
	add_legend(&screen, monitoring_columns);
	text_add(text, " TEMP  : degrees Celsius below the thermal limit\n"
		       " energy: joules in the interval\n\n\n");
	add_core_table(&screen);
	if (!(run->flags & NO_SYSTEM))
		add_system(&screen);
	add_links(&screen);
	if (!(run->flags & NO_SOCKETS))
		add_socket_table(&screen);
}
