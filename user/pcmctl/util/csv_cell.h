/* SPDX-License-Identifier: GPL-2.0-only */
/* Quoting for every CSV output. */
#ifndef PCMCTL_UTIL_CSV_CELL_H
#define PCMCTL_UTIL_CSV_CELL_H

#include "text.h"

/*
 * Appends @string as one cell, in quotes if RFC 4180 requires them. A string that starts like a
 * spreadsheet formula gets an apostrophe before it.
 */
void text_csv_cell(struct text *text, const char *string);

#endif
