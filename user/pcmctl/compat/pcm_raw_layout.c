// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints pcm-raw's output: each event's count on each CPU or box. The default is one wide line for
 * each sample. With -tr or -json there is a line for each event.
 */
#include <locale.h>
#include <math.h>
#include <x86intrin.h>

#include "cells.h"
#include "pcm_raw_layout.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/parse.h"

/**
 * struct kind - PCM's names for one kind of unit; the table is in the order of PCM's columns
 * @unit: The unit's name in an event.
 * @listed: PCM's name for the unit of an event from Intel's lists, if that is not @unit.
 * @location: The word for one such CPU or box in a heading, as in SKT0CHAN2.
 * @unnamed: The start of the label of an event that has no name, as in IMCEvent0.
 */
static const struct kind {
	const char *unit, *listed, *location, *unnamed;
} kinds[] = {
	{ .unit = "cbo", .listed = "cha", .location = "C", .unnamed = "CBO" },
	{ .unit = "cha", .location = "C", .unnamed = "CBO" },
	{ .unit = "core", .location = "CORE", .unnamed = "Core" },
	{ .unit = "iio", .location = "IIO", .unnamed = "IIO" },
	{ .unit = "imc", .location = "CHAN", .unnamed = "IMC" },
	{ .unit = "qpi", .listed = "xpi", .location = "LINK", .unnamed = "XPI" },
	{ .unit = "upi", .listed = "xpi", .location = "LINK", .unnamed = "XPI" },
};

static const char *const headings[] = { "Date", "Time", "Event", "ms", "InvariantTSC" };

/* A CPU or a box on which events are counted. Its number is the one in PCM's heading. */
struct location {
	const struct kind *kind;
	const struct row *row;
	unsigned int number;
};

static struct {
	struct choice **events; /* in PCM's order */
	size_t event_count;
	const char *cores;
	locale_t locale; /* for -l, or 0 */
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

/* PCM has several names for some units, and prints the one that the event was written with. */
static const char *unit_name(const struct choice *choice)
{
	const struct kind *kind = kind_of(choice);

	if (*choice->written_unit && has_word("cbo cha qpi upi xpi", choice->written_unit))
		return choice->written_unit;
	return kind->listed ?: kind->unit;
}

/* For PCM, the events of all -e flags are one group, and so are those of a file without a ';'. */
static bool in_same_group(const struct choice *a, const struct choice *b)
{
	return a->file == b->file && a->group == b->group;
}

/* PCM goes through a group's units by name, and puts a unit's fixed counters first. */
static int compare_events(const void *left, const void *right)
{
	const struct choice *a = *(struct choice *const *)left, *b = *(struct choice *const *)right;

	if (a->file != b->file)
		return a->file < b->file ? -1 : 1;
	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	if (kind_of(a) != kind_of(b))
		return (int)(kind_of(a) - kind_of(b));
	if (a->events[0].fixed != b->events[0].fixed)
		return a->events[0].fixed ? -1 : 1;
	return (int)(a - b);
}

/* An unnamed event gets its place among the general-purpose events of its unit and group. */
static void label_unnamed(bool transposed)
{
	size_t number = 0;

	for (size_t i = 0; i < state.event_count; i++) {
		struct choice *choice = state.events[i];
		const struct kind *kind = kind_of(choice);

		if (i && (!in_same_group(state.events[i - 1], choice) ||
			  kind_of(state.events[i - 1]) != kind))
			number = 0;
		if (choice->unnamed) {
			free(choice->label);
			choice->label = format_string(
				"%sEvent%zu", transposed ? unit_name(choice) : kind->unnamed,
				number);
		}
		number += choice->unnamed || !choice->events[0].fixed;
	}
}

int pcm_raw_layout_open(struct pcm_run *run, struct event_selection *selection, const char *cores)
{
	state.cores = cores;
	state.event_count = selection->count;
	state.events = allocate(selection->count, sizeof(struct choice *));
	for (size_t i = 0; i < selection->count; i++)
		state.events[i] = &selection->choices[i];
	qsort(state.events, state.event_count, sizeof(struct choice *), compare_events);
	if (!in_same_group(state.events[0], state.events[state.event_count - 1]))
		run->flags |= RAW_TRANSPOSED;
	label_unnamed(run->flags & RAW_TRANSPOSED);
	if (run->flags & RAW_TABS)
		run->delimiter = "\t";
	for (size_t i = 0; i < state.event_count && !(run->flags & RAW_JSON); i++)
		if (strstr(state.events[i]->label, run->delimiter))
			return fail_usage(
				"the name '%s' would be two cells; change it, or use -tab",
				state.events[i]->label);
	if ((run->flags & RAW_LOCALE) && !(run->flags & RAW_JSON)) {
		state.locale = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);
		if (!state.locale)
			return fail(
				"-l: the locale that LC_ALL, LC_NUMERIC or LANG names is not installed");
	}
	state.start_ticks = __rdtsc();
	state.start_ns = monotonic_ns();
	return 0;
}

void pcm_raw_layout_release(void)
{
	if (state.locale)
		freelocale(state.locale);
	free(state.events);
	free(state.locations);
	memset(&state, 0, sizeof(state));
}

static struct location location_of(const struct frame *frame, const struct row *row)
{
	const struct pcmon_node *node =
		row->node ? pcmon_topology_find(frame->topology, row->node) : NULL;

	if (node)
		return (struct location){ find_kind(node->box_type), row, node->index };
	if (!row_is_cpu(row) || (state.cores && !cpu_list_has(state.cores, row_number(row))))
		return (struct location){ 0 };
	return (struct location){ find_kind(core_unit.name), row, row_number(row) };
}

