/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The columns that --resolution adds: each port's peak rate, its time above a threshold, and that
 * threshold.
 */
#ifndef PCMCTL_SESSION_PEAK_COLUMNS_H
#define PCMCTL_SESSION_PEAK_COLUMNS_H

#include "column_set.h"
#include "model/ports.h"

#define DEFAULT_THRESHOLD_SHARE 0.8

/**
 * struct peak_options - the arguments of --resolution and --threshold
 * @resolution_ns: The length of the windows in which peaks are measured, or 0 for no peaks.
 * @threshold: The threshold in B/s, or 0 if it is a share.
 * @threshold_share: The threshold as a share of each link's capacity. If this and @threshold are
 *	both 0, DEFAULT_THRESHOLD_SHARE applies.
 * @may_be_coarse: The user did not choose the resolution, and need not be told if the budget
 *	lengthens it.
 */
struct peak_options {
	uint64_t resolution_ns;
	double threshold;
	double threshold_share;
	bool may_be_coarse;
};

/* These parse the arguments of --resolution and --threshold, and return 0 or an exit status. */
int peak_columns_take_resolution(struct peak_options *options, const char *value);
int peak_columns_take_threshold(struct peak_options *options, const char *value);

/* Adds the fields for each request that can have peaks. It is a usage error if there is none. */
int peak_columns_add_fields(struct column_set *column_set);
/* These enable and fill the cells of @row that describe the peaks of @field. */
void peak_columns_enable_cells(const struct column_set *column_set, size_t field, struct row *row);
void peak_columns_fill_cells(const struct column_set *column_set, size_t field, struct row *row,
			     const struct pcmon_peaks *peaks);

/* Returns the threshold as a share of each link's capacity, or 0 if the threshold is a rate. */
double peak_columns_threshold_share(const struct peak_options *options);
/*
 * Sets the threshold of each port. Call it again when a link changes. Returns 0 or a negative
 * result of libpcmon.
 */
int peak_columns_set_thresholds(const struct peak_options *options, const struct ports *ports,
				struct pcmon_subscription *subscription);

#endif
