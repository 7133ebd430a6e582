// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draws a line for each device, with its own link and its figures. To fit that on one line, a link's
 * speed and width share a column, and the NUMA node is a heading. A narrower hop on the way to the
 * CPU gets a second line.
 */
#include "model/device_metrics.h"
#include "table_device_rows.h"
#include "table_rows.h"
#include "util/memory.h"
#include "util/utf8.h"

#define LINK_WIDTH 10 /* Room for "Gen5 x16" between two spaces. */
#define MIN_LABEL_WIDTH 14
#define MAX_LABEL_WIDTH 60
/* A device is idle below this rate, in B/s. */
#define IDLE_RATE 1e6

/* The positions of the two fields that describe a link, or -1 unless both are in the block. */
struct link_fields {
	int speed, width;
};

/**
 * struct device_block - the state while the block is drawn
 * @table: The table that it belongs to.
 * @own: The fields of a device's own link.
 * @narrowest: The fields of its narrowest hop.
 * @node: The field of its NUMA node, or -1.
 * @omitted: A field that has no column for lack of room, or -1.
 * @label_width: The width of the labels, with their mark.
 */
struct device_block {
	struct table *table;
	struct link_fields own, narrowest;
	int node, omitted;
	size_t label_width;
};

bool field_is_of_devices(const struct field *field)
{
	return field->shown && !field->line && strcmp(field->section, DEVICES_SECTION) == 0;
}

static int find_field(const struct table *table, const char *name)
{
	int field = frame_find_field(table->frame, name);

	return field >= (int)table->first && field < (int)table->end ? field : -1;
}

static struct link_fields find_link(const struct table *table, const char *speed, const char *width)
{
	struct link_fields fields = { find_field(table, speed), find_field(table, width) };

	return fields.speed < 0 || fields.width < 0 ? (struct link_fields){ -1, -1 } : fields;
}

/* Returns a field's value in a row, or -1 if it has none. */
static double number_of(const struct row *row, int field)
{
	if (field < 0 || !row->cells[field].present ||
	    row->cells[field].value.status == PCMON_STATUS_UNAVAILABLE)
		return -1;
	return row->cells[field].value.value;
}

/* Returns the width of a field's column, or 0 if the field is shown in some other way. */
static size_t column_width(const struct device_block *block, size_t position)
{
	const int others[] = { block->own.speed,       block->own.width, block->narrowest.speed,
			       block->narrowest.width, block->node,	 block->omitted };
	const struct field *field = &block->table->frame->fields[position];

	if (!block->table->widths[position])
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (others[i] == (int)position)
			return 0;
	/* Only a rate of bytes or of transfers is printed with its unit. */
	return strlen(field->rate_unit) == strlen("B/s") ? 11 : 8;
}

static size_t columns_width(const struct device_block *block)
{
	size_t width = block->own.speed < 0 ? 0 : LINK_WIDTH;

	for (size_t i = block->table->first; i < block->table->end; i++)
		width += column_width(block, i);
	return width;
}

static void add_headings(const struct device_block *block)
{
	struct table *table = block->table;

	for (size_t line = 0; line < 2; line++) {
		text_align_left(table->text, "", block->label_width);
		if (block->own.speed >= 0)
			text_align_right(table->text, line ? "link " : "", LINK_WIDTH);
		for (size_t i = table->first; i < table->end; i++) {
			char *words = table_heading_line(&table->frame->fields[i], line);

			if (column_width(block, i)) {
				text_align_right(table->text, words, column_width(block, i) - 1);
				text_char(table->text, ' ');
			}
			free(words);
		}
		table_end_line(table->text);
	}
}

/* Appends a link such as "Gen4 x16". Returns false if the row does not have it. */
static bool add_link(struct text *text, const struct row *row, struct link_fields fields)
{
	double speed = number_of(row, fields.speed) / TRANSFERS_PER_MEGATRANSFER;
	double width = number_of(row, fields.width);

	if (!(speed > 0 && speed < UINT32_MAX && width > 0 && width < UINT32_MAX))
		return false;
	text_link(text, (uint32_t)speed, (uint32_t)width);
	return true;
}

/* Appends @words for as long as they fit in @room columns. Returns whether the first one did. */
static bool add_words(struct text *label, const char *words, size_t room)
{
	size_t used = utf8_width(text_string(label)) + 1;
	size_t length = used < room ? utf8_fit_columns(words, room - used) : 0;

	while (length && words[length] && words[length] != ' ')
		length--;
	if (length)
		text_printf(label, " %.*s", (int)length, words);
	return length;
}

/* Adds the address, and then as much of the names and of the model as fits. */
static void add_label(const struct device_block *block, const struct row *row)
{
	const struct device *device = &row->devices[0];
	const char *names = device->kernel_names;
	size_t room = block->label_width - 1, used;
	struct table *table = block->table;
	struct text label = { 0 };

	text_printf(&label, "  %s", short_address(device->address));
	used = label.length + strlen(" ..");
	if (!*names || add_words(&label, names, room))
		add_words(&label, device->name, room);
	else if (used < room)
		text_printf(&label, " %.*s..", (int)utf8_fit_columns(names, room - used), names);
	text_align_left(table->text, text_string(&label), room);
	text_char(table->text, row->flags ? '*' : ' ');
	table->marks.row_flags |= row->flags;
	text_free(&label);
}

