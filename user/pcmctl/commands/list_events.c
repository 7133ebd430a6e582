// SPDX-License-Identifier: GPL-2.0-only
/* pcmctl list events */
#include <fnmatch.h>
#include <stdio.h>

#include "commands.h"
#include "events/nearest.h"
#include "events/options.h"
#include "events/selection.h"
#include "events/words.h"
#include "list_events.h"
#include "util/message.h"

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

enum {
	OPTION_PERFMON = OPTION_FIRST_LONG,
	OPTION_CPU,
};

struct query {
	struct event_options options;
	const char *pattern;
	bool brief;
};

static int take_option(void *context, int option, const char *value)
{
	struct query *query = context;

	if (option == OPTION_PERFMON)
		query->options.folder = value;
	else if (option == OPTION_CPU)
		query->options.cpu = value;
	else if (option == 'b')
		query->brief = true;
	else if (query->pattern)
		return fail_usage("unexpected '%s': give one pattern, in quotes", value);
	else
		query->pattern = value;
	return 0;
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
		text_wrap(text, listed->description, 0, INDENT, LINE_WIDTH);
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
	static const struct option options[] = {
		{ "perfmon", required_argument, NULL, OPTION_PERFMON },
		{ "cpu", required_argument, NULL, OPTION_CPU },
		{ "brief", no_argument, NULL, 'b' },
		{ 0 },
	};
	static const struct syntax syntax = { options, take_option, .takes_words = true,
					      .help = help };
	struct event_selection selection;
	struct query query = { 0 };
	int status;

	set_usage_name("list", "events");
	status = parse_options(&syntax, argc, argv, &query, NULL);
	if (status)
		return status;
	status = selection_open(&selection, &query.options);
	if (!status)
		status = print_events(&selection.perfmon, &query);
	selection_release(&selection);
	return status;
}
