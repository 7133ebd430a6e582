/* SPDX-License-Identifier: GPL-2.0-only */
/* The output of pcm-raw: the order and the labels of its events, and its three layouts. */
#ifndef PCMCTL_COMPAT_PCM_RAW_LAYOUT_H
#define PCMCTL_COMPAT_PCM_RAW_LAYOUT_H

#include "pcm_raw_groups.h"
#include "program.h"

/* pcm-raw's own bits of a run's flags. */
enum {
	RAW_TRANSPOSED = PCM_FIRST_FREE,
	RAW_EXTENDED = PCM_FIRST_FREE << 1,
	RAW_SINGLE_HEADER = PCM_FIRST_FREE << 2,
	RAW_SEPARATED = PCM_FIRST_FREE << 3,
	RAW_JSON = PCM_FIRST_FREE << 4,
	RAW_TABS = PCM_FIRST_FREE << 5,
	RAW_LOCALE = PCM_FIRST_FREE << 6,
	RAW_EDP = PCM_FIRST_FREE << 7,
	RAW_VERBOSE = PCM_FIRST_FREE << 8,
	RAW_RTM_ABORT = PCM_FIRST_FREE << 9,
	RAW_OUT = PCM_FIRST_FREE << 10,
};

/*
 * Gives the events PCM's order and labels, and sets RAW_TRANSPOSED if there are several groups.
 * @cores lists the CPUs to show, or is NULL for all. It and @events must outlive the layout.
 * Returns an exit status.
 */
int pcm_raw_layout_open(struct pcm_run *run, struct pcm_event *events, size_t count,
			const char *cores);
void pcm_raw_render(struct pcm_run *run, const struct frame *frame, struct text *text);
void pcm_raw_layout_release(void);

#endif
