// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>

#include "parse.h"
#include "regions/ranking.h"

static const char help[] =
	"Usage: pcmctl regions FILE.csv [OPTIONS]\n\n"
	"Reads the calls that a program recorded with libpcmon's regions (- is stdin), splits each\n"
	"region's calls into fast and slow, and ranks the events by how much they differ.\n\n"
	"Options:\n"
	"  -f, --format FORMAT  table, csv or json\n"
	"      --slow TIME      calls this long are slow, as in 250us (default: from the durations)\n"
	"      --decimal MARK   point or comma, for a file with numbers such as 1,234\n"
	"  -h, --help           show this help\n";

struct request {
	const char *path;
	ranking_format *format;
	uint64_t slow_ns;
	char decimal_mark;
};

static int take_option(struct request *request, int option, const char *value)
{
	switch (option) {
	case OPTION_WORD:
		if (request->path)
			return fail_usage("unexpected argument '%s'", value);
		request->path = value;
		return 0;
	case 'f':
		request->format = ranking_find_format(value);
		return request->format ? 0 :
					 fail_usage("format '%s' is not table, csv or json", value);
	case 's':
		if (!parse_duration(value, &request->slow_ns) || !request->slow_ns)
			return fail_usage("--slow needs a time such as 250us, not '%s'", value);
		return 0;
	case 'd':
		if (strcmp(value, "point") != 0 && strcmp(value, "comma") != 0)
			return fail_usage("--decimal is point or comma, not '%s'", value);
		request->decimal_mark = *value == 'p' ? '.' : ',';
		return 0;
	default:
		return EXIT_USAGE;
	}
}

static int read_file(const char *path, struct text *content)
{
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
	char block[65536];
	size_t length;
	int status = 0;

	if (!file)
		return fail("cannot open %s: %s", path, strerror(errno));
	do {
		length = fread(block, 1, sizeof(block), file);
		text_bytes(content, block, length);
	} while (length == sizeof(block));
	if (ferror(file))
		status = fail("cannot read %s: %s", path, strerror(errno));
	fclose(file);
	return status;
}

static int print_rankings(const struct request *request, const struct calls *calls)
{
	struct text text = { 0 };

	if (!calls->region_count)
		return fail("%s has no calls; did the program reach pcmon_regions_close()?",
			    request->path);
	if (calls->rounded)
		note("%s: %zu values are rounded, as in 1.23E+05", request->path, calls->rounded);
	for (size_t i = 0; i < calls->region_count; i++) {
		char *name = printable_copy(calls->regions[i].name);
		struct analysis analysis;

		analyse_region(calls, &calls->regions[i], (double)request->slow_ns, &analysis);
		request->format(&text, calls, name, &analysis);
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
	int status = read_file(request->path, &content);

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
		{ "slow", required_argument, NULL, 's' },
		{ "decimal", required_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct request request = { .format = ranking_find_format("table") };
	int option, status = 0;

	while (!status && (option = next_option(argc, argv, "f:h", options)) != OPTION_END) {
		if (option == 'h') {
			fputs(help, stdout);
			return 0;
		}
		status = take_option(&request, option, optarg);
	}
	while (!status && optind < argc)
		status = take_option(&request, OPTION_WORD, argv[optind++]);
	if (status)
		return status;
	return request.path ? report(&request) : fail_usage("name the CSV file of the regions");
}

const struct command regions_command = {
	.name = "regions",
	.summary = "rank the events that tell a program's slow calls from its fast ones",
	.run = run,
};
