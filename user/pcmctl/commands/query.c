// SPDX-License-Identifier: GPL-2.0-only
/* Parses the options, connects to the module, and prints the JSON that a query has built. */
#include <stdio.h>

#include "query.h"
#include "session/module.h"
#include "util/json.h"
#include "util/options.h"

static int take_option(void *context, int option, const char *value)
{
	struct query *query = context;
	size_t choice = 0;
	int status;

	if (option == 'd') {
		filter_add_device(&query->filter, value);
		return 0;
	}
	status = take_choice("format", value, "table, json", &choice);
	query->json = choice;
	return status;
}

static void open_object(struct text *text, const struct pcmon_info *info)
{
	json_open(text, NULL, '{');
	json_put_string(text, "version", info->version);
	json_put_string(text, "backend", info->backend);
	json_put_string(text, "cpu_name", info->cpu_name);
	json_put_string(text, "cpu_id", info->cpu_id);
}

static int run(int argc, char **argv, const struct option *options, const char *help,
	       int (*answer)(struct query *query))
{
	const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.help = help,
	};
	struct query query = { 0 };
	int status = parse_options(&syntax, argc, argv, &query, NULL);

	if (!status)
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
	filter_release(&query.filter);
	return status;
}

int query_run(int argc, char **argv, const char *help, int (*answer)(struct query *query))
{
	static const struct option options[] = { { "format", required_argument, NULL, 'f' },
						 BACKEND_OPTION,
						 { 0 } };

	return run(argc, argv, options, help, answer);
}

int query_run_for_devices(int argc, char **argv, const char *help,
			  int (*answer)(struct query *query))
{
	static const struct option options[] = { { "format", required_argument, NULL, 'f' },
						 { "device", required_argument, NULL, 'd' },
						 BACKEND_OPTION,
						 { 0 } };

	return run(argc, argv, options, help, answer);
}
