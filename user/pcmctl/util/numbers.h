/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Appends numbers, times and durations to a text. Every sample goes through most of these, so only
 * those marked slow use printf.
 */
#ifndef PCMCTL_UTIL_NUMBERS_H
#define PCMCTL_UTIL_NUMBERS_H

#include "text.h"

/*
 * Each put_*() function writes what its text_*() namesake would append, and returns the end of it.
 * It needs this much room at @at, and may overwrite all of it.
 */
#define NUMBER_ROOM 32

char *put_number(char *at, double number, unsigned int decimals);
char *put_coverage(char *at, double coverage);

void text_unsigned(struct text *text, uint64_t number);
/*
 * Rounds a finite number to @decimals places, but to 9 at most. Trailing zeros are dropped,
 * except for one directly after the point.
 */
void text_number(struct text *text, double number, unsigned int decimals);
/* Adds a share from 0 to 1 with four decimals. It never rounds a partial share to 0.0 or 1.0. */
void text_coverage(struct text *text, double coverage);
/* Adds a time as in RFC 3339: in UTC, and to the millisecond. */
void text_time(struct text *text, uint64_t unix_ns);
/* Adds three significant digits and an SI prefix, as in "12.5 GB/s". Slow. */
void text_quantity(struct text *text, double number, const char *unit);
/* Adds a duration in a suitable unit, as in "500 ms" or "1.5 h". Slow. */
void text_duration(struct text *text, uint64_t ns);

#endif
