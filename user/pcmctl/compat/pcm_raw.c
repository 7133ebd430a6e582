// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's pcm-raw from the raw view: each event's count on each CPU or box. The default
 * output is one wide line for each sample. With -tr or -json there is a line for each event.
 */
#include <math.h>
#include <x86intrin.h>

#include "cells.h"
#include "events/options.h"
#include "options.h"
#include "program.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/message.h"
#include "views/raw.h"

enum {
	TRANSPOSED = PCM_FIRST_FREE,
	EXTENDED = PCM_FIRST_FREE << 1,
	SEPARATED = PCM_FIRST_FREE << 2,
	JSON = PCM_FIRST_FREE << 3,
	TABS = PCM_FIRST_FREE << 4,
};

/**
 * struct kind - PCM's names for one kind of unit; the table is in the order of PCM's columns
 * @unit: The unit's name in an event.
 * @location: The word for one such CPU or box in a heading, as in SKT0CHAN2.
 * @unnamed: The start of the label of an event that has no name, as in IMCEvent0.
 */
static const struct kind {
	const char *unit, *location, *unnamed;
} kinds[] = {
	{ .unit = "cbo", .location = "C", .unnamed = "CBO" },
	{ .unit = "cha", .location = "C", .unnamed = "CBO" },
	{ .unit = "core", .location = "CORE", .unnamed = "Core" },
	{ .unit = "iio", .location = "IIO", .unnamed = "IIO" },
	{ .unit = "imc", .location = "CHAN", .unnamed = "IMC" },
	{ .unit = "qpi", .location = "LINK", .unnamed = "XPI" },
	{ .unit = "upi", .location = "LINK", .unnamed = "XPI" },
};

/* A CPU or a box on which events are counted. Its number is the one in PCM's heading. */
struct location {
	const struct kind *kind;
	const struct row *row;
	unsigned int number;
};

static struct {
	struct event_options options;
	struct event_selection selection;
	struct raw_view raw;
	uint64_t start_ticks, start_ns;
	struct location *locations;
	size_t location_count;
	uint64_t layout; /* the layout of the frame that the locations point into */
} state;

static const struct kind *find_kind(const char *unit)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (strcmp(kinds[i].unit, unit) == 0)
			return &kinds[i];
	return NULL;
}

static const struct kind *kind_of(const struct choice *choice)
{
	return find_kind(choice->events[0].unit->name);
}

static void label_unnamed(struct choice *choices, size_t count)
{
	size_t numbers[ARRAY_SIZE(kinds)] = { 0 };

	for (struct choice *choice = choices; choice < choices + count; choice++) {
		size_t number = numbers[kind_of(choice) - kinds]++;

		if (choice->unnamed) {
			free(choice->label);
			choice->label =
				format_string("%sEvent%zu", kind_of(choice)->unnamed, number);
		}
	}
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue UNUSED)
{
	struct event_selection *selection = &state.selection;
	bool ungrouped = false;
	int status;

	state.options.shares_filters = true;
	status = selection_open(selection, &state.options);
	if (status)
		return status;
	if (!selection->count)
		return fail_usage("name an event with -e, or a file of them with -el");
	for (size_t i = 0; i < selection->count; i++)
		ungrouped |= !selection->choices[i].group;
	if (selection->groups + ungrouped > 1)
		run->flags |= TRANSPOSED;
	if (run->flags & TABS)
		run->delimiter = "\t";
	label_unnamed(selection->choices, selection->count);
	perfmon_release(&selection->perfmon);
	raw_view_make(&state.raw, selection, false);
	run->loop.session.runtime_view = &state.raw.view;
	state.start_ticks = __rdtsc();
	state.start_ns = monotonic_ns();
	return 0;
}

static void release(void)
{
	raw_view_release(&state.raw);
	selection_release(&state.selection);
	event_options_release(&state.options);
	free(state.locations);
}

static struct location location_of(const struct frame *frame, const struct row *row)
{
	const struct pcmon_node *node =
		row->node ? pcmon_topology_find(frame->topology, row->node) : NULL;

	if (node)
		return (struct location){ find_kind(node->box_type), row, node->index };
	if (!row_is_cpu(row))
		return (struct location){ 0 };
	return (struct location){ find_kind(core_unit.name), row, row_number(row) };
}

