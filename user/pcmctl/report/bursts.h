/* SPDX-License-Identifier: GPL-2.0-only */
/* A burst is a run of adjacent, usable samples above a series' threshold. */
#ifndef PCMCTL_REPORT_BURSTS_H
#define PCMCTL_REPORT_BURSTS_H

#include "stats.h"

/* One --threshold. */
struct threshold {
	const char *word; /* as it was typed */
	size_t name_length; /* of the metric that @word starts with; 0 for all that are in B/s */
	double value;
	bool share;
};

bool threshold_parse(const char *word, struct threshold *threshold);
/* Gives each listed rate its default, and then the last of @given that applies. */
int bursts_set_thresholds(struct stats *stats, const struct threshold *given, size_t count);

static inline bool bursts_are_sought(const struct series *series)
{
	return isfinite(series->bursts.threshold.rate);
}

/* The threshold while the link can carry @capacity. If that is 0, the link is taken at its best. */
double bursts_threshold(const struct series *series, double capacity);

/* A pass that fills each series' bursts. @found, which may be NULL, is told of every one. */
int bursts_find(struct stats *stats,
		int (*found)(void *context, const struct series *series, const struct burst *burst),
		void *context);

static inline size_t bursts_listed(const struct bursts *bursts)
{
	return bursts->count < LISTED_BURSTS ? bursts->count : LISTED_BURSTS;
}

#endif
