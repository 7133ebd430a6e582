// SPDX-License-Identifier: GPL-2.0-only
/*
 * The influx format, which is InfluxDB's line protocol. Each row of a sample becomes one point, and
 * each scope has a measurement of its own, such as pcmon_port.
 */
#include "formats.h"
#include "util/numbers.h"
#include "util/utf8.h"
#include "writer.h"

/* Tags are cut to this length: they must fit in 64 KB, and a port can have a thousand functions. */
#define MAX_TAG_LENGTH 1024

/*
 * Adds a tag's value or a key, with the protocol's escapes. Parsers disagree about a backslash
 * outside quotes, and none accepts a line break there, so both become '?'. They agree that a
 * backslash before a letter is literal, so an escape such as \x1b stays.
 */
static void add_escaped(struct text *text, const char *string)
{
	size_t length = utf8_fit_bytes(string, MAX_TAG_LENGTH);

	for (size_t i = 0; i < length; i++) {
		unsigned char byte = string[i];
		bool starts_escape = i + 1 < length && string[i + 1] == 'x';

		if (byte == ',' || byte == '=' || byte == ' ')
			text_char(text, '\\');
		if (byte < ' ' || (byte == '\\' && !starts_escape))
			byte = '?';
		text_char(text, (char)byte);
	}
}

static void add_tag(struct text *text, const char *key, const char *value)
{
	if (!*value)
		return;
	text_printf(text, ",%s=", key);
	add_escaped(text, value);
}

/*
 * Renders the row's tags, and then the two fields that change only with the layout. The tags are in
 * alphabetical order, which saves the database from sorting them.
 */
static void identify(struct text *text, const struct row *row)
{
	struct text addresses = { 0 }, names = { 0 };

	row_list_devices(row, &addresses, &names);
	add_tag(text, "device_names", text_string(&names));
	add_tag(text, "devices", text_string(&addresses));
	text_free(&addresses);
	text_free(&names);
	add_tag(text, "name", row->name);
	add_tag(text, "port", row->port);
	if (row->socket != NO_SOCKET)
		text_printf(text, ",socket=%d", row->socket);
	add_tag(text, "stack", row->stack);
	text_char(text, ' ');
	if (row->link.capacity > 0)
		text_printf(text, "link_capacity=%.0f,", row->link.capacity);
	if (!row->flags)
		return;
	text_add(text, "flags=\"");
	text_row_flags(text, row);
	text_add(text, "\",");
}

/*
 * Whether a metric's name could collide with one of the format's own keys, as a raw event's name
 * can. InfluxDB refuses a point in which a field has changed its type, so such a name gets a '_' at
 * its end.
 */
static bool is_reserved(const char *name)
{
	static const char *const keys[] = { "time",	     "device_names", "devices", "name",
					    "port",	     "socket",	     "stack",	"flags",
					    "link_capacity", "seconds",	     "lost" };
	static const char *const suffixes[] = { "_status", "_coverage", "_unverified" };
	const char *suffix = strrchr(name, '_');

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (strcmp(name, keys[i]) == 0)
			return true;
	for (size_t i = 0; suffix && i < ARRAY_SIZE(suffixes); i++)
		if (strcmp(suffix, suffixes[i]) == 0)
			return true;
	return false;
}

/* Fills @keys with the key of each field. A comma comes before each key, and a NUL after it. */
static void make_keys(struct text *keys, const struct frame *frame)
{
	for (size_t i = 0; i < frame->field_count; i++) {
		text_char(keys, ',');
		add_escaped(keys, frame->fields[i].name);
		text_add(keys, is_reserved(frame->fields[i].name) ? "_" : "");
		text_char(keys, '\0');
	}
}

static void add_key(struct text *text, const char *key, const char *suffix)
{
	text_add(text, key);
	text_add(text, suffix);
}

static void add_metric(struct text *text, const char *key, const struct pcmon_value *value,
		       unsigned int decimals)
{
	if (value->status != PCMON_STATUS_UNAVAILABLE) {
		add_key(text, key, "=");
		text_number(text, value->value, decimals);
		add_key(text, key, "_coverage=");
		text_coverage(text, value->coverage);
	}
	add_key(text, key, "_status=\"");
	text_add(text, pcmon_status_name(value->status));
	text_char(text, '"');
	if (value->flags & PCMON_VALUE_UNVERIFIED)
		add_key(text, key, "_unverified=true");
}

static void add_point(struct writer *writer, const struct frame *frame, size_t position)
{
	const struct row *row = frame->rows[position];
	const char *key = writer->scratch.data;
	struct text *text = &writer->text;

	text_add(text, "pcmon_");
	add_escaped(text, row->scope);
	text_add(text, frame->totals ? "_total" : "");
	writer_add_identity(writer, position);
	text_add(text, "seconds=");
	text_number(text, frame_seconds(frame), 9);
	text_add(text, ",lost=");
	text_unsigned(text, frame->lost);
	for (size_t i = 0; i < frame->field_count; i++, key += strlen(key) + 1)
		if (frame->fields[i].shown && row->cells[i].present)
			add_metric(text, key, &row->cells[i].value, frame->fields[i].decimals);
	text_char(text, ' ');
	text_unsigned(text, frame->unix_ns);
	text_char(text, '\n');
}

static void render(struct writer *writer, const struct frame *frame)
{
	if (!writer->scratch.length)
		make_keys(&writer->scratch, frame);
	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->shown)
			add_point(writer, frame, i);
}

const struct format influx_format = { .name = "influx", .identify = identify, .render = render };
