// SPDX-License-Identifier: GPL-2.0-only
/*
 * Puts a table together from its title, its blocks and its notes. With several panes, the blocks
 * fill one pane after another, like the columns of a newspaper.
 */
#include <inttypes.h>

#include "table_columns.h"
#include "table_device_rows.h"
#include "table_grid.h"
#include "table_notes.h"
#include "table_page.h"
#include "util/memory.h"
#include "util/numbers.h"

/**
 * struct block - a block that has been drawn
 * @text: Its lines.
 * @lines: How many those are.
 * @spaced: A blank line separates it from the block above.
 * @pane: The pane that it is in.
 */
struct block {
	struct text text;
	size_t lines;
	bool spaced;
	size_t pane;
};

static size_t count_lines(const struct text *text)
{
	size_t lines = 0;

	for (size_t i = 0; i < text->length; i++)
		lines += text->data[i] == '\n';
	return lines;
}

/* Whether columns of the same section sum up a grid, as the ddio view's do for its opcodes. */
static bool has_summary(const struct frame *frame, const struct field *grid)
{
	for (size_t i = 0; i < frame->field_count; i++)
		if (frame->fields[i].shown && !frame->fields[i].line &&
		    strcmp(frame->fields[i].section, grid->section) == 0)
			return true;
	return false;
}

/* Draws each block apart, and counts them in @count. Returns false if one is too tall. */
static bool draw_blocks(struct table *table, struct block *blocks, size_t *count)
{
	const struct field *previous = NULL;

	while (table_next_block(table)) {
		const struct field *field = &table->frame->fields[table->first];
		struct block *block = &blocks[*count];

		if (field->line && table_folds(table, FOLD_GRIDS) &&
		    has_summary(table->frame, field)) {
			table->folded |= FOLD_GRIDS;
			continue;
		}
		++*count;
		table->text = &block->text;
		if (field->line)
			table_add_grid(table);
		else if (field_is_of_devices(field))
			table_add_device_rows(table);
		else if (!table_add_columns(table))
			return false;
		block->lines = count_lines(&block->text);
		block->spaced = previous && !table_folds(table, FOLD_SPACING) &&
				!table_fields_go_together(field, previous);
		previous = field;
	}
	return true;
}

/* Fills panes of @height lines, and returns how many it takes, or NO_LIMIT if a block is taller. */
static size_t fill_panes(struct block *blocks, size_t count, size_t height)
{
	size_t pane = 0, used = 0;

	for (struct block *block = blocks; block < blocks + count; block++) {
		if (block->lines > height)
			return NO_LIMIT;
		used += block->spaced + block->lines;
		if (used > height) {
			pane++;
			used = block->lines;
		}
		block->pane = pane;
	}
	return pane + 1;
}

static void add_pane(struct text *text, struct block *blocks, size_t count, size_t pane)
{
	for (struct block *block = blocks; block < blocks + count; block++) {
		if (block->pane != pane)
			continue;
		if (block->spaced && block[-1].pane == pane)
			text_char(text, '\n');
		text_add(text, text_string(&block->text));
	}
}

/* Adds the blocks in panes that are as low as they can be. */
static void add_side_by_side(struct table *table, struct block *blocks, size_t count)
{
	size_t pane_count = table->layout->panes, height = 0;
	struct text *panes = allocate(pane_count, sizeof(*panes));
	char **rests = allocate(pane_count, sizeof(*rests));

	while (fill_panes(blocks, count, height) > pane_count)
		height++;
	for (size_t i = 0; i < pane_count; i++) {
		add_pane(&panes[i], blocks, count, i);
		text_string(&panes[i]);
		rests[i] = panes[i].data;
	}
	while (height--) {
		for (size_t i = 0; i < pane_count; i++)
			text_align_left(table->text, strsep(&rests[i], "\n") ?: "",
					table->width + PANE_GAP);
		table_end_line(table->text);
	}
	for (size_t i = 0; i < pane_count; i++)
		text_free(&panes[i]);
	free(panes);
	free(rests);
}

/* Returns false if a block is too tall. */
static bool add_blocks(struct table *table)
{
	struct block *blocks = allocate(table->frame->field_count, sizeof(*blocks));
	struct text *text = table->text;
	size_t count = 0;
	bool drawn = draw_blocks(table, blocks, &count);

	table->text = text;
	if (drawn && table->layout->panes > 1)
		add_side_by_side(table, blocks, count);
	else if (drawn)
		add_pane(text, blocks, count, 0);
	while (count)
		text_free(&blocks[--count].text);
	free(blocks);
	return drawn;
}

static void add_title(struct table *table)
{
	const struct frame *frame = table->frame;
	struct text *title = &table->cell;

	title->length = 0;
	text_time(title, frame->unix_ns);
	text_add(title, frame->totals ? "  totals over " : "  rates over ");
	text_duration(title, frame->end_ns - frame->start_ns);
	if (frame->backend && *frame->backend)
		text_printf(title, " via %s", frame->backend);
	if (frame->lost)
		text_printf(title, "  (%" PRIu64 " samples lost)", frame->lost);
	text_printf(title, "  %s", frame->machine);
	table_add_fitted(table->text, text_string(title), table->layout->width);
	table_end_line(table->text);
}

size_t table_draw(struct text *text, const struct frame *frame, const struct table_layout *layout)
{
	struct table table = {
		.frame = frame,
		.layout = layout,
		.text = text,
		.width = (layout->width + PANE_GAP) / layout->panes - PANE_GAP,
	};
	bool drawn = true;

	text->length = 0;
	table_measure_columns(&table);
	add_title(&table);
	if (!frame->row_count)
		text_add(text, "Nothing is plugged in here that could be counted.\n");
	else
		drawn = add_blocks(&table);
	table_add_notes(&table);
	marks_release(&table.marks);
	text_free(&table.cell);
	free(table.widths);
	return drawn ? count_lines(text) : NO_LIMIT;
}
