// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "memory.h"
#include "text.h"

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

char *printable_copy(const char *string)
{
	char *copy = format_string("%s", string);

	for (char *byte = copy; *byte; byte++)
		if (*byte < ' ' || *byte > '~')
			*byte = '?';
	return copy;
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
		size_t length = strlen(words), room;

		for (; column < indent; column++)
			text_char(text, ' ');
		room = width > column ? width - column : 1;
		if (length > room) {
			const char *space = memrchr(words, ' ', room + 1);

			length = space ? (size_t)(space - words) : room;
		}
		text_bytes(text, words, length);
		text_char(text, '\n');
		words += length + strspn(words + length, " ");
		column = 0;
	} while (*words);
}
