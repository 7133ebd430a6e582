// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl regions': its options, and the calls that read and rank a file (see regions/). */
#include <stdio.h>

#include "commands.h"
#include "regions/ranking.h"
#include "util/files.h"
#include "util/message.h"
#include "util/utf8.h"

static const char help[] =
	"Usage: pcmctl regions FILE.csv [OPTIONS]\n\n"
	"Reads the calls that a program recorded with libpcmon's regions. It splits each region's calls\n"
	"into fast and slow ones, and ranks the events by how much they differ between the two groups.\n"
	"If FILE.csv is -, it reads stdin.\n\n"
	"Options:\n"
	"  -f, --format FORMAT  table (default), csv or json\n"
	"      --slow TIME      count a call as slow if it takes this long, as in 250us\n"
	"                       (default: chosen from each region's durations)\n"
	"      --decimal point|comma\n"
	"                       the file's decimal mark, needed if a number such as 1,234 could be\n"
	"                       read either way (default: detected from the file)\n"
	"  -h, --help           show this help\n";

enum {
	OPTION_SLOW = OPTION_FIRST_LONG,
	OPTION_DECIMAL,
};

struct request {
	const char *path;
	size_t format; /* an index into ranking_formats */
	uint64_t slow_ns;
	char decimal_mark;
};

static int take_option(void *context, int option, const char *value)
{
	struct request *request = context;
	size_t mark;

	switch (option) {
	case 'f':
		return take_choice("format", value, RANKING_FORMAT_NAMES, &request->format);
	case OPTION_SLOW:
		return take_time("--slow", value, 1, ANY_TIME, &request->slow_ns);
	case OPTION_DECIMAL:
		if (take_choice("--decimal", value, "point, comma", &mark))
			return EXIT_USAGE;
		request->decimal_mark = ".,"[mark];
		return 0;
	default:
		if (request->path)
			return fail_usage("unexpected argument '%s'", value);
		request->path = value;
		return 0;
	}
}

static int print_rankings(const struct request *request, const struct calls *calls)
{
	struct text text = { 0 };

	if (!calls->region_count)
		return fail("%s has no calls; did the program reach pcmon_regions_close()?",
			    request->path);
	for (size_t i = calls->text_column_count; i--;)
		note("%s: column '%s' is left out, because it holds text and no counts",
		     request->path, calls->text_columns[i]);
	if (calls->rounded)
		note("%s: %zu values are rounded, as in 1.23E+05", request->path, calls->rounded);
	for (size_t i = 0; i < calls->region_count; i++) {
		char *name = printable_copy(calls->regions[i].name);
		struct analysis analysis;

		analyse_region(calls, &calls->regions[i], (double)request->slow_ns, &analysis);
		ranking_formats[request->format](&text, calls, name, &analysis);
		free(name);
	}
	fputs(text_string(&text), stdout);
	text_free(&text);
	return 0;
}

static int report(const struct request *request)
{
	struct text content = { 0 };
	struct calls calls = { 0 };
	int error = text_read_file(&content, request->path, SIZE_MAX);
	int status = error ? fail("cannot read '%s': %s", request->path, strerror(error)) : 0;

	if (!status && !calls_parse(&calls, content.data, content.length, request->decimal_mark)) {
		char *message = printable_copy(calls.error);

		status = fail("%s: %s", request->path, message);
		free(message);
	}
	text_free(&content);
	if (!status)
		status = print_rankings(request, &calls);
	calls_release(&calls);
	return status;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "slow", required_argument, NULL, OPTION_SLOW },
		{ "decimal", required_argument, NULL, OPTION_DECIMAL },
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.help = help,
	};
	struct request request = { 0 };
	int status = parse_options(&syntax, argc, argv, &request, NULL);

	if (status)
		return status;
	return request.path ? report(&request) : fail_usage("name the CSV file of the regions");
}

const struct command regions_command = {
	.name = "regions",
	.summary = "rank the events that tell a program's slow calls from its fast ones",
	.run = run,
};
