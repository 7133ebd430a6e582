// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl watch': prints the chosen views once an interval. session/live_output.h does the work. */
#include <stdio.h>

#include "commands.h"
#include "model/view.h"
#include "session/live_output.h"
#include "util/message.h"
#include "util/program.h"
#include "watch.h"

void watch_print_options(const char *more)
{
	printf("  -i, --interval TIME   between samples, from 1ms to hours: 0.5, 500ms, 2s, 5m (default 1s)\n"
	       "%s%s"
	       "  -f, --format FORMAT   table (default), csv, json, influx (line protocol) or snap\n"
	       "  -o, --output FILE     write the samples to this file (default: stdout); what COMMAND\n"
	       "                        prints does not go there\n"
	       "  -h, --help            show this help\n",
	       run_loop_options_help, more);
}

static void print_help(void)
{
	puts("Usage: pcmctl watch VIEW[,VIEW...] [OPTIONS] [-- COMMAND...]\n\n"
	     "Prints a sample each interval, until Ctrl-C. With a COMMAND, reports the totals moved while\n"
	     "it ran (and samples too, if --interval is given), and exits with its status.\n\n"
	     "Views:");
	for (const struct view *const *view = views; *view; view++)
		printf("  %-10s%s\n", (*view)->name, (*view)->summary);
	puts("\nOptions:");
	watch_print_options(peak_options_help);
	for (const struct view *const *view = views; *view; view++)
		if ((*view)->help)
			printf("\n%s", (*view)->help);
	puts("\nA table marks values as ~ estimated, ! disturbed by another program, or ? unverified.");
}

int watch_take_option(void *context, int option, const char *value)
{
	struct watch *watch = context;

	if (option == 'f')
		return format_choose(value, &watch->format);
	if (option != 'o')
		return run_loop_take_option(&watch->loop, option, value);
	watch->output = strcmp(value, "-") == 0 ? NULL : value;
	return 0;
}

/*
 * Returns whether each table should replace the last one on a terminal. That would erase a
 * command's own output, and is pointless for a single sample.
 */
static bool should_redraw(const struct watch *watch)
{
	return !watch->loop.command && watch->loop.count != 1 && !terminal_is_dumb();
}

int watch_run(const struct watch *watch)
{
	struct writer writer = { .format = watch->format, .redraw = should_redraw(watch) };
	int status = live_output_run(&writer, &watch->loop, watch->output);

	writer_release(&writer);
	return status;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { WATCH_OPTIONS, PEAK_OPTIONS, { 0 } };
	static const struct syntax syntax = {
		.options = options,
		.take = watch_take_option,
		.takes_words = true,
		.print_help = print_help,
	};
	struct watch watch = WATCH_DEFAULTS;
	int status = run_loop_parse(&watch.loop, &syntax, argc, argv, &watch);

	if (!status && !watch.loop.session.views)
		status = fail_usage("name a view, as in 'pcmctl watch pcie'");
	if (!status)
		status = watch_run(&watch);
	filter_release(&watch.loop.session.filter);
	return status;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "print live rates, or the totals moved during a command",
	.run = run,
};
