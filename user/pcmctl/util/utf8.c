// SPDX-License-Identifier: GPL-2.0-only
/* Decodes, measures, cuts and escapes UTF-8. See utf8.h. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "memory.h"
#include "utf8.h"

#define ESCAPE_LENGTH (sizeof("\\x1b") - 1)

static bool is_continuation(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

/*
 * mbrtowc() is not used: it needs a UTF-8 locale, which a container may lack, and it accepts code
 * points beyond Unicode.
 */
size_t utf8_decode(const char *bytes, size_t size, wchar_t *character)
{
	/* The smallest code point for each length. A smaller one is an overlong encoding. */
	static const wchar_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char first = *bytes;
	size_t length;
	wchar_t code;

	*character = first;
	if (first < 0x80)
		return 1;
	length = 2 + (first >= 0xe0) + (first >= 0xf0);
	if (first < 0xc0 || first >= 0xf8 || length > size)
		return 0;
	code = first & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if (!is_continuation(bytes[i]))
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	*character = code;
	return length;
}

size_t utf8_character_width(wchar_t character)
{
	static locale_t utf8_locale;
	locale_t previous;
	int width;

	/* The locale costs memory, so it is loaded only for a name that needs it. */
	if (character < 0xa0)
		return 1;
	if (!utf8_locale)
		utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	/* On a host without that locale, uselocale(NULL) leaves the current one in place. */
	previous = uselocale(utf8_locale);
	width = wcwidth(character);
	uselocale(previous);
	return width < 0 ? 1 : width;
}

/* Moves @string past one character or one invalid byte, and returns the width of that. */
static size_t skip_character(const char **string)
{
	wchar_t character;
	size_t length = utf8_decode(*string, SIZE_MAX, &character);

	*string += length ? length : 1;
	return length ? utf8_character_width(character) : 1;
}

size_t utf8_width(const char *string)
{
	size_t width = 0;

	while (*string)
		width += skip_character(&string);
	return width;
}

size_t utf8_fit_columns(const char *string, size_t columns)
{
	const char *end = string;
	size_t width = 0;

	for (const char *next = string; *next; end = next) {
		width += skip_character(&next);
		if (width > columns)
			break;
	}
	return end - string;
}

size_t utf8_fit_bytes(const char *string, size_t bytes)
{
	size_t length = strnlen(string, bytes);

	while (length && is_continuation(string[length]))
		length--;
	return length;
}

void utf8_copy(char *array, size_t size, const char *string)
{
	size_t length = utf8_fit_bytes(string, size - 1);

	memcpy(array, string, length);
	array[length] = '\0';
}

char *printable_bytes(const char *bytes, size_t size, bool keep_newlines)
{
	char *copy = allocate(size + 1, ESCAPE_LENGTH), *end = copy;

	for (size_t at = 0; at < size;) {
		wchar_t character;
		size_t length = utf8_decode(bytes + at, size - at, &character);

		if (length &&
		    (!is_control_character(character) || (keep_newlines && character == '\n'))) {
			end = mempcpy(end, bytes + at, length);
			at += length;
		} else {
			end += snprintf(end, ESCAPE_LENGTH + 1, "\\x%02x",
					(unsigned char)bytes[at++]);
		}
	}
	return reallocate(copy, end - copy + 1, 1);
}

char *printable_copy(const char *string)
{
	return printable_bytes(string, strlen(string), false);
}
