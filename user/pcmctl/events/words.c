// SPDX-License-Identifier: GPL-2.0-only
/* Trims words, scans numbers and splits lines. See words.h. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/files.h"
#include "util/message.h"
#include "util/utf8.h"
#include "words.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool refuse(struct text *why, const char *format, ...)
{
	char sentence[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence, sizeof(sentence), format, arguments);
	va_end(arguments);
	text_add(why, sentence);
	return false;
}

/*
 * Returns the length of the padding character at the start or the end of @word, or 0 if there is
 * none. Padding includes the invisible characters that text often gains when it is pasted.
 */
static size_t padding(const char *word, size_t length, bool at_end)
{
	static const char *const pads[] = {
		" ", "\t", "\"", "'", "\xc2\xa0", "\xe2\x80\x8b", BYTE_ORDER_MARK,
	};

	for (size_t i = 0; i < ARRAY_SIZE(pads); i++) {
		size_t size = strlen(pads[i]);

		if (size <= length && !memcmp(word + (at_end ? length - size : 0), pads[i], size))
			return size;
	}
	return 0;
}

int fail_events(struct text *why)
{
	char *sentence = printable_copy(text_string(why));

	fail("%s", sentence);
	free(sentence);
	text_free(why);
	return EXIT_FAILURE;
}

char *trim(char *word)
{
	size_t length = strlen(word), size;

	while ((size = padding(word, length, true)))
		length -= size;
	word[length] = '\0';
	for (; (size = padding(word, length, false)); length -= size)
		word += size;
	return word;
}

char *find_unquoted(char *at, const char *stops)
{
	for (; *at && !strchr(stops, *at); at++) {
		if (*at != '=' || (at[1] != '\'' && at[1] != '"'))
			continue;
		at = strchrnul(at + 2, at[1]);
		if (!*at)
			break;
	}
	return at;
}

char *cut(char **rest, char separator)
{
	char *start = *rest, *end = find_unquoted(start, (char[]){ separator, '\0' });

	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return trim(start);
}

const char *scan_number(const char *string, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)string[0]))
		return NULL;
	errno = 0;
	*number = strtoull(string, &end, tolower((unsigned char)string[1]) == 'x' ? 16 : 10);
	return errno ? NULL : end;
}

struct lines lines_of(const char *bytes, size_t size)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	if (size < mark || memcmp(bytes, BYTE_ORDER_MARK, mark) != 0)
		mark = 0;
	return (struct lines){ .rest = bytes + mark, .end = bytes + size };
}

bool lines_next(struct lines *lines, struct text *line)
{
	const char *stop = lines->rest;

	if (stop == lines->end)
		return false;
	while (stop < lines->end && *stop != '\n' && *stop != '\r')
		stop++;
	line->length = 0;
	text_bytes(line, lines->rest, stop - lines->rest);
	text_string(line);
	stop += stop < lines->end && *stop == '\r';
	lines->rest = stop + (stop < lines->end && *stop == '\n');
	lines->number++;
	return true;
}

bool read_whole_file(const char *path, size_t limit, struct text *content, struct text *why)
{
	int error = text_read_file(content, path, limit);

	return !error || refuse(why, "cannot read '%s': %s", path, strerror(error));
}
