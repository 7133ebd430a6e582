/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses counts in the ways that spreadsheets write them, such as 1,234 or 1.234,00 or 1.2E+03. */
#ifndef PCMCTL_REGIONS_COUNT_H
#define PCMCTL_REGIONS_COUNT_H

#include <stdbool.h>

/**
 * struct count - a parsed number
 * @value: Its value.
 * @whole: It has no fraction.
 * @rounded: Its exponent hides some of its digits, as in 1.23E+05.
 */
struct count {
	double value;
	bool whole, rounded;
};

/* Parses @string, with '.' or ',' as @decimal_mark. Returns false unless it is from 0 to 2^64. */
bool count_parse(const char *string, char decimal_mark, struct count *count);

#endif
