/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds which calls of a region are slow, and which events distinguish them from the fast ones. */
#ifndef PCMCTL_REGIONS_ANALYSIS_H
#define PCMCTL_REGIONS_ANALYSIS_H

#include "calls.h"

/* What can be said of an event. Events are ranked in this order, and then by their score. */
enum verdict {
	VERDICT_DIFFERS,
	VERDICT_CLOCK, /* It differs, but it measures time, so that says nothing new. */
	VERDICT_UNCLEAR,
	VERDICT_TOO_FEW,
	VERDICT_NOT_COUNTED,
	VERDICT_NO_SLOW_CLASS,
};

enum speed {
	FAST,
	SLOW,
	SPEEDS,
};

/**
 * struct difference - how one event differs between fast and slow calls
 * @event: The event's name.
 * @calls: How many calls of each class counted the event.
 * @mean: Its mean count over only those calls, so that multiplexing does not lower it.
 * @delta: Cliff's delta, from -1 to 1. It is 1 if every slow call counted more than every fast one.
 * @score: The size of @delta times the relative difference of the means, from 0 to 1.
 * @verdict: The conclusion.
 *
 * A figure that cannot be computed from the calls is NAN.
 */
struct difference {
	const char *event;
	size_t calls[SPEEDS];
	double mean[SPEEDS];
	double delta;
	double score;
	enum verdict verdict;
};

/**
 * struct analysis - the result for one region
 * @threshold_ns: A call that takes this long or longer is slow. NAN if there is no slow class.
 * @calls: The number of calls in each class.
 * @median_ns: The median duration of each class.
 * @ranking: The events, with the one that best explains the slow calls first.
 */
struct analysis {
	double threshold_ns;
	size_t calls[SPEEDS];
	double median_ns[SPEEDS];
	struct difference ranking[PCMON_REGION_MAX_EVENTS];
};

/* Fills @analysis for one region. If @threshold_ns is 0, the threshold is found from the calls. */
void analyse_region(const struct calls *calls, const struct region *region, double threshold_ns,
		    struct analysis *analysis);

#endif
