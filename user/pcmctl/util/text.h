/* SPDX-License-Identifier: GPL-2.0-only */
/* A string buffer that grows. Every output is built in one before it is written. */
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

/* Slow. */
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
/* Adds lines of at most @width, broken at spaces. Each is indented, unless @column is past that. */
void text_wrap(struct text *text, const char *words, size_t column, size_t indent, size_t width);

/* These add @string, padded with spaces to @width columns of the screen. They never cut it. */
void text_align_left(struct text *text, const char *string, size_t width);
void text_align_right(struct text *text, const char *string, size_t width);

#endif
