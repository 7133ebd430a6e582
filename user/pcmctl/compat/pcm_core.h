/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of the emulated program pcm share: its flags, its figures and its two forms. */
#ifndef PCMCTL_COMPAT_PCM_CORE_H
#define PCMCTL_COMPAT_PCM_CORE_H

#include "program.h"
#include "views/cpu.h"

enum {
	NO_CORES = PCM_FIRST_FREE,
	NO_SOCKETS = PCM_FIRST_FREE << 1,
	NO_SYSTEM = PCM_FIRST_FREE << 2,
	DIES = PCM_FIRST_FREE << 3,
	COLOUR = PCM_FIRST_FREE << 4,
	NO_COLOUR = PCM_FIRST_FREE << 5,
	EXEC_AND_FREQ = PCM_FIRST_FREE << 6, /* the screen has the columns of -m=1 */
};

enum pcm_style {
	STYLE_PLAIN,
	STYLE_PERCENT,
	STYLE_MILLIONS, /* a count per interval, in millions */
	STYLE_BILLIONS, /* a count per interval, in billions */
	STYLE_JOULES, /* the energy per interval */
	STYLE_WHOLE_PERCENT, /* a percentage without decimals, followed by "%" */
};

/**
 * struct pcm_figure - one column of PCM's output; a table of them ends with a NULL metric
 * @metric: The metric that gives its value.
 * @heading: PCM's name for it.
 * @style: How the value is scaled and printed.
 */
struct pcm_figure {
	const char *metric, *heading;
	enum pcm_style style;
};

extern const struct pcm_figure pcm_core_figures[], pcm_memory_figures[], pcm_temperature[],
	pcm_cycle_figures[], pcm_upi_totals[], pcm_qpi_totals[], pcm_links_in[], pcm_links_out[],
	pcm_core_states[], pcm_package_states[], pcm_energies[];

#define for_each_row(frame, each)                              \
	for (struct row *const *next = (frame)->rows, *(each); \
	     next < (frame)->rows + (frame)->row_count && ((each) = *next); next++)

/* Whether the machine can count @figure for @row. If not, its column is left out. */
bool pcm_has_figure(const struct frame *frame, const struct row *row,
		    const struct pcm_figure *figure);
/* Returns the figure in PCM's unit, or NaN. */
double pcm_figure_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
			const struct pcm_figure *figure);
/* Socket links are shown only if there is a second socket for them to lead to. */
bool pcm_has_links(const struct frame *frame);
/* Returns "QPI" or "UPI". */
const char *pcm_link_kind(const struct frame *frame);
/*
 * Returns the core that follows @last, the first core if @last is NULL, or NULL at the end. PCM
 * lists the cores by CPU number, whatever their socket. The run's layout is the list after -yc.
 */
const struct row *pcm_next_core(const struct pcm_run *run, const struct frame *frame,
				const struct row *last);

void pcm_print_csv(struct pcm_run *run, const struct frame *frame, struct text *text);
void pcm_print_screen(struct pcm_run *run, const struct frame *frame, struct text *text);

#endif
