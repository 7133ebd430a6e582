// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the reasons of all series, so that a report gives each only once. */
#include <ctype.h>

#include "caveats.h"
#include "util/memory.h"
#include "wording.h"

#define MAX_CAVEATS 32
#define NAMED_METRICS 6
#define NAMED_ROWS 3

/**
 * struct caveat - one reason, and the series that it holds for
 * @status: What it made of their samples.
 * @reason: The reason, or an empty string.
 * @is_total: It left those series without any usable sample.
 * @least_ns: The shortest time for which it held for one of them.
 * @most_ns: The longest.
 * @has_metric: For each metric, whether one of the series is of it.
 * @rows: The names of their first rows.
 * @row_count: The number of their rows.
 * @last_row: The latest of those.
 */
struct caveat {
	enum pcmon_status status;
	const char *reason;
	bool is_total;
	uint64_t least_ns, most_ns;
	bool *has_metric;
	struct text rows;
	size_t row_count;
	const struct row_stats *last_row;
};

struct caveats {
	struct caveat items[MAX_CAVEATS];
	size_t count;
	bool overflowed;
};

static struct caveat *find_caveat(struct caveats *caveats, const struct stats *stats,
				  const struct series *series, enum pcmon_status status)
{
	const char *reason = series->reasons[status] ?: "";
	bool is_total = !series->histogram.weight;
	struct caveat *caveat = caveats->items;

	for (; caveat < caveats->items + caveats->count; caveat++)
		if (caveat->status == status && caveat->is_total == is_total &&
		    strcmp(caveat->reason, reason) == 0)
			return caveat;
	if (caveats->count == MAX_CAVEATS) {
		caveats->overflowed = true;
		return NULL;
	}
	caveats->count++;
	*caveat = (struct caveat){ .status = status,
				   .reason = reason,
				   .is_total = is_total,
				   .least_ns = UINT64_MAX,
				   .has_metric = allocate(stats->metric_count, sizeof(bool)) };
	return caveat;
}

/* Call this row by row. */
static void note_status(struct caveats *caveats, const struct stats *stats,
			const struct series *series, enum pcmon_status status)
{
	uint64_t ns = series->status_ns[status];
	struct caveat *caveat;

	/* An idle series is not shown, and a ratio is not missed while there is no traffic. */
	if (!ns || (is_usable(status) && !series_is_active(series)) ||
	    strcmp(series->reasons[status] ?: "", NO_DIVISOR_REASON) == 0)
		return;
	caveat = find_caveat(caveats, stats, series, status);
	if (!caveat)
		return;
	caveat->has_metric[series->metric - stats->metrics] = true;
	caveat->least_ns = ns < caveat->least_ns ? ns : caveat->least_ns;
	caveat->most_ns = ns > caveat->most_ns ? ns : caveat->most_ns;
	if (caveat->last_row != series->row_stats && caveat->row_count++ < NAMED_ROWS) {
		text_add(&caveat->rows, caveat->rows.length ? " and " : "");
		text_row_name(&caveat->rows, series->row_stats);
	}
	caveat->last_row = series->row_stats;
}

static void add_metrics(struct text *text, const struct stats *stats, const struct caveat *caveat)
{
	size_t count = 0;

	for (size_t i = 0; i < stats->metric_count; i++)
		if (caveat->has_metric[i] && count++ < NAMED_METRICS)
			text_printf(text, "%s%s", count > 1 ? ", " : "", stats->metrics[i].name);
	if (count > NAMED_METRICS)
		text_printf(text, " and %zu more", count - NAMED_METRICS);
}

