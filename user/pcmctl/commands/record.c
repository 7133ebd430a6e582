// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl record': its options. record_run.c makes the recording. */
#include <stdio.h>

#include "commands.h"
#include "recording/info.h"
#include "recording/record_run.h"
#include "session/raw_events.h"
#include "util/message.h"
#include "util/parse.h"

#define DEFAULT_INTERVAL_NS NS_PER_MS
#define DEFAULT_WINDOW_NS (100 * NS_PER_MS)
#define DEFAULT_HISTORY_BYTES 64000000
#define MIN_HISTORY_BYTES 1e3
#define MAX_HISTORY_BYTES 1e12

enum {
	OPTION_TRIGGER = OPTION_FIRST_FREE,
	OPTION_FIRINGS,
	OPTION_BEFORE,
	OPTION_AFTER,
	OPTION_HISTORY,
	OPTION_FORCE,
	OPTION_SAVE_ARGUMENTS,
};

struct arguments {
	struct record_options record;
	struct raw_events events;
	const char *needs_trigger; /* the last option given that needs --trigger, or NULL */
};

static void print_help(void)
{
	puts("Usage: pcmctl record -o FILE [VIEW[,VIEW...]] [OPTIONS] [-- COMMAND...]\n\n"
	     "Writes samples to a file for 'pcmctl report', until Ctrl-C or the end of COMMAND. The\n"
	     "views are those of 'pcmctl watch', and the default is pcie unless events are named.\n\n"
	     "Options:\n"
	     "  -o, --output FILE     write the recording to this file (required)\n"
	     "      --force           overwrite FILE if it exists\n"
	     "      --save-arguments  store COMMAND's arguments in FILE too, though they may hold secrets\n"
	     "  -e, --event EVENT     record this event of 'pcmctl raw'; may be repeated\n"
	     "      --events-file FILE\n"
	     "                        record the events in FILE, as 'pcmctl raw' reads it\n"
	     "      --perfmon DIR     Intel's event lists (default $" PERFMON_VARIABLE ")\n"
	     "  -i, --interval TIME   between samples, from 20us for one device to hours (default 1ms)\n"
	     "  -t, --duration TIME   stop after this long (default: no limit). With --trigger, stop\n"
	     "                        waiting for it after this long");
	fputs(run_loop_options_help, stdout);
	fputs(peak_options_help, stdout);
	puts("      --trigger TEST    wait until any row meets TEST, and keep only the samples around that\n"
	     "                        moment. TEST is [SCOPE:]METRIC>VALUE or [SCOPE:]METRIC<VALUE\n"
	     "      --firings N       keep the samples around N firings, up to 10000 (default 1). The\n"
	     "                        trigger re-arms once TEST has been false\n"
	     "      --before TIME     how much time to keep before the trigger (default 100ms)\n"
	     "      --after TIME      how much time to keep after the trigger (default 100ms)\n"
	     "      --history SIZE    the most memory for the samples before the trigger (default 64MB)\n"
	     "  -h, --help            show this help\n\n"
	     "Examples:\n"
	     "  pcmctl record -o run.pcmon pcie,memory -- ./benchmark\n"
	     "  pcmctl record -o run.pcmon -e cycles,uncore_imc/cas_count_read/ -t 10s\n"
	     "  pcmctl record -o burst.pcmon -d eth0 -m inbound_write,inbound_read -i 20us \\\n"
	     "      --trigger 'inbound_write>10GB/s'");
}

static int take_history(struct record_options *record, const char *value)
{
	double bytes;

	if (!parse_quantity(value, &bytes) || strpbrk(value, "%/bW") || bytes < MIN_HISTORY_BYTES ||
	    bytes > MAX_HISTORY_BYTES)
		return fail_usage("--history takes a size from 1kB to 1TB, not '%s'", value);
	record->history_bytes = (size_t)bytes;
	return 0;
}

