// SPDX-License-Identifier: GPL-2.0-only
/* A block with a line for each row, and a column for each metric. */
#include "table.h"

#define HEADING_LINES 4
#define MOST_NAMED_ALIKE 8 /* cards of one model that get a line each for their kernel names */
/* The most lines for the devices of a port, and of a whole stack such as the chipset's. */
#define PORT_DEVICE_LINES 10
#define STACK_DEVICE_LINES 4

/* Without a heading, a column is headed by the words of its name. */
static const char *heading_line(const struct field *field, size_t line, size_t *length)
{
	const char *rest = field->heading ? field->heading : field->name;
	const char *separator = field->heading ? "\n" : "_";

	for (size_t i = 0; i < line; i++) {
		rest += strcspn(rest, separator);
		rest += *rest != '\0';
	}
	*length = line == HEADING_LINES - 1 ? strlen(rest) : strcspn(rest, separator);
	return rest;
}

/* With room for a mark on either side. */
size_t table_column_width(const struct field *field)
{
	size_t width = field_is_ratio(field) || field_is_factor(field) ? 6 : 9, length;

	if (!field->shown)
		return 0;
	for (size_t line = 0; line < HEADING_LINES; line++) {
		heading_line(field, line, &length);
		width = length > width ? length : width;
	}
	return width + 2;
}

/* A long unit, such as "lookups/s", is left to the heading. */
static const char *short_unit(const char *unit)
{
	return strlen(unit) <= 3 ? unit : strrchr(unit, '/') ?: "";
}

/* A stack that is only the sum of one port shares that port's line. */
static bool repeats_its_port(const struct table *table, size_t position)
{
	const struct frame *frame = table->frame;
	const struct row *stack = frame->rows[position], *port = NULL;

	if (!*stack->stack || *stack->port)
		return false;
	while (++position < frame->row_count && frame->rows[position]->parent == stack) {
		if (!table_in_block(table, frame->rows[position]))
			continue;
		if (port)
			return false;
		port = frame->rows[position];
	}
	for (size_t i = table->first; port && i < table->end; i++)
		if (stack->cells[i].present && !port->cells[i].present)
			return false;
	return port;
}

/* With no lines for the devices, the first one's name is worth more than the port's. */
static void add_first_device(struct text *label, const struct row *row)
{
	const struct device *device = &row->devices[0];

	text_printf(label, " %s", device_label(device));
	if (row->device_count > 1)
		text_printf(label, " +%zu", row->device_count - 1);
	text_printf(label, " %s", device->name);
}

static void add_label(struct table *table, const struct row *row, bool under_stack)
{
	bool narrow = table->label_width < WIDE_LABEL_WIDTH;
	struct text *label = &table->cell;

	label->length = 0;
	if (under_stack)
		text_add(label, "   ");
	else
		table_add_place(label, row);
	if (table->compact && row->device_count) {
		add_first_device(label, row);
	} else if (*row->port) {
		text_printf(label, " %s", narrow ? short_address(row->port) : row->port);
		if (row->link.width && !narrow) {
			text_add(label, "  ");
			text_link(label, row->link.speed, row->link.width);
		}
	}
	table_add_fitted(table->text, text_string(label), table->label_width - 1);
	text_char(table->text, row->flags & ~ROW_UNVERIFIED ? '*' : ' ');
	table->row_flags |= row->flags & ~ROW_UNVERIFIED;
}

static bool is_on_same_bus(const struct device *a, const struct device *b)
{
	const char *slot = strrchr(a->address, ':');

	return slot && strncmp(a->address, b->address, slot - a->address + 1) == 0;
}

/* How many neighbours of one model, such as a card's functions, share the line of the first. */
static size_t count_alike(const struct device *devices, size_t count)
{
	size_t model = 1, alike = 1;

	while (model < count && strcmp(devices[model].name, devices->name) == 0)
		model++;
	if (model > MOST_NAMED_ALIKE)
		return model;
	while (alike < model &&
	       (!*devices[alike].kernel_names || is_on_same_bus(devices, &devices[alike])))
		alike++;
	return alike;
}

