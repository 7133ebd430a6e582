/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the rows that get a line in one block of a table. */
#ifndef PCMCTL_FORMATS_TABLE_ROWS_H
#define PCMCTL_FORMATS_TABLE_ROWS_H

#include "table_block.h"

enum row_place {
	PLACE_NONE,
	PLACE_OWN_LINE,
	PLACE_AMONG_OTHERS, /* on one line with its socket's other rows beyond the layout's limit */
};

/* Returns the place of each of the frame's rows in the current block. The caller frees them. */
enum row_place *table_place_rows(struct table *table);

#endif
