/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns that --resolution adds, and the thresholds behind them. */
#ifndef PCMCTL_SESSION_PEAK_COLUMNS_H
#define PCMCTL_SESSION_PEAK_COLUMNS_H

#include "column_set.h"
#include "model/ports.h"

#define DEFAULT_THRESHOLD_SHARE 0.8

/* Starts zeroed, for no peaks. */
struct peak_options {
	uint64_t resolution_ns;
	double threshold; /* B/s; or if 0, */
	double threshold_share; /* this share of each link's capacity; or if 0, the default */
};

int peak_columns_take_resolution(struct peak_options *options, const char *value);
int peak_columns_take_threshold(struct peak_options *options, const char *value);

/* Adds the fields of each request that can have peaks, and says so if there is none. */
int peak_columns_add_fields(struct column_set *column_set);
void peak_columns_enable_cells(const struct column_set *column_set, size_t field, struct row *row);
void peak_columns_fill_cells(const struct column_set *column_set, size_t field, struct row *row,
			     const struct pcmon_peaks *peaks);

/* The share of each link that is its threshold, or 0 if the threshold is a rate. */
double peak_columns_threshold_share(const struct peak_options *options);
/* Call it again when the links change. Returns a negative result of libpcmon, or 0. */
int peak_columns_set_thresholds(const struct peak_options *options, const struct ports *ports,
				struct pcmon_subscription *subscription);

#endif
