/* SPDX-License-Identifier: GPL-2.0-only */
/* Weighted percentiles in bounded memory: 128 bins to an octave, so each is within 0.4%. */
#ifndef PCMCTL_REPORT_HISTOGRAM_H
#define PCMCTL_REPORT_HISTOGRAM_H

#include "util/base.h"

#define HISTOGRAM_PRECISION "0.4%"
#define HISTOGRAM_BINS 128
#define HISTOGRAM_OCTAVES 512 /* a float's sign and exponent */

/* It knows its values' range, so that a steady value comes back as it went in. */
struct histogram_bin {
	uint64_t weight;
	float least, most;
};

/* Starts zeroed. */
struct histogram {
	uint64_t weight;
	double least, most;
	uint16_t slots[HISTOGRAM_OCTAVES]; /* 1 + each one's position in @octaves; 0 if empty */
	struct histogram_bin (*octaves)[HISTOGRAM_BINS];
	size_t octave_count;
};

/* @value is finite, and @weight is above 0. */
void histogram_add(struct histogram *histogram, double value, uint64_t weight);
/* The least value that @share of the weight does not exceed. */
double histogram_percentile(const struct histogram *histogram, double share);
void histogram_release(struct histogram *histogram);

#endif
