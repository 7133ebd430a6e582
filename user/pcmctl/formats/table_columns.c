// SPDX-License-Identifier: GPL-2.0-only
/* Draws the headings, labels, values and bars of a block; see table_columns.h. */
#include "table_columns.h"
#include "table_devices.h"
#include "table_rows.h"
#include "util/memory.h"
#include "util/utf8.h"

#define MIN_BAR_WIDTH 10
#define MAX_BAR_WIDTH 50

/*
 * Ends a row's line with a bar, which has a run of letters for each field of the block that has a
 * struct field.bar. The line has @column columns so far. Adds nothing if there is no room.
 */
static void add_bar(struct table *table, const struct row *row, size_t column)
{
	size_t used = column + strlen(" []"), drawn = 0, width;
	double share = 0;
	bool known = false;

	if (used + MIN_BAR_WIDTH > table->width)
		return;
	width = table->width - used < MAX_BAR_WIDTH ? table->width - used : MAX_BAR_WIDTH;
	for (size_t i = table->first; i < table->end; i++) {
		const struct cell *cell = &row->cells[i];
		char letter = table->frame->fields[i].bar;

		if (!letter || !cell->present || cell->value.status == PCMON_STATUS_UNAVAILABLE)
			continue;
		text_add(table->text, known ? "" : " [");
		known = true;
		share += cell->value.value;
		for (; drawn < width && (double)drawn + 0.5 < share * (double)width; drawn++)
			text_char(table->text, letter);
	}
	if (known)
		text_printf(table->text, "%*s]", (int)(width - drawn), "");
}

/*
 * Returns the unit to print after a value. Of a long one, such as "lookups/s", only "/s" is kept.
 */
static const char *short_unit(const char *unit)
{
	const char *divisor = strrchr(unit, '/');

	if (strlen(unit) <= 3)
		return unit;
	return divisor ? divisor : "";
}

/* Adds the label that is in table->cell, and a '*' for the row's flags. */
static void end_label(struct table *table, uint32_t flags)
{
	table_add_fitted(table->text, text_string(&table->cell), table->label_width - 1);
	text_char(table->text, marked_flags(flags) ? '*' : ' ');
	table->marks.row_flags |= marked_flags(flags);
}

static void add_label(struct table *table, const struct row *row, bool under_stack)
{
	bool narrow = table->label_width < WIDE_LABEL_WIDTH;
	struct text *label = &table->cell;

	label->length = 0;
	if (under_stack)
		text_add(label, "   ");
	else
		table_add_location(label, row);
	if (table_folds(table, FOLD_DEVICES) && row->device_count) {
		table_name_devices(table, row, label);
	} else if (*row->port) {
		text_printf(label, " %s", narrow ? short_address(row->port) : row->port);
		if (row->link.width && !narrow) {
			text_add(label, "  ");
			text_link(label, row->link.speed, row->link.width);
		}
	}
	end_label(table, row->flags);
}

/* Whether an earlier block had a line for the row, and so has listed its devices. */
static bool was_drawn(const struct table *table, const struct row *row)
{
	for (size_t i = 0; i < table->first; i++)
		if (table->widths[i] && row->cells[i].present)
			return true;
	return false;
}

static void add_cell(struct table *table, size_t position, const struct cell *cell)
{
	const struct field *field = &table->frame->fields[position];

	if (table->widths[position] && cell->present)
		marks_add_value(&table->marks, table->text, field, &cell->value,
				short_unit(frame_unit(table->frame, field)),
				table->widths[position]);
	else
		text_printf(table->text, "%*s", (int)table->widths[position], "");
}

static void add_row(struct table *table, const struct row *row, bool under_stack)
{
	size_t start = table->text->length;

	add_label(table, row, under_stack);
	for (size_t i = table->first; i < table->end; i++)
		add_cell(table, i, &row->cells[i]);
	add_bar(table, row, utf8_width(text_string(table->text) + start));
	table_end_line(table->text);
	if (!table_folds(table, FOLD_DEVICES) && !was_drawn(table, row))
		table_list_devices(table, row);
}

/**
 * struct socket_rows - the rows of one socket, or the top row alone
 * @rows: The first of them in the frame.
 * @places: Their places in the block.
 * @count: How many they are.
 */
struct socket_rows {
	struct row *const *rows;
	const enum row_place *places;
	size_t count;
};

