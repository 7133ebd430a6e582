/* SPDX-License-Identifier: GPL-2.0-only */
/* The usual block of a table, which has a line for each row and a column for each field. */
#ifndef PCMCTL_FORMATS_TABLE_COLUMNS_H
#define PCMCTL_FORMATS_TABLE_COLUMNS_H

#include "table_block.h"

/* Draws the current block. Returns false instead if its rows alone exceed the layout's height. */
bool table_add_columns(struct table *table);

#endif
