// SPDX-License-Identifier: GPL-2.0-only
/* Finds an output format by the name that --format was given. */
#include "formats.h"
#include "util/options.h"

static const struct format *const formats[] = {
	&table_format, &csv_format, &json_format, &influx_format, &snap_format,
};

int format_choose(const char *name, const struct format **format)
{
	struct text names = { 0 };
	size_t choice = 0;
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		text_add_item(&names, ", ", formats[i]->name);
	status = take_choice("format", name, text_string(&names), &choice);
	text_free(&names);
	*format = formats[choice];
	return status;
}
