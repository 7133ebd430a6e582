/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The statistics of a recording, by row and metric, from which every summary is made.
 *
 * stats_run() makes the first pass over the file, and gathers all but the bursts. Further passes
 * with stats_scan() find the bursts and draw the plots. No pass keeps the samples, so memory does
 * not grow with their number. A sample is usable if it is exact or estimated.
 */
#ifndef PCMCTL_REPORT_STATS_H
#define PCMCTL_REPORT_STATS_H

#include <math.h>

#include "histogram.h"
#include "recording/info.h"
#include "recording/span.h"

#define STATUS_COUNT (PCMON_STATUS_UNAVAILABLE + 1)
#define LISTED_BURSTS 10

/**
 * struct metric - one recorded metric; its strings are printable UTF-8
 * @name: Its name.
 * @unit: The unit of its samples, such as "B/s".
 * @amount_unit: The unit of its integral over time, such as "B". NULL unless it is a rate.
 * @field: Its field in the recording.
 */
struct metric {
	char *name, *unit;
	char *amount_unit;
	const struct field *field;
};

/* One sample of a series. Its length is 0 if there is no such sample, or it is unusable. */
struct edge_sample {
	double value;
	uint64_t length_ns;
};

/* The samples at one end of a burst: the one outside it, and its outermost two. */
struct burst_edge {
	struct edge_sample outside, outer, inner;
};

/**
 * struct burst - a run of adjacent samples above a threshold
 * @start_ns: When it began. While it is open, this is the start of its first sample.
 * @end_ns: When it ended. While it is open, this is the end of its last sample.
 * @lost: How many samples were lost within it.
 * @first_sample: The position of its first sample, counted as stats->position is.
 * @last_sample: The position of its last sample.
 * @peak_sample: The position of its highest sample.
 * @peak: The value of that sample.
 * @amount: The integral of its values over time, such as its bytes.
 * @estimated: It has an estimated sample, or is next to an unusable one.
 */
struct burst {
	uint64_t start_ns, end_ns, lost;
	uint64_t first_sample, last_sample, peak_sample;
	double peak, amount;
	bool estimated;
};

/**
 * struct burst_threshold - a rate, limited in each sample to a range of the link's capacity
 * @rate: The threshold, or INFINITY if the series is not searched for bursts.
 * @min_share: The threshold is raised to at least this share of the capacity.
 * @max_share: It is lowered to at most this share. If that is 0, neither limit applies.
 */
struct burst_threshold {
	double rate;
	double min_share, max_share;
};

/**
 * struct bursts - the bursts of one series
 * @threshold: What a sample must exceed.
 * @is_asked_for: --threshold gave that threshold.
 * @is_named: It did so for this metric by name.
 * @base: The series' level between bursts.
 * @uncertain: At least one burst is estimated, so @count is an estimate too.
 * @count: The number of bursts.
 * @ns: Their total length.
 * @largest: Those with the highest amounts, in descending order.
 * @open: The burst that is in progress during the search, if its end_ns is not 0.
 * @rise: The samples at its start.
 * @fall: The samples at its end so far.
 * @below: The latest sample that was not above the threshold.
 * @below_until_ns: The end of that sample.
 * @unusable_until_ns: The end of the latest unusable sample.
 */
struct bursts {
	struct burst_threshold threshold;
	bool is_asked_for, is_named;
	double base;
	bool uncertain;
	uint64_t count, ns;
	struct burst largest[LISTED_BURSTS];
	struct burst open;
	struct burst_edge rise, fall;
	struct edge_sample below;
	uint64_t below_until_ns;
	uint64_t unusable_until_ns;
};

/* Whether a report shows a series and, if it does not, why. */
enum visibility {
	SERIES_ABSENT,
	SERIES_LISTED,
	SERIES_IDLE, /* It was zero whenever it was counted. */
	SERIES_UNKNOWN, /* It has no usable sample. */
	SERIES_REPEATED, /* It is a sum that equals a row below it. */
};

