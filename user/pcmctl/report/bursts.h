/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds bursts. A burst is a run of adjacent, usable samples above a series' threshold, with its
 * edges placed within the samples at its ends.
 */
#ifndef PCMCTL_REPORT_BURSTS_H
#define PCMCTL_REPORT_BURSTS_H

#include "stats.h"

/**
 * struct threshold - one --threshold option
 * @word: The argument as it was typed.
 * @name_length: The length of the metric's name at the start of @word. If it is 0, the threshold
 *	applies to all rates in B/s.
 * @value: The threshold.
 * @share: It was given as a percentage. For a rate, that is a share of the link's capacity.
 */
struct threshold {
	const char *word;
	size_t name_length;
	double value;
	bool share;
};

/* Parses "[METRIC=]VALUE". Returns false if @word is invalid. @word must outlive @threshold. */
bool threshold_parse(const char *word, struct threshold *threshold);
/*
 * Gives each listed series its threshold: the last of @given that applies to it, or else the
 * default. Fails if one of @given applies to nothing.
 */
int bursts_set_thresholds(struct stats *stats, const struct threshold *given, size_t count);

static inline bool series_has_threshold(const struct series *series)
{
	return isfinite(series->bursts.threshold.rate);
}

/*
 * Returns the series' threshold while its link can carry @capacity, in the series' unit. A
 * @capacity of 0 stands for the highest that the link had in the recording.
 */
double bursts_threshold(const struct series *series, double capacity);

/*
 * Reads the recording again, and fills in the bursts of each series. @found, which may be NULL, is
 * called for every burst. If it returns anything but 0, the search stops with that result.
 */
int bursts_find(struct stats *stats,
		int (*found)(void *context, const struct series *series, const struct burst *burst),
		void *context);

/* Returns how many items of bursts->largest are in use. */
static inline size_t bursts_listed(const struct bursts *bursts)
{
	return bursts->count < LISTED_BURSTS ? bursts->count : LISTED_BURSTS;
}

#endif
