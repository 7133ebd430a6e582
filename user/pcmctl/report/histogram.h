/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Weighted percentiles in bounded memory. Each octave, or doubling of the value, has 128 bins, so a
 * percentile is within 0.4%. An octave is allocated when the first value falls in it.
 */
#ifndef PCMCTL_REPORT_HISTOGRAM_H
#define PCMCTL_REPORT_HISTOGRAM_H

#include "util/base.h"

#define HISTOGRAM_PRECISION "0.4%"
#define HISTOGRAM_BINS 128
#define HISTOGRAM_OCTAVES 512 /* One for each sign and exponent of a float. */

/**
 * struct histogram_bin - the values that fell in one bin
 * @weight: The sum of their weights.
 * @least: The smallest of them.
 * @most: The largest. With the range known, a constant value is reported without a bin's error.
 */
struct histogram_bin {
	uint64_t weight;
	float least, most;
};

/**
 * struct histogram - a weighted distribution; it starts zeroed
 * @weight: The sum of all weights.
 * @least: The smallest value.
 * @most: The largest value.
 * @slots: For each possible octave, 1 + its index in @octaves, or 0 if it is empty.
 * @octaves: The bins of the octaves that are in use.
 * @octave_count: How many those are.
 */
struct histogram {
	uint64_t weight;
	double least, most;
	uint16_t slots[HISTOGRAM_OCTAVES];
	struct histogram_bin (*octaves)[HISTOGRAM_BINS];
	size_t octave_count;
};

/* Adds a value, which must be finite, with a weight above 0. */
void histogram_add(struct histogram *histogram, double value, uint64_t weight);
/* Returns the smallest value such that @share of the weight is at or below it. */
double histogram_percentile(const struct histogram *histogram, double share);
void histogram_release(struct histogram *histogram);

#endif
