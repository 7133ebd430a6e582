// SPDX-License-Identifier: GPL-2.0-only
/* One object a line and sample. */
#include "formats.h"
#include "util/json.h"
#include "util/numbers.h"
#include "writer.h"

static void identify(struct text *text, const struct row *row)
{
	text_add(text, "{\"scope\":");
	json_quote(text, row->scope);
	if (row->socket != NO_SOCKET)
		text_printf(text, ",\"socket\":%d", row->socket);
	json_put_optional(text, "stack", row->stack);
	json_put_optional(text, "port", row->port);
	json_put_optional(text, "name", row->name);
	text_add(text, ",\"devices\":[");
	for (size_t i = 0; i < row->device_count; i++)
		device_put_json(text, NULL, &row->devices[i]);
	text_char(text, ']');
	if (row->link.capacity > 0)
		text_printf(text, ",\"link\":{\"speed\":%u,\"width\":%u,\"capacity\":%.0f}",
			    row->link.speed, row->link.width, row->link.capacity);
	if (row->flags) {
		text_add(text, ",\"flags\":[");
		for (size_t bit = 0; row_flag_texts[bit].name; bit++) {
			if (row->flags >> bit & 1) {
				json_key(text, NULL);
				json_quote(text, row_flag_texts[bit].name);
			}
		}
		text_char(text, ']');
	}
	text_add(text, ",\"metrics\":{");
}

/* What goes before and after a field's value, as positions in a text. */
struct phrase {
	size_t before, after, end;
};

/* Escaping them anew for each sample took most of the time. @cache has the phrases, then their text. */
static void cache_phrases(struct text *cache, const struct frame *frame)
{
	cache->length = 0;
	text_extend(cache, frame->field_count * sizeof(struct phrase));
	for (size_t i = 0; i < frame->field_count; i++) {
		struct phrase phrase = { .before = cache->length };

		json_quote(cache, frame->fields[i].name);
		text_add(cache, ":{\"value\":");
		phrase.after = cache->length;
		text_add(cache, ",\"unit\":");
		json_quote(cache, frame_unit(frame, &frame->fields[i]));
		phrase.end = cache->length;
		memcpy(cache->data + i * sizeof(phrase), &phrase, sizeof(phrase));
	}
}

static void add_metric(struct writer *writer, const struct frame *frame, size_t position,
		       const struct pcmon_value *value)
{
	const struct field *field = &frame->fields[position];
	const char *cache = writer->scratch.data;
	struct text *text = &writer->text;
	struct phrase phrase;

	memcpy(&phrase, cache + position * sizeof(phrase), sizeof(phrase));
	json_key(text, NULL);
	text_bytes(text, cache + phrase.before, phrase.after - phrase.before);
	if (value->status == PCMON_STATUS_UNAVAILABLE)
		text_add(text, "null");
	else
		text_number(text, value->value, field->decimals);
	text_bytes(text, cache + phrase.after, phrase.end - phrase.after);
	if (value->status == PCMON_STATUS_EXACT && value->coverage >= 1) { /* the usual case */
		text_add(text, ",\"status\":\"exact\",\"coverage\":1.0");
	} else {
		json_put_optional(text, "status", pcmon_status_name(value->status));
		text_add(text, ",\"coverage\":");
		text_coverage(text, value->coverage);
	}
	if (value->reason)
		json_put_optional(text, "reason", value->reason);
	if (value->flags & PCMON_VALUE_UNVERIFIED)
		text_add(text, ",\"unverified\":true");
	text_char(text, '}');
}

static void render(struct writer *writer, const struct frame *frame)
{
	struct text *text = &writer->text;

	if (!writer->scratch.length || frame->totals)
		cache_phrases(&writer->scratch, frame);
	text_add(text, "{\"time\":\"");
	text_time(text, frame->unix_ns);
	text_add(text, "\",\"start_ns\":");
	text_unsigned(text, frame->start_ns);
	text_add(text, ",\"end_ns\":");
	text_unsigned(text, frame->end_ns);
	text_add(text, ",\"lost\":");
	text_unsigned(text, frame->lost);
	text_add(text, frame->totals ? ",\"kind\":\"total\"" : ",\"kind\":\"rate\"");
	if (frame->flags & PCMON_SAMPLE_SLOWED)
		text_add(text, ",\"slowed\":true");
	text_add(text, ",\"rows\":[");
	for (size_t r = 0; r < frame->row_count; r++) {
		const struct row *row = frame->rows[r];

		if (!row->shown)
			continue;
		json_key(text, NULL);
		writer_add_identity(writer, r);
		for (size_t i = 0; i < frame->field_count; i++)
			if (frame->fields[i].shown && row->cells[i].present)
				add_metric(writer, frame, i, &row->cells[i].value);
		text_add(text, "}}");
	}
	text_add(text, "]}\n");
	if (frame->totals) /* the phrases have its units */
		writer->scratch.length = 0;
}

const struct format json_format = { .name = "json", .identify = identify, .render = render };
