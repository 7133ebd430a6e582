/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures that pcm-memory shows on each CPU and in each mode, and where their values come from. */
#ifndef PCMCTL_COMPAT_PCM_MEMORY_FIGURES_H
#define PCMCTL_COMPAT_PCM_MEMORY_FIGURES_H

#include "cpudb/cpudb.h"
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

enum memory_source {
	FROM_READS,
	FROM_WRITES,
	FROM_TOTAL,
	FROM_PARTIAL_WRITES,
	FROM_PERSISTENT, /* not counted: 0 on a machine without persistent memory */
	FROM_NEAR_MEMORY, /* not counted: 0 on a machine without CXL */
};

/**
 * struct memory_figure - a line of the screen form, which is also a column of the CSV
 * @label: What precedes the value on the screen, after the socket's or the channel's number.
 * @heading: The heading in CSV.
 * @source: Where the value comes from.
 * @width: The least width of the value on the screen.
 * @csv_width: The same in CSV.
 * @needs: The conditions under which it is shown. These are private to pcm_memory_figures.c.
 */
struct memory_figure {
	const char *label, *heading;
	enum memory_source source;
	int width, csv_width;
	unsigned int needs;
};

/**
 * struct memory_model - what PCM counts at the memory controllers of a CPU model
 * @cpu: The model.
 * @first_stepping: The first stepping to which the entry applies.
 * @underfill_reads: The event for the read that a partial write causes, or 0.
 * @all_banks: The umask of the events of a rank, or 0 if the CPU has no such events.
 * @traits: These are private to pcm_memory_figures.c.
 */
struct memory_model {
	const struct cpudb_model *cpu;
	unsigned int first_stepping;
	uint64_t underfill_reads;
	uint64_t all_banks;
	unsigned int traits;
};

/* The figures of a run, in their order. Each list ends with NULL. */
struct memory_figures {
	const struct memory_figure *channel[MAX_MEMORY_FIGURES], *socket[MAX_MEMORY_FIGURES],
		*system[MAX_MEMORY_FIGURES];
};

/* An unknown CPU gets a model that has only reads and writes. */
const struct memory_model *memory_find_model(const struct cpu_id *cpu);
/* Returns the control word that counts a rank's reads or writes. The model must have such events. */
uint64_t memory_rank_event(const struct memory_model *model, unsigned int rank, bool writes);
/* Fills @figures. Returns false if the CPU does not have the mode. */
bool memory_choose_figures(struct memory_figures *figures, const struct memory_model *model,
			   enum memory_mode mode);
bool memory_figures_use(const struct memory_figures *figures, enum memory_source source);

#endif
