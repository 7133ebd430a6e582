/* SPDX-License-Identifier: GPL-2.0-only */
/* A string buffer that grows. Every output is built in one before it is written. */
#ifndef PCMCTL_UTIL_TEXT_H
#define PCMCTL_UTIL_TEXT_H

#include <string.h>

#include "base.h"

/* The width of help texts, tables and reports. */
#define LINE_WIDTH 100

/* A zeroed text is empty. @data has no terminating NUL until text_string() adds one. */
struct text {
	char *data;
	size_t length, capacity;
};

/* Makes room for at least @more further bytes. */
void text_grow(struct text *text, size_t more);
void text_free(struct text *text);

/*
 * Returns the end of the text, with room for @length bytes after it. A caller that writes many
 * small pieces there saves a check for each. It then calls text_end_at().
 */
static inline char *text_reserve(struct text *text, size_t length)
{
	if (text->capacity - text->length <= length)
		text_grow(text, length);
	return text->data + text->length;
}

static inline void text_end_at(struct text *text, const char *end)
{
	text->length = end - text->data;
}

/* Lengthens the text by @length bytes, and returns them for the caller to fill. */
static inline char *text_extend(struct text *text, size_t length)
{
	char *start = text_reserve(text, length);

	text->length += length;
	return start;
}

/* Copies a string without its NUL into reserved room, and returns the end of the copy. */
static inline char *put_string(char *at, const char *string)
{
	return mempcpy(at, string, strlen(string));
}

/* Appends @length bytes. If @length is 0, @bytes may be NULL, as the data of an empty text is. */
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

/* Appends @item, with @separator before it unless the text is empty. */
static inline void text_add_item(struct text *list, const char *separator, const char *item)
{
	text_add(list, list->length ? separator : "");
	text_add(list, item);
}

/* Returns the text as a C string, which is valid until the text is next changed. */
static inline const char *text_string(struct text *text)
{
	*text_extend(text, 0) = '\0';
	return text->data;
}

/* Appends as printf() would. This is slow, so avoid it in code that runs for every sample. */
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
/*
 * Appends @words as lines of at most @width columns, broken at spaces. The first line continues
 * from @column. Each line is padded up to the column @indent.
 */
void text_wrap(struct text *text, const char *words, size_t column, size_t indent, size_t width);

/* These add @string, padded with spaces to @width columns of the screen. They never cut it. */
void text_align_left(struct text *text, const char *string, size_t width);
void text_align_right(struct text *text, const char *string, size_t width);

#endif
