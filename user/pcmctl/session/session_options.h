/* SPDX-License-Identifier: GPL-2.0-only */
/* What a session is asked to count, and how often. */
#ifndef PCMCTL_SESSION_SESSION_OPTIONS_H
#define PCMCTL_SESSION_SESSION_OPTIONS_H

#include "model/filter.h"
#include "peak_columns.h"

/* Any less leaves no time for counters to take turns, for peaks, or to read other sources. */
#define MIN_INTERVAL_NS NS_PER_MS

struct session_options {
	const struct view *made; /* at run time, to go before @views; or NULL */
	const char *views; /* with commas between them */
	const char *metrics; /* likewise; NULL for all */
	uint64_t interval_ns;
	struct peak_options peaks;
	struct filter filter;
	/* Optional: keeps what the filter matched, for a later session to use if a device has gone. */
	struct node_selection *selection;
	bool split;
	bool recording; /* counters are pinned, and samples may wait, to come in batches */
	bool start_last; /* do all that is slow first, since totals are to cover what comes next */
	bool resident; /* it runs for months: devices get renamed, and the module may come back */
};

#endif
