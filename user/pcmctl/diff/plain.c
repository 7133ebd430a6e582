// SPDX-License-Identifier: GPL-2.0-only
/* Lays out the wording of a comparison as plain text. */
#include "formats.h"
#include "util/utf8.h"
#include "wording.h"

#define GAP 2
/* A longer name gets a line of its own, so that it does not widen the whole table. */
#define MOST_NAME_WIDTH 22

static size_t wider(size_t width, const char *string)
{
	return utf8_width(string) > width ? utf8_width(string) : width;
}

/* Adds the lines after an empty one. If there is a @title, they are indented below it. */
static void add_lines(struct text *text, const char *title, const struct lines *lines)
{
	size_t indent = title ? GAP : 0, width = 0;

	if (!lines->count)
		return;
	text_printf(text, "\n%s%s", title ?: "", title ? "\n" : "");
	for (size_t i = 0; i < lines->count; i++)
		width = wider(width, lines->items[i].label);
	width += width ? GAP : 0;
	for (size_t i = 0; i < lines->count; i++) {
		text_align_left(text, "", indent);
		text_align_left(text, lines->items[i].label, width);
		text_wrap(text, lines->items[i].words, indent + width, indent + width, LINE_WIDTH);
	}
}

static void add_table_line(struct text *text, const char *const *cells, const size_t *widths)
{
	for (size_t column = 0; column < FIGURE_COLUMNS; column++) {
		const char *cell = cells[column];

		if (utf8_width(cell) > widths[column]) {
			text_wrap(text, cell, 0, GAP, LINE_WIDTH);
			cell = "";
		}
		text_align_left(text, "", GAP);
		if (column >= COLUMN_BEFORE && column <= COLUMN_MARGIN)
			text_align_right(text, cell, widths[column]);
		else
			text_align_left(text, cell, widths[column]);
	}
	while (text->data[text->length - 1] == ' ')
		text->length--;
	text_char(text, '\n');
}

static void add_table(struct text *text, const struct wording *wording)
{
	size_t widths[FIGURE_COLUMNS];

	if (!wording->figure_count)
		return;
	for (size_t column = 0; column < FIGURE_COLUMNS; column++) {
		widths[column] = utf8_width(figure_headings[column]);
		for (size_t i = 0; i < wording->figure_count; i++) {
			size_t width = wider(widths[column], wording->figures[i].cells[column]);

			if (column != COLUMN_WHERE || width <= MOST_NAME_WIDTH)
				widths[column] = width;
		}
	}
	text_add(text, "\nFigures\n");
	add_table_line(text, figure_headings, widths);
	for (size_t i = 0; i < wording->figure_count; i++)
		add_table_line(text, (const char *const *)wording->figures[i].cells, widths);
}

void diff_as_text(struct text *text, const struct comparison *comparison)
{
	struct wording wording;

	wording_make(&wording, comparison, !comparison->list_all);
	text_wrap(text, wording.headline, 0, 0, LINE_WIDTH);
	add_lines(text, "Findings", &wording.findings);
	add_lines(text, "Devices and links", &wording.devices);
	add_table(text, &wording);
	add_lines(text, "Not judged", &wording.unjudged);
	add_lines(text, "Recordings", &wording.recordings);
	add_lines(text, NULL, &wording.legend);
	wording_release(&wording);
}
