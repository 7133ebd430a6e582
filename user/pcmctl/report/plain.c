// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lays out a report as plain text, which is the default format. It aims at one screen, unless --all
 * asks for every row.
 */
#include "caveats.h"
#include "output.h"
#include "plain.h"
#include "summary.h"
#include "totals.h"
#include "util/memory.h"
#include "util/utf8.h"

#define LABEL_WIDTH 11
#define NOTE_INDENT 2
#define LISTED_FINDINGS 5
#define DEVICES_IN_FULL 4

static void add_labelled(struct text *text, const char *label, const char *words)
{
	text_add(text, label);
	text_wrap(text, words, strlen(label), LABEL_WIDTH, LINE_WIDTH);
}

/* Adds a sheet of labels and texts as a paragraph, unless it is empty. */
static void add_facts(struct text *text, struct sheet sheet)
{
	text_add(text, sheet.count ? "\n" : "");
	for (size_t i = 0; i < sheet.count; i += 2)
		add_labelled(text, sheet.cells[i], sheet.cells[i + 1]);
	sheet_release(&sheet);
}

static void add_lines(struct text *text, struct sheet sheet, size_t indent)
{
	for (size_t i = 0; i < sheet.count; i++)
		text_wrap(text, sheet.cells[i], 0, indent, LINE_WIDTH);
	sheet_release(&sheet);
}

/* Adds a paragraph of notes. A note starts at the margin, and its further lines are indented. */
static void add_notes(struct text *text, struct sheet sheet)
{
	text_char(text, '\n');
	for (size_t i = 0; i < sheet.count; i++)
		text_wrap(text, sheet.cells[i], NOTE_INDENT, NOTE_INDENT, LINE_WIDTH);
	sheet_release(&sheet);
}

/* Adds a sheet as a table, aligned to the right. If @named, the first column aligns to the left. */
static void add_table(struct text *text, struct sheet sheet, int indent, bool named)
{
	size_t *widths = allocate(sheet.columns, sizeof(*widths));

	for (size_t i = 0; i < sheet.count; i++)
		if (utf8_width(sheet.cells[i]) > widths[i % sheet.columns])
			widths[i % sheet.columns] = utf8_width(sheet.cells[i]);
	for (size_t i = 0; i < sheet.count; i++) {
		size_t column = i % sheet.columns;

		text_printf(text, "%*s", column ? 2 : indent, "");
		if (named && !column)
			text_align_left(text, sheet.cells[i], widths[column]);
		else
			text_align_right(text, sheet.cells[i], widths[column]);
		if (column + 1 == sheet.columns)
			text_char(text, '\n');
	}
	free(widths);
	sheet_release(&sheet);
}

static size_t count_unchecked_rules(const struct findings *findings)
{
	size_t count = 0;

	for (size_t i = 0; i < findings->unchecked_count; i++) {
		size_t first = 0;

		while (strcmp(findings->unchecked[first].id, findings->unchecked[i].id) != 0)
			first++;
		count += first == i;
	}
	return count;
}

/* Each finding gets one sentence, and the likeliest cause also its advice. */
static void add_short_findings(struct text *text, const struct findings *findings)
{
	size_t unchecked = count_unchecked_rules(findings);
	struct text line = { 0 };

	text_findings_headline(&line, findings);
	if (unchecked)
		text_printf(&line, " %zu check%s lacked data; --all says which.", unchecked,
			    unchecked == 1 ? "" : "s");
	text_wrap(text, text_string(&line), 0, 0, LINE_WIDTH);
	for (size_t i = 0; i < findings->count && i < LISTED_FINDINGS; i++) {
		const struct finding *finding = &findings->items[i];
		bool is_problem = finding->severity == SEVERITY_PROBLEM;

		line.length = 0;
		text_printf(&line, "%s [%s]", finding->summary, finding->id);
		add_labelled(text, is_problem ? "Problem" : "Note", text_string(&line));
		if (is_problem && i == 0)
			add_labelled(text, "  To do", finding->advice);
	}
	if (findings->count > LISTED_FINDINGS)
		text_printf(text, "%*sand %zu more\n", LABEL_WIDTH, "",
			    findings->count - LISTED_FINDINGS);
	text_free(&line);
}

/* Adds all but the section's bursts. The short report starts it with the names of its devices. */
static void add_figures(struct text *text, const struct stats *stats, const struct section *section)
{
	char *devices = summary_devices(stats, section), *place = summary_place(section);
	bool names_first = section->kind != SECTION_WHOLE_ROW && *devices;

	text_char(text, '\n');
	text_wrap(text, names_first ? devices : place, 0, 0, LINE_WIDTH);
	if (*devices)
		text_wrap(text, names_first ? place : devices, 0, 2, LINE_WIDTH);
	free(devices);
	free(place);
	add_table(text, summary_statistics(stats, section), 2, true);
	add_lines(text, summary_remarks(stats, section), 2);
}