/**
 * struct series - one metric of one row
 * @row_stats: The row.
 * @metric: The metric.
 * @id: A unique number, below stats->row_count * stats->metric_count.
 * @visibility: Whether the report shows it.
 * @status_ns: The time that it spent in each enum pcmon_status.
 * @gap_ns: The time in gaps that no later value has filled, as at the end of the recording.
 * @reasons: The first reason that was given for each status, or NULL.
 * @unverified: One of its usable samples is unverified.
 * @fingerprint: A hash of its samples, which shows when a sum only repeats one of its terms.
 * @amount: The integral of its usable samples over time.
 * @peak_start_ns: The start of the highest of those samples.
 * @histogram: Their values, weighted by their length in nanoseconds.
 * @bursts: Its bursts, once bursts_find() has run.
 * @has_total: The recording has its total over the run of a command.
 * @total: That total.
 */
struct series {
	struct row_stats *row_stats;
	const struct metric *metric;
	size_t id;
	enum visibility visibility;
	uint64_t status_ns[STATUS_COUNT];
	uint64_t gap_ns;
	char *reasons[STATUS_COUNT];
	bool unverified;
	uint64_t fingerprint;

	double amount;
	uint64_t peak_start_ns;
	struct histogram histogram;
	struct bursts bursts;
	bool has_total;
	struct pcmon_value total;
};

/**
 * struct seen_device - a device that a row had at some time
 * @device: Its address and its latest names.
 * @description: The address, model and names, as the report prints them.
 */
struct seen_device {
	struct device device;
	char *description;
};

/**
 * struct row_stats - one row, followed through every layout even if its devices change
 * @parent: The row above it, or NULL.
 * @label: Its location in words. Together with @parent, this identifies the row.
 * @scope: Its scope, as in struct row.
 * @name: Its name there.
 * @stack: The name of its stack, or empty.
 * @port: The name of its port, or empty.
 * @socket: The number of its socket, or NO_SOCKET.
 * @seen: Every device that it ever had.
 * @seen_count: How many those are.
 * @devices: Their descriptions, joined into one string.
 * @link: Its link when that had its highest capacity.
 * @min_capacity: The lowest capacity of the link while it was up.
 * @link_changed: The capacity changed during the recording.
 * @shown: At least one sample shows the row.
 * @flags: Every enum row_flag bit that it ever had.
 * @included: The report has a section for it. A row that is idle, or only repeats others, has none.
 * @layout_serial: The value of stats->layout_serial when a layout last had the row.
 * @series: One for each metric.
 */
struct row_stats {
	struct row_stats *parent;
	char *label;
	const char *scope;
	char *name, *stack, *port;
	int socket;
	struct seen_device *seen;
	size_t seen_count;
	char *devices;
	struct link link;
	double min_capacity;
	bool link_changed;
	bool shown;
	uint32_t flags;
	bool included;
	uint64_t layout_serial;
	struct series series[];
};

/**
 * struct bound_cell - ties a cell of the current layout to its series
 * @row: The position of the cell's row in the frame.
 * @field: The position of its field.
 * @series: The series that its values belong to.
 */
struct bound_cell {
	size_t row, field;
	struct series *series;
};

/**
 * struct stats - what is known of a recording; set the first five members and zero the rest
 * @recording: The open recording.
 * @path: Its name.
 * @window: The part to read.
 * @list_all: Idle series and repeated sums are listed too, as --all asks.
 * @list_sums: Repeated sums are listed even without that.
 * @origin_ns: The start of the file's first sample, even if that is outside the window.
 * @start_ns: The start of the first sample in the window.
 * @end_ns: The end of the last.
 * @start_unix_ns: @start_ns as Unix time.
 * @samples: The number of samples in the window.
 * @recorded_ns: Their total length, which leaves out the time between a trigger's firings.
 * @breaks: The number of places at which time is left out between them.
 * @lost: The number of lost samples.
 * @losses: The number of places at which samples were lost.
 * @slowed: How many samples the CPU budget lengthened.
 * @longest_ns: The length of the longest sample.
 * @whole_samples: How many samples span no loss.
 * @whole_ns: The total length of those.
 * @totals_ns: The time that the totals of a command span, or 0 if there are none in the window.
 * @cut_short: The file lacks its closing chunk.
 * @metrics: One for each field of the frames.
 * @metric_count: How many those are.
 * @rows: Every row of any layout, parents first.
 * @row_count: How many those are.
 * @listed: The series whose visibility is SERIES_LISTED, row by row. The HTML page replaces them
 *	with those that it plots.
 * @listed_count: How many those are.
 * @position: During a pass, the number of samples before the current one.
 * @cells: During a pass, the cells of the current layout.
 * @cell_count: How many those are.
 * @layout_serial: Increases each time that a pass meets a layout.
 */
