// SPDX-License-Identifier: GPL-2.0-only
/* Draws the fields that have a struct field.line; see table_grid.h. */
#include "table_grid.h"
#include "util/memory.h"
#include "util/utf8.h"

#define CELL_WIDTH 9 /* Room for "?12.3 M~" and a space. */

/**
 * struct grid - a block that is being drawn as a grid
 * @table: The table that it belongs to.
 * @fields: The frame's fields.
 * @headings: The distinct headings of the block's fields. Each row has a cell under each.
 * @heading_count: How many those are.
 * @label_width: The width of the labels at the start of the lines.
 * @rows: The rows that are drawn side by side next.
 * @row_count: How many those are.
 */
struct grid {
	struct table *table;
	const struct field *fields;
	const char **headings;
	size_t heading_count, label_width;
	const struct row **rows;
	size_t row_count;
};

static void measure_grid(struct grid *grid)
{
	for (size_t i = grid->table->first; i < grid->table->end; i++) {
		const struct field *field = &grid->fields[i];
		size_t known = 0;

		while (known < grid->heading_count &&
		       strcmp(grid->headings[known], field->heading) != 0)
			known++;
		if (known == grid->heading_count)
			grid->headings[grid->heading_count++] = field->heading;
		if (utf8_width(field->line) > grid->label_width)
			grid->label_width = utf8_width(field->line);
	}
}

/*
 * Returns the position of the block's first field that has this @line and @heading, or the block's
 * end if there is none. A NULL @heading matches any.
 */
static size_t find_grid_field(const struct grid *grid, const char *line, const char *heading)
{
	size_t i = grid->table->first;

	while (i < grid->table->end && (strcmp(grid->fields[i].line, line) != 0 ||
					(heading && strcmp(grid->fields[i].heading, heading) != 0)))
		i++;
	return i;
}

static void add_grid_headings(const struct grid *grid)
{
	struct table *table = grid->table;
	struct text *text = table->text, *location = &table->cell;

	text_printf(text, "%*s", (int)grid->label_width, "");
	for (size_t r = 0; r < grid->row_count; r++) {
		location->length = 0;
		table_add_location(location, grid->rows[r]);
		if (grid->heading_count > 1)
			text_char(location, ' ');
		while (grid->heading_count > 1 &&
		       location->length + 3 < grid->heading_count * CELL_WIDTH)
			text_char(location, '-');
		text_printf(text, "%*s ", (int)(grid->heading_count * CELL_WIDTH) - 1,
			    text_string(location));
	}
	table_end_line(text);
	table_add_fitted(text, frame_unit(table->frame, &grid->fields[table->first]),
			 grid->label_width);
	for (size_t i = 0; i < grid->row_count * grid->heading_count; i++)
		text_printf(text, "%*s ", CELL_WIDTH - 1, grid->headings[i % grid->heading_count]);
	table_end_line(text);
}

static void add_grid_line(const struct grid *grid, const char *line)
{
	struct table *table = grid->table;

	table_add_fitted(table->text, line, grid->label_width);
	for (size_t r = 0; r < grid->row_count; r++) {
		const struct cell *cells = grid->rows[r]->cells;

		for (size_t h = 0; h < grid->heading_count; h++) {
			size_t i = find_grid_field(grid, line, grid->headings[h]);

			if (i < table->end && cells[i].present)
				marks_add_value(&table->marks, table->text, &grid->fields[i],
						&cells[i].value, "", CELL_WIDTH);
			else
				text_printf(table->text, "%*s", CELL_WIDTH, "");
		}
	}
	table_end_line(table->text);
}

static void add_grid_rows(struct grid *grid)
{
	add_grid_headings(grid);
	for (size_t i = grid->table->first; i < grid->table->end; i++)
		if (find_grid_field(grid, grid->fields[i].line, NULL) == i)
			add_grid_line(grid, grid->fields[i].line);
	grid->row_count = 0;
}

/* Where room is short, the sum of the sockets is not worth continuing in a second grid. */
static bool omits_top_row(const struct grid *grid)
{
	const struct table *table = grid->table;
	const struct frame *frame = table->frame;
	size_t rows = 0;

	if ((table->layout->panes == 1 && !table->layout->folds) ||
	    frame->rows[0]->socket != NO_SOCKET)
		return false;
	for (size_t i = 0; i < frame->row_count; i++)
		rows += table_block_has(table, frame->rows[i]);
	return rows > 1 &&
	       grid->label_width + rows * grid->heading_count * CELL_WIDTH > table->width;
}

void table_add_grid(struct table *table)
{
	const struct frame *frame = table->frame;
	struct grid grid = {
		.table = table,
		.fields = frame->fields,
		.headings = allocate(table->end - table->first, sizeof(void *)),
		.label_width = strlen(frame_unit(frame, &frame->fields[table->first])),
		.rows = allocate(frame->row_count, sizeof(void *)),
	};

	measure_grid(&grid);
	for (size_t i = omits_top_row(&grid) ? 1 : 0; i < frame->row_count; i++) {
		size_t cells = (grid.row_count + 1) * grid.heading_count;

		if (!table_block_has(table, frame->rows[i]))
			continue;
		if (table_folds(table, FOLD_CPUS) && row_is_cpu(frame->rows[i])) {
			table->folded |= FOLD_CPUS;
			continue;
		}
		if (grid.row_count && grid.label_width + cells * CELL_WIDTH > table->width)
			add_grid_rows(&grid);
		grid.rows[grid.row_count++] = frame->rows[i];
	}
	if (grid.row_count)
		add_grid_rows(&grid);
	free(grid.headings);
	free(grid.rows);
}
