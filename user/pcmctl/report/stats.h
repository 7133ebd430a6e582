/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording holds, by row and metric. Each pass streams the file, so memory is bounded. */
#ifndef PCMCTL_REPORT_STATS_H
#define PCMCTL_REPORT_STATS_H

#include <math.h>

#include "histogram.h"
#include "recording/info.h"
#include "recording/reader.h"

#define STATUS_COUNT (PCMON_STATUS_UNAVAILABLE + 1)
#define LISTED_BURSTS 10

/* Every string here is printable UTF-8. */
struct metric {
	char *name, *unit;
	char *amount_unit; /* of its integral over time; NULL unless it is a rate */
};

struct burst {
	uint64_t start_ns, end_ns, lost;
	uint64_t first_sample, last_sample, peak_sample;
	double peak, amount;
	bool estimated; /* its samples are, or one beside it has no usable value */
};

/* A rate, which is kept between two shares of the link's capacity in each sample. */
struct burst_threshold {
	double rate; /* INFINITY if no bursts are sought */
	double least_share, most_share; /* 0 for no limit */
};

struct bursts {
	struct burst_threshold threshold;
	bool uncertain; /* one of them is estimated */
	uint64_t count, ns;
	struct burst largest[LISTED_BURSTS]; /* by amount, descending */
	struct burst open; /* under way if its @end_ns is set */
	uint64_t unusable_until_ns; /* the end of the latest sample without a usable value */
};

/* What a report makes of a series. */
enum visibility {
	SERIES_ABSENT,
	SERIES_LISTED,
	SERIES_IDLE, /* it was zero whenever it was counted */
	SERIES_UNKNOWN, /* no sample is usable */
	SERIES_REPEATED, /* a sum that is the same as a row below it */
};

/* One metric of one row. */
struct series {
	struct row_stats *row_stats;
	const struct metric *metric;
	size_t id; /* below stats->row_count * stats->metric_count */
	enum visibility visibility;
	uint64_t status_ns[STATUS_COUNT];
	uint64_t gap_ns; /* in the gaps that no value has filled, as at the end of the recording */
	char *reasons[STATUS_COUNT]; /* the first that was given for each */
	bool unverified;
	uint64_t fingerprint;

	/* Of the usable samples. */
	double amount;
	uint64_t peak_start_ns;
	struct histogram histogram; /* weighted by ns */
	struct bursts bursts;
};

struct seen_device {
	char address[sizeof(((struct device *)NULL)->address)];
	char *description;
};

/* A row, followed through the layouts, whichever devices come and go on it. */
struct row_stats {
	struct row_stats *parent;
	char *label; /* with @parent, it identifies the row */
	struct seen_device *seen; /* every device that it ever had */
	size_t seen_count;
	char *devices; /* their descriptions */
	struct link link; /* at its best */
	double least_capacity; /* of its link while that was up */
	bool link_changed;
	bool shown; /* in any sample */
	uint32_t flags; /* enum row_flag */
	bool included; /* or else it is idle, or only repeats others */
	uint64_t layout_serial; /* the last one that found it */
	struct series series[]; /* one a metric */
};

/* A cell of the current layout. */
struct bound_cell {
	size_t row, field;
	struct series *series;
};

/* The part of a recording to read, as times since its start. */
struct window {
	uint64_t from_ns, to_ns;
};

/* Set the first four members and zero the rest. */
struct stats {
	struct recording *recording;
	const char *path;
	struct window window;
	bool everything; /* list idle series and repeated sums too */

	uint64_t origin_ns; /* the start of the file's first sample */
	uint64_t start_ns, end_ns, start_unix_ns;
	uint64_t samples, lost, losses, slowed, longest_ns;
	uint64_t whole_samples, whole_ns; /* those that span no loss */
	bool cut_short;

	struct metric *metrics; /* one a field */
	size_t metric_count;
	struct row_stats **rows; /* parents first */
	size_t row_count;
	struct series **listed;
	size_t listed_count;

	/* The pass under way. */
	uint64_t position; /* samples before this one */
	struct bound_cell *cells;
	size_t cell_count;
	uint64_t layout_serial;
};

/* Gives @take each frame that overlaps the window, with its gaps filled, while that returns 0. */
int window_read(struct recording *recording, const struct window *window, uint64_t *origin_ns,
		int (*take)(void *context, const struct frame *frame), void *context);

/* The first pass. It fails if there is no sample. */
int stats_run(struct stats *stats);
/* Another pass over the same samples, with stats->cells and stats->position set for each. */
int stats_scan(struct stats *stats, int (*take)(void *context, const struct frame *frame),
	       void *context);
int stats_fail_empty(const struct stats *stats);
void stats_release(struct stats *stats);

/* From CLOCK_MONOTONIC to the time since the recording's start. */
static inline double stats_seconds(const struct stats *stats, uint64_t ns)
{
	return (double)(int64_t)(ns - stats->origin_ns) / NS_PER_S;
}

/* A row that a sample does not show, because it is idle, still has its values. */
static inline const struct pcmon_value *bound_value(const struct bound_cell *cell,
						    const struct frame *frame)
{
	return &frame->rows[cell->row]->cells[cell->field].value;
}

static inline enum pcmon_status status_of(const struct pcmon_value *value)
{
	return value->status < STATUS_COUNT && isfinite(value->value) ? value->status :
									PCMON_STATUS_UNAVAILABLE;
}

/* A disturbed value can be anything, so it stays out of every figure. */
static inline bool is_usable(enum pcmon_status status)
{
	return status <= PCMON_STATUS_ESTIMATED;
}

/* Whether its figures rest on estimates, or leave out some of its time. */
static inline bool series_is_inexact(const struct series *series)
{
	return series->status_ns[PCMON_STATUS_ESTIMATED] ||
	       series->status_ns[PCMON_STATUS_DISTURBED] ||
	       series->status_ns[PCMON_STATUS_UNAVAILABLE];
}

/* What its link can carry at best, in the series' own unit; 0 if that is unknown. */
double series_capacity(const struct series *series);

#endif