static int take_option(void *context, int option, const char *value)
{
	struct arguments *arguments = context;
	struct record_options *record = &arguments->record;

	if (raw_events_take_option(&arguments->events, option, value))
		return 0;
	switch (option) {
	case 'o':
		record->output = value;
		return 0;
	case OPTION_FORCE:
		record->force = true;
		return 0;
	case OPTION_SAVE_ARGUMENTS:
		record->save_arguments = true;
		return 0;
	case 't':
		return take_time("--duration", value, 1, ANY_TIME, &record->duration_ns);
	case OPTION_TRIGGER:
		if (record->trigger_text)
			return fail_usage("give --trigger once");
		record->trigger_text = value;
		return trigger_parse(&record->trigger, value);
	case OPTION_FIRINGS:
		arguments->needs_trigger = "--firings";
		if (!parse_unsigned(value, MAX_FIRINGS, &record->firings) || !record->firings)
			return fail_usage("--firings takes a whole number from 1 to %d, not '%s'",
					  MAX_FIRINGS, value);
		return 0;
	case OPTION_BEFORE:
		arguments->needs_trigger = "--before";
		return take_time("--before", value, 0, ANY_TIME, &record->before_ns);
	case OPTION_AFTER:
		arguments->needs_trigger = "--after";
		return take_time("--after", value, 0, ANY_TIME, &record->after_ns);
	case OPTION_HISTORY:
		arguments->needs_trigger = "--history";
		return take_history(record, value);
	default:
		return run_loop_take_option(&record->loop, option, value);
	}
}

static int parse_arguments(struct arguments *arguments, int argc, char **argv)
{
	static const struct option options[] = {
		RUN_LOOP_OPTIONS,
		PEAK_OPTIONS,
		RAW_EVENT_OPTIONS,
		{ "output", required_argument, NULL, 'o' },
		{ "force", no_argument, NULL, OPTION_FORCE },
		{ "save-arguments", no_argument, NULL, OPTION_SAVE_ARGUMENTS },
		{ "duration", required_argument, NULL, 't' },
		{ "trigger", required_argument, NULL, OPTION_TRIGGER },
		{ "firings", required_argument, NULL, OPTION_FIRINGS },
		{ "before", required_argument, NULL, OPTION_BEFORE },
		{ "after", required_argument, NULL, OPTION_AFTER },
		{ "history", required_argument, NULL, OPTION_HISTORY },
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.print_help = print_help,
	};
	struct record_options *record = &arguments->record;
	int status = run_loop_parse(&record->loop, &syntax, argc, argv, arguments);

	if (status)
		return status;
	if (!record->output || !*record->output || strcmp(record->output, "-") == 0)
		return fail_usage("name a file, as in 'pcmctl record -o run.pcmon'");
	if (record->save_arguments && !record->loop.command)
		return fail_usage("--save-arguments needs a command after --");
	if (arguments->needs_trigger && !record->trigger_text)
		return fail_usage("%s needs a --trigger", arguments->needs_trigger);
	if (!record->loop.session.views && !raw_events_given(&arguments->events))
		record->loop.session.views = "pcie";
	return raw_events_parse(&arguments->events);
}

static int run(int argc, char **argv)
{
	struct arguments arguments = {
		.record.loop = { .session = { .interval_ns = DEFAULT_INTERVAL_NS,
					      .recording = true },
				 .interval_given = true },
		.record.firings = 1,
		.record.before_ns = DEFAULT_WINDOW_NS,
		.record.after_ns = DEFAULT_WINDOW_NS,
		.record.history_bytes = DEFAULT_HISTORY_BYTES,
	};
	struct record_options *record = &arguments.record;
	int status = parse_arguments(&arguments, argc, argv);

	if (!status) {
		raw_events_add_to(&arguments.events, &record->loop.session, false);
		status = record_run(record);
	}
	raw_events_release(&arguments.events);
	filter_release(&record->loop.session.filter);
	return status;
}

const struct command record_command = {
	.name = "record",
	.summary = "write samples to a file, as often as every 20 us",
	.run = run,
};
