/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state while a table is drawn, and its division into blocks. A block holds as many fields of
 * one section as fit across the screen. table.c describes the whole format.
 */
#ifndef PCMCTL_FORMATS_TABLE_BLOCK_H
#define PCMCTL_FORMATS_TABLE_BLOCK_H

#include "marks.h"

#define HEADING_LINES 4
#define LABEL_WIDTH 18 /* The least width that is kept for the rows' labels. */
#define WIDE_LABEL_WIDTH 34 /* A label of this width has room for a port and its link. */
#define NO_LIMIT SIZE_MAX

/* The ways of shortening a table that is taller than the terminal, from the least loss on. */
enum fold {
	FOLD_EMPTY = 1 << 0, /* idle stacks that have no port and no device */
	FOLD_DEVICES = 1 << 1, /* the lines of devices, which the labels then name */
	FOLD_UNAVAILABLE = 1 << 2, /* columns that have no value in any row */
	FOLD_IDLE = 1 << 3, /* rows below a socket whose figures are all zero */
	FOLD_CPUS = 1 << 4,
	FOLD_CHANNELS = 1 << 5,
	FOLD_SPACING = 1 << 6, /* the blank lines between sections */
	FOLD_REASONS = 1 << 7, /* the footnotes, of which a legend remains */
	FOLD_GRIDS = 1 << 8, /* grids that columns sum up */
	FOLD_STACKS = 1 << 9, /* stacks that are only the sum of their ports */
	FOLD_TOP_ROW = 1 << 10, /* the sum of the sockets */
	FOLD_ALL = (1 << 11) - 1,
};

/**
 * struct table_layout - how a table is to be drawn
 * @width: The columns of the screen.
 * @height: The most lines that the table may have, or NO_LIMIT.
 * @panes: How many blocks stand side by side.
 * @folds: A mask of enum fold.
 * @row_limit: How many rows a block shows below each socket, or NO_LIMIT. The busiest are chosen,
 *	and the others share one line.
 */
struct table_layout {
	size_t width, height, panes;
	uint32_t folds;
	size_t row_limit;
};

/**
 * struct table - the state while one table is drawn
 * @frame: The sample.
 * @layout: How to draw it.
 * @text: Receives the lines.
 * @cell: Scratch space for one label or line.
 * @width: The columns that a block may use.
 * @widths: The width of each field's column, or 0 if it has none.
 * @first: The position of the first field of the block that is being drawn.
 * @end: The position after its last field.
 * @label_width: The width of the labels in that block.
 * @marks: The marks so far.
 * @folded: Each enum fold that has left something out so far.
 */
struct table {
	const struct frame *frame;
	const struct table_layout *layout;
	struct text *text;
	struct text cell;
	size_t width;
	size_t *widths;

	size_t first, end, label_width;

	struct marks marks;
	uint32_t folded;
};

static inline bool table_folds(const struct table *table, enum fold fold)
{
	return table->layout->folds & fold;
}

/* Allocates and fills table->widths. */
void table_measure_columns(struct table *table);
/*
 * Sets table->first, table->end and table->label_width for the next block. Returns false when no
 * field is left.
 */
bool table_next_block(struct table *table);
/* Whether two fields belong to the same section and the same kind of block. */
bool table_fields_go_together(const struct field *field, const struct field *other);
/* Whether the row has anything to show in the block being drawn. */
bool table_block_has(const struct table *table, const struct row *row);

/*
 * Returns one line of a column's heading, which the caller frees. A field that has no heading uses
 * its name, split at the underscores.
 */
char *table_heading_line(const struct field *field, size_t line);
/* Adds the row's location, such as "Socket 1" or the name of a stack. */
void table_add_location(struct text *label, const struct row *row);
/* Adds @string at exactly @width columns: padded with spaces, or cut and ended with "..". */
void table_add_fitted(struct text *text, const char *string, size_t width);
void table_end_line(struct text *text);

#endif
