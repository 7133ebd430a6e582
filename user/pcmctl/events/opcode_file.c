// SPDX-License-Identifier: GPL-2.0-only
/* Splits PCM's opCode files into lines and items. See opcode_file.h. */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "opcode_file.h"
#include "util/message.h"
#include "words.h"

struct items {
	struct opcode_line line;
	uint64_t multiplier, divider;
};

bool opcode_take_number(const char *key, const char *value, uint64_t *number, struct text *why)
{
	char *end;

	errno = 0;
	*number = strtoull(value, &end, 0);
	if (strchr(value, '='))
		return refuse(why, "the items of a line need commas between them");
	return (isdigit((unsigned char)*value) && !*end && !errno) ||
	       refuse(why, "%s= takes a whole number, not '%s'", key, value);
}

static bool take_item(const struct opcode_reader *reader, struct items *items, char *item,
		      struct text *why)
{
	const char *key = trim(strsep(&item, "=")), *value = item ? trim(item) : NULL;

	if (!value)
		return !*key || refuse(why, "'%s' is not KEY=VALUE", key);
	if (!*value)
		return true;
	if (strcasecmp(key, "hname") == 0)
		items->line.heading = value;
	else if (strcasecmp(key, "vname") == 0)
		items->line.label = value;
	else if (strcasecmp(key, "ctr") == 0)
		return opcode_take_number(key, value, &items->line.counter, why);
	else if (strcasecmp(key, "multiplier") == 0)
		return opcode_take_number(key, value, &items->multiplier, why);
	else if (strcasecmp(key, "divider") == 0)
		return opcode_take_number(key, value, &items->divider, why);
	else
		return reader->take_item(reader->context, key, value, why);
	return true;
}

static bool take_line(const struct opcode_reader *reader, char *line, struct text *why)
{
	struct items items = { .multiplier = 1, .divider = 1 };

	while (line)
		if (!take_item(reader, &items, strsep(&line, ","), why))
			return false;
	if (!items.divider)
		return refuse(why, "divider= cannot be 0");
	items.line.scale = (double)items.multiplier / (double)items.divider;
	return reader->take_line(reader->context, &items.line, why);
}

bool opcode_file_parse(const struct opcode_reader *reader, const char *name,
		       const struct text *content, struct text *why)
{
	struct lines lines = lines_of(content->data, content->length);
	struct text line = { 0 }, fault = { 0 };
	bool good = content->length <= MAX_OPCODE_FILE ||
		    refuse(&fault, "the file is over %d MiB", MAX_OPCODE_FILE >> 20);
	size_t events = 0;

	while (good && lines_next(&lines, &line)) {
		const char *equals = strchr(line.data, '='), *comment = strchr(line.data, '#');

		if (strlen(line.data) != line.length) {
			good = refuse(&fault,
				      "this is not text, or it is UTF-16; save it as UTF-8");
		} else if (equals && !comment) {
			good = take_line(reader, line.data, &fault);
			events++;
		} else if (equals && equals < comment) {
			note("%s:%u: as in PCM, a line with a '#' anywhere in it is left out", name,
			     lines.number);
		}
	}
	if (good && !events)
		good = refuse(&fault, "the file names no event");
	if (!good)
		text_printf(why, "%s:%u: %s", name, lines.number ?: 1, text_string(&fault));
	text_free(&line);
	text_free(&fault);
	return good;
}