static void add_own_link(const struct device_block *block, const struct row *row)
{
	const struct field *field = &block->table->frame->fields[block->own.width];
	struct text link = { 0 };

	if (add_link(&link, row, block->own)) {
		text_char(&link, ' ');
		text_align_right(block->table->text, text_string(&link), LINK_WIDTH);
	} else {
		marks_add_value(&block->table->marks, block->table->text, field,
				&row->cells[block->own.width].value, "", LINK_WIDTH);
	}
	text_free(&link);
}

static void add_narrowest(const struct device_block *block, const struct row *row)
{
	struct text hop = { 0 };

	if ((number_of(row, block->narrowest.speed) != number_of(row, block->own.speed) ||
	     number_of(row, block->narrowest.width) != number_of(row, block->own.width)) &&
	    add_link(&hop, row, block->narrowest))
		text_printf(block->table->text, "      narrowest hop: %s\n", text_string(&hop));
	text_free(&hop);
}

static void add_row(const struct device_block *block, const struct row *row)
{
	struct table *table = block->table;

	add_label(block, row);
	if (block->own.speed >= 0)
		add_own_link(block, row);
	for (size_t i = table->first; i < table->end; i++) {
		const struct field *field = &table->frame->fields[i];
		const char *unit = frame_unit(table->frame, field);
		size_t width = column_width(block, i);

		if (width && row->cells[i].present)
			marks_add_value(&table->marks, table->text, field, &row->cells[i].value,
					strlen(unit) > strlen("B/s") ? "" : unit, width);
		else
			text_align_left(table->text, "", width);
	}
	table_end_line(table->text);
	add_narrowest(block, row);
}

/* Adds a heading such as "Socket 1, NUMA node 2", unless the previous row is in the same place. */
static void add_place(const struct device_block *block, const struct row *row,
		      const struct row *previous)
{
	double node = number_of(row, block->node);
	struct text *text = block->table->text;

	if (previous && previous->socket == row->socket && number_of(previous, block->node) == node)
		return;
	if (row->socket == NO_SOCKET)
		text_add(text, "Unknown socket");
	else
		text_printf(text, "Socket %d", row->socket);
	if (node >= 0)
		text_printf(text, ", NUMA node %.0f", node);
	text_char(text, '\n');
}

/* Whether a device has no flag, no error and no traffic to speak of, as far as is known. */
static bool is_quiet(const struct frame *frame, const struct row *row)
{
	double idle = IDLE_RATE * (frame->totals ? frame_seconds(frame) : 1);

	return !row->flags && number_of(row, frame_find_field(frame, METRIC_TO_HOST)) < idle &&
	       number_of(row, frame_find_field(frame, METRIC_TO_DEVICE)) < idle &&
	       number_of(row, frame_find_field(frame, METRIC_LINK_ERRORS)) <= 0 &&
	       number_of(row, frame_find_field(frame, METRIC_ERRORS_SO_FAR)) <= 0;
}

static void measure(struct device_block *block)
{
	const struct table *table = block->table;
	size_t used = columns_width(block);

	/* On a narrow screen, the count of errors stands for their rate too. */
	if (table->width < LINE_WIDTH && find_field(table, METRIC_ERRORS_SO_FAR) >= 0) {
		block->omitted = find_field(table, METRIC_LINK_ERRORS);
		used = columns_width(block);
	}
	block->label_width =
		table->width > used + MIN_LABEL_WIDTH ? table->width - used : MIN_LABEL_WIDTH;
	if (block->label_width > MAX_LABEL_WIDTH)
		block->label_width = MAX_LABEL_WIDTH;
}

void table_add_device_rows(struct table *table)
{
	const struct frame *frame = table->frame;
	struct device_block block = { .table = table, .omitted = -1 };
	const struct row *previous = NULL;
	enum row_place *places;
	size_t others = 0;

	table->end = table->first;
	while (table->end < frame->field_count && field_is_of_devices(&frame->fields[table->end]))
		table->end++;
	block.own = find_link(table, METRIC_LINK_SPEED, METRIC_LINK_WIDTH);
	block.narrowest = find_link(table, METRIC_NARROWEST_SPEED, METRIC_NARROWEST_WIDTH);
	block.node = find_field(table, METRIC_NUMA_NODE);
	measure(&block);
	add_headings(&block);
	places = table_place_rows(table);
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];

		if (places[i] == PLACE_NONE || !row->device_count)
			continue;
		if (table_folds(table, FOLD_IDLE) && is_quiet(frame, row)) {
			table->folded |= FOLD_IDLE;
		} else if (places[i] == PLACE_AMONG_OTHERS) {
			others++;
		} else {
			add_place(&block, row, previous);
			add_row(&block, row);
			previous = row;
		}
	}
	if (others)
		text_printf(table->text, "  and %zu more\n", others);
	free(places);
}
