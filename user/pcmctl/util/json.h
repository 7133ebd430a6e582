/* SPDX-License-Identifier: GPL-2.0-only */
/* JSON. */
#ifndef PCMCTL_UTIL_JSON_H
#define PCMCTL_UTIL_JSON_H

#include "text.h"

void json_quote(struct text *text, const char *string);

/* Starts a member of an object, whose @key needs no escapes; or for NULL, an item of an array. */
static inline void json_key(struct text *text, const char *key)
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
void json_open(struct text *text, const char *key, char bracket);
void json_put_string(struct text *text, const char *key, const char *string);
/* Leaves the member out if @string is NULL or empty. */
void json_put_optional(struct text *text, const char *key, const char *string);
void json_put_unsigned(struct text *text, const char *key, uint64_t number);
/* An array of the words that @separator keeps apart. */
void json_put_words(struct text *text, const char *key, const char *words, char separator);

#endif
