// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a report as one self-contained HTML page. The files in page/ are embedded in the program.
 * They are joined here with the summary and the envelopes, which page.js reads as JSON.
 */
#include "caveats.h"
#include "envelope.h"
#include "firings.h"
#include "html.h"
#include "output.h"
#include "summary.h"
#include "totals.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/utf8.h"

/*
 * Defines @name as a string that holds one file of page/. It is global because link-time
 * optimization may put its users into another object.
 */
#define EMBED(name, file)                                                 \
	__asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n"    \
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
	put_and_free(text, "count", summary_burst_count(stats, series, true));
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

/**
 * struct page - all that goes into the page's JSON
 * @stats: The recording's statistics. Its list of series is that of the page.
 * @overview: The sections.
 * @envelopes: The points of the plots.
 * @positions: For each series id, 1 + its position in stats->listed, or 0 if the page lacks it.
 */
struct page {
	struct stats *stats;
	struct overview overview;
	struct envelopes envelopes;
	size_t *positions;
};

static void list_series(struct page *page, const struct section *sections, size_t count)
{
	struct stats *stats = page->stats;

	for (size_t section = 0; section < count; section++) {
		for (size_t i = 0; i < sections[section].count; i++) {
			struct series *series = sections[section].series[i];

			if (page->positions[series->id])
				continue;
			stats->listed[stats->listed_count++] = series;
			page->positions[series->id] = stats->listed_count;
		}
	}
}

/* Lists each series once, in the page's order, since only the first ones may get a plot. */
static void choose_series(struct page *page)
{
	const struct overview *overview = &page->overview;
	struct stats *stats = page->stats;

	page->positions = allocate(stats->row_count * stats->metric_count, sizeof(size_t));
	stats->listed_count = 0;
	list_series(page, overview->devices.items, overview->busy_count);
	list_series(page, overview->places.items, overview->places.count);
	list_series(page, overview->rows.items, overview->rows.count);
}

static void put_series(struct text *text, const struct page *page, size_t position)
{
	static const char *const roles[ROLE_OTHER + 1] = {
		[ROLE_BYTES] = "bytes", [ROLE_LINK_USE] = "link",   [ROLE_MISSES] = "misses",
		[ROLE_HITS] = "hits",	[ROLE_LATENCY] = "latency",
	};
	const struct series *series = page->stats->listed[position];
	size_t points = page->envelopes.point_count;

	json_open(text, NULL, '{');
	json_put_string(text, "name", series->metric->name);
	json_put_string(text, "unit", series->metric->unit);
	json_put_optional(text, "role", roles[series_role(page->stats, &page->overview, series)]);
	json_put_string(text, "mark", series->unverified ? "?" : "");
	json_put_double(text, "capacity", series_capacity(series));
	json_put_string(text, "capacityNote", series->row_stats->link_changed ? " at best" : "");
	if (series_has_threshold(series) &&
	    (series->bursts.count || series->bursts.is_asked_for || page->stats->list_all))
		put_bursts(text, page->stats, series);
	if (position < page->envelopes.count) {
		const struct envelope *envelope = &page->envelopes.items[position];

		put_base64(text, "least", envelope->least, points * sizeof(float));
		put_base64(text, "mean", envelope->mean, points * sizeof(float));
		put_base64(text, "most", envelope->most, points * sizeof(float));
		put_base64(text, "statuses", envelope->statuses, points);
	}
	json_close(text, '}');
}

/* A section refers to its series by position, and names the row of each that is not its own. */
static void put_section(struct text *text, const struct page *page, const struct section *section)
{
	json_open(text, NULL, '{');
	put_and_free(text, "place", summary_place(section));
	put_and_free(text, "devices", summary_devices(page->stats, section));
	put_sheet(text, "statistics", summary_statistics(page->stats, section));
	put_sheet(text, "remarks", summary_remarks(page->stats, section));
	json_open(text, "series", '[');
	for (size_t i = 0; i < section->count; i++) {
		const struct series *series = section->series[i];

		json_open(text, NULL, '{');
		json_put_unsigned(text, "position", page->positions[series->id] - 1);
		if (series->row_stats != section->row)
			json_put_string(text, "scope", series->row_stats->scope);
		json_close(text, '}');
	}
	json_close(text, ']');
	json_close(text, '}');
}

static void put_sections(struct text *text, const char *key, const struct page *page,
			 const struct section *sections, size_t count)
{
	json_open(text, key, '[');
	for (size_t i = 0; i < count; i++)
		put_section(text, page, &sections[i]);
	json_close(text, ']');
}

static void put_words(struct text *text, const struct page *page)
{
	const struct overview *overview = &page->overview;
	const struct stats *stats = page->stats;
	bool *has_section = allocate(overview->devices.count, sizeof(bool));
	struct text headline = { 0 };

	memset(has_section, true, overview->busy_count);
	text_findings_headline(&headline, &overview->findings);
	put_and_free(text, "file", printable_copy(basename(stats->path)));
	json_put_string(text, "headline", text_string(&headline));
	findings_put_json(text, &overview->findings);
	put_sheet(text, "command", totals_of_command(stats, overview));
	json_put_string(text, "absence", summary_absence(overview));
	put_sheet(text, "others", totals_of_others(stats, overview, has_section));
	put_sheet(text, "facts", summary_facts(stats));
	put_sheet(text, "legend",
		  stats->list_all ? caveats_of_whole_rows(stats) :
				    caveats_of_overview(stats, overview));
	text_free(&headline);
	free(has_section);
}

static void put_data(struct text *text, const struct page *page)
{
	const struct envelopes *envelopes = &page->envelopes;
	const struct overview *overview = &page->overview;
	const struct stats *stats = page->stats;
	size_t points = envelopes->point_count;

	json_open(text, NULL, '{');
	put_words(text, page);
	firings_put_json(text, "firings", stats);
	put_base64(text, "start", envelopes->start, points * sizeof(double));
	put_base64(text, "end", envelopes->end, points * sizeof(double));
	put_base64(text, "samples", envelopes->samples, points * sizeof(uint32_t));
	put_base64(text, "lost", envelopes->lost, points * sizeof(uint32_t));
	json_open(text, "series", '[');
	for (size_t i = 0; i < stats->listed_count; i++)
		put_series(text, page, i);
	json_close(text, ']');
	put_sections(text, "busy", page, overview->devices.items, overview->busy_count);
	put_sections(text, "places", page, overview->places.items, overview->places.count);
	put_sections(text, "rows", page, overview->rows.items, overview->rows.count);
	json_close(text, '}');
}

/* The JSON goes inside a script element, where a '<' in one of its strings could start markup. */
static void add_data(struct text *text, const struct page *page)
{
	struct text json = { 0 };

	put_data(&json, page);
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
	struct page page = { .stats = stats };
	struct text *text = &output->text;
	int status = overview_make(stats, &page.overview);

	if (!status) {
		choose_series(&page);
		status = envelopes_build(stats, &page.envelopes);
	}
	if (!status) {
		const char *rest = copy_until(text, page_html, "/* style */");

		text_add(text, page_css);
		rest = copy_until(text, rest, "\"data\"");
		add_data(text, &page);
		rest = copy_until(text, rest, "/* script */");
		text_add(text, plot_js);
		text_add(text, page_js);
		text_add(text, rest);
	}
	envelopes_release(&page.envelopes);
	overview_release(&page.overview);
	free(page.positions);
	return status;
}
