// SPDX-License-Identifier: GPL-2.0-only
/*
 * The json format: one object for each sample, on one line. The text that is the same in every
 * sample is rendered once and then copied, which saves most of the time.
 */
#include <math.h>

#include "formats.h"
#include "util/json.h"
#include "util/numbers.h"
#include "writer.h"

/* Renders the start of a row's object, up to the opening of its metrics. */
static void identify(struct text *text, const struct row *row)
{
	json_open(text, NULL, '{');
	json_put_string(text, "scope", row->scope);
	if (row->socket != NO_SOCKET)
		json_put_number(text, "socket", row->socket, 0);
	json_put_optional(text, "stack", row->stack);
	json_put_optional(text, "port", row->port);
	json_put_optional(text, "name", row->name);
	json_open(text, "devices", '[');
	for (size_t i = 0; i < row->device_count; i++)
		device_put_json(text, NULL, &row->devices[i]);
	json_close(text, ']');
	if (row->link.capacity > 0) {
		json_open(text, "link", '{');
		json_put_unsigned(text, "speed", row->link.speed);
		json_put_unsigned(text, "width", row->link.width);
		json_put_number(text, "capacity", row->link.capacity, 0);
		json_close(text, '}');
	}
	if (row->flags) {
		json_open(text, "flags", '[');
		for (size_t bit = 0; row_flag_texts[bit].name; bit++)
			if (row->flags >> bit & 1)
				json_put_word(text, NULL, row_flag_texts[bit].name);
		json_close(text, ']');
	}
	json_open(text, "metrics", '{');
}

/**
 * struct fragments - the constant text around one field's value, as offsets into the cache
 * @before: The start of the text before the value: the field's name and the key "value".
 * @after: The start of the text after the value, which gives the unit.
 * @exact: The start of the status and coverage of an exact value, which most values are.
 * @end: The end of that text.
 */
struct fragments {
	size_t before;
	size_t after;
	size_t exact;
	size_t end;
};

static inline void put_quality(struct text *text, const struct pcmon_value *value)
{
	json_put_word(text, "status", pcmon_status_name(value->status));
	json_key(text, "coverage");
	text_coverage(text, value->coverage);
}

/* Fills @cache with a struct fragments for each field, followed by the text that they refer to. */
static void cache_fragments(struct text *cache, const struct frame *frame)
{
	static const struct pcmon_value exact = PCMON_VALUE_ZERO;

	cache->length = 0;
	text_extend(cache, frame->field_count * sizeof(struct fragments));
	for (size_t i = 0; i < frame->field_count; i++) {
		struct fragments fragments = { .before = cache->length };

		/* The user can choose a field's name, so this key may need escapes. */
		json_quote(cache, frame->fields[i].name);
		text_add(cache, ":{");
		json_key(cache, "value");
		fragments.after = cache->length;
		json_put_string(cache, "unit", frame_unit(frame, &frame->fields[i]));
		fragments.exact = cache->length;
		put_quality(cache, &exact);
		fragments.end = cache->length;
		memcpy(cache->data + i * sizeof(fragments), &fragments, sizeof(fragments));
	}
}

static void add_metric(struct writer *writer, const struct frame *frame, size_t position,
		       const struct pcmon_value *value)
{
	const struct field *field = &frame->fields[position];
	const char *cache = writer->scratch.data;
	struct text *text = &writer->text;
	struct fragments fragments;

	memcpy(&fragments, cache + position * sizeof(fragments), sizeof(fragments));
	json_key(text, NULL);
	text_bytes(text, cache + fragments.before, fragments.after - fragments.before);
	if (value->status == PCMON_STATUS_UNAVAILABLE)
		text_add(text, "null");
	else
		text_number(text, value->value, field->decimals);
	if (value->status == PCMON_STATUS_EXACT && value->coverage >= 1) {
		text_bytes(text, cache + fragments.after, fragments.end - fragments.after);
	} else {
		text_bytes(text, cache + fragments.after, fragments.exact - fragments.after);
		put_quality(text, value);
	}
	if (value->reason)
		json_put_optional(text, "reason", value->reason);
	json_put_flag(text, "unverified", value->flags & PCMON_VALUE_UNVERIFIED);
	json_close(text, '}');
}

static void render(struct writer *writer, const struct frame *frame)
{
	struct text *text = &writer->text;

	if (!writer->scratch.length || frame->totals)
		cache_fragments(&writer->scratch, frame);
	json_open(text, NULL, '{');
	json_put_time(text, "time", frame->unix_ns);
	json_put_unsigned(text, "start_ns", frame->start_ns);
	json_put_unsigned(text, "end_ns", frame->end_ns);
	json_put_unsigned(text, "lost", frame->lost);
	json_put_word(text, "kind", frame->totals ? "total" : "rate");
	if (frame->backend && *frame->backend)
		json_put_string(text, "backend", frame->backend);
	else
		json_put_number(text, "backend", NAN, 0);
	json_put_flag(text, "slowed", frame->flags & PCMON_SAMPLE_SLOWED);
	json_put_flag(text, "long_slices", frame->flags & PCMON_SAMPLE_LONG_SLICES);
	json_open(text, "rows", '[');
	for (size_t r = 0; r < frame->row_count; r++) {
		const struct row *row = frame->rows[r];

		if (!row->shown)
			continue;
		json_key(text, NULL);
		writer_add_identity(writer, r);
		for (size_t i = 0; i < frame->field_count; i++)
			if (frame->fields[i].shown && row->cells[i].present)
				add_metric(writer, frame, i, &row->cells[i].value);
		json_close(text, '}');
		json_close(text, '}');
	}
	json_close(text, ']');
	json_close_line(text);
	if (frame->totals) /* The cache now has the units of totals, which rates cannot use. */
		writer->scratch.length = 0;
}

const struct format json_format = { .name = "json", .identify = identify, .render = render };
