// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's pcm-memory: MB/s by channel, socket and system from the memory view, and ranks and
 * partial writes from raw events. This file has the flags, and chooses what to count.
 */
#include <errno.h>
#include <unistd.h>

#include "cpudb/memory_events.h"
#include "host/acpi.h"
#include "host/boxes.h"
#include "host/capability.h"
#include "box_events.h"
#include "cells.h"
#include "pcm_memory_layouts.h"
#include "run.h"
#include "util/message.h"
#include "util/parse.h"

#define DEFAULT_COLUMNS 2
#define LAST_RANK 7

static struct {
	enum memory_mode mode;
	struct memory_layout layout;
	struct box_events events;
} state;

static const char *const mode_flags[] = {
	[MEMORY_PMM] = "-pmm",
	[MEMORY_CACHED] = "-mm",
	[MEMORY_MIXED] = "-mixed",
};

static void request_event(struct pcm_run *run, const char *name, const char *box_type,
			  uint64_t config)
{
	box_events_request(&state.events, run, name,
			   &(struct pcmon_raw_event){ .box_type = box_type, .config = config });
}

static int prepare_ranks(struct pcm_run *run, const struct cpudb_memory_events *events)
{
	if (state.mode != MEMORY_PARTIAL)
		return fail_usage("-rank= cannot be combined with %s", mode_flags[state.mode]);
	if (run->flags & MEMORY_NO_CHANNELS)
		return fail_usage("-rank= shows only channels, so it cannot be combined with -nc");
	if (!events->all_banks) {
		/* PCM also runs here. The reads are counted only to give the frame its channels. */
		pcm_explain(run, "only Ivy Bridge to Cooper Lake count the traffic of a rank");
		pcm_request_metric(run, "memory_read");
		return 0;
	}
	for (size_t i = 0; i < state.layout.rank_count; i++) {
		const struct memory_rank *rank = &state.layout.ranks[i];

		request_event(run, rank->metrics[0], "imc",
			      cpudb_rank_event(events, rank->number, false));
		request_event(run, rank->metrics[1], "imc",
			      cpudb_rank_event(events, rank->number, true));
	}
	return 0;
}

/* Refuses a flag for figures that would all be unknown. By default, they are left empty. */
static int explain_unknown_persistent(struct pcm_run *run)
{
	if (state.mode != MEMORY_DEFAULT)
		return fail(
			"%s needs the counters of persistent memory, which this machine may have and pcmon has not found; use -partial",
			mode_flags[state.mode]);
	pcm_explain(run,
		    "pcmon has found no counters of persistent memory, so the sums are of DRAM");
	return 0;
}

static bool machine_has_box(const char *type)
{
	struct pcmon_topology *topology = fetch_boxes();
	bool found = has_box(topology, type);

	pcmon_topology_free(topology);
	return found;
}

static void prepare_near_memory(struct pcm_run *run, const struct cpudb_memory_events *events)
{
	const struct memory_figures *figures = &state.layout.figures;
	const struct cpudb_tag_checks *checks = events->tag_checks;
	bool by_controller = memory_figures_use(figures, FROM_CONTROLLER_HITS);

	if (!memory_figures_use(figures, FROM_MISSES | FROM_CONTROLLER_HITS))
		return;
	if (!is_administrator()) {
		pcm_explain(run, "counting the hits and misses in near memory needs CAP_SYS_ADMIN");
		return;
	}
	if (!machine_has_box(by_controller ? "m2m" : checks->box_type)) {
		pcm_explain(run, "the boxes that count the hits in near memory were not found");
		return;
	}
	if (by_controller)
		request_event(run, READ_HITS_METRIC, "m2m", events->read_hits);
	if (memory_figures_use(figures, FROM_MISSES)) {
		request_event(run, CLEAN_MISSES_METRIC, checks->box_type, checks->clean_misses);
		request_event(run, DIRTY_MISSES_METRIC, checks->box_type, checks->dirty_misses);
	}
	if (memory_figures_use(figures, FROM_HITS))
		request_event(run, HITS_METRIC, checks->box_type, checks->hits);
}

