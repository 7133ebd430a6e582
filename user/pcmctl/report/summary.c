// SPDX-License-Identifier: GPL-2.0-only
/* Puts the statistics of a recording into words and tables. */
#include <inttypes.h>

#include "firings.h"
#include "summary.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/utf8.h"

/* Appends the text of @cell to the sheet as its next cell, and empties @cell. */
static void push(struct sheet *sheet, struct text *cell)
{
	sheet->cells = reallocate(sheet->cells, ++sheet->count, sizeof(void *));
	sheet->cells[sheet->count - 1] = printable_copy(text_string(cell));
	text_free(cell);
}

static void push_words(struct sheet *sheet, const char *words)
{
	struct text cell = { 0 };

	text_add(&cell, words);
	push(sheet, &cell);
}

static void push_fact(struct sheet *sheet, const char *label, struct text *cell)
{
	push_words(sheet, label);
	push(sheet, cell);
}

void sheet_release(struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->count; i++)
		free(sheet->cells[i]);
	free(sheet->cells);
}

static void add_value(struct text *text, double value, const char *unit)
{
	const char *divisor = strrchr(unit, '/');

	if (value < 0)
		text_char(text, '-');
	if (strcmp(unit, UNIT_RATIO) == 0)
		text_printf(text, "%.1f%%", 100 * fabs(value));
	else if (strcmp(unit, "s") == 0 && fabs(value) < 1)
		text_duration(text, llrint(fabs(value) * NS_PER_S));
	else if (divisor && strcmp(divisor, "/s") != 0)
		text_printf(text, "%.3g", fabs(value));
	else if (strlen(unit) <= 4)
		text_quantity(text, fabs(value), unit);
	else
		text_quantity(text, fabs(value), divisor ? divisor : "");
}

static void push_value(struct sheet *sheet, const struct series *series, double value,
		       const char *unit, bool estimated)
{
	struct text cell = { 0 };

	text_add(&cell, series->unverified ? "?" : "");
	add_value(&cell, value, unit);
	text_add(&cell, estimated ? "~" : "");
	push(sheet, &cell);
}

static void add_time(struct text *text, const struct stats *stats, uint64_t ns)
{
	int decimals = recording_info(stats->recording)->interval_ns < 10 * NS_PER_MS ? 6 : 3;

	text_printf(text, "%.*f s", decimals, stats_seconds(stats, ns));
}

/* Adds @ns as a share of the reported time, such as "for 12% of the time". */
static void add_share(struct text *text, const struct stats *stats, uint64_t ns)
{
	uint64_t whole_ns = stats->recorded_ns;
	double percent = 100 * (double)ns / (double)whole_ns;

	if (ns >= whole_ns)
		text_add(text, "throughout");
	else if (percent > 99.9)
		text_add(text, "for over 99.9% of the time");
	else if (percent < 0.001)
		text_add(text, "for under 0.001% of the time");
	else
		text_printf(text, "for %.3g%% of the time", percent);
}

static void add_period(struct sheet *sheet, const struct stats *stats)
{
	struct text cell = { 0 };

	text_duration(&cell, stats->whole_samples ? stats->whole_ns / stats->whole_samples :
						    stats->recorded_ns / stats->samples);
	text_add(&cell, " achieved, ");
	text_duration(&cell, recording_info(stats->recording)->interval_ns);
	text_add(&cell, " asked for; the longest sample spans ");
	text_duration(&cell, stats->longest_ns);
	if (stats->slowed)
		text_printf(&cell, "; the sampler's budget (budget_percent) lengthened %" PRIu64,
			    stats->slowed);
	push_fact(sheet, "Period", &cell);
	if (stats->lost)
		text_printf(
			&cell,
			"%" PRIu64 " in %" PRIu64
			" place%s; the sample after a loss is the mean over it, so a peak there is missed",
			stats->lost, stats->losses, stats->losses == 1 ? "" : "s");
	else
		text_add(&cell, "none");
	push_fact(sheet, "Lost", &cell);
}

struct sheet summary_facts(const struct stats *stats)
{
	const struct recording_info *info = recording_info(stats->recording);
	struct sheet sheet = { .columns = 2 };
	struct text cell = { 0 };

