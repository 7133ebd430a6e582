// SPDX-License-Identifier: GPL-2.0-only
/* Writes the findings, the command and each row's statistics as JSON. The manual lists the keys. */
#include "bursts.h"
#include "firings.h"
#include "overview.h"
#include "summary_json.h"
#include "util/json.h"

static void put_seconds(struct text *text, const char *key, uint64_t ns)
{
	json_put_number(text, key, (double)ns / NS_PER_S, 9);
}

static void put_recording(struct text *text, const struct stats *stats)
{
	const struct recording_info *info = recording_info(stats->recording);
	struct firings firings = reported_firings(stats);

	json_open(text, "recording", '{');
	json_put_optional(text, "version", info->version);
	json_put_optional(text, "host", info->host);
	json_put_optional(text, "kernel", info->kernel);
	json_put_optional(text, "backend", info->backend);
	json_put_optional(text, "cpu_name", info->machine);
	json_put_optional(text, "cpu_id", info->cpu_id);
	json_put_words(text, "views", info->views, ',');
	json_put_time(text, "time", stats->start_unix_ns);
	json_put_unsigned(text, "start_ns", stats->start_ns);
	json_put_unsigned(text, "end_ns", stats->end_ns);
	json_put_unsigned(text, "recorded_ns", stats->recorded_ns);
	json_put_unsigned(text, "interval_ns", info->interval_ns);
	json_put_unsigned(text, "longest_ns", stats->longest_ns);
	json_put_unsigned(text, "samples", stats->samples);
	json_put_unsigned(text, "lost", stats->lost);
	json_put_unsigned(text, "slowed", stats->slowed);
	json_put_optional(text, "trigger", info->trigger);
	json_open(text, "firings_ns", '[');
	for (size_t i = 0; i < firings.count; i++)
		json_put_unsigned(text, NULL, firings.times_ns[i]);
	json_close(text, ']');
	json_put_flag(text, "cut_short", stats->cut_short);
	json_close(text, '}');
}

static void put_command(struct text *text, const struct stats *stats)
{
	const struct recorded_command *command = recording_command(stats->recording);

	if (!command && !stats->totals_ns)
		return;
	json_open(text, "command", '{');
	if (command) {
		json_open(text, "words", '[');
		for (size_t i = 0; i < command->word_count; i++)
			json_put_string(text, NULL, command->words[i]);
		json_close(text, ']');
		json_put_unsigned(text, "omitted_arguments", command->omitted);
		if (command->end != COMMAND_END_UNKNOWN)
			json_put_unsigned(text,
					  command->end == COMMAND_KILLED ? "signal" : "exit_status",
					  command->code);
	}
	if (stats->totals_ns)
		put_seconds(text, "seconds", stats->totals_ns);
	json_close(text, '}');
}

/* Rounds as the samples of -f json are rounded. */
static void put_figure(struct text *text, const char *key, const struct series *series,
		       double value)
{
	json_put_number(text, key, value, series->metric->field->decimals);
}

static void put_bursts(struct text *text, const struct series *series)
{
	const struct bursts *bursts = &series->bursts;

	json_open(text, "bursts", '{');
	put_figure(text, "threshold", series, bursts_threshold(series, 0));
	json_put_unsigned(text, "count", bursts->count);
	put_seconds(text, "seconds", bursts->ns);
	json_put_flag(text, "estimated", bursts->uncertain);
	json_open(text, "largest", '[');
	for (size_t i = 0; i < bursts_listed(bursts); i++) {
		const struct burst *burst = &bursts->largest[i];

		json_open(text, NULL, '{');
		json_put_unsigned(text, "start_ns", burst->start_ns);
		json_put_unsigned(text, "end_ns", burst->end_ns);
		put_figure(text, "peak", series, burst->peak);
		if (series->metric->amount_unit)
			put_figure(text, "amount", series, burst->amount);
		json_put_unsigned(text, "lost", burst->lost);
		json_put_flag(text, "estimated", burst->estimated);
		json_close(text, '}');
	}
	json_close(text, ']');
	json_close(text, '}');
}

static void put_total(struct text *text, const struct series *series)
{
	enum pcmon_status status = status_of(&series->total);

	json_open(text, "total", '{');
	put_figure(text, "value", series,
		   status == PCMON_STATUS_UNAVAILABLE ? NAN : series->total.value);
	json_put_string(text, "unit", series->metric->field->total_unit);
	json_put_word(text, "status", pcmon_status_name(status));
	json_close(text, '}');
}

/* The figures leave out the unusable samples, so they are estimates if there is any other. */
static enum pcmon_status status_of_figures(const struct series *series)
{
	if (series->histogram.weight)
		return series_is_inexact(series) ? PCMON_STATUS_ESTIMATED : PCMON_STATUS_EXACT;
	return series->status_ns[PCMON_STATUS_DISTURBED] ? PCMON_STATUS_DISTURBED :
							   PCMON_STATUS_UNAVAILABLE;
}

