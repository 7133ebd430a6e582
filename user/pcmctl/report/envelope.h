/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Series reduced to a bounded number of points, each the least, mean and most of adjacent samples.
 * Around the largest bursts, a point is one sample.
 */
#ifndef PCMCTL_REPORT_ENVELOPE_H
#define PCMCTL_REPORT_ENVELOPE_H

#include "bursts.h"

#define MOST_ENVELOPES 400

/* Each array has an item a point. The values are NaN where no sample is usable. */
struct envelope {
	float *least, *mean, *most;
	uint8_t *statuses; /* a bit for each enum pcmon_status that occurs */
	double amount, seconds; /* of the point being filled */
};

struct envelopes {
	size_t point_count;
	double *start, *end; /* seconds since the recording's start */
	uint32_t *samples, *lost;
	struct envelope *items; /* for the first of stats->listed */
	size_t count;
};

/* A pass, to follow bursts_find(). */
int envelopes_build(struct stats *stats, struct envelopes *envelopes);
void envelopes_release(struct envelopes *envelopes);

#endif
