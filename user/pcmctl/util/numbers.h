/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Appends numbers, times and durations to a text. Every sample goes through most of these, so only
 * those marked slow use printf.
 */
#ifndef PCMCTL_UTIL_NUMBERS_H
#define PCMCTL_UTIL_NUMBERS_H

#include "text.h"

void text_unsigned(struct text *text, uint64_t number);
/* Rounds a finite number to at most 9 decimals, and drops trailing zeros but the first. */
void text_number(struct text *text, double number, unsigned int decimals);
/* As a number, but only full coverage reads 1.0, and only none reads 0.0. */
void text_coverage(struct text *text, double coverage);
/* RFC 3339 in UTC, to the millisecond. */
void text_time(struct text *text, uint64_t unix_ns);
/* Slow. Three digits and a decimal prefix, as in "12.5 GB/s". */
void text_quantity(struct text *text, double number, const char *unit);
/* Slow. As in "500 ms" or "1.5 h". */
void text_duration(struct text *text, uint64_t ns);

#endif
