// SPDX-License-Identifier: GPL-2.0-only
/* A block for many metrics of few rows: the rows stand side by side, and the metrics go down. */
#include "table.h"

#define CELL_WIDTH 9 /* "?12.3 M~" and a space */

struct grid {
	struct table *table;
	const struct field *fields;
	const char **headings; /* each once */
	size_t heading_count, label_width;
	const struct row **rows; /* those that are being drawn */
	size_t row_count;
};

static void measure(struct grid *grid)
{
	for (size_t i = grid->table->first; i < grid->table->end; i++) {
		const struct field *field = &grid->fields[i];
		size_t known = 0;

		while (known < grid->heading_count &&
		       strcmp(grid->headings[known], field->heading) != 0)
			known++;
		if (known == grid->heading_count)
			grid->headings[grid->heading_count++] = field->heading;
		if (strlen(field->line) > grid->label_width)
			grid->label_width = strlen(field->line);
	}
}

/* Returns the first such field of the block, or the block's end. NULL is any heading. */
static size_t find_field(const struct grid *grid, const char *line, const char *heading)
{
	size_t i = grid->table->first;

	while (i < grid->table->end && (strcmp(grid->fields[i].line, line) != 0 ||
					(heading && strcmp(grid->fields[i].heading, heading) != 0)))
		i++;
	return i;
}

static void add_headings(const struct grid *grid)
{
	struct table *table = grid->table;
	struct text *text = table->text, *place = &table->cell;

	text_printf(text, "%*s", (int)grid->label_width, "");
	for (size_t r = 0; r < grid->row_count; r++) {
		place->length = 0;
		table_add_place(place, grid->rows[r]);
		if (grid->heading_count > 1)
			text_char(place, ' ');
		while (grid->heading_count > 1 &&
		       place->length + 3 < grid->heading_count * CELL_WIDTH)
			text_char(place, '-');
		text_printf(text, "%*s ", (int)(grid->heading_count * CELL_WIDTH) - 1,
			    text_string(place));
	}
	table_end_line(text);
	table_add_fitted(text, frame_unit(table->frame, &grid->fields[table->first]),
			 grid->label_width);
	for (size_t i = 0; i < grid->row_count * grid->heading_count; i++)
		text_printf(text, "%*s ", CELL_WIDTH - 1, grid->headings[i % grid->heading_count]);
	table_end_line(text);
}

static void add_line(const struct grid *grid, const char *line)
{
	struct table *table = grid->table;

	table_add_fitted(table->text, line, grid->label_width);
	for (size_t r = 0; r < grid->row_count; r++) {
		const struct cell *cells = grid->rows[r]->cells;

		for (size_t h = 0; h < grid->heading_count; h++) {
			size_t i = find_field(grid, line, grid->headings[h]);

			if (i < table->end && cells[i].present)
				table_add_value(table, &grid->fields[i], &cells[i].value, "",
						CELL_WIDTH);
			else
				text_printf(table->text, "%*s", CELL_WIDTH, "");
		}
	}
	table_end_line(table->text);
}

static void add_rows(struct grid *grid)
{
	add_headings(grid);
	for (size_t i = grid->table->first; i < grid->table->end; i++)
		if (find_field(grid, grid->fields[i].line, NULL) == i)
			add_line(grid, grid->fields[i].line);
	grid->row_count = 0;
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

	measure(&grid);
	for (size_t i = 0; i < frame->row_count; i++) {
		size_t cells = (grid.row_count + 1) * grid.heading_count;

		if (!table_in_block(table, frame->rows[i]))
			continue;
		if (grid.row_count && grid.label_width + cells * CELL_WIDTH > table->width)
			add_rows(&grid);
		grid.rows[grid.row_count++] = frame->rows[i];
	}
	if (grid.row_count)
		add_rows(&grid);
	free(grid.headings);
	free(grid.rows);
}
