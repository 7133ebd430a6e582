// SPDX-License-Identifier: GPL-2.0-only
#include "csv_cell.h"

void text_csv_cell(struct text *text, const char *string)
{
	const char *quote = strpbrk(string, ",\"\r\n") ? "\"" : "";
	char first = string[strspn(string, " ")];

	text_add(text, quote);
	/* A spreadsheet runs a cell that starts like a formula, even in quotes. */
	if (first && strchr("=+-@\t\r", first))
		text_char(text, '\'');
	for (; *string; string++) {
		if (*string == '"')
			text_char(text, '"');
		text_char(text, *string);
	}
	text_add(text, quote);
}
