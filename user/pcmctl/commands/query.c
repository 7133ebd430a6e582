// SPDX-License-Identifier: GPL-2.0-only
/* Parses --format, connects to the module, and prints the JSON that a query has built. */
#include <stdio.h>

#include "query.h"
#include "session/module.h"
#include "util/json.h"
#include "util/options.h"

static int take_format(void *context, int option UNUSED, const char *value)
{
	struct query *query = context;
	size_t choice = 0;
	int status = take_choice("format", value, "table, json", &choice);

	query->json = choice;
	return status;
}

static void open_object(struct text *text, const struct pcmon_info *info)
{
	json_open(text, NULL, '{');
	json_put_string(text, "version", info->version);
	json_put_string(text, "cpu_name", info->cpu_name);
	json_put_string(text, "cpu_id", info->cpu_id);
}

int query_run(int argc, char **argv, const char *help, int (*answer)(struct query *query))
{
	static const struct option options[] = { { "format", required_argument, NULL, 'f' },
						 { 0 } };
	const struct syntax syntax = {
		.options = options,
		.take = take_format,
		.help = help,
	};
	struct query query = { 0 };
	int status = parse_options(&syntax, argc, argv, &query, NULL);

	if (status)
		return status;
	status = connect_module(&query.connection, &query.info);
	if (!status) {
		open_object(&query.object, query.info);
		status = answer(&query);
	}
	if (!status && query.json) {
		json_close_line(&query.object);
		fputs(text_string(&query.object), stdout);
	}
	text_free(&query.object);
	pcmon_info_free(query.info);
	pcmon_disconnect(query.connection);
	return status;
}
