// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl list events': prints the events of Intel's lists that 'pcmctl raw' can be given. */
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
	"Shows the events that 'pcmctl raw' knows, each with its encoding and meaning, or with the reason\n"
	"why it cannot be counted. PATTERN is part of a name, or a whole name with the wildcards * and ?.\n"
	"Case is ignored. Without PATTERN, all events are shown.\n\n"
	"Options:\n"
	"      --perfmon DIR   Intel's event lists: a copy of github.com/intel/perfmon\n"
	"                      (default $" PERFMON_VARIABLE ")\n"
	"      --cpu ID        list another CPU's events, as in GenuineIntel-6-6A-6 (default: this CPU)\n"
	"  -b, --brief         print one line for each event, without its meaning\n"
	"  -h, --help          show this help\n";

enum {
	OPTION_PERFMON = OPTION_FIRST_LONG,
	OPTION_CPU,
};

struct request {
	struct event_options options;
	const char *pattern;
	bool brief;
};

static int take_option(void *context, int option, const char *value)
{
	struct request *request = context;

	if (option == OPTION_PERFMON)
		request->options.folder = value;
	else if (option == OPTION_CPU)
		request->options.cpu = value;
	else if (option == 'b')
		request->brief = true;
	else if (request->pattern)
		return fail_usage("unexpected '%s': give one pattern, in quotes", value);
	else
		request->pattern = value;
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

static int print_events(struct perfmon *perfmon, const struct request *request)
{
	struct text text = { 0 };

	if (!perfmon_load(perfmon, PERFMON_EXPERIMENTAL, &text))
		return fail_events(&text);
	for (size_t i = 0; i < perfmon->event_count; i++)
		if (matches(request->pattern, perfmon->events[i].name))
			add_event(&text, &perfmon->events[i], &perfmon->cpu, request->brief);
	if (!text.length && request->pattern) {
		refuse(&text, "no event of this CPU matches '%s'", request->pattern);
		perfmon_add_nearest(perfmon, request->pattern, &text);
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
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.help = help,
	};
	struct event_selection selection;
	struct request request = { 0 };
	int status;

	set_usage_name("list", "events");
	status = parse_options(&syntax, argc, argv, &request, NULL);
	if (status)
		return status;
	status = selection_open(&selection, &request.options);
	if (!status)
		status = print_events(&selection.perfmon, &request);
	selection_release(&selection);
	return status;
}
