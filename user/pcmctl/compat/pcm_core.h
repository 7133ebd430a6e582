/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the emulated program pcm share: its flags, its figures and its two forms. */
#ifndef PCMCTL_COMPAT_PCM_CORE_H
#define PCMCTL_COMPAT_PCM_CORE_H

#include "program.h"
#include "views/cpu.h"
#include "views/pcm.h"

enum {
	NO_CORES = PCM_FIRST_FREE,
	NO_SOCKETS = PCM_FIRST_FREE << 1,
	NO_SYSTEM = PCM_FIRST_FREE << 2,
	DIES = PCM_FIRST_FREE << 3,
	COLOUR = PCM_FIRST_FREE << 4,
	NO_COLOUR = PCM_FIRST_FREE << 5,
	EXEC_AND_FREQ = PCM_FIRST_FREE << 6, /* the screen has the columns of -m=1 */
};

/* The optional columns that PCM has on a machine. */
enum pcm_trait {
	HAS_CORE_BASICS = 1 << 0, /* the caches, the shares of the highest IPC, TEMP, C1 and C6 */
	HAS_CORE_C3_C7 = 1 << 1,
	HAS_OCCUPANCY = 1 << 2,
	HAS_LOCAL_BANDWIDTH = 1 << 3,
	HAS_REMOTE_BANDWIDTH = 1 << 4,
	HAS_L2_HITS = 1 << 5,
	CORE_TRAITS = (1 << 6) - 1, /* the rest are left out without the module */
	HAS_PACKAGE_STATES = 1 << 6, /* C0, C2 and C6 */
	HAS_PACKAGE_C3_C7 = 1 << 7,
	HAS_PACKAGE_C4 = 1 << 8,
	HAS_MEMORY = 1 << 9,
	HAS_LOCAL = 1 << 10,
	HAS_MISS_LATENCY = 1 << 11,
	HAS_PERSISTENT = 1 << 12,
	HAS_POWER_PLANES = 1 << 13,
	HAS_SYSTEM_ENERGY = 1 << 14,
	HAS_UNCORE_CLOCK = 1 << 15,
	LACKS_NVDIMMS = 1 << 16, /* so the columns of persistent memory are 0 */
};

/**
 * struct pcm_core_layout - the columns of a run; the run's layout points to it
 * @cores: The list after -yc, or NULL.
 * @traits: A mask of enum pcm_trait.
 * @dies: The uncore's dies, each of which has a column for its clock.
 */
struct pcm_core_layout {
	const char *cores;
	unsigned int traits;
	struct uncore_dies dies;
};

enum pcm_style {
	STYLE_PLAIN,
	STYLE_PERCENT,
	STYLE_MILLIONS, /* a count per interval, in millions */
	STYLE_BILLIONS, /* a count per interval, in billions */
	STYLE_MEBIBYTES, /* bytes per interval, in whole MiB */
	STYLE_JOULES, /* the energy per interval */
	STYLE_KIBIBYTES, /* bytes, in whole KiB */
	STYLE_WHOLE_PERCENT, /* a percentage without decimals, followed by "%" */
	STYLE_WHOLE_SHARE, /* the same without the "%" */
};

/**
 * struct pcm_figure - one column of PCM's output; a table of them ends with a NULL metric
 * @metric: The metric that gives its value.
 * @heading: PCM's name for it.
 * @style: How the value is scaled and printed.
 * @trait: With this trait, the column is shown even if the machine cannot count @metric.
 * @less: A metric that is subtracted where the row has it, or NULL.
 * @zero_with: If the machine lacks @metric, the figure is 0 wherever this metric has a value.
 */
struct pcm_figure {
	const char *metric, *heading;
	enum pcm_style style;
	enum pcm_trait trait;
	const char *less, *zero_with;
};

extern const struct pcm_figure pcm_core_figures[], pcm_memory_figures[], pcm_temperature[],
	pcm_cycle_figures[], pcm_upi_totals[], pcm_qpi_totals[], pcm_links_in[], pcm_links_out[],
	pcm_core_states[], pcm_package_states[], pcm_top_down[], pcm_top_down_parts[],
	pcm_cache_monitoring[], pcm_energies[], pcm_system_energy[], pcm_uncore_figures[];

#define for_each_row(frame, each)                              \
	for (struct row *const *next = (frame)->rows, *(each); \
	     next < (frame)->rows + (frame)->row_count && ((each) = *next); next++)

/* Returns the traits of this machine. */
unsigned int pcm_core_choose_traits(struct pcm_run *run, struct pcmon_metric *const *catalogue);

/* Whether @row has a column for @figure. */
bool pcm_has_figure(const struct pcm_run *run, const struct frame *frame, const struct row *row,
		    const struct pcm_figure *figure);
/* Returns the figure in PCM's unit, or NaN. */
double pcm_figure_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
			const struct pcm_figure *figure);
/* Returns the uncore's dies. */
const struct uncore_dies *pcm_dies(const struct pcm_run *run);
/* Socket links are shown only if there is a second socket for them to lead to. */
bool pcm_has_links(const struct frame *frame);
/* Returns "QPI" or "UPI". */
const char *pcm_link_kind(const struct frame *frame);
/*
 * Returns the core that follows @last, the first core if @last is NULL, or NULL at the end. PCM
 * lists the cores by CPU number, whatever their socket.
 */
const struct row *pcm_next_core(const struct pcm_run *run, const struct frame *frame,
				const struct row *last);

void pcm_print_csv(struct pcm_run *run, const struct frame *frame, struct text *text);
void pcm_print_screen(struct pcm_run *run, const struct frame *frame, struct text *text);

#endif
