// SPDX-License-Identifier: GPL-2.0-only
/* pcmctl list events */
#include <fnmatch.h>
#include <stdio.h>

#include "events/selection.h"
#include "events/words.h"

#define WIDTH 100
#define INDENT 4

static const char help[] =
	"Usage: pcmctl list events [PATTERN] [OPTIONS]\n\n"
	"Shows the events for 'pcmctl raw': each one's encoding and meaning, or why it is refused.\n"
	"PATTERN is part of a name, or a whole one with * and ?, in either case.\n\n"
	"Options:\n"
	"      --perfmon DIR   a copy of github.com/intel/perfmon (default $" PERFMON_VARIABLE ")\n"
	"      --cpu ID        for that CPU and not this one, as in GenuineIntel-6-6A-6\n"
	"  -b, --brief         one line an event, without its meaning\n"
	"  -h, --help          show this help\n";

struct query {
	struct event_options options;
	const char *pattern;
	bool brief, help;
};

static int parse_arguments(struct query *query, int argc, char **argv)
{
	static const struct option options[] = {
		{ "perfmon", required_argument, NULL, 'p' },
		{ "cpu", required_argument, NULL, 'c' },
		{ "brief", no_argument, NULL, 'b' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = next_option(argc, argv, "bh", options)) != OPTION_END) {
		if (option == OPTION_BAD)
			return EXIT_USAGE;
		if (option == OPTION_WORD && query->pattern)
			return fail_usage("unexpected '%s': give one pattern, in quotes", optarg);
		if (option == OPTION_WORD)
			query->pattern = optarg;
		else if (option == 'p')
			query->options.folder = optarg;
		else if (option == 'c')
			query->options.cpu = optarg;
		query->brief |= option == 'b';
		query->help |= option == 'h';
	}
	return optind < argc ? fail_usage("unexpected '%s'", argv[optind]) : 0;
}

static bool matches(const char *pattern, const char *name)
{
	return !pattern || strcasestr(name, pattern) || !fnmatch(pattern, name, FNM_CASEFOLD);
}

static void add_event(struct text *text, const struct listed_event *listed,
		      const struct cpu_id *cpu, bool brief)
{
	struct text why = { 0 };
	struct event event;

	text_printf(text, "%-48s ", listed->name);
	if (event_from_list(&event, listed, cpu, &why) && event_finish(&event, listed, &why))
		event_add_encoding(text, &event);
	else
		text_printf(text, "refused: %s", text_string(&why));
	text_add(text, listed->numbers[LISTED_DEPRECATED] ? "  [deprecated]\n" : "\n");
	if (!brief && *listed->description)
		text_wrap(text, listed->description, 0, INDENT, WIDTH);
	text_free(&why);
}

static int print_events(struct perfmon *perfmon, const struct query *query)
{
	struct text text = { 0 };

	if (!perfmon_load(perfmon, PERFMON_EXPERIMENTAL, &text))
		return fail_events(&text);
	for (size_t i = 0; i < perfmon->event_count; i++)
		if (matches(query->pattern, perfmon->events[i].name))
			add_event(&text, &perfmon->events[i], &perfmon->cpu, query->brief);
	if (!text.length && query->pattern) {
		refuse(&text, "no event of this CPU matches '%s'", query->pattern);
		perfmon_add_nearest(perfmon, query->pattern, &text);
		return fail_events(&text);
	}
	fputs(text_string(&text), stdout);
	text_free(&text);
	return 0;
}

int list_events(int argc, char **argv)
{
	struct event_selection selection;
	struct query query = { 0 };
	int status;

	set_usage_name("list", "events");
	status = parse_arguments(&query, argc, argv);
	if (!status && query.help)
		fputs(help, stdout);
	if (status || query.help)
		return status;
	status = selection_open(&selection, &query.options);
	if (!status)
		status = print_events(&selection.perfmon, &query);
	selection_release(&selection);
	return status;
}
