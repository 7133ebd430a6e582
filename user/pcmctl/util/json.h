/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one JSON writer. It appends to a text and keeps no state: the last byte of the text tells
 * whether a comma is due. In every function, @key is the name of a member of an object and must
 * need no escapes, or is NULL for an item of an array.
 */
#ifndef PCMCTL_UTIL_JSON_H
#define PCMCTL_UTIL_JSON_H

#include "numbers.h"

/*
 * Starts a member or an item, to which the caller adds the value. The function is inline so that
 * the compiler can work out the length of a constant @key.
 */
static inline void json_key(struct text *text, const char *key)
{
	int last = text->length ? text->data[text->length - 1] : '\n';

	if (last != '[' && last != '{' && last != '\n')
		text_char(text, ',');
	if (key) {
		size_t length = strlen(key);
		char *to = text_extend(text, length + 3);

		*to++ = '"';
		to = mempcpy(to, key, length);
		to[0] = '"';
		to[1] = ':';
	}
}

/* Adds a string in quotes. Control characters are escaped, and invalid UTF-8 becomes U+FFFD. */
void json_quote(struct text *text, const char *string);

/* Starts an object or an array: @bracket is '{' or '['. */
static inline void json_open(struct text *text, const char *key, char bracket)
{
	json_key(text, key);
	text_char(text, bracket);
}

/* Ends an object or an array: @bracket is '}' or ']'. */
static inline void json_close(struct text *text, char bracket)
{
	text_char(text, bracket);
}

/* Closes the outermost object, and ends its line. */
static inline void json_close_line(struct text *text)
{
	text_add(text, "}\n");
}

static inline void json_put_unsigned(struct text *text, const char *key, uint64_t number)
{
	json_key(text, key);
	text_unsigned(text, number);
}

/* Adds a string that is known to need no escapes. It is faster than json_put_string(). */
static inline void json_put_word(struct text *text, const char *key, const char *word)
{
	json_key(text, key);
	text_char(text, '"');
	text_add(text, word);
	text_char(text, '"');
}

void json_put_string(struct text *text, const char *key, const char *string);
/* Leaves the member out if @string is NULL or empty. */
void json_put_optional(struct text *text, const char *key, const char *string);
/* Splits @words at each @separator, and adds them as an array of strings. */
void json_put_words(struct text *text, const char *key, const char *words, char separator);

/* Rounds like text_number(). A number that is not finite becomes null. */
void json_put_number(struct text *text, const char *key, double number, unsigned int decimals);
/* Adds a number at full precision. This is slow, because it uses printf. */
void json_put_double(struct text *text, const char *key, double number);
/* Adds a string in the form of text_time(). */
void json_put_time(struct text *text, const char *key, uint64_t unix_ns);

/* Adds true, or leaves the member out. */
static inline void json_put_flag(struct text *text, const char *key, bool set)
{
	if (!set)
		return;
	json_key(text, key);
	text_add(text, "true");
}

#endif
