// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses an event file. It has one event on each line. A '#' starts a comment, and a ';' ends a
 * group.
 */
#include "event_file.h"
#include "selection.h"
#include "words.h"

/* Parses one line. @first is the index of the first choice of the group that is not yet ended. */
static bool take_line(struct event_selection *selection, struct text *line, size_t *first,
		      struct text *why)
{
	char *rest = line->data;

	if (strlen(rest) != line->length)
		return refuse(why, "this is not text, or it is UTF-16; save it as UTF-8");
	*find_unquoted(rest, "#") = '\0';
	if (strlen(rest) > MAX_EVENT_LINE)
		return refuse(why, "the line is over %d bytes long", MAX_EVENT_LINE);
	while (selection_add(selection, cut(&rest, ';'), why)) {
		if (!rest)
			return true;
		if (!selection_group(selection, *first, why))
			break;
		*first = selection->count;
	}
	return false;
}

bool selection_parse_file(struct event_selection *selection, const char *name, const char *bytes,
			  size_t size, struct text *why)
{
	struct lines lines = lines_of(bytes, size);
	struct text line = { 0 }, fault = { 0 };
	const size_t before = selection->count;
	size_t first = before;
	bool good = true;

	selection->file = before + 1;
	selection->file_start = before;
	while (good && lines_next(&lines, &line)) {
		if (lines.rest - bytes > MAX_EVENT_FILE)
			good = refuse(&fault, "the file is over %d MiB", MAX_EVENT_FILE >> 20);
		else
			good = take_line(selection, &line, &first, &fault);
	}
	selection->file = 0;
	selection->file_start = 0;
	/* If the file has groups, the last group needs no semicolon. */
	if (good && first != before)
		good = selection_group(selection, first, &fault);
	if (good && selection->count == before)
		good = refuse(&fault, "the file names no event");
	if (!good)
		text_printf(why, "%s:%u: %s", name, lines.number ?: 1, text_string(&fault));
	text_free(&line);
	text_free(&fault);
	return good;
}
