// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "formats/formats.h"
#include "formats/writer.h"
#include "report/bursts.h"
#include "report/html.h"
#include "report/output.h"
#include "report/perfetto.h"
#include "report/plain.h"
#include "util/memory.h"
#include "util/message.h"

static const char help[] =
	"Usage: pcmctl report FILE [OPTIONS]\n\n"
	"Summarises or converts a file from 'pcmctl record' (- is stdin). It needs no module and no\n"
	"privilege.\n\n"
	"Options:\n"
	"  -f, --format FORMAT   text      mean, percentiles, peak and bursts (the default)\n"
	"                        csv, json every sample, in the form of 'pcmctl watch'\n"
	"                        influx, snap  likewise\n"
	"                        perfetto  a trace for ui.perfetto.dev, on CLOCK_MONOTONIC\n"
	"                        html      one page with plots, which needs no network\n"
	"      --html            the same as --format html\n"
	"  -o, --output FILE     write there and not to stdout\n"
	"      --from TIME       start this long after the recording does, as in 1.5s\n"
	"      --to TIME         end this long after the recording starts\n"
	"      --threshold [METRIC=]VALUE\n"
	"                        what a burst exceeds: 10GB/s, or 80% of a link's capacity. Without\n"
	"                        METRIC it is for all metrics in B/s. It may be repeated\n"
	"      --all             keep idle metrics, and sums that repeat a row below them\n"
	"  -h, --help            show this help\n\n"
	"A burst is a run of samples above the threshold. By default that is twice the median or a\n"
	"quarter of the peak, whichever is more, kept between 1% and 80% of the link's capacity.\n";

static const struct form {
	const char *name;
	int (*write)(struct stats *stats, struct output *output);
	const struct format *rows; /* in place of @write */
	bool binary;
} forms[] = {
	{ "text", .write = report_text },
	{ "csv", .rows = &csv_format },
	{ "json", .rows = &json_format },
	{ "influx", .rows = &influx_format },
	{ "snap", .rows = &snap_format },
	{ "perfetto", .write = report_perfetto, .binary = true },
	{ "html", .write = report_html, .binary = true },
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
	const struct form *form;
	const char *output;
	struct threshold *thresholds; /* with room for one an argument */
	size_t threshold_count;
};

static int choose_form(struct request *request, const char *name)
{
	struct text names = { 0 };
	size_t choice;
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		text_add_item(&names, ", ", forms[i].name);
	status = take_choice("format", name, text_string(&names), &choice);
	text_free(&names);
	if (status)
		return status;
	if (request->form && request->form != &forms[choice])
		return fail_usage("choose one format, not both %s and %s", request->form->name,
				  name);
	request->form = &forms[choice];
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
		return choose_form(request, word);
	case OPTION_HTML:
		return choose_form(request, "html");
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
		request->stats.everything = true;
		return 0;
	default:
		return EXIT_USAGE;
	}
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat left, right;

	return !stat(one, &left) &&
	       !(strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &right) : stat(other, &right)) &&
	       left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

static int check(const struct request *request)
{
	const struct stats *stats = &request->stats;

	if (!stats->path)
		return fail_usage("name a file from 'pcmctl record'");
	if (stats->window.from_ns >= stats->window.to_ns)
		return fail_usage("--from must be before --to");
	if (request->form->rows && request->threshold_count)
		return fail_usage("%s has no bursts, so --threshold does not apply",
				  request->form->name);
	if (request->output && is_same_file(request->output, stats->path))
		return fail_usage("-o names the recording itself");
	if (request->form->binary && !request->output && isatty(STDOUT_FILENO))
		return fail_usage("%s is not for a terminal: give -o FILE", request->form->name);
	return 0;
}

static int report(struct request *request)
{
	const struct form *form = request->form;
	struct stats *stats = &request->stats;
	struct output output = { .path = request->output };
	int status = recording_open(stats->path, &stats->recording);

	if (status)
		return status;
	if (form->write)
		status = stats_run(stats) ?:
					    bursts_set_thresholds(stats, request->thresholds,
								  request->threshold_count);
	if (!status)
		status = output_close(&output, form->write ?
						       form->write(stats, &output) :
						       report_rows(stats, form->rows, &output));
	if (!status && stats->cut_short && form->write != report_text)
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
	static const struct syntax syntax = { options, take_option, .takes_words = true,
					      .help = help };
	int status = parse_options(&syntax, argc, argv, request, NULL);

	request->form = request->form ?: &forms[0];
	return status ?: check(request) ?: report(request);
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
