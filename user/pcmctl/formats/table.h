/* SPDX-License-Identifier: GPL-2.0-only */
/* What the two kinds of block in a table share. */
#ifndef PCMCTL_FORMATS_TABLE_H
#define PCMCTL_FORMATS_TABLE_H

#include "model/frame.h"

#define MAX_NOTES 16
#define WIDE_LABEL_WIDTH 38 /* has room for a port and its link */

struct table {
	const struct frame *frame;
	struct text *text;
	struct text cell;
	size_t width;
	bool compact; /* one line a row, for a short terminal */
	bool without_cores; /* for one that is shorter still */

	/* The block being drawn. */
	size_t first, end, label_width;

	/* What the footnotes must explain. */
	struct {
		const char *mark, *word, *reason;
	} notes[MAX_NOTES];
	size_t note_count;
	uint32_t row_flags;
};

void table_end_line(struct text *text);
/* Pads it, or cuts it with "..", to @width. */
void table_add_fitted(struct text *text, const char *string, size_t width);
/* Aligns it to the right of @width, with its marks, and has the footnotes explain them. */
void table_add_value(struct table *table, const struct field *field,
		     const struct pcmon_value *value, const char *unit, size_t width);
/* Whether the row has anything to show in the block being drawn. */
bool table_in_block(const struct table *table, const struct row *row);
/* As in "Socket 1". */
void table_add_place(struct text *label, const struct row *row);

/* Ends a row's line, from @column on, with the block's fields that have a bar, if there is room. */
void table_add_bar(struct table *table, const struct row *row, size_t column);
size_t table_column_width(const struct field *field);
/* Draws a block of fields that have no line. */
void table_add_columns(struct table *table);
/* Draws a block of fields that have one. */
void table_add_grid(struct table *table);

#endif