static int compare_locations(const void *left, const void *right)
{
	const struct location *a = left, *b = right;

	if (a->kind != b->kind)
		return (int)(a->kind - b->kind);
	if (a->row->socket != b->row->socket)
		return a->row->socket - b->row->socket;
	return (int)(a->number - b->number);
}

static void find_locations(const struct frame *frame)
{
	state.locations = reallocate(state.locations, frame->row_count, sizeof(*state.locations));
	state.location_count = 0;
	state.layout = frame->layout;
	for (size_t i = 0; i < frame->row_count; i++) {
		struct location location = location_of(frame, frame->rows[i]);

		if (location.kind)
			state.locations[state.location_count++] = location;
	}
	qsort(state.locations, state.location_count, sizeof(*state.locations), compare_locations);
}

static void add_key(struct text *text, const struct location *location)
{
	text_printf(text, "%s_SKT%d_%s%u", location->kind->unit, location->row->socket,
		    location->kind->location, location->number);
}

static double count_of(struct pcm_run *run, const struct frame *frame,
		       const struct location *location, const struct choice *choice)
{
	return pcm_per_interval(run, frame, pcm_value(run, frame, location->row, choice->name));
}

/* Adds the time that the counts cover, in ticks of a clock that runs at @per_second. */
static void add_elapsed(const struct pcm_run *run, const struct frame *frame, struct text *text,
			double per_second)
{
	double value = frame->totals ? per_second * frame_seconds(frame) : per_second;

	pcm_add_integer(text, pcm_per_interval(run, frame, value));
}

enum wide_line {
	LOCATIONS,
	LABELS,
	COUNTS,
};

static void add_wide_line(struct pcm_run *run, const struct frame *frame, struct text *text,
			  enum wide_line line)
{
	const char *delimiter = run->delimiter;

	if (line == COUNTS) {
		pcm_add_date_and_time(text, frame->unix_ns, delimiter);
		text_add(text, delimiter);
		add_elapsed(run, frame, text, 1000);
	} else {
		text_printf(text, line == LABELS ? "Date%sTime%sms" : "%s%s", delimiter, delimiter);
	}
	for (size_t i = 0; i < state.location_count * state.selection.count; i++) {
		const struct location *location = &state.locations[i / state.selection.count];
		const struct choice *choice = &state.selection.choices[i % state.selection.count];

		if (kind_of(choice) != location->kind)
			continue;
		text_add(text, delimiter);
		if (line == LOCATIONS)
			text_printf(text, "SKT%d%s%u", location->row->socket,
				    location->kind->location, location->number);
		else if (line == LABELS)
			text_add(text, choice->label);
		else
			pcm_add_integer(text, count_of(run, frame, location, choice));
	}
	text_printf(text, "%s\n", delimiter);
}

static void add_extended_header(const struct pcm_run *run, struct text *text)
{
	static const char *const headings[] = { "Date", "Time", "Event", "ms", "InvariantTSC" };

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		text_printf(text, "%s%s", i ? run->delimiter : "", headings[i]);
	for (size_t i = 0; i < state.location_count; i++) {
		text_add(text, run->delimiter);
		add_key(text, &state.locations[i]);
	}
	text_char(text, '\n');
}

static void add_event_line(struct pcm_run *run, const struct frame *frame, struct text *text,
			   const struct choice *choice, double ticks_per_second)
{
	pcm_add_date_and_time(text, frame->unix_ns, run->delimiter);
	text_printf(text, "%s%s%s", run->delimiter, choice->label, run->delimiter);
	add_elapsed(run, frame, text, 1000);
	text_add(text, run->delimiter);
	add_elapsed(run, frame, text, ticks_per_second);
	for (size_t i = 0; i < state.location_count; i++) {
		bool own = state.locations[i].kind == kind_of(choice);

		if (own || (run->flags & EXTENDED))
			text_add(text, run->delimiter);
		if (own)
			pcm_add_integer(text, count_of(run, frame, &state.locations[i], choice));
	}
	text_char(text, '\n');
}

