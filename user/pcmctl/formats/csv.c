// SPDX-License-Identifier: GPL-2.0-only
/*
 * The csv format: a header line, and then one line for each row of each sample. A line has the
 * sample's times, the row's identity, and the value, status and coverage of each metric.
 */
#include "formats.h"
#include "util/csv_cell.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "writer.h"

/* The most that the three columns of one metric take. */
#define CELL_ROOM (NUMBER_ROOM + sizeof(",,unavailable,") + NUMBER_ROOM)

static void add_header(struct text *text, const struct frame *frame)
{
	text_add(
		text,
		"time,start_ns,end_ns,lost,kind,scope,socket,stack,port,name,devices,device_names,link_capacity,flags");
	for (size_t i = 0; i < frame->field_count; i++) {
		static const char *const suffixes[] = { "", "_status", "_coverage" };

		for (size_t s = 0; s < ARRAY_SIZE(suffixes) && frame->fields[i].shown; s++) {
			char *name = format_string("%s%s", frame->fields[i].name, suffixes[s]);

			text_char(text, ',');
			text_csv_cell(text, name);
			free(name);
		}
	}
	text_char(text, '\n');
}

static void add_cell(struct text *text, const char *string)
{
	text_csv_cell(text, string);
	text_char(text, ',');
}

/* Renders the columns from "scope" to "flags". */
static void identify(struct text *text, const struct row *row)
{
	struct text addresses = { 0 }, names = { 0 };

	add_cell(text, row->scope);
	if (row->socket != NO_SOCKET)
		text_unsigned(text, row->socket);
	text_char(text, ',');
	add_cell(text, row->stack);
	add_cell(text, row->port);
	add_cell(text, row->name);
	row_list_devices(row, &addresses, &names);
	add_cell(text, text_string(&addresses));
	add_cell(text, text_string(&names));
	text_free(&addresses);
	text_free(&names);
	if (row->link.capacity > 0)
		text_number(text, row->link.capacity, 0);
	text_char(text, ',');
	text_row_flags(text, row);
}

static char *put_cell(char *at, const struct cell *cell, unsigned int decimals)
{
	const struct pcmon_value *value = &cell->value;

	if (!cell->present)
		return put_string(at, ",,,");
	*at++ = ',';
	if (value->status == PCMON_STATUS_EXACT) /* This is the usual case, so it is one copy. */
		return put_string(put_number(at, value->value, decimals), ",exact,1.0");
	if (value->status != PCMON_STATUS_UNAVAILABLE)
		at = put_number(at, value->value, decimals);
	*at++ = ',';
	at = put_string(at, pcmon_status_name(value->status));
	*at++ = ',';
	return put_coverage(at, value->coverage);
}

static void add_cells(struct text *text, const struct frame *frame, const struct row *row)
{
	const struct field *field = frame->fields, *end = field + frame->field_count;
	char *at = text_reserve(text, frame->field_count * CELL_ROOM + 1);

	for (const struct cell *cell = row->cells; field < end; field++, cell++)
		if (field->shown)
			at = put_cell(at, cell, field->decimals);
	*at++ = '\n';
	text_end_at(text, at);
}

/*
 * Adds "unverified" to the flags column if any of the row's values is unverified. The flags column
 * is the last of the row's identity, so the word can simply be appended.
 */
static void add_unverified(struct text *text, const struct frame *frame, const struct row *row)
{
	uint32_t flags = 0;

	for (size_t i = 0; i < frame->field_count; i++)
		flags |= row->cells[i].value.flags;
	if ((flags & PCMON_VALUE_UNVERIFIED) && !(row->flags & ROW_UNVERIFIED))
		text_add(text, row->flags ? " unverified" : "unverified");
}

static void render(struct writer *writer, const struct frame *frame)
{
	struct text *text = &writer->text, *prefix = &writer->scratch;

	if (!writer->frames)
		add_header(text, frame);
	prefix->length = 0;
	text_time(prefix, frame->unix_ns);
	text_char(prefix, ',');
	text_unsigned(prefix, frame->start_ns);
	text_char(prefix, ',');
	text_unsigned(prefix, frame->end_ns);
	text_char(prefix, ',');
	text_unsigned(prefix, frame->lost);
	text_add(prefix, frame->totals ? ",total," : ",rate,");

	for (size_t r = 0; r < frame->row_count; r++) {
		const struct row *row = frame->rows[r];

		if (!row->shown)
			continue;
		text_bytes(text, prefix->data, prefix->length);
		writer_add_identity(writer, r);
		add_unverified(text, frame, row);
		add_cells(text, frame, row);
	}
}

const struct format csv_format = { .name = "csv", .identify = identify, .render = render };