/* Returns the position of the first event of that kind. The columns come in this order. */
static size_t first_event_of(const struct kind *kind)
{
	size_t i = 0;

	while (i < state.event_count && kind_of(state.events[i]) != kind)
		i++;
	return i;
}

static int compare_locations(const void *left, const void *right)
{
	const struct location *a = left, *b = right;

	if (a->kind != b->kind)
		return first_event_of(a->kind) < first_event_of(b->kind) ? -1 : 1;
	/* CPUs go by their numbers alone, and boxes socket by socket. */
	if (a->row->node && a->row->socket != b->row->socket)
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

/* Returns the unit's name in a heading, which is that of its first event. */
static const char *unit_heading(const struct kind *kind)
{
	size_t first = first_event_of(kind);

	return first < state.event_count ? unit_name(state.events[first]) : kind->unit;
}

static void add_key(struct text *text, const struct location *location)
{
	text_printf(text, "%s_SKT%d_%s%u", unit_heading(location->kind), location->row->socket,
		    location->kind->location, location->number);
}

static double count_of(struct pcm_run *run, const struct frame *frame,
		       const struct location *location, const struct choice *choice)
{
	return pcm_per_interval(run, frame, pcm_value(run, frame, location->row, choice->name));
}

/* Adds a whole number. With -l, its digits are grouped as the user's locale says. */
static void add_count(struct text *text, double count)
{
	locale_t before;

	if (!state.locale || isnan(count)) {
		pcm_add_integer(text, count);
		return;
	}
	before = uselocale(state.locale);
	text_printf(text, "%'.0f", count);
	uselocale(before);
}

/* Adds the time that the counts cover, in ticks of a clock that runs at @per_second. */
static void add_elapsed(const struct pcm_run *run, const struct frame *frame, struct text *text,
			double per_second)
{
	double value = frame->totals ? per_second * frame_seconds(frame) : per_second;

	add_count(text, pcm_per_interval(run, frame, value));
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
	for (size_t i = 0; i < state.location_count * state.event_count; i++) {
		const struct location *location = &state.locations[i / state.event_count];
		const struct choice *choice = state.events[i % state.event_count];

		if (kind_of(choice) != location->kind)
			continue;
		text_add(text, delimiter);
		if (line == LOCATIONS)
			text_printf(text, "SKT%d%s%u", location->row->socket,
				    location->kind->location, location->number);
		else if (line == LABELS)
			text_add(text, choice->label);
		else
			add_count(text, count_of(run, frame, location, choice));
	}
	text_printf(text, "%s\n", delimiter);
}

/* Adds the line of -ext's header that names each column's CPU or box. */
static void add_locations_line(const struct pcm_run *run, struct text *text)
{
	for (size_t i = 1; i < ARRAY_SIZE(headings); i++)
		text_add(text, run->delimiter);
	for (size_t i = 0; i < state.location_count; i++) {
		const struct location *location = &state.locations[i];

		/* Only here does PCM put an underscore in a box's heading. */
		text_printf(text, "%sSKT%s%d%s%u", run->delimiter, location->row->node ? "_" : "",
			    location->row->socket, location->kind->location, location->number);
	}
	text_char(text, '\n');
}

static void add_extended_header(const struct pcm_run *run, struct text *text)
{
	if (!(run->flags & RAW_SINGLE_HEADER))
		add_locations_line(run, text);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		text_printf(text, "%s%s", i ? run->delimiter : "", headings[i]);
	for (size_t i = 0; i < state.location_count; i++) {
		text_add(text, run->delimiter);
		if (run->flags & RAW_SINGLE_HEADER)
			add_key(text, &state.locations[i]);
		else
			text_add(text, unit_heading(state.locations[i].kind));
	}
	text_char(text, '\n');
}

static void add_event_line(struct pcm_run *run, const struct frame *frame, struct text *text,
			   const struct choice *choice, double ticks_per_second)
{
	size_t end = state.location_count;

	/* With -ext, other units' columns are empty before the event's own, and absent after. */
	while (end && state.locations[end - 1].kind != kind_of(choice))
		end--;
	pcm_add_date_and_time(text, frame->unix_ns, run->delimiter);
	text_printf(text, "%s%s%s", run->delimiter, choice->label, run->delimiter);
	add_elapsed(run, frame, text, 1000);
	text_add(text, run->delimiter);
	add_elapsed(run, frame, text, ticks_per_second);
	for (size_t i = 0; i < end; i++) {
		bool own = state.locations[i].kind == kind_of(choice);

		if (own || (run->flags & RAW_EXTENDED))
			text_add(text, run->delimiter);
		if (own)
			add_count(text, count_of(run, frame, &state.locations[i], choice));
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

void pcm_raw_render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	double ticks_per_second = (double)(__rdtsc() - state.start_ticks) * NS_PER_S /
				  (double)(monotonic_ns() - state.start_ns);
	bool first = !run->writer.frames;

	if (state.layout != frame->layout)
		find_locations(frame);
	if (!(run->flags & RAW_TRANSPOSED)) {
		for (enum wide_line line = first ? LOCATIONS : COUNTS; line <= COUNTS; line++)
			add_wide_line(run, frame, text, line);
		return;
	}
	if (first && (run->flags & RAW_EXTENDED) && !(run->flags & RAW_JSON))
		add_extended_header(run, text);
	for (size_t i = 0; i < state.event_count; i++) {
		bool last = i + 1 == state.event_count;

		if (run->flags & RAW_JSON) {
			add_event_object(run, frame, text, state.events[i], ticks_per_second);
			continue;
		}
		add_event_line(run, frame, text, state.events[i], ticks_per_second);
		if ((run->flags & RAW_SEPARATED) &&
		    (last || !in_same_group(state.events[i], state.events[i + 1])))
			text_add(text, last ? "==========\n" : "----------\n");
	}
}
