/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the table format that 'pcmctl top' uses too: a value with its status marks. */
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

/* Aligns it to the right of @width, with its marks, and has the footnotes explain them. */
void table_add_value(struct table *table, const struct field *field,
		     const struct pcmon_value *value, const char *unit, size_t width);

#endif
