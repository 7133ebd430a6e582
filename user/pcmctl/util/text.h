/* SPDX-License-Identifier: GPL-2.0-only */
/* A buffer that grows, and ways to fill it. Only those marked slow use printf. */
#ifndef PCMCTL_UTIL_TEXT_H
#define PCMCTL_UTIL_TEXT_H

#include <string.h>

#include "base.h"

/* Of help, tables and reports. */
#define LINE_WIDTH 100

/* Starts zeroed. It is not a C string until text_string() makes it one. */
struct text {
	char *data;
	size_t length, capacity;
};

void text_grow(struct text *text, size_t more);
void text_free(struct text *text);

static inline char *text_extend(struct text *text, size_t length)
{
	if (text->capacity - text->length <= length)
		text_grow(text, length);
	text->length += length;
	return text->data + text->length - length;
}

/* @bytes may be the NULL of an empty text. */
static inline void text_bytes(struct text *text, const char *bytes, size_t length)
{
	char *end = text_extend(text, length);

	if (length)
		memcpy(end, bytes, length);
}

static inline void text_add(struct text *text, const char *string)
{
	text_bytes(text, string, strlen(string));
}

static inline void text_char(struct text *text, char character)
{
	*text_extend(text, 1) = character;
}

/* Of a list that is all of the text. */
static inline void text_add_item(struct text *list, const char *separator, const char *item)
{
	text_add(list, list->length ? separator : "");
	text_add(list, item);
}

static inline const char *text_string(struct text *text)
{
	*text_extend(text, 0) = '\0';
	return text->data;
}

void text_unsigned(struct text *text, uint64_t number);
/* Rounds a finite number to at most 9 decimals, and drops trailing zeros but the first. */
void text_number(struct text *text, double number, unsigned int decimals);
/* As a number, but only full coverage reads 1.0, and only none reads 0.0. */
void text_coverage(struct text *text, double coverage);
/* RFC 3339 in UTC, to the millisecond. */
void text_time(struct text *text, uint64_t unix_ns);

void text_json_string(struct text *text, const char *string);

/* Starts a member of an object, whose @key needs no escapes; or for NULL, an item of an array. */
static inline void text_json_key(struct text *text, const char *key)
{
	int last = text->length ? text->data[text->length - 1] : '[';

	if (last != '[' && last != '{')
		text_char(text, ',');
	if (key) {
		text_char(text, '"');
		text_add(text, key);
		text_add(text, "\":");
	}
}

/* Each of these starts so. */
void text_json_open(struct text *text, const char *key, char bracket);
void text_json_add_string(struct text *text, const char *key, const char *string);
/* Leaves the member out if @string is NULL or empty. */
void text_json_add_optional(struct text *text, const char *key, const char *string);
void text_json_add_unsigned(struct text *text, const char *key, uint64_t number);
/* An array of the words that @separator keeps apart. */
void text_json_add_words(struct text *text, const char *key, const char *words, char separator);

/* Quotes it if RFC 4180 needs that, and puts an apostrophe before a formula. */
void text_csv_cell(struct text *text, const char *string);

/* Adds a file, or stdin for "-", and stops once the text is longer than @limit. Returns an errno. */
int text_read_file(struct text *text, const char *path, size_t limit);

/* For a name that may hold any byte, even one that a terminal would obey. Free the result. */
char *printable_copy(const char *string);

/* Slow. */
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
/* Slow. Three digits and a decimal prefix, as in "12.5 GB/s". */
void text_quantity(struct text *text, double number, const char *unit);
/* Slow. As in "500 ms" or "1.5 h". */
void text_duration(struct text *text, uint64_t ns);
/* Adds lines of at most @width, broken at spaces. Each is indented, unless @column is past that. */
void text_wrap(struct text *text, const char *words, size_t column, size_t indent, size_t width);

#endif
