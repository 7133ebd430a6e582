// SPDX-License-Identifier: GPL-2.0-only
/* Adds, finds and removes the rows of a frame. See frame.h. */
#include <stdio.h>

#include "frame.h"
#include "util/memory.h"
#include "util/utf8.h"

const struct row_flag_text row_flag_texts[] = {
	{ .name = "unverified", .meaning = "which counter sees these devices rests on a guess" },
	{ .name = "unmapped", .meaning = "the stack's bus is unknown, so it is counted whole" },
	{ .name = "unattributed",
	  .meaning = "traffic on the stack's inputs that no populated port accounts for" },
	{ .name = "degraded",
	  .meaning = "a link has lost lanes, or runs below its top speed under load" },
	{ .name = "narrow-upstream",
	  .meaning = "a slot or an uplink is narrower or slower than a device below it" },
	{ .name = "e-core", .meaning = "an efficient core of a hybrid CPU" },
	{ .name = NULL },
};

bool row_is_below(const struct row *row, const struct row *top)
{
	while (row && row != top)
		row = row->parent;
	return row;
}

bool row_is(const struct row *row, enum pcmon_scope scope)
{
	return strcmp(row->scope, pcmon_scope_name(scope)) == 0;
}

bool row_is_cpu(const struct row *row)
{
	return strcmp(row->scope, CORE_SCOPE) == 0;
}

unsigned int row_number(const struct row *row)
{
	return strtoul(row->name + strcspn(row->name, "0123456789"), NULL, 10);
}

const char *row_top_name(const struct row *row)
{
	return row_is(row, PCMON_SCOPE_SYSTEM) ? "System" : "Selected";
}

void text_row_flags(struct text *text, const struct row *row)
{
	size_t start = text->length;

	for (size_t bit = 0; row_flag_texts[bit].name; bit++)
		if (row->flags >> bit & 1)
			text_printf(text, "%s%s", text->length > start ? " " : "",
				    row_flag_texts[bit].name);
}

void row_list_devices(const struct row *row, struct text *addresses, struct text *names)
{
	for (size_t i = 0; i < row->device_count; i++) {
		text_add_item(addresses, " ", row->devices[i].address);
		text_add(names, i ? "; " : "");
		text_device(names, &row->devices[i]);
	}
}

struct row *frame_add_row(struct frame *frame, struct row *parent, const char *scope,
			  const char *name)
{
	struct row *row = allocate(1, sizeof(*row) + frame->field_count * sizeof(struct cell));
	size_t position = frame->row_count;

	row->parent = parent;
	row->scope = scope;
	row->socket = parent ? parent->socket : NO_SOCKET;
	row->whole = true;
	row->shown = true;
	utf8_copy(row->name, sizeof(row->name), name);
	if (parent)
		memcpy(row->stack, parent->stack, sizeof(row->stack));

	frame->rows = reallocate(frame->rows, ++frame->row_count, sizeof(void *));
	for (; parent && position && !row_is_below(frame->rows[position - 1], parent); position--)
		frame->rows[position] = frame->rows[position - 1];
	frame->rows[position] = row;
	return row;
}

static void free_row(struct row *row)
{
	for (size_t i = 0; i < row->device_count; i++)
		device_release(&row->devices[i]);
	free(row->devices);
	free(row);
}

static bool is_empty(const struct frame *frame, const struct row *row)
{
	for (size_t i = 0; i < frame->field_count; i++)
		if (row->cells[i].present)
			return false;
	return true;
}

void frame_prune(struct frame *frame)
{
	size_t kept = 0;

	for (size_t i = 0; i < frame->row_count; i++) {
		struct row *row = frame->rows[i];

		while (row->parent && is_empty(frame, row->parent))
			row->parent = row->parent->parent;
	}
	for (size_t i = 0; i < frame->row_count; i++) {
		if (is_empty(frame, frame->rows[i]))
			free_row(frame->rows[i]);
		else
			frame->rows[kept++] = frame->rows[i];
	}
	frame->row_count = kept;
}

void frame_clear(struct frame *frame)
{
	for (size_t i = 0; i < frame->row_count; i++)
		free_row(frame->rows[i]);
	free(frame->rows);
	frame->rows = NULL;
	frame->row_count = 0;
	frame->layout++;
}

struct row *frame_find_row(const struct frame *frame, uint32_t node)
{
	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->node == node)
			return frame->rows[i];
	return NULL;
}

int frame_find_field(const struct frame *frame, const char *name)
{
	for (size_t i = 0; i < frame->field_count; i++)
		if (strcmp(frame->fields[i].name, name) == 0)
			return (int)i;
	return -1;
}

void cell_enable(struct cell *cell)
{
	cell->present = true;
	cell->initial = (struct pcmon_value)PCMON_VALUE_ZERO;
}
