// SPDX-License-Identifier: GPL-2.0-only
#include "json.h"
#include "numbers.h"

void text_json_string(struct text *text, const char *string)
{
	text_char(text, '"');
	for (; *string; string++) {
		unsigned char byte = *string;

		if (byte < ' ') {
			text_add(text, byte < 16 ? "\\u000" : "\\u001");
			text_char(text, "0123456789abcdef"[byte % 16]);
			continue;
		}
		if (byte == '"' || byte == '\\')
			text_char(text, '\\');
		text_char(text, *string);
	}
	text_char(text, '"');
}

void text_json_open(struct text *text, const char *key, char bracket)
{
	text_json_key(text, key);
	text_char(text, bracket);
}

void text_json_add_string(struct text *text, const char *key, const char *string)
{
	text_json_key(text, key);
	text_json_string(text, string);
}

void text_json_add_optional(struct text *text, const char *key, const char *string)
{
	if (string && *string)
		text_json_add_string(text, key, string);
}

void text_json_add_unsigned(struct text *text, const char *key, uint64_t number)
{
	text_json_key(text, key);
	text_unsigned(text, number);
}

void text_json_add_words(struct text *text, const char *key, const char *words, char separator)
{
	char *copy = printable_copy(words), *rest = copy;

	text_json_open(text, key, '[');
	while (rest)
		text_json_add_optional(text, NULL, strsep(&rest, (char[]){ separator, '\0' }));
	text_char(text, ']');
	free(copy);
}