	text_printf(&cell, "%s on %s", info->views, *info->host ? info->host : "an unnamed host");
	if (*info->machine || *info->cpu_id)
		text_printf(&cell, " (%s)", *info->machine ? info->machine : info->cpu_id);
	push_fact(&sheet, "Recorded", &cell);
	text_time(&cell, stats->start_unix_ns - (stats->start_ns - stats->origin_ns));
	text_printf(&cell, ", %" PRIu64 ".%09" PRIu64 " s on CLOCK_MONOTONIC",
		    stats->origin_ns / NS_PER_S, stats->origin_ns % NS_PER_S);
	push_fact(&sheet, "Start", &cell);
	text_printf(&cell, "%" PRIu64 " over ", stats->samples);
	text_recorded_time(&cell, stats);
	if (stats->window.from_ns || stats->window.to_ns != UINT64_MAX) {
		text_add(&cell, ": only the part from ");
		add_time(&cell, stats, stats->start_ns);
		text_add(&cell, " to ");
		add_time(&cell, stats, stats->end_ns);
	}
	push_fact(&sheet, "Samples", &cell);
	add_period(&sheet, stats);
	if (*info->trigger) {
		text_firings(&cell, stats, add_time);
		push_fact(&sheet, "Trigger", &cell);
	}
	if (stats->cut_short) {
		text_add(&cell,
			 "the file has no proper end; it is read up to its last whole sample");
		push_fact(&sheet, "Cut short", &cell);
	}
	return sheet;
}

/*
 * Adds one line for all the omitted rows on which @metric was never available. The line gives the
 * reason of the first such row.
 */
static void add_uncounted(struct sheet *sheet, const struct stats *stats, size_t metric)
{
	const char *reason = NULL;
	struct text cell = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < stats->row_count; i++) {
		const struct series *series = &stats->rows[i]->series[metric];

		if (series->row_stats->included || series->visibility != SERIES_UNKNOWN)
			continue;
		if (!reason)
			reason = series->reasons[PCMON_STATUS_UNAVAILABLE];
		count++;
	}
	if (!count)
		return;
	text_printf(&cell, "%s is unavailable throughout on %zu of those%s%s.",
		    stats->metrics[metric].name, count, reason ? ": " : "", reason ?: "");
	push(sheet, &cell);
}

static void add_omissions(struct sheet *sheet, const struct stats *stats)
{
	struct text cell = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < stats->row_count; i++)
		count += !stats->rows[i]->included;
	if (!count || stats->list_all)
		return;
	text_printf(
		&cell,
		"Rows left out, as idle or as sums that repeat a row below them: %zu; --all lists them.",
		count);
	push(sheet, &cell);
	for (size_t i = 0; i < stats->metric_count; i++)
		add_uncounted(sheet, stats, i);
}

struct sheet summary_legend(const struct stats *stats)
{
	struct sheet sheet = { .columns = 1 };
	bool estimated = false, unverified = false;

	for (size_t i = 0; i < stats->listed_count; i++) {
		estimated |= series_is_inexact(stats->listed[i]);
		unverified |= stats->listed[i]->unverified;
	}
	if (estimated)
		push_words(
			&sheet,
			"~ includes estimated samples or leaves out some time, so a peak may be missed.");
	if (unverified)
		push_words(&sheet,
			   "? is unverified: its encoding or its mapping rests on a guess.");
	if (stats->listed_count)
		push_words(
			&sheet,
			"Times count from the start. Means and percentiles are weighted by time; "
			"percentiles are within " HISTOGRAM_PRECISION ".");
	else
		push_words(&sheet, "No metric was seen above zero.");
	add_omissions(&sheet, stats);
	return sheet;
}

static void push_statistics(struct sheet *sheet, const struct stats *stats,
			    const struct series *series)
{
	const struct histogram *histogram = &series->histogram;
	const double figures[] = {
		series->amount / ((double)histogram->weight / NS_PER_S),
		histogram_percentile(histogram, 0.5),
		histogram_percentile(histogram, 0.99),
		histogram_percentile(histogram, 0.999),
		histogram->most,
	};
	struct text cell = { 0 };

	push_words(sheet, series->metric->name);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		push_value(sheet, series, figures[i], series->metric->unit,
			   series_is_inexact(series));
	add_time(&cell, stats, series->peak_start_ns);
	push(sheet, &cell);
}

struct sheet summary_statistics(const struct stats *stats, const struct row_stats *row_stats)
{
	static const char *const headings[] = { "metric", "mean", "p50",    "p99",
						"p99.9",  "peak", "peak at" };
	struct sheet sheet = { .columns = ARRAY_SIZE(headings) };

	for (size_t i = 0; i < stats->metric_count; i++) {
		if (row_stats->series[i].visibility != SERIES_LISTED)
			continue;
		while (sheet.count < sheet.columns)
			push_words(&sheet, headings[sheet.count]);
		push_statistics(&sheet, stats, &row_stats->series[i]);
	}
	return sheet;
}

