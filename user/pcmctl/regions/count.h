/* SPDX-License-Identifier: GPL-2.0-only */
/* Whole numbers, as spreadsheets spell them. */
#ifndef PCMCTL_REGIONS_COUNT_H
#define PCMCTL_REGIONS_COUNT_H

#include <stdbool.h>

struct count {
	double value;
	bool whole, rounded;
};

/* Whether @string is a number from 0 to 2^64 when @decimal_mark is '.' or ','. */
bool count_parse(const char *string, char decimal_mark, struct count *count);

#endif
