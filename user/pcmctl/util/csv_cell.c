// SPDX-License-Identifier: GPL-2.0-only
/* Quotes one cell of CSV. */
#include "csv_cell.h"

void text_csv_cell(struct text *text, const char *string)
{
	const char *quote = strpbrk(string, ",\"\r\n") ? "\"" : "";
	char first = string[strspn(string, " ")];

	text_add(text, quote);
	/* A spreadsheet evaluates a cell that starts like a formula, even if it is in quotes. */
	if (first && strchr("=+-@\t\r", first))
		text_char(text, '\'');
	for (; *string; string++) {
		if (*string == '"')
			text_char(text, '"');
		text_char(text, *string);
	}
	text_add(text, quote);
}