static void add_device_line(struct table *table, const struct device *first, size_t count)
{
	const char *last_names = count > 1 ? first[count - 1].kernel_names : "";
	struct text *line = &table->cell;
	struct device all = *first;

	all.kernel_names =
		format_string("%s%s%s", first->kernel_names, *last_names ? ".." : "", last_names);
	line->length = 0;
	text_printf(line, "      %s ", first->address);
	if (count > 1)
		text_printf(line, "and %zu more: ", count - 1);
	text_device(line, &all);
	free(all.kernel_names);
	table_add_fitted(table->text, text_string(line), table->width);
	table_end_line(table->text);
}

/* Where there are too many lines, those with a kernel name have the first claim. */
static void add_devices(struct table *table, const struct row *row)
{
	size_t room = *row->port ? PORT_DEVICE_LINES : STACK_DEVICE_LINES;
	size_t lines = 0, named = 0, left_out = 0, alike;

	for (size_t i = 0; i < row->device_count; i += alike, lines++) {
		alike = count_alike(&row->devices[i], row->device_count - i);
		named += *row->devices[i].kernel_names != '\0';
	}
	if (lines > room)
		room--;
	for (size_t i = 0; i < row->device_count; i += alike) {
		bool has_name = *row->devices[i].kernel_names;

		alike = count_alike(&row->devices[i], row->device_count - i);
		named -= has_name;
		if (room > (has_name ? 0 : named)) {
			add_device_line(table, &row->devices[i], alike);
			room--;
		} else {
			left_out += alike;
		}
	}
	if (left_out)
		text_printf(table->text, "      and %zu more: see 'pcmctl topology'\n", left_out);
}

static bool was_drawn(const struct table *table, const struct row *row)
{
	for (size_t i = 0; i < table->first; i++)
		if (table->frame->fields[i].shown && row->cells[i].present)
			return true;
	return false;
}

static void add_row(struct table *table, const struct row *row, bool under_stack)
{
	size_t start = table->text->length;

	add_label(table, row, under_stack);
	for (size_t i = table->first; i < table->end; i++) {
		const struct field *field = &table->frame->fields[i];

		if (field->shown && row->cells[i].present)
			table_add_value(table, field, &row->cells[i].value,
					short_unit(frame_unit(table->frame, field)),
					table_column_width(field));
		else
			text_printf(table->text, "%*s", (int)table_column_width(field), "");
	}
	table_add_bar(table, row, table->text->length - start);
	table_end_line(table->text);
	if (!table->compact && !was_drawn(table, row))
		add_devices(table, row);
}

static void add_headings(struct table *table)
{
	for (size_t line = 0; line < HEADING_LINES; line++) {
		size_t start = table->text->length, letters = 0, length;

		text_printf(table->text, "%*s", (int)table->label_width, "");
		for (size_t i = table->first; i < table->end; i++) {
			const struct field *field = &table->frame->fields[i];
			const char *words = heading_line(field, line, &length);

			if (!field->shown)
				continue;
			text_printf(table->text, "%*.*s ", (int)table_column_width(field) - 1,
				    (int)length, words);
			letters += length;
		}
		table_end_line(table->text);
		if (!letters)
			table->text->length = start;
	}
}

void table_add_columns(struct table *table)
{
	const struct row *stack = NULL;
	int socket = NO_SOCKET;

	add_headings(table);
	for (size_t i = 0; i < table->frame->row_count; i++) {
		const struct row *row = table->frame->rows[i];

		if (!table_in_block(table, row) || repeats_its_port(table, i))
			continue;
		/* Under a filter, a socket has no row of its own. */
		if (row->socket != socket && !row_is(row, PCMON_SCOPE_SOCKET))
			text_printf(table->text, "Socket %d\n", row->socket);
		socket = row->socket;
		add_row(table, row, stack && row->parent == stack);
		if (*row->stack && !*row->port)
			stack = row;
	}
}
