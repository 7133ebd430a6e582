/* SPDX-License-Identifier: GPL-2.0-only */
/* Quoting for every CSV output. */
#ifndef PCMCTL_UTIL_CSV_CELL_H
#define PCMCTL_UTIL_CSV_CELL_H

#include "text.h"

/* Quotes it if RFC 4180 needs that, and puts an apostrophe before a formula. */
void text_csv_cell(struct text *text, const char *string);

#endif
