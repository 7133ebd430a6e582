// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl report': its options, and the choice among the writers in report/ and formats/. */
#include <unistd.h>

#include "commands.h"
#include "formats/formats.h"
#include "formats/writer.h"
#include "report/bursts.h"
#include "report/html.h"
#include "report/output.h"
#include "report/perfetto.h"
#include "report/plain.h"
#include "report/summary_json.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/message.h"

static const char help[] =
	"Usage: pcmctl report FILE [OPTIONS]\n\n"
	"Summarises or converts a file that 'pcmctl record' wrote. If FILE is -, it reads stdin. It needs\n"
	"neither the module nor any privilege.\n\n"
	"Options:\n"
	"  -f, --format FORMAT   text      findings, then the busy devices' rates and bursts (the default)\n"
	"                        summary-json  the findings and each row's statistics, as one object\n"
	"                        csv, json every sample, as 'pcmctl watch' prints it\n"
	"                        influx, snap  every sample, as 'pcmctl watch' prints it\n"
	"                        perfetto  a trace for ui.perfetto.dev, on CLOCK_MONOTONIC\n"
	"                        html      one page with plots, which needs no network\n"
	"      --html            the same as --format html\n"
	"  -o, --output FILE     write to this file (default: stdout)\n"
	"      --from TIME       start this long after the recording starts, as in 1.5s (default 0)\n"
	"      --to TIME         end this long after the recording starts (default: at its end)\n"
	"      --threshold [METRIC=]VALUE\n"
	"                        the rate that a burst exceeds, such as 10GB/s, or 80% of a link's\n"
	"                        capacity. Without METRIC it applies to all metrics in B/s. It may be\n"
	"                        repeated\n"
	"      --all             show everything: the findings' evidence, idle rows, sums, channels,\n"
	"                        opcodes, and each row's bursts and caveats\n"
	"  -h, --help            show this help\n\n"
	"A burst is a run of samples above the threshold. The default threshold is twice the median or a\n"
	"quarter of the peak, whichever is more, but between 1% and 80% of the link's capacity.\n";

/**
 * struct report_format - one value of --format
 * @name: The name that selects it.
 * @write: Writes a summary of the whole recording. It is NULL if @rows is set.
 * @rows: A format of 'pcmctl watch', in which every sample is written.
 * @needs_file: The output is not for reading, so it is refused on a terminal.
 * @lists_sums: It has a sum even if that only repeats a row below it.
 */
static const struct report_format {
	const char *name;
	int (*write)(struct stats *stats, struct output *output);
	const struct format *rows;
	bool needs_file, lists_sums;
} report_formats[] = {
	{ .name = "text", .write = report_text },
	{ .name = "csv", .rows = &csv_format },
	{ .name = "json", .rows = &json_format },
	{ .name = "influx", .rows = &influx_format },
	{ .name = "snap", .rows = &snap_format },
	{ .name = "perfetto", .write = report_perfetto, .needs_file = true },
	{ .name = "html", .write = report_html, .needs_file = true },
	{ .name = "summary-json", .write = report_summary_json, .lists_sums = true },
};

enum {
	OPTION_HTML = OPTION_FIRST_LONG,
	OPTION_FROM,
	OPTION_TO,
	OPTION_THRESHOLD,
	OPTION_ALL,
};

struct request {
	struct stats stats;
	const struct report_format *format;
	const char *output;
	struct threshold *thresholds; /* has room for as many as there are arguments */
	size_t threshold_count;
};

static int choose_format(struct request *request, const char *name)
{
	struct text names = { 0 };
	size_t choice;
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(report_formats); i++)
		text_add_item(&names, ", ", report_formats[i].name);
	status = take_choice("format", name, text_string(&names), &choice);
	text_free(&names);
	if (status)
		return status;
	if (request->format && request->format != &report_formats[choice])
		return fail_usage("choose one format, not both %s and %s", request->format->name,
				  name);
	request->format = &report_formats[choice];
	return 0;
}

static int take_option(void *context, int option, const char *word)
{
	struct request *request = context;

	switch (option) {
	case OPTION_WORD:
		if (request->stats.path)
			return fail_usage("'%s' is a second file; the report goes where -o says",
					  word);
		request->stats.path = word;
		return 0;
	case 'f':
		return choose_format(request, word);
	case OPTION_HTML:
		return choose_format(request, "html");
	case 'o':
		request->output = strcmp(word, "-") == 0 ? NULL : word;
		return 0;
	case OPTION_FROM:
		return take_time("--from", word, 0, ANY_TIME, &request->stats.window.from_ns);
	case OPTION_TO:
		return take_time("--to", word, 0, ANY_TIME, &request->stats.window.to_ns);
	case OPTION_THRESHOLD:
		if (threshold_parse(word, &request->thresholds[request->threshold_count++]))
			return 0;
		return fail_usage(
			"'%s' is not a threshold, such as 10GB/s, 80%% or inbound_write=1GB/s",
			word);
	case OPTION_ALL:
		request->stats.list_all = true;
		return 0;
	default:
		return EXIT_USAGE;
	}
}

static int check_request(const struct request *request)
{
	const struct stats *stats = &request->stats;

	if (!stats->path)
		return fail_usage("name a file from 'pcmctl record'");
	if (stats->window.from_ns >= stats->window.to_ns)
		return fail_usage("--from must be before --to");
	if (request->format->rows && request->threshold_count)
		return fail_usage("%s has no bursts, so --threshold does not apply",
				  request->format->name);
	if (request->output && is_same_file(request->output, stats->path))
		return fail_usage("-o names the recording itself");
	if (request->format->needs_file && !request->output && isatty(STDOUT_FILENO))
		return fail_usage("%s is not for a terminal: give -o FILE", request->format->name);
	return 0;
}

static int write_report(struct request *request, struct output *output)
{
	const struct report_format *format = request->format;
	struct stats *stats = &request->stats;
	int status;

	if (format->rows)
		return output_close(output, report_rows(stats, format->rows, output));
	stats->list_sums = format->lists_sums;
	status = stats_run(stats);
	if (status)
		return status;
	status = bursts_set_thresholds(stats, request->thresholds, request->threshold_count);
	if (status)
		return status;
	return output_close(output, format->write(stats, output));
}

static int report(struct request *request)
{
	const struct report_format *format = request->format;
	struct stats *stats = &request->stats;
	struct output output = { .path = request->output };
	int status = recording_open(stats->path, &stats->recording);

	if (status)
		return status;
	status = write_report(request, &output);
	if (!status && stats->cut_short && format->write != report_text)
		note("%s was cut short; the report ends at its last whole sample", stats->path);
	stats_release(stats);
	recording_close(stats->recording);
	return status;
}

static int parse_and_report(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "html", no_argument, NULL, OPTION_HTML },
		{ "output", required_argument, NULL, 'o' },
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "to", required_argument, NULL, OPTION_TO },
		{ "threshold", required_argument, NULL, OPTION_THRESHOLD },
		{ "all", no_argument, NULL, OPTION_ALL },
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.help = help,
	};
	int status = parse_options(&syntax, argc, argv, request, NULL);

	if (status)
		return status;
	if (!request->format)
		request->format = &report_formats[0];
	status = check_request(request);
	if (status)
		return status;
	return report(request);
}

static int run(int argc, char **argv)
{
	struct request request = {
		.stats.window.to_ns = UINT64_MAX,
		.thresholds = allocate(argc, sizeof(struct threshold)),
	};
	int status = parse_and_report(&request, argc, argv);

	free(request.thresholds);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "summarise a recording, plot it, or convert it to CSV, JSON or Perfetto",
	.run = run,
};