/* An estimate has its mark in the tables. A missing value has none, so its rows are named. */
static void push_caveat(struct sheet *sheet, const struct stats *stats, struct caveat *caveat)
{
	bool is_even = caveat->least_ns == caveat->most_ns;
	struct text cell = { 0 };

	text_add(&cell, pcmon_status_name(caveat->status));
	cell.data[0] = (char)toupper((unsigned char)cell.data[0]);
	if (is_even || !is_usable(caveat->status)) {
		text_add(&cell, is_even ? " " : ", at worst ");
		text_share_of_time(&cell, stats, caveat->most_ns);
	}
	if (!is_usable(caveat->status) && caveat->row_count > NAMED_ROWS)
		text_printf(&cell, ", on %zu rows", caveat->row_count);
	else if (!is_usable(caveat->status))
		text_printf(&cell, ", on %s", text_string(&caveat->rows));
	text_printf(&cell, "%s%s (", *caveat->reason ? ": " : "", caveat->reason);
	add_metrics(&cell, stats, caveat);
	text_add(&cell, ").");
	sheet_push(sheet, &cell);
}

static void push_reasons(struct sheet *sheet, const struct stats *stats, const bool *matters)
{
	struct caveats caveats = { 0 };

	for (enum pcmon_status status = PCMON_STATUS_ESTIMATED; status < STATUS_COUNT; status++)
		for (size_t row = 0; row < stats->row_count; row++)
			for (size_t i = 0; i < stats->metric_count; i++)
				if (matters[stats->rows[row]->series[i].id])
					note_status(&caveats, stats, &stats->rows[row]->series[i],
						    status);
	for (size_t i = 0; i < caveats.count; i++) {
		push_caveat(sheet, stats, &caveats.items[i]);
		free(caveats.items[i].has_metric);
		text_free(&caveats.items[i].rows);
	}
	if (caveats.overflowed)
		sheet_push_words(sheet,
				 "More figures are estimated or missing, for other reasons.");
}

/* Explains the marks of the series that @matters selects, or of all if it is NULL. */
static void push_marks(struct sheet *sheet, const struct stats *stats, const bool *matters)
{
	bool estimated = false, unverified = false;

	for (size_t id = 0; id < stats->row_count * stats->metric_count; id++) {
		const struct series *series =
			&stats->rows[id / stats->metric_count]->series[id % stats->metric_count];

		if (matters ? !matters[id] : !series->row_stats->included)
			continue;
		estimated |= series->histogram.weight && series_is_inexact(series);
		estimated |= series->has_total && series->total.status == PCMON_STATUS_ESTIMATED;
		unverified |= series->unverified;
	}
	if (estimated)
		sheet_push_words(
			sheet,
			"~ includes estimated samples or leaves out some time, so a peak may be missed.");
	if (unverified)
		sheet_push_words(sheet,
				 "? is unverified: its encoding or its mapping rests on a guess.");
}

static void push_flags(struct sheet *sheet, const struct overview *overview)
{
	struct text cell = { 0 };
	uint32_t flags = 0;

	for (size_t i = 0; i < overview->busy_count; i++)
		flags |= overview->devices.items[i].row->flags;
	for (size_t i = 0; i < overview->places.count; i++)
		flags |= overview->places.items[i].row->flags;
	for (size_t bit = 0; row_flag_texts[bit].name; bit++) {
		if (flags >> bit & 1) {
			text_printf(&cell, "[%s]: %s.", row_flag_texts[bit].name,
				    row_flag_texts[bit].meaning);
			sheet_push(sheet, &cell);
		}
	}
}

struct sheet caveats_of_overview(const struct stats *stats, const struct overview *overview)
{
	struct sheet sheet = { .columns = 1 };

	push_marks(&sheet, stats, overview->matters);
	push_flags(&sheet, overview);
	push_reasons(&sheet, stats, overview->matters);
	sheet_push_words(
		&sheet,
		"--all adds the evidence, idle rows, sums, channels, opcodes, and each row's bursts and caveats.");
	return sheet;
}

struct sheet caveats_of_whole_rows(const struct stats *stats)
{
	struct sheet sheet = { .columns = 1 };

	push_marks(&sheet, stats, NULL);
	sheet_push_words(&sheet,
			 "Times count from the start. Means and percentiles are weighted by time; "
			 "percentiles are within " HISTOGRAM_PRECISION ".");
	return sheet;
}
