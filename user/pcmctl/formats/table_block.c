// SPDX-License-Identifier: GPL-2.0-only
/* Measures a table's columns, and divides them into blocks; see table_block.h. */
#include "table_block.h"
#include "util/memory.h"
#include "util/utf8.h"

#define STACK_LABEL_WIDTH 12 /* The least width of the labels in a block that has no ports. */
#define FOLDED_LABEL_WIDTH 16 /* The same for ports, if they name a device and not their link. */
/* The most that the labels of ports get, without and with the names of devices. */
#define MAX_LABEL_WIDTH 42
#define MAX_FOLDED_LABEL_WIDTH 64

void table_end_line(struct text *text)
{
	while (text->length && text->data[text->length - 1] == ' ')
		text->length--;
	text_char(text, '\n');
}

void table_add_fitted(struct text *text, const char *string, size_t width)
{
	char *cut;

	if (utf8_width(string) <= width) {
		text_align_left(text, string, width);
		return;
	}
	cut = format_string("%.*s..", (int)utf8_fit_columns(string, width - 2), string);
	text_align_left(text, cut, width);
	free(cut);
}

void table_add_location(struct text *label, const struct row *row)
{
	if (row->socket == NO_SOCKET)
		text_add(label, row_top_name(row));
	else if (row_is(row, PCMON_SCOPE_SOCKET))
		text_printf(label, "Socket %d", row->socket);
	else
		text_printf(label, "  %s", *row->stack ? row->stack : row->name);
}

char *table_heading_line(const struct field *field, size_t line)
{
	const char *rest = field->heading ? field->heading : field->name;
	const char *separator = field->heading ? "\n" : "_";

	for (size_t i = 0; i < line; i++) {
		rest += strcspn(rest, separator);
		rest += *rest != '\0';
	}
	if (line == HEADING_LINES - 1)
		return format_string("%s", rest);
	return format_string("%.*s", (int)strcspn(rest, separator), rest);
}

static bool has_unverified_value(const struct frame *frame, size_t field)
{
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct cell *cell = &frame->rows[i]->cells[field];

		if (frame->rows[i]->shown && cell->present && is_marked_unverified(&cell->value))
			return true;
	}
	return false;
}

/* The width of a column: a space, a '?' if any value needs one, the value, and its mark. */
static size_t column_width(const struct frame *frame, size_t position)
{
	const struct field *field = &frame->fields[position];
	size_t width = strlen("?12.3%");

	if (!field_is_ratio(field))
		width = strlen(field_is_factor(field) ? "0.0123" : "12.3 GB/s") +
			has_unverified_value(frame, position);
	for (size_t line = 0; line < HEADING_LINES; line++) {
		char *words = table_heading_line(field, line);

		if (utf8_width(words) > width)
			width = utf8_width(words);
		free(words);
	}
	return width + 2;
}

bool table_fields_go_together(const struct field *field, const struct field *other)
{
	return strcmp(field->section, other->section) == 0 && !field->line == !other->line;
}

static bool has_value(const struct frame *frame, size_t field)
{
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct cell *cell = &frame->rows[i]->cells[field];

		if (frame->rows[i]->shown && cell->present &&
		    cell->value.status != PCMON_STATUS_UNAVAILABLE)
			return true;
	}
	return false;
}

/* A section that has no value at all keeps its columns, so that it does not vanish unexplained. */
static bool is_unavailable_column(const struct frame *frame, size_t field)
{
	const struct field *fields = frame->fields;

	if (fields[field].line || has_value(frame, field))
		return false;
	for (size_t i = 0; i < frame->field_count; i++)
		if (fields[i].shown && table_fields_go_together(&fields[i], &fields[field]) &&
		    has_value(frame, i))
			return true;
	return false;
}

void table_measure_columns(struct table *table)
{
	const struct frame *frame = table->frame;

	table->widths = allocate(frame->field_count, sizeof(*table->widths));
	for (size_t i = 0; i < frame->field_count; i++) {
		if (!frame->fields[i].shown)
			continue;
		if (table_folds(table, FOLD_UNAVAILABLE) && is_unavailable_column(frame, i))
			table->folded |= FOLD_UNAVAILABLE;
		else
			table->widths[i] = column_width(frame, i);
	}
}

bool table_block_has(const struct table *table, const struct row *row)
{
	for (size_t i = table->first; i < table->end; i++)
		if (table->widths[i] && row->cells[i].present)
			return row->shown;
	return false;
}

static bool is_on_ports(const struct frame *frame, size_t field)
{
	for (size_t i = 0; i < frame->row_count; i++)
		if (*frame->rows[i]->port && frame->rows[i]->cells[field].present)
			return true;
	return false;
}

/* Returns the width of the labels, if the block's columns leave @room. */
static size_t label_width(const struct table *table, size_t room, bool ports)
{
	bool folded = table_folds(table, FOLD_DEVICES);
	size_t least = STACK_LABEL_WIDTH, most = LABEL_WIDTH;

	if (ports) {
		least = folded ? FOLDED_LABEL_WIDTH : LABEL_WIDTH;
		most = folded ? MAX_FOLDED_LABEL_WIDTH : MAX_LABEL_WIDTH;
	}
	if (room < least)
		return least;
	return room < most ? room : most;
}

bool table_next_block(struct table *table)
{
	const struct frame *frame = table->frame;
	size_t room = table->width, kept_for_labels = STACK_LABEL_WIDTH;
	bool ports = false;

	table->first = table->end;
	while (table->first < frame->field_count && !table->widths[table->first])
		table->first++;
	for (table->end = table->first; table->end < frame->field_count; table->end++) {
		const struct field *field = &frame->fields[table->end];
		size_t width = field->line ? 0 : table->widths[table->end];

		if (!field->shown || !table_fields_go_together(field, &frame->fields[table->first]))
			break;
		if (is_on_ports(frame, table->end)) {
			ports = true;
			kept_for_labels = table->width < LINE_WIDTH ? label_width(table, 0, true) :
								      WIDE_LABEL_WIDTH;
		}
		if (table->end > table->first && room < kept_for_labels + width)
			break;
		room -= room > width ? width : room;
	}
	table->label_width = label_width(table, room, ports);
	return table->end > table->first;
}
