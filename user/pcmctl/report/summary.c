// SPDX-License-Identifier: GPL-2.0-only
/* Puts the statistics of a recording into words and tables. */
#include <inttypes.h>

#include "firings.h"
#include "summary.h"
#include "util/numbers.h"
#include "wording.h"

#define DESCRIBED_DEVICES 2
#define NAMED_DEVICES 12
/* Of devices that share a port, those with this share of its bytes are singled out. */
#define LEAST_OWN_SHARE 0.05

static void push_value(struct sheet *sheet, const struct series *series, double value,
		       const char *unit, bool estimated)
{
	struct text cell = { 0 };

	text_marked_figure(&cell, value, unit, series->unverified, estimated);
	sheet_push(sheet, &cell);
}

static bool is_partial(const struct stats *stats)
{
	return stats->window.from_ns || stats->window.to_ns != UINT64_MAX;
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
	sheet_push_fact(sheet, "Period", &cell);
	if (stats->lost)
		text_printf(
			&cell,
			"%" PRIu64 " in %" PRIu64
			" place%s; the sample after a loss is the mean over it, so a peak there is missed",
			stats->lost, stats->losses, stats->losses == 1 ? "" : "s");
	else
		text_add(&cell, "none");
	sheet_push_fact(sheet, "Lost", &cell);
}

struct sheet summary_facts(const struct stats *stats)
{
	const struct recording_info *info = recording_info(stats->recording);
	struct sheet sheet = { .columns = 2 };
	struct text cell = { 0 };

	text_printf(&cell, "%s on %s", info->views, *info->host ? info->host : "an unnamed host");
	if (*info->machine || *info->cpu_id)
		text_printf(&cell, " (%s)", *info->machine ? info->machine : info->cpu_id);
	if (*info->backend)
		text_printf(&cell, " via %s", info->backend);
	sheet_push_fact(&sheet, "Recorded", &cell);
	text_time(&cell, stats->start_unix_ns - (stats->start_ns - stats->origin_ns));
	text_printf(&cell, ", %" PRIu64 ".%09" PRIu64 " s on CLOCK_MONOTONIC",
		    stats->origin_ns / NS_PER_S, stats->origin_ns % NS_PER_S);
	sheet_push_fact(&sheet, "Start", &cell);
	text_printf(&cell, "%" PRIu64 " over ", stats->samples);
	text_recorded_time(&cell, stats);
	if (is_partial(stats)) {
		text_add(&cell, ": only the part from ");
		text_moment(&cell, stats, stats->start_ns);
		text_add(&cell, " to ");
		text_moment(&cell, stats, stats->end_ns);
	}
	sheet_push_fact(&sheet, "Samples", &cell);
	add_period(&sheet, stats);
	if (*info->trigger) {
		text_firings(&cell, stats);
		sheet_push_fact(&sheet, "Trigger", &cell);
	}
	if (stats->cut_short) {
		text_add(&cell,
			 "the file has no proper end; it is read up to its last whole sample");
		sheet_push_fact(&sheet, "Cut short", &cell);
	}
	return sheet;
}

static void push_statistics(struct sheet *sheet, const struct stats *stats,
			    const struct section *section, const struct series *series)
{
	const struct histogram *histogram = &series->histogram;
	const double figures[] = {
		series_mean(series),
		histogram_percentile(histogram, 0.5),
		histogram_percentile(histogram, 0.99),
		histogram_percentile(histogram, 0.999),
		histogram->most,
	};
	struct text cell = { 0 };

	text_add(&cell, series->metric->name);
	if (series->row_stats != section->row)
		text_printf(&cell, " (%s)", series->row_stats->scope);
	sheet_push(sheet, &cell);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		push_value(sheet, series, figures[i], series->metric->unit,
			   series_is_inexact(series));
	text_moment(&cell, stats, series->peak_start_ns);
	sheet_push(sheet, &cell);
}

struct sheet summary_statistics(const struct stats *stats, const struct section *section)
{
	static const char *const headings[] = { "metric", "mean", "p50",    "p99",
						"p99.9",  "peak", "peak at" };
	struct sheet sheet = { .columns = ARRAY_SIZE(headings) };

