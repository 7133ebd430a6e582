// SPDX-License-Identifier: GPL-2.0-only
/* Shares of one whole, side by side. What is unknown stays blank. */
#include "table.h"

#define LEAST_BAR_WIDTH 10
#define MOST_BAR_WIDTH 50

void table_add_bar(struct table *table, const struct row *row, size_t column)
{
	size_t used = column + strlen(" []"), drawn = 0, width;
	double share = 0;
	bool known = false;

	if (used + LEAST_BAR_WIDTH > table->width)
		return;
	width = table->width - used < MOST_BAR_WIDTH ? table->width - used : MOST_BAR_WIDTH;
	for (size_t i = table->first; i < table->end; i++) {
		const struct cell *cell = &row->cells[i];
		char letter = table->frame->fields[i].bar;

		if (!letter || !cell->present || cell->value.status == PCMON_STATUS_UNAVAILABLE)
			continue;
		text_add(table->text, known ? "" : " [");
		known = true;
		share += cell->value.value;
		for (; drawn < width && (double)drawn + 0.5 < share * (double)width; drawn++)
			text_char(table->text, letter);
	}
	if (known)
		text_printf(table->text, "%*s]", (int)(width - drawn), "");
}
