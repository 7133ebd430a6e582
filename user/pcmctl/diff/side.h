/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One side of a comparison: a recording, reduced to its statistics, its findings and its devices. A
 * function that returns int prints why it failed, and returns an exit status.
 */
#ifndef PCMCTL_DIFF_SIDE_H
#define PCMCTL_DIFF_SIDE_H

#include "batch_means.h"
#include "diagnose/findings.h"
#include "report/stats.h"

enum side_index {
	BEFORE,
	AFTER,
	SIDES,
};

/* The ways to recognise a row in the other recording, from the surest. */
enum row_key {
	KEY_PLACE_AND_DEVICES,
	KEY_KERNEL_NAMES, /* the devices have moved, or this is another machine */
	KEY_PLACE,
	ROW_KEYS,
};

/**
 * struct side_row - what a comparison needs to know of a row, beyond its struct row_stats
 * @name: The names of its devices or, if it has none, its place. It is NULL if it has no series.
 * @addresses: The addresses of those devices, with spaces between them.
 * @keys: What it is recognised by. A key is NULL if the row lacks it.
 * @is_detail: It is one of many alike, such as a memory channel or a CPU, so its sum says more.
 */
struct side_row {
	char *name, *addresses;
	char *keys[ROW_KEYS];
	bool is_detail;
};

/**
 * struct side_series - the usable samples of one series
 * @whole: All of them.
 * @middle: The middle half, which leaves out the start-up and the end of a job.
 * @previous: The latest value.
 */
struct side_series {
	struct batch_means whole, middle;
	double previous;
};

/**
 * struct side - one recording; it starts zeroed
 * @name: The file's name, in printable UTF-8.
 * @stats: Its statistics.
 * @findings: What 'pcmctl diagnose' finds in it.
 * @devices: The last state of its machine.
 * @rows: One for each of stats.rows.
 * @row_count: How many those are.
 * @series: One for each series, by its id. It is NULL for a series without a usable sample.
 * @is_per_sample: For each metric, whether its values depend on the interval, as a peak does.
 */
struct side {
	char *name;
	struct stats stats;
	struct findings findings;
	struct snapshot devices;
	struct side_row *rows;
	size_t row_count;
	struct side_series **series;
	bool *is_per_sample;
};

/* Opens the recording, and fills the first four members. */
int side_open(struct side *side, const char *path);
/* Fills the rest. The batches depend on the length of the @other recording, which must be open. */
int side_measure(struct side *side, const struct side *other);
void side_release(struct side *side);

static inline const struct recording_info *side_info(const struct side *side)
{
	return recording_info(side->stats.recording);
}

static inline size_t side_series_count(const struct side *side)
{
	return side->row_count * side->stats.metric_count;
}

#endif
