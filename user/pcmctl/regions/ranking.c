// SPDX-License-Identifier: GPL-2.0-only
/* Prints the analysis of a region as a table, as CSV or as JSON. */
#include <math.h>

#include "ranking.h"
#include "util/csv_cell.h"
#include "util/json.h"
#include "util/numbers.h"
#include "util/utf8.h"

#define MAX_EVENT_WIDTH 130 /* A longer name pushes the rest of its line to the right. */

static const char *const verdicts[] = {
	[VERDICT_DIFFERS] = "differs",
	[VERDICT_CLOCK] = "measures time",
	[VERDICT_UNCLEAR] = "no clear difference",
	[VERDICT_TOO_FEW] = "too few calls",
	[VERDICT_NOT_COUNTED] = "not counted",
	[VERDICT_NO_SLOW_CLASS] = "no slow class",
};

static void add_class(struct text *text, const struct analysis *analysis, enum speed speed)
{
	text_printf(text, "%zu %s", analysis->calls[speed], speed == SLOW ? "slow" : "fast");
	if (!analysis->calls[speed])
		return;
	text_add(text, " (median ");
	text_duration(text, (uint64_t)fmin(analysis->median_ns[speed], 0x1p63));
	text_char(text, ')');
}

static void add_table_summary(struct text *text, const char *region,
			      const struct analysis *analysis)
{
	text_printf(text, "%s%s: ", text->length ? "\n" : "", region);
	add_class(text, analysis, FAST);
	if (isnan(analysis->threshold_ns)) {
		text_add(text,
			 ", and no slow class stands apart; set a threshold with --slow TIME\n");
		return;
	}
	text_add(text, ", ");
	add_class(text, analysis, SLOW);
	text_add(text, "; slow from ");
	text_duration(text, (uint64_t)fmin(analysis->threshold_ns, 0x1p63));
	text_char(text, '\n');
}

static void add_table_figure(struct text *text, double figure, int width)
{
	if (isnan(figure))
		text_printf(text, " %*s", width, "-");
	else
		text_printf(text, " %*.*f", width, figure < 1000 ? 2 : 0, figure);
}

static void add_table(struct text *text, const struct calls *calls, const char *region,
		      const struct analysis *analysis)
{
	size_t width = strlen("EVENT");

	add_table_summary(text, region, analysis);
	for (size_t i = 0; i < calls->event_count; i++)
		if (utf8_width(calls->events[i]) > width)
			width = utf8_width(calls->events[i]);
	if (width > MAX_EVENT_WIDTH)
		width = MAX_EVENT_WIDTH;
	text_printf(text, "  %-*s %12s %12s %8s %8s %6s %6s  VERDICT\n", (int)width, "EVENT",
		    "FAST/CALL", "SLOW/CALL", "N FAST", "N SLOW", "DELTA", "SCORE");
	for (size_t i = 0; i < calls->event_count; i++) {
		const struct difference *row = &analysis->ranking[i];

		text_add(text, "  ");
		text_align_left(text, row->event, width);
		add_table_figure(text, row->mean[FAST], 12);
		add_table_figure(text, row->mean[SLOW], 12);
		text_printf(text, " %8zu %8zu", row->calls[FAST], row->calls[SLOW]);
		add_table_figure(text, row->delta, 6);
		add_table_figure(text, row->score, 6);
		text_printf(text, "  %s\n", verdicts[row->verdict]);
	}
}

/* Adds a figure to JSON under @key, or to CSV as a cell. NAN becomes null or an empty cell. */
static void add_figure(struct text *text, bool json, const char *key, double figure,
		       unsigned int decimals)
{
	if (json) {
		json_put_number(text, key, figure, decimals);
		return;
	}
	text_char(text, ',');
	if (!isnan(figure))
		text_number(text, figure, decimals);
}

static void add_region_figures(struct text *text, bool json, const struct analysis *analysis)
{
	add_figure(text, json, "threshold_ns", analysis->threshold_ns, 0);
	add_figure(text, json, "fast_calls", (double)analysis->calls[FAST], 0);
	add_figure(text, json, "slow_calls", (double)analysis->calls[SLOW], 0);
	add_figure(text, json, "fast_median_ns", analysis->median_ns[FAST], 0);
	add_figure(text, json, "slow_median_ns", analysis->median_ns[SLOW], 0);
}

static void add_event_figures(struct text *text, bool json, const struct difference *row)
{
	add_figure(text, json, "fast_counted", (double)row->calls[FAST], 0);
	add_figure(text, json, "slow_counted", (double)row->calls[SLOW], 0);
	add_figure(text, json, "fast_mean", row->mean[FAST], 6);
	add_figure(text, json, "slow_mean", row->mean[SLOW], 6);
	add_figure(text, json, "delta", row->delta, 4);
	add_figure(text, json, "score", row->score, 4);
}

static void add_csv(struct text *text, const struct calls *calls, const char *region,
		    const struct analysis *analysis)
{
	if (!text->length)
		text_add(
			text,
			"region,threshold_ns,fast_calls,slow_calls,fast_median_ns,slow_median_ns,"
			"event,fast_counted,slow_counted,fast_mean,slow_mean,delta,score,verdict\n");
	for (size_t i = 0; i < calls->event_count; i++) {
		const struct difference *row = &analysis->ranking[i];

		text_csv_cell(text, region);
		add_region_figures(text, false, analysis);
		text_char(text, ',');
		text_csv_cell(text, row->event);
		add_event_figures(text, false, row);
		text_printf(text, ",%s\n", verdicts[row->verdict]);
	}
}

static void add_json(struct text *text, const struct calls *calls, const char *region,
		     const struct analysis *analysis)
{
	json_open(text, NULL, '{');
	json_put_string(text, "region", region);
	add_region_figures(text, true, analysis);
	json_open(text, "events", '[');
	for (size_t i = 0; i < calls->event_count; i++) {
		const struct difference *row = &analysis->ranking[i];

		json_open(text, NULL, '{');
		json_put_string(text, "event", row->event);
		add_event_figures(text, true, row);
		json_put_word(text, "verdict", verdicts[row->verdict]);
		json_close(text, '}');
	}
	json_close(text, ']');
	json_close_line(text);
}

ranking_format *const ranking_formats[] = {
	[RANKING_TABLE] = add_table,
	[RANKING_CSV] = add_csv,
	[RANKING_JSON] = add_json,
};
