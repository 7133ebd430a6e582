/* SPDX-License-Identifier: GPL-2.0-only */
/* Text helpers that the parsers of events, event files and Intel's lists share. */
#ifndef PCMCTL_EVENTS_WORDS_H
#define PCMCTL_EVENTS_WORDS_H

#include "util/text.h"

/* Appends a reason to @why, and returns false, so that a parser can 'return refuse(...)'. */
bool refuse(struct text *why, const char *format, ...) PRINTF_LIKE(2);
/* Prints @why as an error, with control characters escaped, frees it, and returns EXIT_FAILURE. */
int fail_events(struct text *why);

/* Removes the spaces and quotes around a word, in place, and returns its new start. */
char *trim(char *word);
/* Finds the first of @stops, or else the end, and skips a value in quotes, as in name='a,b'. */
char *find_unquoted(char *at, const char *stops);
/* Like strsep(), but it skips values in quotes, and trims the word. *@rest must not be NULL. */
char *cut(char **rest, char separator);
/*
 * Parses a decimal number, or a hexadecimal one after 0x. Returns what follows the number, or NULL
 * if there is no number.
 */
const char *scan_number(const char *string, uint64_t *number);

struct lines {
	const char *rest, *end;
	unsigned int number; /* of the latest line, from 1 */
};

/* Starts reading lines from a file that is in memory, and skips a UTF-8 byte-order mark. */
struct lines lines_of(const char *bytes, size_t size);
/* Copies the next line without its LF, CRLF or CR. Returns false at the end. */
bool lines_next(struct lines *lines, struct text *line);

/*
 * Reads a file. A file over @limit bytes is read only a little beyond that, and the caller checks
 * the length.
 */
bool read_whole_file(const char *path, size_t limit, struct text *content, struct text *why);

#endif
