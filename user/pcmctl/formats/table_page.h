/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws a whole table in a given layout. */
#ifndef PCMCTL_FORMATS_TABLE_PAGE_H
#define PCMCTL_FORMATS_TABLE_PAGE_H

#include "table_block.h"

#define PANE_GAP 2 /* The columns between blocks that stand side by side. */

/*
 * Replaces @text with the table. Returns its number of lines, or NO_LIMIT if it gave up because the
 * table would exceed the layout's height.
 */
size_t table_draw(struct text *text, const struct frame *frame, const struct table_layout *layout);

#endif
