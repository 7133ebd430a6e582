/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names in UTF-8: their width on a screen, where they can be cut, and how they are made safe to
 * print. None of this depends on the user's locale.
 */
#ifndef PCMCTL_UTIL_UTF8_H
#define PCMCTL_UTIL_UTF8_H

#include <wchar.h>

#include "base.h"

/*
 * Decodes the character at the start of @bytes, which has @size bytes or ends with a NUL. Returns
 * the length of the character, or 0 if the bytes are not valid UTF-8.
 */
size_t utf8_decode(const char *bytes, size_t size, wchar_t *character);

/* Whether a terminal would obey the character instead of showing it: C0, DEL and C1. */
static inline bool is_control_character(wchar_t character)
{
	return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

/* The columns that a character takes: 2 for Chinese, 0 for a combining accent, and otherwise 1. */
size_t utf8_character_width(wchar_t character);
/* The columns that a string takes. An invalid byte counts as one. */
size_t utf8_width(const char *string);

/* The length in bytes of the longest start of @string that fits in @columns. */
size_t utf8_fit_columns(const char *string, size_t columns);
/* The length of the longest start of @string that fits in @bytes without cutting a character. */
size_t utf8_fit_bytes(const char *string, size_t bytes);
/* Copies as many whole characters as fit, with a NUL, into an array of @size bytes. */
void utf8_copy(char *array, size_t size, const char *string);

/*
 * Copies a name that may hold any byte. Valid UTF-8 stays as it is. Each byte of a control
 * character, and each invalid byte, becomes an escape such as \x1b. Free the result.
 */
char *printable_copy(const char *string);
/* The same for @size bytes, which may include NULs. Line breaks stay if @keep_newlines is set. */
char *printable_bytes(const char *bytes, size_t size, bool keep_newlines);

#endif
