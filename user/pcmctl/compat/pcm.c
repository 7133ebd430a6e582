// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's program pcm, which reports on each core, each socket and the whole system. The
 * figures come from the cpu view and, if the module is loaded, from the memory, upi and power
 * views. This file has the flags, and the pcm_core_ files have the output.
 */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "options.h"
#include "pcm_core.h"
#include "run.h"
#include "util/message.h"
#include "util/parse.h"
#include "util/program.h"

static struct pcm_core_layout layout;

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	if (run->flags & PCM_CSV)
		pcm_print_csv(run, frame, text);
	else
		pcm_print_screen(run, frame, text);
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
		{ .view = "power", .marker = "uncore_clock" },
	};
	static char names[48];
	int length = snprintf(names, sizeof(names), "cpu");

	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		if (pcmon_metric_find(catalogue, extras[i].marker))
			length += snprintf(names + length, sizeof(names) - length, ",%s",
					   extras[i].view);
	return names;
}

static void choose_colour(struct pcm_run *run)
{
	if (run->flags & NO_COLOUR)
		run->flags &= ~COLOUR;
	else if (isatty(STDOUT_FILENO) && !colour_is_unwanted())
		run->flags |= COLOUR;
}

static void request_figures(struct pcm_run *run, const struct pcm_figure *figure)
{
	for (; figure->metric; figure++)
		pcm_request_metric(run, figure->metric);
}

/* Adds the view of pcm's own figures, and requests those that have a column on this machine. */
static void request_own_view(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	static const struct pcm_figure *const lists[] = { pcm_cache_monitoring, pcm_memory_figures,
							  pcm_uncore_figures };
	struct columns columns = { 0 };

	run->loop.session.runtime_view = &pcm_view;
	view_make_columns(&pcm_view, catalogue, &columns);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct pcm_figure *figure = lists[i]; figure->metric; figure++)
			if (layout.traits & figure->trait && columns_find(&columns, figure->metric))
				text_add_item(&run->metrics, ",", figure->metric);
	columns_release(&columns);
	uncore_dies_find(&layout.dies, SYSFS_DEVICES);
	for (size_t i = 0; i < layout.dies.per_socket; i++)
		text_add_item(&run->metrics, ",", die_clock_metrics[i]);
}

static void request_energies(struct pcm_run *run, struct pcmon_metric *const *catalogue,
			     const struct pcm_figure *energy)
{
	for (; energy->metric; energy++)
		if (pcmon_metric_find(catalogue, energy->metric) &&
		    !(energy->trait & ~layout.traits))
			pcm_request_metric(run, energy->metric);
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	static const struct pcm_figure *const lists[] = {
		pcm_core_figures,  pcm_memory_figures, pcm_temperature,
		pcm_cycle_figures, pcm_upi_totals,     pcm_links_in,
		pcm_links_out,	   pcm_core_states,    pcm_package_states,
	};

	choose_colour(run);
	run->loop.session.filter.by_die = run->flags & DIES;
	pcm_request_metric(run, "util");
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		request_figures(run, lists[i]);
	/* As in PCM, there is no top-down analysis of one process. */
	if (!run->loop.session.filter.process) {
		request_figures(run, pcm_top_down);
		request_figures(run, pcm_top_down_parts);
	}
	layout.traits = pcm_core_choose_traits(run, catalogue);
	run->layout = &layout;
	if (layout.traits & HAS_UNCORE_CLOCK)
		pcm_request_metric(run, "uncore_frequency");
	request_energies(run, catalogue, pcm_energies);
	request_energies(run, catalogue, pcm_system_energy);
	request_own_view(run, catalogue);
	return 0;
}

static void release(void)
{
	uncore_dies_release(&layout.dies);
}

static int take_cores(struct pcm_run *run UNUSED, const char *list)
{
	layout.cores = list;
	return pcm_check_cores(list, true);
}

/* As in PCM, 0 or nothing means 2, and any other number means 1. */
static int take_version(struct pcm_run *run, const char *value)
{
	uint64_t version = 0;

	if (*value && !parse_unsigned(value, INT_MAX, &version))
		return fail_usage("-m= takes 1 or 2, not '%s'", value);
	run->flags &= ~EXEC_AND_FREQ;
	if (version != 0 && version != 2)
		run->flags |= EXEC_AND_FREQ;
	return 0;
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
	{ .name = "-die", .sets = DIES },
	{ .name = "pid", .take = pcm_take_process },
	{ .name = "m=", .take = take_version },
	{ .name = "-color", .sets = COLOUR },
	{ .name = "-no-color", .sets = NO_COLOUR },
	/*
	 * The rest change nothing: output is always flushed, and the kernel owns the core PMU, with its
	 * resets and its workarounds.
	 */
	{ .name = "f" },
	{ .name = "r" },
	{ .name = "reset" },
	{ .name = "-reset" },
	{ .name = "force-rtm-abort-mode" },
	{ .name = "-noJKTWA" },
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
		"  --die             add the sums of each die's cores\n"
		"  -pid PID          count the core events of this process and its threads only\n"
		"  -m=N              show UTIL and CFREQ (2, the default), or EXEC, FREQ and AFREQ (1)\n"
		"  --color, --no-color\n"
		"                    colour the columns, or do not (default: only on a terminal)\n"
		"  -r, -reset, --reset, -f, -force-rtm-abort-mode, --noJKTWA\n"
		"                    these are accepted, and change nothing\n\n"
		"Counts are per interval, which is 1 s by default. The columns are those that PCM has on the\n"
		"CPU, and are empty where pcmon has no value. Without access to the uncore, memory, links,\n"
		"energy and package C-states are left out. LOCAL and LLCRDMISSLAT need CAP_SYS_ADMIN.\n"
		"L3OCC, LMB and RMB need resctrl to be mounted.\n",
	.flags = flags,
	.choose_views = choose_views,
	.default_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
	.release = release,
};