	for (size_t i = 0; i < section->count; i++) {
		while (sheet.count < sheet.columns)
			sheet_push_words(&sheet, headings[sheet.count]);
		push_statistics(&sheet, stats, section, section->series[i]);
	}
	return sheet;
}

static void remark_on_statuses(struct sheet *sheet, const struct stats *stats,
			       const struct series *series)
{
	struct text cell = { 0 };
	uint64_t present_ns = series_present_ns(series);

	for (enum pcmon_status status = 0; status < STATUS_COUNT; status++) {
		if (status == PCMON_STATUS_EXACT || !series->status_ns[status])
			continue;
		text_printf(&cell, "%s is %s ", series->metric->name, pcmon_status_name(status));
		text_share_of_time(&cell, stats, series->status_ns[status]);
		if (!is_usable(status) && series->visibility == SERIES_LISTED)
			text_add(&cell, ", which the figures leave out");
		if (series->reasons[status])
			text_printf(&cell, ": %s", series->reasons[status]);
		sheet_push(sheet, &cell);
	}
	if (present_ns < stats->recorded_ns) {
		text_printf(&cell, "%s is in the recording only ", series->metric->name);
		text_share_of_time(&cell, stats, present_ns);
		sheet_push(sheet, &cell);
	}
}

static void remark_on_row(struct sheet *sheet, const struct stats *stats,
			  const struct row_stats *row_stats)
{
	struct text cell = { 0 };

	for (size_t bit = 0; row_flag_texts[bit].name; bit++) {
		if (row_stats->flags >> bit & 1) {
			text_printf(&cell, "%s: %s", row_flag_texts[bit].name,
				    row_flag_texts[bit].meaning);
			sheet_push(sheet, &cell);
		}
	}
	for (size_t i = 0; i < stats->metric_count; i++) {
		const struct series *series = &row_stats->series[i];

		if (series->visibility == SERIES_LISTED || series->visibility == SERIES_UNKNOWN)
			remark_on_statuses(sheet, stats, series);
	}
}

/*
 * A mean leaves out the time in which its series did not exist, as a link's use does once its device
 * is gone. Adjacent series that existed for the same time share a line.
 */
static void remark_on_presence(struct sheet *sheet, const struct stats *stats,
			       const struct section *section)
{
	struct text cell = { 0 };
	size_t named = 0;

	for (size_t i = 0; i < section->count; i++) {
		uint64_t ns = series_present_ns(section->series[i]);

		if (ns >= stats->recorded_ns)
			continue;
		text_add_item(&cell, ", ", section->series[i]->metric->name);
		named++;
		if (i + 1 < section->count && series_present_ns(section->series[i + 1]) == ns)
			continue;
		text_printf(&cell, " %s in the recording only ", named == 1 ? "is" : "are");
		text_share_of_time(&cell, stats, ns);
		sheet_push(sheet, &cell);
		named = 0;
	}
}

struct sheet summary_remarks(const struct stats *stats, const struct section *section)
{
	struct sheet sheet = { .columns = 1 };

	if (section->kind == SECTION_WHOLE_ROW)
		remark_on_row(&sheet, stats, section->row);
	else
		remark_on_presence(&sheet, stats, section);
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
		sheet_push_words(&sheet, headings[sheet.count]);
	for (size_t i = 0; i < bursts_listed(&series->bursts); i++) {
		const struct burst *burst = &series->bursts.largest[i];

		text_moment(&cell, stats, burst->start_ns);
		sheet_push(&sheet, &cell);
		text_duration(&cell, burst->end_ns - burst->start_ns);
		sheet_push(&sheet, &cell);
		push_value(&sheet, series, burst->peak, metric->unit, burst->estimated);
		if (metric->amount_unit)
			push_value(&sheet, series, burst->amount, metric->amount_unit,
				   burst->estimated);
		else
			sheet_push_words(&sheet, "-");
		if (lossy) {
			text_unsigned(&cell, burst->lost);
			sheet_push(&sheet, &cell);
		}
	}
	return sheet;
}

