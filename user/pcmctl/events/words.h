/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parsers of events share. */
#ifndef PCMCTL_EVENTS_WORDS_H
#define PCMCTL_EVENTS_WORDS_H

#include "util/text.h"

/* Adds a sentence to @why. Returns false. */
bool refuse(struct text *why, const char *format, ...) PRINTF_LIKE(2);

/* Drops the spaces and quotes round a word, in place. */
char *trim(char *word);
/* Decimal, or hexadecimal after 0x. Returns what follows it, or NULL if there is no number. */
const char *scan_number(const char *string, uint64_t *number);

struct lines {
	const char *rest, *end;
	unsigned int number; /* of the latest line, from 1 */
};

/* Skips a byte-order mark. */
struct lines lines_of(const char *bytes, size_t size);
/* Copies the next line without its LF, CRLF or CR. Returns false at the end. */
bool lines_next(struct lines *lines, struct text *line);

/* Stops somewhere past @limit bytes, so that the parser can tell that there are too many. */
bool read_whole_file(const char *path, size_t limit, struct text *content, struct text *why);

#endif
