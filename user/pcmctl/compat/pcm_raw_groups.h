/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits the groups of pcm-raw that do not fit the counters. */
#ifndef PCMCTL_COMPAT_PCM_RAW_GROUPS_H
#define PCMCTL_COMPAT_PCM_RAW_GROUPS_H

#include "events/selection.h"

/**
 * struct pcm_event - an event, and the group in which PCM prints it
 * @choice: The event.
 * @group: The number of the group that the user wrote, or 0 for none.
 * @part: Which part of that group it is in, from 0.
 */
struct pcm_event {
	struct choice *choice;
	unsigned int group, part;
};

/**
 * struct core_counters - what a core can count at one time
 * @general: The number of its general-purpose counters, or 0 if that is unknown.
 * @watchdog: The NMI watchdog has the fixed counter of cycles.
 */
struct core_counters {
	unsigned int general;
	bool watchdog;
};

/* Asks the kernel. This opens some perf events for a moment, but enables none. */
struct core_counters core_counters_here(void);

/*
 * Returns an array with an entry for each choice, for the caller to free. It also gives the choices
 * new groups, each of which can be counted at one time. Those may be smaller than PCM's, which
 * takes no notice of filters, of events that must be alone, or of the watchdog.
 */
struct pcm_event *pcm_raw_split_groups(struct event_selection *selection,
				       const struct core_counters *core);
/* Orders two events by their groups alone, as qsort() would. */
int pcm_event_compare_groups(const struct pcm_event *a, const struct pcm_event *b);

#endif