static void add_bursts(struct text *text, const struct stats *stats, const struct series *series,
		       bool with_list)
{
	char *count = summary_burst_count(stats, series, with_list);

	text_wrap(text, count, 0, 2, LINE_WIDTH);
	free(count);
	if (with_list)
		add_table(text, summary_bursts(stats, series), 4, false);
}

static void add_whole_report(struct text *text, const struct stats *stats,
			     const struct overview *overview)
{
	text_findings(text, &overview->findings);
	add_facts(text, totals_of_command(stats, overview));
	add_facts(text, summary_facts(stats));
	for (size_t row = 0; row < overview->rows.count; row++) {
		const struct section *section = &overview->rows.items[row];

		add_figures(text, stats, section);
		for (size_t i = 0; i < section->count; i++)
			if (series_has_threshold(section->series[i]))
				add_bursts(text, stats, section->series[i], true);
	}
	add_notes(text, caveats_of_whole_rows(stats));
}

/**
 * struct short_report - the state while the sections of the short report are written
 * @text: The report so far.
 * @stats: The recording's statistics.
 * @printed: For each series id, whether a section has had it. Devices share their stack's series.
 * @has_list: Some bursts have been listed. That is done once, unless --threshold asks for more.
 */
struct short_report {
	struct text *text;
	const struct stats *stats;
	bool *printed;
	bool has_list;
};

/* Returns the section's series in B/s with the largest burst, or NULL. */
static const struct series *find_largest_burst(const struct section *section)
{
	const struct series *best = NULL;

	for (size_t i = 0; i < section->count; i++) {
		const struct series *series = section->series[i];

		if (series->bursts.count && strcmp(series->metric->unit, "B/s") == 0 &&
		    (!best || series->bursts.largest->amount > best->bursts.largest->amount))
			best = series;
	}
	return best;
}

/* A socket's series are left to the socket's own section. */
static void add_short_section(struct short_report *report, const struct section *whole)
{
	struct section section = *whole;
	const struct series *largest;

	section.series = allocate(whole->count, sizeof(void *));
	section.count = 0;
	for (size_t i = 0; i < whole->count; i++) {
		struct series *series = whole->series[i];

		if (report->printed[series->id] ||
		    (series->row_stats != whole->row && !row_is_on_pcie(series->row_stats)))
			continue;
		report->printed[series->id] = true;
		section.series[section.count++] = series;
	}
	add_figures(report->text, report->stats, &section);
	largest = report->has_list ? NULL : find_largest_burst(&section);
	report->has_list |= largest != NULL;
	for (size_t i = 0; i < section.count; i++) {
		const struct series *series = section.series[i];

		if (series->bursts.count || series->bursts.is_asked_for)
			add_bursts(report->text, report->stats, series,
				   series == largest || series->bursts.is_asked_for);
	}
	free(section.series);
}

static bool has_wanted_bursts(const struct section *device)
{
	for (size_t i = 0; i < device->count; i++)
		if (series_has_wanted_bursts(device->series[i]) &&
		    row_is_on_pcie(device->series[i]->row_stats))
			return true;
	return false;
}

static void add_short_report(struct text *text, const struct stats *stats,
			     const struct overview *overview)
{
	struct short_report report = {
		.text = text,
		.stats = stats,
		.printed = allocate(stats->row_count * stats->metric_count, sizeof(bool)),
	};
	bool *has_section = allocate(overview->devices.count, sizeof(bool));

	add_short_findings(text, &overview->findings);
	add_facts(text, totals_of_command(stats, overview));
	for (size_t i = 0; i < overview->busy_count; i++) {
		has_section[i] =
			i < DEVICES_IN_FULL || has_wanted_bursts(&overview->devices.items[i]);
		if (has_section[i])
			add_short_section(&report, &overview->devices.items[i]);
	}
	if (*summary_absence(overview))
		text_printf(text, "\n%s\n", summary_absence(overview));
	add_facts(text, totals_of_others(stats, overview, has_section));
	for (size_t i = 0; i < overview->places.count; i++)
		add_short_section(&report, &overview->places.items[i]);
	add_facts(text, summary_facts(stats));
	add_notes(text, caveats_of_overview(stats, overview));
	free(has_section);
	free(report.printed);
}

int report_text(struct stats *stats, struct output *output)
{
	struct overview overview = { 0 };
	int status = overview_make(stats, &overview);

	if (!status)
		(stats->list_all ? add_whole_report : add_short_report)(&output->text, stats,
									&overview);
	overview_release(&overview);
	return status;
}