struct stats {
	struct recording *recording;
	const char *path;
	struct span window;
	bool list_all, list_sums;

	uint64_t origin_ns;
	uint64_t start_ns, end_ns, start_unix_ns;
	uint64_t samples, lost, losses, slowed, longest_ns;
	uint64_t recorded_ns, breaks;
	uint64_t whole_samples, whole_ns;
	uint64_t totals_ns;
	bool cut_short;

	struct metric *metrics;
	size_t metric_count;
	struct row_stats **rows;
	size_t row_count;
	struct series **listed;
	size_t listed_count;

	uint64_t position;
	struct bound_cell *cells;
	size_t cell_count;
	uint64_t layout_serial;
};

/* Makes the first pass, which fills @stats. Fails if the window has no sample. */
int stats_run(struct stats *stats);
/*
 * Makes another pass, which calls @take with each of the same samples. stats->cells and
 * stats->position are valid during each call.
 */
int stats_scan(struct stats *stats, int (*take)(void *context, const struct frame *frame),
	       void *context);
/* Prints that the recording, or the window, has no samples. Returns an exit status. */
int stats_fail_empty(const struct stats *stats);
void stats_release(struct stats *stats);

/* Converts a time on CLOCK_MONOTONIC to seconds since the start of the recording. */
static inline double stats_seconds(const struct stats *stats, uint64_t ns)
{
	return (double)(int64_t)(ns - stats->origin_ns) / NS_PER_S;
}

/* Returns a cell's value in @frame. A row that the sample hides as idle still has its values. */
static inline const struct pcmon_value *bound_value(const struct bound_cell *cell,
						    const struct frame *frame)
{
	return &frame->rows[cell->row]->cells[cell->field].value;
}

/* Returns a value's status. A value that is not a finite number counts as unavailable. */
static inline enum pcmon_status status_of(const struct pcmon_value *value)
{
	return value->status < STATUS_COUNT && isfinite(value->value) ? value->status :
									PCMON_STATUS_UNAVAILABLE;
}

/* A disturbed value can be arbitrarily wrong, so it is left out of every statistic. */
static inline bool is_usable(enum pcmon_status status)
{
	return status <= PCMON_STATUS_ESTIMATED;
}

/* Whether the series' statistics include estimates, or leave out some of its time. */
static inline bool series_is_inexact(const struct series *series)
{
	return series->status_ns[PCMON_STATUS_ESTIMATED] ||
	       series->status_ns[PCMON_STATUS_DISTURBED] ||
	       series->status_ns[PCMON_STATUS_UNAVAILABLE];
}

/* Returns for how long the recording has the series, with or without a usable value. */
static inline uint64_t series_present_ns(const struct series *series)
{
	uint64_t ns = 0;

	for (size_t status = 0; status < STATUS_COUNT; status++)
		ns += series->status_ns[status];
	return ns;
}

/* Whether one of its usable samples is not zero. */
static inline bool series_is_active(const struct series *series)
{
	return series->histogram.weight &&
	       (series->histogram.least != 0 || series->histogram.most != 0);
}

/* Returns the mean of its usable samples, weighted by time, or NaN if it has none. */
static inline double series_mean(const struct series *series)
{
	return series->amount / ((double)series->histogram.weight / NS_PER_S);
}

static inline bool row_stats_is(const struct row_stats *row_stats, enum pcmon_scope scope)
{
	return strcmp(row_stats->scope, pcmon_scope_name(scope)) == 0;
}

/*
 * Returns the highest capacity of the series' link, or 0 if it is unknown or the unit is not B/s.
 */
double series_capacity(const struct series *series);

#endif
