/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reduces series to a bounded number of points, for the HTML page to plot. A point has the minimum,
 * the mean and the maximum of some adjacent samples, so no peak is lost. Around the largest bursts,
 * each sample is a point.
 */
#ifndef PCMCTL_REPORT_ENVELOPE_H
#define PCMCTL_REPORT_ENVELOPE_H

#include "bursts.h"

#define MAX_ENVELOPES 400

/**
 * struct envelope - the points of one series; each array has an item for each point
 * @least: The minimum of the point's usable samples, or NaN if it has none.
 * @mean: Their mean, weighted by time, or NaN.
 * @most: Their maximum, or NaN.
 * @statuses: Bit n is set if one of the point's samples has the enum pcmon_status n.
 * @amount: The sum of value times duration, in the point that is being filled.
 * @seconds: The duration of the usable samples in that point.
 */
struct envelope {
	float *least, *mean, *most;
	uint8_t *statuses;
	double amount, seconds;
};

/**
 * struct envelopes - the points of all plotted series, which share their times
 * @point_count: The number of points.
 * @start: When each point starts, in seconds since the start of the recording.
 * @end: When each point ends.
 * @samples: How many samples each point has.
 * @lost: How many samples were lost within each point.
 * @items: An envelope for each of the first @count series of stats->listed.
 * @count: How many those are.
 */
struct envelopes {
	size_t point_count;
	double *start, *end;
	uint32_t *samples, *lost;
	struct envelope *items;
	size_t count;
};

/* Reads the recording again to fill @envelopes, which starts zeroed. Call bursts_find() first. */
int envelopes_build(struct stats *stats, struct envelopes *envelopes);
void envelopes_release(struct envelopes *envelopes);

#endif
