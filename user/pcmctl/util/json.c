// SPDX-License-Identifier: GPL-2.0-only
#include "json.h"
#include "numbers.h"

void json_quote(struct text *text, const char *string)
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

void json_open(struct text *text, const char *key, char bracket)
{
	json_key(text, key);
	text_char(text, bracket);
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

void json_put_unsigned(struct text *text, const char *key, uint64_t number)
{
	json_key(text, key);
	text_unsigned(text, number);
}

void json_put_words(struct text *text, const char *key, const char *words, char separator)
{
	char *copy = printable_copy(words), *rest = copy;

	json_open(text, key, '[');
	while (rest)
		json_put_optional(text, NULL, strsep(&rest, (char[]){ separator, '\0' }));
	text_char(text, ']');
	free(copy);
}
