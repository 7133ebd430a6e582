/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures that pcm-memory shows on each CPU and in each mode, and where their values come from. */
#ifndef PCMCTL_COMPAT_PCM_MEMORY_FIGURES_H
#define PCMCTL_COMPAT_PCM_MEMORY_FIGURES_H

#include "host/cpus.h"
#include "program.h"

#define MAX_RANKS 2
#define MAX_MEMORY_FIGURES 48

/* PCM's sets of figures. Each flag that chooses one replaces the choice of an earlier flag. */
enum memory_mode {
	MEMORY_DEFAULT,
	MEMORY_PARTIAL, /* -partial */
	MEMORY_PMM, /* -pmm */
	MEMORY_CACHED, /* -mm: DRAM is a cache for the persistent memory */
	MEMORY_MIXED, /* -mixed */
};

/* A figure in MB/s is the sum of some of the first sources. Each of the others stands alone. */
enum memory_source {
	FROM_DRAM_READS = 1 << 0,
	FROM_DRAM_WRITES = 1 << 1,
	FROM_HBM_READS = 1 << 2,
	FROM_HBM_WRITES = 1 << 3,
	FROM_PMM_READS = 1 << 4,
	FROM_PMM_WRITES = 1 << 5,
	FROM_CXL_READS = 1 << 6,
	FROM_CXL_WRITES = 1 << 7,
	FROM_CXL_TO_HOST = 1 << 8,
	FROM_CXL_TO_DEVICE = 1 << 9,

	FROM_PARTIAL_WRITES = 1 << 10,
	/* In Memory Mode, the DRAM is a cache for far memory, which is persistent or on CXL. */
	FROM_CACHE_HIT_RATE = 1 << 11,
	FROM_CACHE_HITS = 1 << 12,
	FROM_CACHE_MISSES = 1 << 13,
	FROM_CACHED_BYTES = 1 << 14, /* the persistent memory's traffic that those misses cause */
	FROM_CACHED_SHARE = 1 << 15, /* the same, divided by the DRAM's traffic */
	FROM_DIRECT_BYTES = 1 << 16, /* the rest of its traffic */
	FROM_CONTROLLER_HITS = 1 << 17, /* the share of a controller's reads that hit */
	FROM_SWAPPED_BYTES = 1 << 18, /* the traffic that the misses cause on CXL */

	FROM_DRAM = FROM_DRAM_READS | FROM_DRAM_WRITES,
	FROM_HBM = FROM_HBM_READS | FROM_HBM_WRITES,
	FROM_PMM = FROM_PMM_READS | FROM_PMM_WRITES,
	FROM_CXL = FROM_CXL_READS | FROM_CXL_WRITES | FROM_CXL_TO_HOST | FROM_CXL_TO_DEVICE,
	FROM_HITS = FROM_CACHE_HIT_RATE | FROM_CACHE_HITS,
	FROM_MISSES = FROM_CACHE_HIT_RATE | FROM_CACHE_MISSES | FROM_CACHED_BYTES |
		      FROM_CACHED_SHARE | FROM_DIRECT_BYTES | FROM_SWAPPED_BYTES,
	/* These are 0 on a machine without far memory. */
	FROM_FAR_MEMORY = FROM_PMM | FROM_HITS | FROM_MISSES | FROM_CONTROLLER_HITS,
};

/* What the machine has besides its CPU's memory controllers. */
enum memory_extra {
	WITH_HBM = 1 << 0,
	WITH_CXL = 1 << 1,
};

/**
 * struct memory_figure - a line of the screen form, which is also a column of the CSV
 * @label: What precedes the value on the screen, after the socket's or the channel's number. It is
 *	NULL for a figure that only CSV has.
 * @heading: The heading in CSV, or NULL for a figure that only the screen has.
 * @source: Where the value comes from, as a mask of enum memory_source.
 * @controller: The memory controller of a figure from FROM_CONTROLLER_HITS.
 * @width: The least width of the value on the screen.
 * @csv_width: The same in CSV.
 * @needs: The conditions under which it is shown. These are private to pcm_memory_figures.c.
 */
struct memory_figure {
	const char *label, *heading;
	unsigned int source, controller;
	int width, csv_width;
	unsigned int needs;
};

/* The figures of a run, in their order. Each list ends with NULL. */
struct memory_figures {
	const struct memory_figure *channel[MAX_MEMORY_FIGURES], *socket[MAX_MEMORY_FIGURES],
		*hbm_channel[MAX_MEMORY_FIGURES], *hbm_socket[MAX_MEMORY_FIGURES],
		*cxl_port[MAX_MEMORY_FIGURES], *system[MAX_MEMORY_FIGURES];
};

/* Fills @figures. @extras is a mask of enum memory_extra. Returns false if the CPU does not have the mode. */
bool memory_choose_figures(struct memory_figures *figures, const struct cpu_id *cpu,
			   enum memory_mode mode, unsigned int extras);
/* Whether a socket has a figure that comes only from @sources. */
bool memory_figures_use(const struct memory_figures *figures, unsigned int sources);

#endif