static void put_statuses(struct text *text, const struct series *series)
{
	json_put_word(text, "status", pcmon_status_name(status_of_figures(series)));
	json_put_flag(text, "unverified", series->unverified);
	json_open(text, "statuses", '{');
	for (enum pcmon_status status = 0; status < STATUS_COUNT; status++) {
		if (!series->status_ns[status])
			continue;
		json_open(text, pcmon_status_name(status), '{');
		put_seconds(text, "seconds", series->status_ns[status]);
		json_put_optional(text, "reason", series->reasons[status]);
		json_close(text, '}');
	}
	json_close(text, '}');
}

static void put_series(struct text *text, const struct series *series)
{
	const struct histogram *histogram = &series->histogram;

	json_put_string(text, NULL, series->metric->name);
	text_add(text, ":{");
	json_put_string(text, "unit", series->metric->unit);
	put_statuses(text, series);
	if (histogram->weight) {
		put_figure(text, "mean", series, series_mean(series));
		put_figure(text, "p50", series, histogram_percentile(histogram, 0.5));
		put_figure(text, "p99", series, histogram_percentile(histogram, 0.99));
		put_figure(text, "p999", series, histogram_percentile(histogram, 0.999));
		put_figure(text, "peak", series, histogram->most);
		json_put_unsigned(text, "peak_ns", series->peak_start_ns);
		if (series->metric->amount_unit)
			put_figure(text, "amount", series, series->amount);
	}
	if (series_has_threshold(series))
		put_bursts(text, series);
	if (series->has_total)
		put_total(text, series);
	json_close(text, '}');
}

static void put_identity(struct text *text, const struct row_stats *row)
{
	json_put_string(text, "scope", row->scope);
	if (row->socket != NO_SOCKET)
		json_put_unsigned(text, "socket", row->socket);
	json_put_optional(text, "stack", row->stack);
	json_put_optional(text, "port", row->port);
	json_put_string(text, "name", row->name);
	json_open(text, "devices", '[');
	for (size_t i = 0; i < row->seen_count; i++)
		device_put_json(text, NULL, &row->seen[i].device);
	json_close(text, ']');
	if (row->link.capacity > 0) {
		json_open(text, "link", '{');
		json_put_unsigned(text, "speed", row->link.speed);
		json_put_unsigned(text, "width", row->link.width);
		json_put_number(text, "capacity", row->link.capacity, 0);
		json_put_flag(text, "changed", row->link_changed);
		json_close(text, '}');
	}
	json_open(text, "flags", '[');
	for (size_t bit = 0; row_flag_texts[bit].name; bit++)
		if (row->flags >> bit & 1)
			json_put_word(text, NULL, row_flag_texts[bit].name);
	json_close(text, ']');
}

static void put_row(struct text *text, const struct stats *stats, const struct row_stats *row,
		    bool is_busy)
{
	json_open(text, NULL, '{');
	put_identity(text, row);
	json_put_flag(text, "busy", is_busy);
	json_open(text, "metrics", '{');
	for (size_t i = 0; i < stats->metric_count; i++)
		if (series_present_ns(&row->series[i]) || row->series[i].has_total)
			put_series(text, &row->series[i]);
	json_close(text, '}');
	json_close(text, '}');
}

/* With a trigger or --duration, a row can be idle in the samples though not in the totals. */
static bool is_wanted(const struct stats *stats, const struct row_stats *row)
{
	for (size_t i = 0; i < stats->metric_count; i++)
		if (row->series[i].has_total && is_usable(status_of(&row->series[i].total)) &&
		    row->series[i].total.value != 0)
			return true;
	return row->included;
}

static bool is_busy(const struct overview *overview, const struct row_stats *row)
{
	for (size_t i = 0; i < overview->busy_count; i++)
		if (overview->devices.items[i].row == row)
			return true;
	return false;
}

static void put_rows(struct text *text, const struct stats *stats, const struct overview *overview)
{
	json_open(text, "rows", '[');
	for (size_t i = 0; i < overview->busy_count; i++)
		put_row(text, stats, overview->devices.items[i].row, true);
	for (size_t i = 0; i < stats->row_count; i++)
		if (is_wanted(stats, stats->rows[i]) && !is_busy(overview, stats->rows[i]))
			put_row(text, stats, stats->rows[i], false);
	json_close(text, ']');
}

int report_summary_json(struct stats *stats, struct output *output)
{
	struct overview overview = { 0 };
	struct text *text = &output->text;
	int status = overview_make(stats, &overview);

	if (!status) {
		json_open(text, NULL, '{');
		findings_put_json(text, &overview.findings);
		put_command(text, stats);
		put_recording(text, stats);
		put_rows(text, stats, &overview);
		json_close_line(text);
	}
	overview_release(&overview);
	return status;
}