const char *summary_absence(const struct overview *overview)
{
	if (overview->devices.count)
		return overview->busy_count ? "" : "No device was seen to move bytes.";
	return overview->places.count ? "" : "No metric was seen above zero.";
}

/*
 * A port's counters cannot tell its devices apart, but the last snapshot has the mean of each one's
 * own count. That is over the whole run, so it says nothing of a part, or of a trigger's moment.
 */
static void add_own_counts(struct text *text, const struct stats *stats,
			   const struct section *section)
{
	const struct snapshot *last = &recording_snapshots(stats->recording)->last;
	double port_rate = section->bytes * NS_PER_S / (double)stats->recorded_ns;
	size_t named = 0;

	if (!last->time_ns || is_partial(stats) || *recording_info(stats->recording)->trigger)
		return;
	for (size_t i = 0; i < section->row->seen_count; i++) {
		const struct device *device = &section->row->seen[i].device;
		const struct function_state *state = snapshot_find(last, device->address);
		double rate = state ? state->rates[TO_MEMORY] + state->rates[FROM_MEMORY] : NAN;

		if (!(rate > LEAST_OWN_SHARE * port_rate))
			continue;
		text_printf(text, "%s%s ", named++ ? ", " : ". Own counts: ", device_label(device));
		text_marked_figure(text, rate, "B/s", false, true);
	}
}

char *summary_devices(const struct stats *stats, const struct section *section)
{
	const struct row_stats *row_stats = section->row;
	size_t count = row_stats->seen_count;
	struct text text = { 0 };

	if (section->kind == SECTION_WHOLE_ROW || count <= DESCRIBED_DEVICES) {
		text_add(&text, row_stats->devices);
	} else {
		text_printf(&text, "%zu devices: ", count);
		for (size_t i = 0; i < count && i < NAMED_DEVICES; i++)
			text_printf(&text, "%s%s", i ? ", " : "",
				    device_label(&row_stats->seen[i].device));
		if (count > NAMED_DEVICES)
			text_printf(&text, " and %zu more", count - NAMED_DEVICES);
	}
	if (section->kind == SECTION_DEVICE && count > 1)
		add_own_counts(&text, stats, section);
	text_string(&text);
	return text.data;
}

char *summary_place(const struct section *section)
{
	const struct row_stats *row_stats = section->row;
	bool is_brief = section->kind != SECTION_WHOLE_ROW;
	struct text text = { 0 };

	text_add(&text, is_brief && row_stats_is(row_stats, PCMON_SCOPE_DEVICE) ?
				"By its own count" :
				row_stats->label);
	if (row_stats->link.capacity > 0) {
		text_add(&text, ": ");
		text_link(&text, row_stats->link.speed, row_stats->link.width);
		text_add(&text, ", ");
		text_quantity(&text, row_stats->link.capacity, "B/s");
		text_add(&text, row_stats->link_changed ? " each way at best; the link changed" :
							  " each way");
	}
	for (size_t bit = 0; is_brief && row_flag_texts[bit].name; bit++)
		if (row_stats->flags >> bit & 1)
			text_printf(&text, " [%s]", row_flag_texts[bit].name);
	text_string(&text);
	return text.data;
}

static void add_threshold(struct text *text, const struct series *series)
{
	double lowest = bursts_threshold(series, series->row_stats->min_capacity);
	double most = bursts_threshold(series, series->row_stats->link.capacity);

	text_figure(text, most, series->metric->unit);
	if (lowest == most)
		return;
	text_add(text, " (");
	text_figure(text, lowest, series->metric->unit);
	text_add(text, " while the link was slowest)");
}

char *summary_burst_count(const struct stats *stats, const struct series *series, bool with_list)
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
		text_share_of_time(&text, stats, bursts->ns);
	}
	if (bursts->uncertain)
		text_add(&text, " (estimated)");
	if (with_list && bursts->count > LISTED_BURSTS)
		text_printf(&text, "; the largest %d", LISTED_BURSTS);
	text_string(&text);
	return text.data;
}
