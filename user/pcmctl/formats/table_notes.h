/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines below a table: what its marks mean, and what it leaves out. */
#ifndef PCMCTL_FORMATS_TABLE_NOTES_H
#define PCMCTL_FORMATS_TABLE_NOTES_H

#include "table_block.h"

/* Adds those lines for the blocks that have been drawn. */
void table_add_notes(struct table *table);

#endif
