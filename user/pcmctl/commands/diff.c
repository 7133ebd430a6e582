// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl diff': its options. The comparison and its formats are in diff/. */
#include <unistd.h>

#include "commands.h"
#include "diff/formats.h"
#include "report/output.h"
#include "util/files.h"
#include "util/message.h"
#include "util/parse.h"

#define DEFAULT_LEAST_CHANGE 0.05

static const char help[] =
	"Usage: pcmctl diff BEFORE AFTER [OPTIONS]\n\n"
	"Shows what changed between two files that 'pcmctl record' wrote: findings, devices and links,\n"
	"and the means that differ by more than the runs' own variation. It needs neither the module\n"
	"nor any privilege.\n\n"
	"Options:\n"
	"  -f, --format FORMAT   text (default), json or html\n"
	"  -o, --output FILE     write to this file (default: stdout)\n"
	"      --min-change PERCENT\n"
	"                        the smallest change of a mean that is worth reporting (default 5%)\n"
	"      --all             list every figure, also the unchanged and the idle ones\n"
	"  -h, --help            show this help\n\n"
	"The status is 0 whether or not anything changed.\n";

enum {
	OPTION_MIN_CHANGE = OPTION_FIRST_LONG,
	OPTION_ALL,
};

/* These are in the order of the names that take_option() accepts. */
static void (*const writers[])(struct text *text, const struct comparison *comparison) = {
	diff_as_text,
	diff_as_json,
	diff_as_html,
};

struct request {
	struct comparison comparison;
	const char *paths[SIDES];
	size_t path_count, format;
	struct output output;
};

static int take_option(void *context, int option, const char *value)
{
	struct request *request = context;

	switch (option) {
	case OPTION_WORD:
		if (request->path_count == SIDES)
			return fail_usage("'%s' is a third file; the result goes where -o says",
					  value);
		request->paths[request->path_count++] = value;
		return 0;
	case 'f':
		return take_choice("format", value, "text, json, html", &request->format);
	case 'o':
		request->output.path = strcmp(value, "-") == 0 ? NULL : value;
		return 0;
	case OPTION_MIN_CHANGE:
		if (strchr(value, '%') && parse_quantity(value, &request->comparison.least_change))
			return 0;
		return fail_usage("--min-change takes a percentage, such as 2%%, not '%s'", value);
	case OPTION_ALL:
		request->comparison.list_all = true;
		return 0;
	default:
		return EXIT_USAGE;
	}
}

static int check_request(const struct request *request)
{
	const char *output = request->output.path;

	if (request->path_count < SIDES)
		return fail_usage("name two files from 'pcmctl record', the earlier one first");
	if (strcmp(request->paths[BEFORE], "-") == 0 && strcmp(request->paths[AFTER], "-") == 0)
		return fail_usage("only one of the recordings can be stdin");
	for (size_t side = 0; output && side < SIDES; side++)
		if (is_same_file(output, request->paths[side]))
			return fail_usage("-o names one of the recordings");
	if (writers[request->format] == diff_as_html && !output && isatty(STDOUT_FILENO))
		return fail_usage("html is not for a terminal: give -o FILE");
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ "min-change", required_argument, NULL, OPTION_MIN_CHANGE },
		{ "all", no_argument, NULL, OPTION_ALL },
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.help = help,
	};
	struct request request = { .comparison.least_change = DEFAULT_LEAST_CHANGE };
	int status = parse_options(&syntax, argc, argv, &request, NULL);

	if (!status)
		status = check_request(&request);
	if (!status)
		status = comparison_make(&request.comparison, request.paths);
	if (!status)
		writers[request.format](&request.output.text, &request.comparison);
	comparison_release(&request.comparison);
	return output_close(&request.output, status);
}

const struct command diff_command = {
	.name = "diff",
	.summary = "show what changed between two recordings",
	.run = run,
};
