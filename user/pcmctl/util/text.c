// SPDX-License-Identifier: GPL-2.0-only
/* The parts of the string buffer that are not inline: growing, printf, wrapping and padding. */
#include <stdarg.h>
#include <stdio.h>

#include "memory.h"
#include "text.h"
#include "utf8.h"

void text_grow(struct text *text, size_t more)
{
	text->capacity = 2 * (text->length + more) + 64;
	text->data = reallocate(text->data, text->capacity, 1);
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	va_start(arguments, format);
	vsnprintf(text_extend(text, length), length + 1, format, arguments);
	va_end(arguments);
}

void text_wrap(struct text *text, const char *words, size_t column, size_t indent, size_t width)
{
	do {
		size_t length, room;

		for (; column < indent; column++)
			text_char(text, ' ');
		room = width > column ? width - column : 1;
		/* A line has room for at least one character, however wide that is. */
		while (!(length = utf8_fit_columns(words, room)) && *words)
			room++;
		if (words[length]) {
			const char *space = memrchr(words, ' ', length + 1);

			if (space)
				length = space - words;
		}
		text_bytes(text, words, length);
		text_char(text, '\n');
		words += length + strspn(words + length, " ");
		column = 0;
	} while (*words);
}

static void add_padding(struct text *text, const char *string, size_t width)
{
	for (size_t used = utf8_width(string); used < width; used++)
		text_char(text, ' ');
}

void text_align_left(struct text *text, const char *string, size_t width)
{
	text_add(text, string);
	add_padding(text, string, width);
}

void text_align_right(struct text *text, const char *string, size_t width)
{
	add_padding(text, string, width);
	text_add(text, string);
}
