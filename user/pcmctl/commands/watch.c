// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "view.h"
#include "watch.h"

#define MIN_INTERVAL_NS NS_PER_MS

const char watch_options_help[] =
	"  -f, --format FORMAT   table (default), csv, json, influx (line protocol) or snap\n"
	"  -o, --output FILE     write there, apart from what COMMAND prints\n"
	"  -h, --help            show this help\n";

static void print_help(void)
{
	puts("Usage: pcmctl watch VIEW[,VIEW...] [OPTIONS] [-- COMMAND...]\n\n"
	     "Prints a sample each interval, until Ctrl-C. With a COMMAND, reports the totals moved while\n"
	     "it ran (and samples too, if --interval is given), and exits with its status.\n\n"
	     "Views:");
	for (const struct view *const *view = views; *view; view++)
		printf("  %-10s%s\n", (*view)->name, (*view)->summary);
	printf("\nOptions:\n%s%s%s", engine_options_help, peak_options_help, watch_options_help);
	for (const struct view *const *view = views; *view; view++)
		if ((*view)->help)
			printf("\n%s", (*view)->help);
	puts("\nA table marks values as ~ estimated, ! disturbed by another program, or ? unverified.");
}

int watch_take_option(struct watch *watch, int option, const char *value)
{
	if (option == 'h')
		watch->help = true;
	else if (option == 'f')
		return format_choose(value, &watch->format);
	else if (option == 'o')
		watch->output = value;
	else
		return engine_take_option(&watch->engine, option, value);
	return 0;
}

int watch_take_command(struct watch *watch, int argc, char **argv)
{
	int status = engine_take_command(&watch->engine, argc, argv);

	if (!status && !watch->help && watch->engine.feed.interval_ns < MIN_INTERVAL_NS)
		return fail_usage(
			"the shortest --interval is 1ms; 'pcmctl record' goes down to 20us");
	return status;
}

static int parse_arguments(struct watch *watch, int argc, char **argv)
{
	static const struct option options[] = { WATCH_OPTIONS, PEAK_OPTIONS, { 0 } };
	int option, status = 0;

	while (!status &&
	       (option = next_option(argc, argv, WATCH_OPTION_LETTERS, options)) != OPTION_END)
		status = watch_take_option(watch, option, optarg);
	if (!status)
		status = watch_take_command(watch, argc, argv);
	if (!status && !watch->help && !watch->engine.feed.views)
		return fail_usage("name a view, as in 'pcmctl watch pcie'");
	return status;
}

/* A command's own output, and a lone sample, are better left on the screen. */
static bool should_redraw(const struct watch *watch)
{
	const char *terminal = getenv("TERM");

	return !watch->engine.command && watch->engine.count != 1 &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}

int watch_run(const struct watch *watch)
{
	struct writer writer = { .format = watch->format, .redraw = should_redraw(watch) };
	int status = writer_run(&writer, &watch->engine, watch->output);

	writer_release(&writer);
	return status;
}

static int run(int argc, char **argv)
{
	struct watch watch = { .format = &table_format };
	int status = parse_arguments(&watch, argc, argv);

	if (!status && watch.help)
		print_help();
	else if (!status)
		status = watch_run(&watch);
	filter_release(&watch.engine.feed.filter);
	return status;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "print live rates, or the totals moved during a command",
	.run = run,
};
