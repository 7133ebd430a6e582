// SPDX-License-Identifier: GPL-2.0-only
/* Lays out the sheets of summary.c as plain text, which is the default format of a report. */
#include "output.h"
#include "plain.h"
#include "summary.h"
#include "util/memory.h"
#include "util/utf8.h"

#define LABEL_WIDTH 11

static void add_facts(struct text *text, struct sheet sheet)
{
	for (size_t i = 0; i < sheet.count; i += 2) {
		text_add(text, sheet.cells[i]);
		text_wrap(text, sheet.cells[i + 1], strlen(sheet.cells[i]), LABEL_WIDTH,
			  LINE_WIDTH);
	}
	sheet_release(&sheet);
}

static void add_lines(struct text *text, struct sheet sheet, size_t indent)
{
	for (size_t i = 0; i < sheet.count; i++)
		text_wrap(text, sheet.cells[i], 0, indent, LINE_WIDTH);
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

static void add_row_stats(struct text *text, const struct stats *stats,
			  const struct row_stats *row_stats)
{
	char *link = summary_link(row_stats);

	text_printf(text, "\n%s%s%s\n", row_stats->label, *link ? ": " : "", link);
	free(link);
	if (*row_stats->devices)
		text_wrap(text, row_stats->devices, 0, 2, LINE_WIDTH);
	add_table(text, summary_statistics(stats, row_stats), 2, true);
	add_lines(text, summary_remarks(stats, row_stats), 2);
	for (size_t i = 0; i < stats->metric_count; i++) {
		const struct series *series = &row_stats->series[i];
		char *count;

		if (!series_has_threshold(series))
			continue;
		count = summary_burst_count(stats, series);
		text_wrap(text, count, 0, 2, LINE_WIDTH);
		free(count);
		add_table(text, summary_bursts(stats, series), 4, false);
	}
}

int report_text(struct stats *stats, struct output *output)
{
	struct text *text = &output->text;
	int status = bursts_find(stats, NULL, NULL);

	if (status)
		return status;
	add_facts(text, summary_facts(stats));
	for (size_t i = 0; i < stats->row_count; i++)
		if (stats->rows[i]->included)
			add_row_stats(text, stats, stats->rows[i]);
	text_char(text, '\n');
	add_lines(text, summary_legend(stats), 0);
	return 0;
}
