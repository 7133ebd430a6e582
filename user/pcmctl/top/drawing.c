// SPDX-License-Identifier: GPL-2.0-only
/* Draws the values and headings that the table of sockets and the list of links both have. */
#include "drawing.h"

void draw_value(struct drawing *drawing, int y, int x, int width, const struct cell *cell,
		const char *unit)
{
	static const struct field ratio = { .rate_unit = UNIT_RATIO }, rate = { .rate_unit = "/s" };
	static const enum style styles[] = {
		[PCMON_STATUS_EXACT] = STYLE_PLAIN,
		[PCMON_STATUS_ESTIMATED] = STYLE_PLAIN,
		[PCMON_STATUS_DISTURBED] = STYLE_ALARM,
		[PCMON_STATUS_UNAVAILABLE] = STYLE_FAINT,
	};

	if (!cell->present)
		return;
	drawing->text.length = 0;
	marks_add_value(&drawing->marks, &drawing->text,
			strcmp(unit, UNIT_RATIO) == 0 ? &ratio : &rate, &cell->value, unit, width);
	canvas_write(drawing->canvas, y, x, width, text_string(&drawing->text),
		     styles[cell->value.status]);
}

void draw_heading(struct drawing *drawing, int y, int x, int width, const char *heading)
{
	canvas_write(drawing->canvas, y, x + width - 1 - (int)strlen(heading), (int)strlen(heading),
		     heading, STYLE_HEADING);
}
