/* SPDX-License-Identifier: GPL-2.0-only */
/* A table of text, which the text report and the HTML page each lay out in their own way. */
#ifndef PCMCTL_REPORT_SHEET_H
#define PCMCTL_REPORT_SHEET_H

#include "util/text.h"

/**
 * struct sheet - a table of text
 * @columns: The number of cells in a line.
 * @count: The total number of cells.
 * @cells: The cells, line after line, in printable UTF-8.
 */
struct sheet {
	size_t columns, count;
	char **cells;
};

/* Appends the text of @cell to the sheet as its next cell, and empties @cell. */
void sheet_push(struct sheet *sheet, struct text *cell);
void sheet_push_words(struct sheet *sheet, const char *words);
/* Appends a line to a sheet of two columns, and empties @cell. */
void sheet_push_fact(struct sheet *sheet, const char *label, struct text *cell);
void sheet_release(struct sheet *sheet);

#endif
