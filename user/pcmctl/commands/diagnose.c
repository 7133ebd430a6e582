// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl diagnose': its options, and its output. The rules are in diagnose/. */
#include <stdio.h>

#include "commands.h"
#include "diagnose/live.h"
#include "diagnose/recorded.h"
#include "diagnose/request.h"
#include "model/snapshot.h"
#include "session/run_loop.h"
#include "util/json.h"
#include "util/message.h"

#define EXIT_PROBLEM 3
#define DEFAULT_DURATION_NS (3 * NS_PER_S)
#define SHORTEST_DURATION_NS (100 * NS_PER_MS)

static const char help[] =
	"Usage: pcmctl diagnose [FILE] [OPTIONS] [-- COMMAND...]\n\n"
	"Says which PCIe device is slow, and why. It watches the machine for a few seconds or while\n"
	"COMMAND runs, or it reads a FILE from 'pcmctl record'. It changes no setting. Without the\n"
	"module it still checks links, errors, settings and drops.\n\n"
	"Options:\n"
	"  -d, --device DEVICE   only what affects these devices, joined with commas. Give a PCI\n"
	"                        address, a name such as eth0 or gpu0, a driver, or part of a model\n"
	"  -t, --duration TIME   how long to watch, from 100ms (default 3s)\n"
	"  -f, --format FORMAT   text or json (default text)\n"
	"      --multiplex       check everything, even if that turns another reader's exact bytes\n"
	"                        into estimates meanwhile\n" BACKEND_OPTION_HELP
	"  -h, --help            show this help\n\n"
	"The status is 3 if there is a problem. Otherwise it is that of COMMAND, or 0.\n";

enum {
	OPTION_MULTIPLEX = OPTION_FIRST_FREE,
};

/**
 * struct request - one run of 'pcmctl diagnose'
 * @loop: What is counted, and the command. Its filter stays empty, since neighbours matter too.
 * @filter: The devices that the user asks about.
 * @path: The recording, or NULL.
 * @duration_ns: The argument of --duration, or 0.
 * @as_json: The user gave --format json.
 * @multiplex: The user gave --multiplex.
 * @live: The diagnosis of a live run.
 * @frames: How many samples that run has had.
 */
struct request {
	struct run_loop_options loop;
	struct filter filter;
	const char *path;
	uint64_t duration_ns;
	size_t as_json;
	bool multiplex;
	struct live_diagnosis *live;
	uint64_t frames;
};

static int take_option(void *context, int option, const char *value)
{
	struct request *request = context;

	switch (option) {
	case OPTION_WORD:
		if (request->path)
			return fail_usage(
				"unexpected '%s': name one file, or put -- before a command",
				value);
		request->path = value;
		return 0;
	case 'd':
		filter_add_device(&request->filter, value);
		return 0;
	case 't':
		return take_time("--duration", value, SHORTEST_DURATION_NS, ANY_TIME,
				 &request->duration_ns);
	case 'f':
		return take_choice("format", value, "text, json", &request->as_json);
	case OPTION_MULTIPLEX:
		request->multiplex = true;
		return 0;
	default:
		return EXIT_USAGE;
	}
}

static int parse_arguments(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "duration", required_argument, NULL, 't' },
		{ "format", required_argument, NULL, 'f' },
		{ "multiplex", no_argument, NULL, OPTION_MULTIPLEX },
		BACKEND_OPTION,
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.help = help,
	};
	int status = run_loop_parse(&request->loop, &syntax, argc, argv, request);

	if (!status && request->path &&
	    (request->loop.command || request->duration_ns || request->multiplex))
		return fail_usage("a file is diagnosed as it was recorded, so it takes no command, "
				  "--duration or --multiplex");
	if (!status && request->loop.command && request->duration_ns)
		return fail_usage("give --duration or a command, not both");
	return status;
}

