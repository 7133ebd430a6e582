/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a frame in one of pcm-memory's layouts: bandwidth or ranks, on the screen or as CSV. */
#ifndef PCMCTL_COMPAT_PCM_MEMORY_LAYOUTS_H
#define PCMCTL_COMPAT_PCM_MEMORY_LAYOUTS_H

#include "pcm_memory_figures.h"

/* The names of the raw events */
#define PARTIAL_WRITES_METRIC "partial_writes"
#define HITS_METRIC "dram_cache_hits"
#define READ_HITS_METRIC "dram_cache_read_hits"
#define CLEAN_MISSES_METRIC "dram_cache_clean_misses"
#define DIRTY_MISSES_METRIC "dram_cache_dirty_misses"

/* The bits of the run's flags */
enum {
	MEMORY_NO_CHANNELS = PCM_FIRST_FREE,
	MEMORY_ALL_CHANNELS = PCM_FIRST_FREE << 1,
	MEMORY_REDRAW = PCM_FIRST_FREE << 2,
	MEMORY_NO_CXL = PCM_FIRST_FREE << 3,
};

/**
 * struct memory_layout - what a run of pcm-memory prints; the run's layout points to it
 * @figures: The figures, unless there are ranks.
 * @columns: How many sockets the screen form has side by side.
 * @ranks: The ranks to show instead of the figures, with the metrics of their reads and writes.
 * @rank_count: How many those are.
 * @lacks_far_memory: The machine is known to lack the memory for which its DRAM could be a cache.
 * @controller_channels: How many channels a memory controller has, if its hits are counted.
 */
struct memory_layout {
	struct memory_figures figures;
	size_t columns;
	struct memory_rank {
		unsigned int number;
		const char *metrics[2];
	} ranks[MAX_RANKS];
	size_t rank_count;
	bool lacks_far_memory;
	unsigned int controller_channels;
};

/* Returns the figure of @row in PCM's unit, or NaN. @row may be NULL. */
double memory_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
		    unsigned int source);
/* Requests the memory view's metrics for each of the byte sources in @sources that it has. */
void memory_request_bytes(struct pcm_run *run, unsigned int sources);

void memory_render(struct pcm_run *run, const struct frame *frame, struct text *text);

#endif