static void remark_on_statuses(struct sheet *sheet, const struct stats *stats,
			       const struct series *series)
{
	struct text cell = { 0 };
	uint64_t present_ns = 0;

	for (enum pcmon_status status = 0; status < STATUS_COUNT; status++) {
		present_ns += series->status_ns[status];
		if (status == PCMON_STATUS_EXACT || !series->status_ns[status])
			continue;
		text_printf(&cell, "%s is %s ", series->metric->name, pcmon_status_name(status));
		add_share(&cell, stats, series->status_ns[status]);
		if (!is_usable(status) && series->visibility == SERIES_LISTED)
			text_add(&cell, ", which the figures leave out");
		if (series->reasons[status])
			text_printf(&cell, ": %s", series->reasons[status]);
		push(sheet, &cell);
	}
	if (present_ns < stats->recorded_ns) {
		text_printf(&cell, "%s is in the recording only ", series->metric->name);
		add_share(&cell, stats, present_ns);
		push(sheet, &cell);
	}
}

struct sheet summary_remarks(const struct stats *stats, const struct row_stats *row_stats)
{
	struct sheet sheet = { .columns = 1 };
	struct text cell = { 0 }, idle = { 0 };

	for (size_t bit = 0; row_flag_texts[bit].name; bit++) {
		if (row_stats->flags >> bit & 1) {
			text_printf(&cell, "%s: %s", row_flag_texts[bit].name,
				    row_flag_texts[bit].meaning);
			push(&sheet, &cell);
		}
	}
	for (size_t i = 0; i < stats->metric_count; i++) {
		const struct series *series = &row_stats->series[i];

		if (series->visibility == SERIES_LISTED || series->visibility == SERIES_UNKNOWN)
			remark_on_statuses(&sheet, stats, series);
		else if (series->visibility == SERIES_IDLE)
			text_printf(&idle, "%s%s%s",
				    idle.length ? ", " : "idle: ", series->metric->name,
				    series->status_ns[PCMON_STATUS_ESTIMATED] ? " (estimated)" :
										"");
	}
	if (idle.length)
		push(&sheet, &idle);
	return sheet;
}

static bool spans_a_loss(const struct bursts *bursts)
{
	for (size_t i = 0; i < bursts_listed(bursts); i++)
		if (bursts->largest[i].lost)
			return true;
	return false;
}

struct sheet summary_bursts(const struct stats *stats, const struct series *series)
{
	static const char *const headings[] = { "start", "length", "peak", "amount", "lost" };
	const struct metric *metric = series->metric;
	bool lossy = spans_a_loss(&series->bursts);
	struct sheet sheet = { .columns = ARRAY_SIZE(headings) - !lossy };
	struct text cell = { 0 };

	while (series->bursts.count && sheet.count < sheet.columns)
		push_words(&sheet, headings[sheet.count]);
	for (size_t i = 0; i < bursts_listed(&series->bursts); i++) {
		const struct burst *burst = &series->bursts.largest[i];

		add_time(&cell, stats, burst->start_ns);
		push(&sheet, &cell);
		text_duration(&cell, burst->end_ns - burst->start_ns);
		push(&sheet, &cell);
		push_value(&sheet, series, burst->peak, metric->unit, burst->estimated);
		if (metric->amount_unit)
			push_value(&sheet, series, burst->amount, metric->amount_unit,
				   burst->estimated);
		else
			push_words(&sheet, "-");
		if (lossy) {
			text_unsigned(&cell, burst->lost);
			push(&sheet, &cell);
		}
	}
	return sheet;
}

char *summary_link(const struct row_stats *row_stats)
{
	struct text text = { 0 };

	if (row_stats->link.capacity > 0) {
		text_link(&text, row_stats->link.speed, row_stats->link.width);
		text_add(&text, ", ");
		text_quantity(&text, row_stats->link.capacity, "B/s");
		text_add(&text, row_stats->link_changed ? " each way at best; the link changed" :
							  " each way");
	}
	text_string(&text);
	return text.data;
}

static void add_threshold(struct text *text, const struct series *series)
{
	double lowest = bursts_threshold(series, series->row_stats->min_capacity);
	double most = bursts_threshold(series, series->row_stats->link.capacity);

	add_value(text, most, series->metric->unit);
	if (lowest == most)
		return;
	text_add(text, " (");
	add_value(text, lowest, series->metric->unit);
	text_add(text, " while the link was slowest)");
}

char *summary_burst_count(const struct stats *stats, const struct series *series)
{
	const struct bursts *bursts = &series->bursts;
	struct text text = { 0 };

	if (bursts->count)
		text_printf(&text, "%s: %" PRIu64 " burst%s above ", series->metric->name,
			    bursts->count, bursts->count == 1 ? "" : "s");
	else
		text_printf(&text, "%s: no burst above ", series->metric->name);
	add_threshold(&text, series);
	if (bursts->count) {
		text_add(&text, ", ");
		add_share(&text, stats, bursts->ns);
	}
	if (bursts->uncertain)
		text_add(&text, " (estimated)");
	if (bursts->count > LISTED_BURSTS)
		text_printf(&text, "; the largest %d", LISTED_BURSTS);
	text_string(&text);
	return text.data;
}
