/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Builds a selection of events from a command line. These functions print what went wrong, and
 * return an exit status.
 */
#ifndef PCMCTL_EVENTS_OPTIONS_H
#define PCMCTL_EVENTS_OPTIONS_H

#include "selection.h"

/**
 * struct event_options - what the command line says about events; it starts zeroed
 * @folder: The folder of Intel's lists, or NULL to use $PCMON_PERFMON.
 * @folder_flag: See struct perfmon.
 * @cpu: The argument of --cpu, or NULL for this machine's CPU.
 * @like_pcm: Read the events as pcm-raw does. The filter of a unit's first event also applies to
 *	the other events of that unit in the same group. A name that the CPU lacks is dropped with a
 *	note, and an event that needs PEBS is kept without being counted. Groups are not checked, so
 *	the caller must split those that do not fit.
 * @arguments: The events and the event files, in the order in which they were given.
 * @argument_count: How many those are.
 */
struct event_options {
	const char *folder, *folder_flag, *cpu;
	bool like_pcm;
	struct event_argument {
		const char *value;
		bool is_file;
	} * arguments;
	size_t argument_count;
};

void event_options_add(struct event_options *options, const char *value, bool is_file);
void event_options_release(struct event_options *options);
/* Fills @selection. Release it with selection_release() even after a failure. */
int selection_open(struct event_selection *selection, const struct event_options *options);

#endif
