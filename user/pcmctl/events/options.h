/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Builds a selection of events from a command line. These functions print what went wrong, and
 * return an exit status.
 */
#ifndef PCMCTL_EVENTS_OPTIONS_H
#define PCMCTL_EVENTS_OPTIONS_H

#include "selection.h"

/* What the command line names, in its order. It starts zeroed. */
struct event_options {
	const char *folder, *cpu; /* NULL for $PCMON_PERFMON, and for this machine's */
	/* As in PCM, the filter of a unit's first event is also for the others of its group. */
	bool shares_filters;
	struct event_argument {
		const char *value;
		bool is_file;
	} * arguments;
	size_t argument_count;
};

void event_options_add(struct event_options *options, const char *value, bool is_file);
void event_options_release(struct event_options *options);
/* @selection is for selection_release() either way. */
int selection_open(struct event_selection *selection, const struct event_options *options);
/* For a reason that may quote any bytes. */
int fail_events(struct text *why);

#endif
