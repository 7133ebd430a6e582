/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one JSON writer. It appends to a text and keeps no state: the last byte of the text tells
 * whether a comma is due. In every function, @key is the name of a member of an object and must
 * need no escapes, or is NULL for an item of an array.
 */
#ifndef PCMCTL_UTIL_JSON_H
#define PCMCTL_UTIL_JSON_H

#include "numbers.h"

/* Starts a member or an item. The caller adds the value. It is inline so that @key is a constant. */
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

/* @bracket is '{' or '['. */
static inline void json_open(struct text *text, const char *key, char bracket)
{
	json_key(text, key);
	text_char(text, bracket);
}

/* @bracket is '}' or ']'. */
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

/* For a string of the program's own, which needs no escapes. It is quicker than the next. */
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
/* Adds an array of the words that @separator keeps apart. */
void json_put_words(struct text *text, const char *key, const char *words, char separator);

/* Rounds like text_number(). A number that is not finite becomes null. */
void json_put_number(struct text *text, const char *key, double number, unsigned int decimals);
/* The same without rounding. It is slow. */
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
