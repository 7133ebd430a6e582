/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The part of the table format that 'pcmctl top' uses too: printing a value with the marks of its
 * status (~, !, ? and n/a), and collecting the footnotes that explain those marks.
 */
#ifndef PCMCTL_FORMATS_TABLE_H
#define PCMCTL_FORMATS_TABLE_H

#include "model/frame.h"

#define MAX_NOTES 16
#define WIDE_LABEL_WIDTH 38 /* A label of this width has room for a port and its link. */

/**
 * struct table - the state while one table is drawn
 * @frame: The sample.
 * @text: Receives the table.
 * @cell: Scratch space for one cell, label or line.
 * @width: The columns of the screen that may be used.
 * @compact: Each row gets only one line, because the terminal is short.
 * @without_cores: The rows of CPUs are left out too, because it is shorter still.
 * @first: The position of the first field of the block that is being drawn.
 * @end: The position after its last field.
 * @label_width: The width of the labels in that block.
 * @notes: The footnotes for the values so far: a mark, the status that it means, and the reason.
 * @note_count: How many those are.
 * @row_flags: Each enum row_flag that a drawn row has. These get footnotes too.
 *
 * table_add_value() needs only @text to be set, and the rest zeroed.
 */
struct table {
	const struct frame *frame;
	struct text *text;
	struct text cell;
	size_t width;
	bool compact;
	bool without_cores;

	size_t first, end, label_width;

	struct {
		const char *mark, *word, *reason;
	} notes[MAX_NOTES];
	size_t note_count;
	uint32_t row_flags;
};

/*
 * Adds a value and its marks to table->text, aligned to the right of @width columns. Records a
 * footnote for each mark.
 */
void table_add_value(struct table *table, const struct field *field,
		     const struct pcmon_value *value, const char *unit, size_t width);

#endif
