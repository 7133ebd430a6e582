// SPDX-License-Identifier: GPL-2.0-only
/* Tests how the output formats print names that are not plain ASCII. */
#include <criterion/criterion.h>

#include "formats/formats.h"

/* Checks that a sample with one metric called @name has @expected in its output. */
static void prints(const struct format *format, const char *name, const char *expected)
{
	const struct field field = { .name = name, .section = "", .shown = true };
	struct frame frame = { .machine = "", .fields = &field, .field_count = 1, .end_ns = 1 };
	struct row *row = frame_add_row(&frame, NULL, "system", "system");
	struct writer writer = { .format = format, .fd = -1 };

	row->shown = true;
	cell_enable(row->cells);
	row->cells->value = row->cells->initial;
	writer_render(&writer, &frame);
	cr_assert(strstr(text_string(&writer.text), expected), "%s: %s", format->name,
		  writer.text.data);
	writer_release(&writer);
	frame_clear(&frame);
}

Test(formats, a_name_in_utf8_stays_as_it_is)
{
	static const struct format *const formats[] = {
		&table_format, &csv_format, &json_format, &influx_format, &snap_format,
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		prints(formats[i], "解析", "解析");
}

Test(formats, snap_replaces_separators_controls_and_invalid_bytes)
{
	prints(&snap_format, "a/b c\t\302\233\377é", "/System/a_b_c___é\t");
}