static void prepare_partial_writes(struct pcm_run *run, const struct cpudb_memory_events *events)
{
	if (!memory_figures_use(&state.layout.figures, FROM_PARTIAL_WRITES)) {
		if (state.mode == MEMORY_PARTIAL)
			note("-partial changes nothing: PCM has no figure for partial writes on this CPU");
	} else if (state.mode == MEMORY_PARTIAL || is_administrator()) {
		request_event(run, PARTIAL_WRITES_METRIC, "imc", events->underfill_reads);
	} else {
		pcm_explain(run, "counting partial writes needs CAP_SYS_ADMIN");
	}
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	struct memory_layout *layout = &state.layout;
	const struct cpudb_memory_events *events =
		cpudb_find_memory_events(cpu_model_of(pcm_cpu(run)));
	bool shows_persistent, counts_persistent = pcmon_metric_find(catalogue, "pmem_read");
	unsigned int extras = (pcmon_metric_find(catalogue, "hbm_read") ? WITH_HBM : 0) |
			      (pcmon_metric_find(catalogue, "cxl_memory_write") ? WITH_CXL : 0);

	run->layout = layout;
	layout->columns = layout->columns ?: DEFAULT_COLUMNS;
	if (layout->rank_count)
		return prepare_ranks(run, events);
	if (!memory_choose_figures(&layout->figures, pcm_cpu(run), state.mode, extras))
		return fail("this CPU has no counters for the persistent memory that %s shows",
			    mode_flags[state.mode]);
	/* A CPU that cannot have persistent memory has its far memory on CXL. */
	shows_persistent = memory_figures_use(&layout->figures, FROM_PMM_READS);
	layout->lacks_far_memory = shows_persistent ?
					   !counts_persistent && acpi_lacks(ACPI_NVDIMMS) :
					   acpi_lacks(ACPI_CXL);
	layout->controller_channels = events->controller_channels;
	memory_request_bytes(run,
			     FROM_DRAM | FROM_HBM | FROM_CXL | (shows_persistent ? FROM_PMM : 0));
	prepare_partial_writes(run, events);
	if (layout->lacks_far_memory)
		return 0;
	if (shows_persistent && !counts_persistent)
		return explain_unknown_persistent(run);
	prepare_near_memory(run, events);
	return 0;
}

/* As in PCM, an empty value changes nothing, and 0 selects the default. */
static int take_columns(struct pcm_run *run UNUSED, const char *value)
{
	uint64_t columns = state.layout.columns;

	if (*value && !parse_unsigned(value, UINT32_MAX, &columns))
		return fail_usage("-columns= takes a whole number, not '%s'", value);
	state.layout.columns = columns;
	return 0;
}

static int take_rank(struct pcm_run *run UNUSED, const char *value)
{
	static const struct memory_rank ranks[MAX_RANKS] = {
		{ .metrics = { "first_rank_reads", "first_rank_writes" } },
		{ .metrics = { "second_rank_reads", "second_rank_writes" } },
	};
	size_t index = state.layout.rank_count;
	uint64_t number;

	if (!*value)
		return 0;
	if (!parse_unsigned(value, LAST_RANK, &number))
		return fail_usage("-rank= takes a number from 0 to %d, not '%s'", LAST_RANK, value);
	if (index == MAX_RANKS)
		return fail_usage("-rank= may be given at most twice");
	state.layout.ranks[index] = ranks[index];
	state.layout.ranks[index].number = (unsigned int)number;
	state.layout.rank_count++;
	state.mode = MEMORY_PARTIAL;
	return 0;
}

static void choose_mode(int mode)
{
	state.mode = mode;
}

static const struct pcm_flag flags[] = {
	{ .name = "nc", .sets = MEMORY_NO_CHANNELS },
	{ .name = "-nochannel", .sets = MEMORY_NO_CHANNELS },
	{ .name = "all", .sets = MEMORY_ALL_CHANNELS },
	{ .name = "u", .sets = MEMORY_REDRAW },
	{ .name = "columns=", .take = take_columns },
	{ .name = "rank=", .take = take_rank },
	{ .name = "partial", .choose = choose_mode, .choice = MEMORY_PARTIAL },
	{ .name = "pmm", .choose = choose_mode, .choice = MEMORY_PMM },
	{ .name = "pmem", .choose = choose_mode, .choice = MEMORY_PMM },
	{ .name = "mm",
	  .sets = MEMORY_NO_CHANNELS,
	  .choose = choose_mode,
	  .choice = MEMORY_CACHED },
	{ .name = "mixed", .choose = choose_mode, .choice = MEMORY_MIXED },
	{ .name = "-nocxl", .sets = MEMORY_NO_CXL },
	/* This changes nothing: the output is always flushed. */
	{ .name = "f" },
	{ 0 },
};

const struct pcm_program pcm_memory_program = {
	.name = "pcm-memory",
	.summary = "memory bandwidth by channel, CXL port and socket, in MB/s",
	.help = "  -nc, --nochannel  leave out the channels\n"
		"  -all              also show the channels that are idle\n"
		"  -columns=N        put N sockets side by side on the screen (default: 2)\n"
		"  -u                clear the screen before each sample\n"
		"  -rank=N           show only the traffic of DIMM rank N, from 0 to 7. It may be given twice\n"
		"  -partial          show partial writes instead of persistent memory\n"
		"  -pmm, -pmem       show persistent memory (the default on a CPU that can have it)\n"
		"  -mm, -mixed       the same, with the lines for Memory Mode or for mixed mode\n"
		"  --nocxl           leave out the CXL ports\n"
		"  -f                this is accepted, and changes nothing\n\n"
		"The figures are per second. The default interval is 1 s, which is also the shortest without\n"
		"-csv. Ranks, partial writes and the hits in near memory need CAP_SYS_ADMIN.\n",
	.flags = flags,
	.views = "memory",
	.default_interval_ns = NS_PER_S,
	.least_screen_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = memory_render,
};
