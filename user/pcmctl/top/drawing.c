// SPDX-License-Identifier: GPL-2.0-only
/* Draws the values and headings that the table of sockets and the list of links both have. */
#include "drawing.h"

void page_value(struct page *page, int y, int x, int width, const struct cell *cell,
		const char *unit)
{
	static const struct field ratio = { .rate_unit = UNIT_RATIO }, rate = { .rate_unit = "/s" };
	static const enum style styles[] = { STYLE_PLAIN, STYLE_PLAIN, STYLE_ALARM, STYLE_FAINT };

	if (!cell->present)
		return;
	page->text.length = 0;
	table_add_value(&page->marks, strcmp(unit, UNIT_RATIO) == 0 ? &ratio : &rate, &cell->value,
			unit, width);
	canvas_write(page->canvas, y, x, width, text_string(&page->text),
		     styles[cell->value.status]);
}

void page_heading(struct page *page, int y, int x, int width, const char *heading)
{
	canvas_write(page->canvas, y, x + width - 1 - (int)strlen(heading), (int)strlen(heading),
		     heading, STYLE_HEADING);
}
