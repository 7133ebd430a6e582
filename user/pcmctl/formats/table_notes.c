// SPDX-License-Identifier: GPL-2.0-only
/* Words a table's footnotes, or a legend in their place; see table_notes.h. */
#include "model/weak_links.h"
#include "table_notes.h"

#define INDENT 4

/* What a reader would miss. The other folds lose no figure that the screen does not imply. */
static const struct {
	enum fold fold;
	const char *what;
} fold_names[] = {
	{ .fold = FOLD_EMPTY, .what = "empty stacks" },
	{ .fold = FOLD_IDLE, .what = "idle rows" },
	{ .fold = FOLD_UNAVAILABLE, .what = "n/a columns" },
	{ .fold = FOLD_CPUS, .what = "CPUs" },
	{ .fold = FOLD_CHANNELS, .what = "channels" },
	{ .fold = FOLD_GRIDS, .what = "opcodes" },
	{ .fold = FOLD_REASONS, .what = "reasons" },
};

/* Adds table->cell as lines that start at @column. */
static void add_wrapped(struct table *table, size_t column)
{
	text_printf(table->text, "%*s", (int)column, "");
	text_wrap(table->text, text_string(&table->cell), column, column, table->layout->width);
}

/* Names the device at each weak link: on a line each, or all on the current line of a legend. */
static void add_weak_links(struct table *table, bool in_legend)
{
	const struct frame *frame = table->frame;
	const char *separator = ": ";
	struct text *line = &table->cell;

	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];
		const struct pcmon_node *weak = NULL;

		while (row->shown && (weak = weak_link_next(frame, row, weak))) {
			if (in_legend)
				text_add(line, separator);
			else
				line->length = 0;
			separator = ", ";
			text_weak_device(line, row, weak);
			text_add(line, in_legend ? " at " : " runs at ");
			if (in_legend) {
				text_link(line, weak->link_speed, weak->link_width);
			} else {
				text_weak_link(line, weak);
				add_wrapped(table, INDENT);
			}
		}
	}
}

/* Names each mark on one line, without its reasons. */
static void add_legend(struct table *table)
{
	const struct marks *marks = &table->marks;
	struct text *line = &table->cell;

	if (!marks->note_count && !marks->row_flags)
		return;
	table->folded |= FOLD_REASONS;
	line->length = 0;
	for (size_t i = 0; i < marks->note_count; i++)
		text_printf(line, "%s %s  ", marks->notes[i].mark, marks->notes[i].word);
	marks_add_flag_names(marks, line);
	if (marks->row_flags & ROW_LINK_DEGRADED)
		add_weak_links(table, true);
	while (line->data[line->length - 1] == ' ')
		line->length--;
	add_wrapped(table, 0);
}

static void add_folds(struct table *table)
{
	struct text *line = &table->cell;

	line->length = 0;
	for (size_t i = 0; i < ARRAY_SIZE(fold_names); i++)
		if (table->folded & fold_names[i].fold)
			text_printf(line, "%s%s",
				    line->length ? ", " : "folded: ", fold_names[i].what);
	if (!table->layout->row_limit)
		text_printf(line, "%sbusy rows", line->length ? ", " : "folded: ");
	if (!line->length)
		return;
	text_add(line, " (-n 1 shows all)");
	add_wrapped(table, 0);
}

void table_add_notes(struct table *table)
{
	if (table_folds(table, FOLD_REASONS)) {
		add_legend(table);
	} else {
		marks_add_footnotes(&table->marks, table->text, 0, INDENT, table->layout->width);
		if (table->marks.row_flags & ROW_LINK_DEGRADED)
			add_weak_links(table, false);
	}
	add_folds(table);
	if (table->frame->flags & PCMON_SAMPLE_SLOWED) {
		table->cell.length = 0;
		text_add(&table->cell, "slowed: for more samples, raise " BUDGET_PARAMETER);
		add_wrapped(table, INDENT);
	}
}
