/* SPDX-License-Identifier: GPL-2.0-only */
/* Which calls of a region are slow, and which events tell them from the fast ones. */
#ifndef PCMCTL_REGIONS_ANALYSIS_H
#define PCMCTL_REGIONS_ANALYSIS_H

#include "calls.h"

/* In the order of ranking. */
enum verdict {
	VERDICT_DIFFERS,
	VERDICT_CLOCK, /* it differs, but only restates the duration */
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

/* A figure that the calls cannot give is NAN. */
struct difference {
	const char *event;
	size_t calls[SPEEDS]; /* those that counted the event */
	double mean[SPEEDS]; /* over those calls, so rotation does not dilute it */
	double delta; /* Cliff's, from -1 to 1 */
	double score; /* from 0 to 1 */
	enum verdict verdict;
};

struct analysis {
	double threshold_ns; /* a call this long or longer is slow */
	size_t calls[SPEEDS];
	double median_ns[SPEEDS];
	struct difference ranking[PCMON_REGION_MAX_EVENTS];
};

/* With a @threshold_ns of 0, it finds one. */
void analyse_region(const struct calls *calls, const struct region *region, double threshold_ns,
		    struct analysis *analysis);

#endif