static void add_event_object(struct pcm_run *run, const struct frame *frame, struct text *text,
			     const struct choice *choice, double ticks_per_second)
{
	struct text scratch = { 0 };
	char *time_of_day;

	pcm_add_date_and_time(&scratch, frame->unix_ns, " ");
	text_string(&scratch);
	time_of_day = scratch.data;
	json_open(text, NULL, '{');
	json_put_word(text, "Date", strsep(&time_of_day, " "));
	json_put_string(text, "Time", time_of_day);
	json_put_string(text, "Event", choice->label);
	json_key(text, "ms");
	add_elapsed(run, frame, text, 1000);
	json_key(text, "InvariantTSC");
	add_elapsed(run, frame, text, ticks_per_second);
	for (size_t i = 0; i < state.location_count; i++) {
		double count;

		if (state.locations[i].kind != kind_of(choice))
			continue;
		count = count_of(run, frame, &state.locations[i], choice);
		scratch.length = 0;
		add_key(&scratch, &state.locations[i]);
		json_put_number(text, text_string(&scratch), count, 0);
	}
	json_close_line(text);
	text_free(&scratch);
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	double ticks_per_second = (double)(__rdtsc() - state.start_ticks) * NS_PER_S /
				  (double)(monotonic_ns() - state.start_ns);
	bool first = !run->writer.frames;

	if (state.layout != frame->layout)
		find_locations(frame);
	if (!(run->flags & TRANSPOSED)) {
		for (enum wide_line line = first ? LOCATIONS : COUNTS; line <= COUNTS; line++)
			add_wide_line(run, frame, text, line);
		return;
	}
	if (first && (run->flags & EXTENDED) && !(run->flags & JSON))
		add_extended_header(run, text);
	for (size_t i = 0; i < state.selection.count; i++)
		(run->flags & JSON ? add_event_object : add_event_line)(
			run, frame, text, &state.selection.choices[i], ticks_per_second);
	if ((run->flags & SEPARATED) && !(run->flags & JSON))
		text_char(text, '\n');
}

static int take_event(struct pcm_run *run UNUSED, const char *value)
{
	event_options_add(&state.options, value, false);
	return 0;
}

static int take_list(struct pcm_run *run UNUSED, const char *value)
{
	event_options_add(&state.options, value, true);
	return 0;
}

static int take_folder(struct pcm_run *run UNUSED, const char *value)
{
	state.options.folder = value;
	return 0;
}

static const struct pcm_flag flags[] = {
	{ .name = "e", .take = take_event },
	{ .name = "el", .take = take_list },
	{ .name = "ep", .take = take_folder },
	{ .name = "tr", .sets = TRANSPOSED },
	{ .name = "ext", .sets = EXTENDED },
	{ .name = "single-header" },
	{ .name = "s", .sets = SEPARATED },
	{ .name = "tab", .sets = TABS },
	{ .name = "json", .sets = JSON | TRANSPOSED },
	{ .name = "json=", .sets = JSON | TRANSPOSED, .take = pcm_take_file },
	{ .name = "out", .take = pcm_take_file },
	{ 0 },
};

const struct pcm_program pcm_raw_program = {
	.name = "pcm-raw",
	.summary = "any events' counts on each CPU and box",
	.help = "  -e EVENT          count this event: a name, or UNIT/config=N[,config1=N][,name=LABEL]/.\n"
		"                    It may be repeated\n"
		"  -el FILE          read events from FILE, one on each line, with ';' after each group\n"
		"  -ep DIR           Intel's event lists (default $" PERFMON_VARIABLE ")\n"
		"  -tr               print a line for each event; this is implied if there are several groups\n"
		"  -ext              with -tr, add a header, and a column for every CPU and box\n"
		"  -single-header    accepted, and changes nothing: the header is always printed once\n"
		"  -s                with -tr, print an empty line after each sample\n"
		"  -tab              separate the cells with tabs (default: commas)\n"
		"  -json, -json=FILE write a JSON object for each event and sample to stdout, or to FILE\n"
		"  -out FILE         write to this file (default: stdout)\n\n"
		"Counts are per interval, which is 1 s by default. The count of a multiplexed event is scaled to\n"
		"the whole interval.\n",
	.flags = flags,
	.default_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
	.release = release,
};