/* Prints the findings, and returns the exit status that they call for. */
static int print_findings(const struct request *request, const struct findings *findings,
			  const struct snapshot *devices)
{
	struct text text = { 0 };

	if (request->as_json) {
		json_open(&text, NULL, '{');
		findings_put_json(&text, findings);
		json_put_number(&text, "seconds", (double)findings->span_ns / NS_PER_S, 6);
		snapshot_put_json(&text, "devices", devices);
		json_close_line(&text);
	} else {
		text_findings(&text, findings);
	}
	fputs(text_string(&text), stdout);
	text_free(&text);
	return findings_count(findings, SEVERITY_PROBLEM) ? EXIT_PROBLEM : 0;
}

static int diagnose_file(const struct request *request)
{
	struct findings findings = { 0 };
	struct snapshot devices = { 0 };
	struct recording *recording;
	const struct frame *frame;
	int status = recording_open(request->path, &recording);

	if (status)
		return status;
	do
		status = recording_next(recording, &frame);
	while (frame);
	if (!status && recording_is_cut_short(recording))
		note("%s was cut short; it is read up to its last whole sample", request->path);
	if (!status)
		status = diagnose_recording(recording, &WHOLE_RECORDING, &request->filter,
					    &findings, &devices);
	if (!status && !findings.span_ns)
		status = fail("'%s' has no samples", request->path);
	if (!status)
		status = print_findings(request, &findings, &devices);
	snapshot_release(&devices);
	findings_release(&findings);
	recording_close(recording);
	return status;
}

static int begin_window(void *context)
{
	struct request *request = context;

	if (request->frames + 1 == request->loop.count)
		live_diagnosis_list_open_devices(request->live);
	return 0;
}

static int take_frame(void *context, const struct frame *frame)
{
	struct request *request = context;

	live_diagnosis_take(request->live, frame);
	request->frames++;
	return begin_window(request);
}

/* The duration is cut into equal samples of one to two seconds, each of which is a window. */
static void choose_timing(struct request *request)
{
	struct run_loop_options *loop = &request->loop;
	uint64_t duration_ns = request->duration_ns ?: DEFAULT_DURATION_NS;

	loop->interval_given = true;
	loop->session.interval_ns = NS_PER_S;
	if (loop->command)
		return;
	loop->count = duration_ns / NS_PER_S ?: 1;
	loop->session.interval_ns = duration_ns / loop->count / NS_PER_MS * NS_PER_MS;
}

static int diagnose_live(struct request *request)
{
	const struct consumer consumer = {
		.begin = begin_window,
		.take = take_frame,
		.context = request,
		.output_fd = -1,
		.wants_last_sample = true,
	};
	struct live_options options = { .filter = &request->filter, .with_holders = true };
	struct counter_request counters = { 0 };
	struct findings findings = { 0 };
	int status;

	choose_timing(request);
	request->loop.session.yielding = !request->multiplex;
	counter_request_make(&counters, &request->loop.session);
	options.why_no_counters = counters.why_not.length ? text_string(&counters.why_not) : NULL;
	request->live = live_diagnosis_open(&options);
	status = live_diagnosis_check_filter(request->live);
	if (!status)
		status = run_loop(&request->loop, &consumer);
	if (request->frames) {
		live_diagnosis_finish(request->live);
		live_diagnosis_conclude(request->live, &findings);
		status =
			print_findings(request, &findings, live_diagnosis_snapshot(request->live)) ?:
				status;
	}
	findings_release(&findings);
	live_diagnosis_close(request->live);
	counter_request_release(&counters);
	return status;
}

static int run(int argc, char **argv)
{
	struct request request = { 0 };
	int status = parse_arguments(&request, argc, argv);

	if (!status)
		status = request.path ? diagnose_file(&request) : diagnose_live(&request);
	filter_release(&request.filter);
	return status;
}

const struct command diagnose_command = {
	.name = "diagnose",
	.summary = "say which device is slow, why, and what to do",
	.run = run,
};
