// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a report as one self-contained HTML page. The files in page/ are embedded in the program.
 * They are joined here with the summary and the envelopes, which page.js reads as JSON.
 */
#include "envelope.h"
#include "firings.h"
#include "html.h"
#include "output.h"
#include "summary.h"
#include "util/json.h"
#include "util/utf8.h"

/* Defines @name as a string that holds one file of page/. */
#define EMBED(name, file)                                                 \
	__asm__(".pushsection .rodata\n" #name ":\n"                      \
		".incbin \"user/pcmctl/report/page/" file "\"\n.byte 0\n" \
		".popsection")

extern const char page_html[], page_css[], plot_js[], page_js[];
EMBED(page_html, "page.html");
EMBED(page_css, "page.css");
EMBED(plot_js, "plot.js");
EMBED(page_js, "page.js");

static void put_and_free(struct text *text, const char *key, char *string)
{
	json_put_string(text, key, string);
	free(string);
}

/* Puts a time as seconds since the start of the recording, or null if @ns is 0. */
static void put_time(struct text *text, const char *key, const struct stats *stats, uint64_t ns)
{
	json_put_double(text, key, ns ? stats_seconds(stats, ns) : NAN);
}

/* Puts a sheet as an array of lines, and releases it. */
static void put_sheet(struct text *text, const char *key, struct sheet sheet)
{
	json_open(text, key, '[');
	for (size_t i = 0; i < sheet.count; i += sheet.columns) {
		json_open(text, NULL, '[');
		for (size_t column = 0; column < sheet.columns; column++)
			json_put_string(text, NULL, sheet.cells[i + column]);
		json_close(text, ']');
	}
	json_close(text, ']');
	sheet_release(&sheet);
}

/* Puts binary data in base64, without padding. */
static void put_base64(struct text *text, const char *key, const void *data, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const unsigned char *bytes = data;
	unsigned int bits = 0, count = 0;

	json_key(text, key);
	text_char(text, '"');
	for (size_t i = 0; i < size; i++) {
		bits = bits << 8 | bytes[i];
		for (count += 8; count >= 6; count -= 6)
			text_char(text, digits[bits >> (count - 6) & 63]);
	}
	if (count)
		text_char(text, digits[bits << (6 - count) & 63]);
	text_char(text, '"');
}

static void put_bursts(struct text *text, const struct stats *stats, const struct series *series)
{
	json_open(text, "bursts", '{');
	json_put_double(text, "threshold", bursts_threshold(series, series_capacity(series)));
	put_and_free(text, "count", summary_burst_count(stats, series));
	put_sheet(text, "table", summary_bursts(stats, series));
	json_open(text, "spans", '[');
	for (size_t i = 0; i < bursts_listed(&series->bursts); i++) {
		json_open(text, NULL, '[');
		put_time(text, NULL, stats, series->bursts.largest[i].start_ns);
		put_time(text, NULL, stats, series->bursts.largest[i].end_ns);
		json_close(text, ']');
	}
	json_close(text, ']');
	json_close(text, '}');
}

static void put_series(struct text *text, const struct stats *stats,
		       const struct envelopes *envelopes, size_t position)
{
	const struct series *series = stats->listed[position];
	size_t points = envelopes->point_count;

	json_open(text, NULL, '{');
	json_put_string(text, "name", series->metric->name);
	json_put_string(text, "unit", series->metric->unit);
	json_put_string(text, "mark", series->unverified ? "?" : "");
	json_put_double(text, "capacity", series_capacity(series));
	json_put_string(text, "capacityNote", series->row_stats->link_changed ? " at best" : "");
	if (series_has_threshold(series))
		put_bursts(text, stats, series);
	if (position < envelopes->count) {
		const struct envelope *envelope = &envelopes->items[position];

		put_base64(text, "least", envelope->least, points * sizeof(float));
		put_base64(text, "mean", envelope->mean, points * sizeof(float));
		put_base64(text, "most", envelope->most, points * sizeof(float));
		put_base64(text, "statuses", envelope->statuses, points);
	}
	json_close(text, '}');
}

static void put_rows(struct text *text, const struct stats *stats,
		     const struct envelopes *envelopes)
{
	size_t listed = 0;

	json_open(text, "rows", '[');
	for (size_t i = 0; i < stats->row_count; i++) {
		const struct row_stats *row_stats = stats->rows[i];

		if (!row_stats->included)
			continue;
		json_open(text, NULL, '{');
		json_put_string(text, "place", row_stats->label);
		json_put_string(text, "devices", row_stats->devices);
		put_and_free(text, "link", summary_link(row_stats));
		put_sheet(text, "statistics", summary_statistics(stats, row_stats));
		put_sheet(text, "remarks", summary_remarks(stats, row_stats));
		json_open(text, "series", '[');
		while (listed < stats->listed_count &&
		       stats->listed[listed]->row_stats == row_stats)
			put_series(text, stats, envelopes, listed++);
		json_close(text, ']');
		json_close(text, '}');
	}
	json_close(text, ']');
}

static void put_data(struct text *text, const struct stats *stats,
		     const struct envelopes *envelopes)
{
	size_t points = envelopes->point_count;

	json_open(text, NULL, '{');
	put_and_free(text, "file", printable_copy(basename(stats->path)));
	put_sheet(text, "facts", summary_facts(stats));
	put_sheet(text, "legend", summary_legend(stats));
	firings_put_json(text, "firings", stats);
	put_base64(text, "start", envelopes->start, points * sizeof(double));
	put_base64(text, "end", envelopes->end, points * sizeof(double));
	put_base64(text, "samples", envelopes->samples, points * sizeof(uint32_t));
	put_base64(text, "lost", envelopes->lost, points * sizeof(uint32_t));
	put_rows(text, stats, envelopes);
	json_close(text, '}');
}

/* The JSON goes inside a script element, where a '<' in one of its strings could start markup. */
static void add_data(struct text *text, const struct stats *stats,
		     const struct envelopes *envelopes)
{
	struct text json = { 0 };

	put_data(&json, stats, envelopes);
	for (size_t i = 0; i < json.length; i++) {
		if (json.data[i] == '<')
			text_add(text, "\\u003c");
		else
			text_char(text, json.data[i]);
	}
	text_free(&json);
}

/* Copies the template up to @placeholder, and returns the rest. */
static const char *copy_until(struct text *text, const char *template, const char *placeholder)
{
	const char *found = strstr(template, placeholder);

	text_bytes(text, template, found - template);
	return found + strlen(placeholder);
}

int report_html(struct stats *stats, struct output *output)
{
	struct envelopes envelopes = { 0 };
	struct text *text = &output->text;
	int status = bursts_find(stats, NULL, NULL);

	if (status)
		return status;
	status = envelopes_build(stats, &envelopes);
	if (!status) {
		const char *rest = copy_until(text, page_html, "/* style */");

		text_add(text, page_css);
		rest = copy_until(text, rest, "\"data\"");
		add_data(text, stats, &envelopes);
		rest = copy_until(text, rest, "/* script */");
		text_add(text, plot_js);
		text_add(text, page_js);
		text_add(text, rest);
	}
	envelopes_release(&envelopes);
	return status;
}
