// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "query.h"
#include "session/module.h"
#include "util/json.h"
#include "util/options.h"

static int take_format(void *context, int option UNUSED, const char *value)
{
	struct inquiry *inquiry = context;
	size_t choice = 0;
	int status = take_choice("format", value, "table, json", &choice);

	inquiry->json = choice;
	return status;
}

static void open_object(struct text *text, const struct pcmon_info *info)
{
	text_json_open(text, NULL, '{');
	text_json_add_string(text, "version", info->version);
	text_json_add_string(text, "cpu_name", info->cpu_name);
	text_json_add_string(text, "cpu_id", info->cpu_id);
}

int run_inquiry(int argc, char **argv, const char *help, int (*answer)(struct inquiry *inquiry))
{
	static const struct option options[] = { { "format", required_argument, NULL, 'f' },
						 { 0 } };
	const struct syntax syntax = { options, take_format, .help = help };
	struct inquiry inquiry = { 0 };
	int status = parse_options(&syntax, argc, argv, &inquiry, NULL) ?:
			     connect_module(&inquiry.connection, &inquiry.info);

	if (!status) {
		open_object(&inquiry.object, inquiry.info);
		status = answer(&inquiry);
	}
	if (!status && inquiry.json)
		printf("%s}\n", text_string(&inquiry.object));
	text_free(&inquiry.object);
	pcmon_info_free(inquiry.info);
	pcmon_disconnect(inquiry.connection);
	return status;
}
