// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl raw': counts events that the user names. It turns them into a view (views/raw.h), and
 * then runs like 'pcmctl watch'.
 */
#include <stdio.h>

#include "commands.h"
#include "session/raw_events.h"
#include "util/message.h"
#include "watch.h"

enum {
	OPTION_CPU = OPTION_FIRST_FREE,
	OPTION_ROWS,
	OPTION_DRY_RUN,
};

enum rows_choice {
	ROWS_ALL,
	ROWS_SUMS,
	ROWS_BY_FORMAT, /* --rows was not given: sums for a table, and all rows otherwise */
};

struct request {
	struct watch watch;
	struct raw_events events;
	size_t rows; /* an enum rows_choice */
	bool dry_run;
};

static void print_help(void)
{
	fputs("Usage: pcmctl raw -e EVENT... [VIEW[,VIEW...]] [OPTIONS] [-- COMMAND...]\n\n"
	      "Counts core and uncore events, together with any views of 'pcmctl watch'. If there are more\n"
	      "events than counters, they are multiplexed and their counts are scaled. Uncore events need\n"
	      "CAP_SYS_ADMIN. With a COMMAND, it reports the totals while that command ran.\n\n"
	      "An EVENT is one of perf's names, one of Intel's, which 'pcmctl list events' shows, or a unit\n"
	      "and fields. Events in braces are always counted at the same time:\n"
	      "  {cycles,instructions}:u    r00c0    uncore_imc/cas_count_read/    uncore_imc_0/event=1/\n"
	      "  INST_RETIRED.ANY:u    UOPS_ISSUED.ANY:c1:i1    UNC_CHA_LLC_LOOKUP.ANY:state=0x3ff\n"
	      "  core/event=0x03,umask=0x82/    cha/event=0x35,umask=0x14,filter1=0x49033,name=itom/\n"
	      "  m2m/event=0x2e,umask=1/    pcu/event=0x04/    imc/fixed/    ubox/fixed,name=uncore_clocks/\n\n"
	      "Options:\n"
	      "  -e, --event EVENT     count this event; repeat the option, or put commas between events\n"
	      "      --events-file FILE\n"
	      "                        read events from FILE, one on each line. A ';' ends a group, whose\n"
	      "                        events are always counted at the same time\n"
	      "      --perfmon DIR     Intel's event lists: a copy of github.com/intel/perfmon\n"
	      "                        (default $" PERFMON_VARIABLE ")\n"
	      "      --rows all|sums   all has a row for each CPU and box, and sums has only their sums\n"
	      "                        (default: sums in a table, all in the other formats)\n"
	      "      --dry-run         print the events' encodings, and count nothing\n"
	      "      --cpu ID          with --dry-run, encode for another CPU, as in GenuineIntel-6-6A-6\n",
	      stdout);
	watch_print_options("");
}

static int take_option(void *context, int option, const char *value)
{
	struct request *request = context;

	if (raw_events_take_option(&request->events, option, value))
		return 0;
	if (option == OPTION_CPU)
		request->events.options.cpu = value;
	else if (option == OPTION_ROWS)
		return take_choice("--rows", value, "all, sums", &request->rows);
	else if (option == OPTION_DRY_RUN)
		request->dry_run = true;
	else
		return watch_take_option(&request->watch, option, value);
	return 0;
}

static int parse_arguments(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		WATCH_OPTIONS,
		RAW_EVENT_OPTIONS,
		{ "cpu", required_argument, NULL, OPTION_CPU },
		{ "rows", required_argument, NULL, OPTION_ROWS },
		{ "dry-run", no_argument, NULL, OPTION_DRY_RUN },
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.print_help = print_help,
	};
	int status = run_loop_parse(&request->watch.loop, &syntax, argc, argv, request);

	if (status)
		return status;
	if (request->rows == ROWS_BY_FORMAT)
		request->rows = request->watch.format == &table_format ? ROWS_SUMS : ROWS_ALL;
	if (request->events.options.cpu && !request->dry_run)
		return fail_usage(
			"--cpu needs --dry-run: another CPU's events would count wrongly");
	if (!raw_events_given(&request->events))
		return fail_usage("name an event, as in 'pcmctl raw -e INST_RETIRED.ANY'");
	return 0;
}

static void print_encodings(const struct event_selection *selection)
{
	struct text text = { 0 };

	for (size_t i = 0; i < selection->count; i++) {
		const struct choice *choice = &selection->choices[i];

		for (size_t kind = 0; kind < choice->event_count; kind++) {
			text_printf(&text, "%-40s ", choice->name);
			event_add_encoding(&text, &choice->events[kind]);
			if (choice->group)
				text_printf(&text, "  group %u", choice->group);
			text_char(&text, '\n');
		}
	}
	fputs(text_string(&text), stdout);
	text_free(&text);
}

static int execute(struct request *request)
{
	int status = raw_events_parse(&request->events);

	if (status)
		return status;
	if (request->dry_run) {
		print_encodings(&request->events.selection);
		return 0;
	}
	raw_events_add_to(&request->events, &request->watch.loop.session,
			  request->rows == ROWS_SUMS);
	return watch_run(&request->watch);
}

static int run(int argc, char **argv)
{
	struct request request = { .watch = WATCH_DEFAULTS, .rows = ROWS_BY_FORMAT };
	int status = parse_arguments(&request, argc, argv);

	if (!status)
		status = execute(&request);
	raw_events_release(&request.events);
	filter_release(&request.watch.loop.session.filter);
	return status;
}

const struct command raw_command = {
	.name = "raw",
	.summary = "count any core or uncore event, by Intel's name or by its fields",
	.run = run,
};
