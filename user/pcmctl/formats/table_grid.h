/* SPDX-License-Identifier: GPL-2.0-only */
/* A grid: a block of a table that has a line for each metric, and the rows side by side. */
#ifndef PCMCTL_FORMATS_TABLE_GRID_H
#define PCMCTL_FORMATS_TABLE_GRID_H

#include "table_block.h"

/* Draws the current block. Rows that do not fit side by side continue in another grid below. */
void table_add_grid(struct table *table);

#endif