static bool is_sum_of_children(const struct socket_rows *socket, size_t position, size_t field)
{
	for (size_t i = position + 1; i < socket->count; i++)
		if (socket->rows[i]->parent == socket->rows[position] &&
		    socket->rows[i]->cells[field].present)
			return true;
	return false;
}

/* Sums a field over the rows that share a line. Only a rate that the socket has too adds up. */
static struct cell sum_others(const struct table *table, const struct socket_rows *socket,
			      size_t field)
{
	const char *divisor = strrchr(table->frame->fields[field].rate_unit, '/');
	struct cell sum = { .value = PCMON_VALUE_ZERO };

	if (!divisor || strcmp(divisor, "/s") != 0 || !socket->rows[0]->cells[field].present ||
	    !row_is(socket->rows[0], PCMON_SCOPE_SOCKET))
		return sum;
	for (size_t i = 0; i < socket->count; i++) {
		const struct cell *cell = &socket->rows[i]->cells[field];

		if (socket->places[i] != PLACE_AMONG_OTHERS || !cell->present ||
		    is_sum_of_children(socket, i, field))
			continue;
		sum.present = true;
		pcmon_value_add(&sum.value, &cell->value);
	}
	return sum;
}

/* Adds the line of the rows beyond the limit, unless it would only repeat the socket's. */
static void add_others(struct table *table, const struct socket_rows *socket)
{
	size_t count = 0;
	uint32_t flags = 0;

	for (size_t i = 0; i < socket->count; i++) {
		if (socket->places[i] != PLACE_AMONG_OTHERS)
			continue;
		count++;
		flags |= socket->rows[i]->flags;
	}
	if (!count || (!table->layout->row_limit && socket->places[0] == PLACE_OWN_LINE &&
		       !(flags & ROW_LINK_DEGRADED)))
		return;
	table->cell.length = 0;
	text_printf(&table->cell, "  %zu %s", count,
		    table->layout->row_limit ? "others" : "folded");
	end_label(table, flags);
	for (size_t i = table->first; i < table->end; i++) {
		struct cell sum = sum_others(table, socket, i);

		add_cell(table, i, &sum);
	}
	table_end_line(table->text);
}

static void add_socket_rows(struct table *table, const struct socket_rows *socket)
{
	const struct row *stack = NULL;
	size_t first = 0;

	while (first < socket->count && !table_block_has(table, socket->rows[first]))
		first++;
	if (first == socket->count)
		return;
	/* Under a filter, a socket has no row of its own, so it needs a heading. */
	if (socket->rows[first]->socket != NO_SOCKET &&
	    !row_is(socket->rows[first], PCMON_SCOPE_SOCKET))
		text_printf(table->text, "Socket %d\n", socket->rows[first]->socket);
	for (size_t i = first; i < socket->count; i++) {
		const struct row *row = socket->rows[i];

		if (socket->places[i] != PLACE_OWN_LINE)
			continue;
		add_row(table, row, stack && row->parent == stack);
		if (*row->stack && !*row->port)
			stack = row;
	}
	add_others(table, socket);
}

static void add_headings(struct table *table)
{
	for (size_t line = 0; line < HEADING_LINES; line++) {
		size_t start = table->text->length, letters = 0;

		text_printf(table->text, "%*s", (int)table->label_width, "");
		for (size_t i = table->first; i < table->end; i++) {
			const struct field *field = &table->frame->fields[i];
			char *words;

			if (!table->widths[i])
				continue;
			words = table_heading_line(field, line);
			text_align_right(table->text, words, table->widths[i] - 1);
			text_char(table->text, ' ');
			letters += strlen(words);
			free(words);
		}
		table_end_line(table->text);
		if (!letters)
			table->text->length = start;
	}
}

static void add_rows(struct table *table, const enum row_place *places)
{
	const struct frame *frame = table->frame;

	for (size_t start = 0; start < frame->row_count;) {
		struct socket_rows socket = { .rows = frame->rows + start,
					      .places = places + start };

		while (start + socket.count < frame->row_count &&
		       socket.rows[socket.count]->socket == socket.rows[0]->socket)
			socket.count++;
		add_socket_rows(table, &socket);
		start += socket.count;
	}
}

bool table_add_columns(struct table *table)
{
	enum row_place *places = table_place_rows(table);
	size_t lines = 0;

	for (size_t i = 0; i < table->frame->row_count; i++)
		lines += places[i] == PLACE_OWN_LINE;
	if (lines <= table->layout->height) {
		add_headings(table);
		add_rows(table, places);
	}
	free(places);
	return lines <= table->layout->height;
}
