/* SPDX-License-Identifier: GPL-2.0-only */
/* What a session is asked to count, and how often. */
#ifndef PCMCTL_SESSION_SESSION_OPTIONS_H
#define PCMCTL_SESSION_SESSION_OPTIONS_H

#include "model/filter.h"
#include "peak_columns.h"

/* A shorter interval leaves no time to multiplex events, to find peaks, or to read providers. */
#define MIN_INTERVAL_NS NS_PER_MS

/**
 * struct session_options - the request for a session
 * @runtime_view: A view that was built at run time, such as the raw view, or NULL. It comes before @views.
 * @views: The names of the views, separated by commas. Without any, the session only keeps time.
 * @metrics: The names of the columns to show, separated by commas, or NULL for all.
 * @interval_ns: The time between samples.
 * @peaks: Whether and how peaks are measured.
 * @filter: The sockets and devices to count.
 * @selection: Optional: storage for what the filter matched. A later session can reuse it, and so
 *	select the same ports even if a device has been removed meanwhile.
 * @split: The user gave --split.
 * @recording: The samples go to a recording. Events are then pinned to counters if possible, and
 *	the module may deliver samples in batches.
 * @yielding: The user has not chosen the metrics, so none may cost another reader its exact bytes.
 * @is_only_reader: There is no other reader to yield to, so named metrics leave the background.
 * @start_last: Finish all slow set-up before counting starts, so that the totals cover only what
 *	the caller does next, such as running a command.
 * @long_running: The session may run for months, in which devices can be renamed and the module
 *	reloaded.
 */
struct session_options {
	const struct view *runtime_view;
	const char *views;
	const char *metrics;
	uint64_t interval_ns;
	struct peak_options peaks;
	struct filter filter;
	struct node_selection *selection;
	bool split;
	bool recording;
	bool yielding;
	bool is_only_reader;
	bool start_last;
	bool long_running;
};

#endif
