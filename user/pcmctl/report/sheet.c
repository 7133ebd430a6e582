// SPDX-License-Identifier: GPL-2.0-only
/* Fills and frees sheets. See sheet.h. */
#include "sheet.h"
#include "util/memory.h"
#include "util/utf8.h"

void sheet_push(struct sheet *sheet, struct text *cell)
{
	sheet->cells = reallocate(sheet->cells, ++sheet->count, sizeof(void *));
	sheet->cells[sheet->count - 1] = printable_copy(text_string(cell));
	text_free(cell);
}

void sheet_push_words(struct sheet *sheet, const char *words)
{
	struct text cell = { 0 };

	text_add(&cell, words);
	sheet_push(sheet, &cell);
}

void sheet_push_fact(struct sheet *sheet, const char *label, struct text *cell)
{
	sheet_push_words(sheet, label);
	sheet_push(sheet, cell);
}

void sheet_release(struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->count; i++)
		free(sheet->cells[i]);
	free(sheet->cells);
}
