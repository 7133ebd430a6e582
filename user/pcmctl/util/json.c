// SPDX-License-Identifier: GPL-2.0-only
/* The parts of the JSON writer that are not inline: strings with escapes, numbers and times. */
#include <math.h>

#include "json.h"
#include "memory.h"
#include "numbers.h"
#include "utf8.h"

static bool is_plain_ascii(char byte)
{
	return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Adds one character that is not plain ASCII, and returns the bytes that it had in @string. */
static size_t add_special(struct text *text, const char *string)
{
	wchar_t character;
	size_t length = utf8_decode(string, SIZE_MAX, &character);

	if (!length) {
		text_add(text, "\\ufffd");
		return 1;
	}
	if (is_control_character(character)) {
		text_printf(text, "\\u%04x", (unsigned int)character);
		return length;
	}
	if (character == '"' || character == '\\')
		text_char(text, '\\');
	text_bytes(text, string, length);
	return length;
}

void json_quote(struct text *text, const char *string)
{
	text_char(text, '"');
	while (*string) {
		size_t length = 0;

		while (is_plain_ascii(string[length]))
			length++;
		text_bytes(text, string, length);
		string += length;
		if (*string)
			string += add_special(text, string);
	}
	text_char(text, '"');
}

void json_put_string(struct text *text, const char *key, const char *string)
{
	json_key(text, key);
	json_quote(text, string);
}

void json_put_optional(struct text *text, const char *key, const char *string)
{
	if (string && *string)
		json_put_string(text, key, string);
}

void json_put_words(struct text *text, const char *key, const char *words, char separator)
{
	char *copy = format_string("%s", words), *rest = copy;

	json_open(text, key, '[');
	while (rest) {
		char *word = printable_copy(strsep(&rest, (char[]){ separator, '\0' }));

		json_put_optional(text, NULL, word);
		free(word);
	}
	text_char(text, ']');
	free(copy);
}

void json_put_number(struct text *text, const char *key, double number, unsigned int decimals)
{
	json_key(text, key);
	if (isfinite(number))
		text_number(text, number, decimals);
	else
		text_add(text, "null");
}

void json_put_double(struct text *text, const char *key, double number)
{
	json_key(text, key);
	if (isfinite(number))
		text_printf(text, "%.17g", number);
	else
		text_add(text, "null");
}

void json_put_time(struct text *text, const char *key, uint64_t unix_ns)
{
	json_key(text, key);
	text_char(text, '"');
	text_time(text, unix_ns);
	text_char(text, '"');
}
