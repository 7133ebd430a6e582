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
 * struct kind - PCM's names for one kind of unit
 * @unit: The unit's name in an event.
 * @listed: PCM's name for the unit of an event from Intel's lists, if that is not @unit.
 * @location: The word for one such CPU or box in the header of -ext, as in SKT_0CHAN2.
 * @wide: That word in the header of the wide layout, if it differs.
 * @json: That word in a key of JSON, if it differs.
 * @unnamed: The start of the label of an event that has no name, as in IMCEvent0.
 * @fixed: The label of the box's fixed counter.
 * @one_clock: That counter has one column for a socket, and with -tr it ignores its name.
 */
static const struct kind {
	const char *unit, *listed, *location, *wide, *json, *unnamed, *fixed;
	bool one_clock;
} kinds[] = {
	{ .unit = "cbo", .listed = "cha", .location = "C", .unnamed = "CBO" },
	{ .unit = "cha", .location = "C", .unnamed = "CBO" },
	{ .unit = "core", .location = "CORE", .unnamed = "Core" },
	{ .unit = "cxlcm", .location = "CXLCM", .unnamed = "CXLCM" },
	{ .unit = "cxldp", .location = "CXLDP", .unnamed = "CXLDP" },
	{ .unit = "ha", .location = "HA", .unnamed = "HA" },
	{ .unit = "iio", .location = "IIO", .unnamed = "IIO" },
	{ .unit = "imc",
	  .location = "CHAN",
	  .json = "DRAMClocks",
	  .unnamed = "IMC",
	  .fixed = "DRAMClocks" },
	{ .unit = "irp", .location = "IRP", .unnamed = "IRP" },
	{ .unit = "m2m", .location = "MC", .unnamed = "M2M" },
	{ .unit = "m3upi", .location = "LINK", .unnamed = "M3UPI" },
	{ .unit = "mdf", .location = "MDF", .unnamed = "MDF" },
	{ .unit = "pcu", .location = "P", .json = "", .unnamed = "PCU" },
	{ .unit = "qpi", .listed = "xpi", .location = "LINK", .unnamed = "XPI" },
	{ .unit = "ubox",
	  .location = "",
	  .wide = "U",
	  .json = "UncoreClocks",
	  .unnamed = "UBOX",
	  .fixed = "UncoreClocks",
	  .one_clock = true },
	{ .unit = "upi", .listed = "xpi", .location = "LINK", .unnamed = "XPI" },
};

static const char *const headings[] = { "Date", "Time", "Event", "ms", "InvariantTSC" };

/* A CPU or a box on which events are counted. Its number is the one in PCM's heading. */
struct location {
	const char *unit;
	const struct row *row;
	unsigned int number;
};

static struct {
	struct pcm_event *events; /* in PCM's order */
	size_t event_count;
	const char *cores;
	locale_t locale; /* for -l, or 0 */
	uint64_t start_ticks, start_ns;
	struct location *locations;
	size_t location_count;
	uint64_t layout; /* the layout of the frame that the locations point into */
} state;

/* PCM writes the unit's own name everywhere for a unit that has no words of its own. */
static struct kind find_kind(const char *unit)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (strcmp(kinds[i].unit, unit) == 0)
			return kinds[i];
	return (struct kind){ .unit = unit, .location = unit, .unnamed = unit };
}

static struct kind kind_of(const struct choice *choice)
{
	return find_kind(choice->events[0].unit->name);
}

static bool is_of_unit(const struct choice *choice, const char *unit)
{
	return strcmp(choice->events[0].unit->name, unit) == 0;
}

/* Whether it is a box's fixed counter, written as in PCM and not by Intel's name. */
static bool is_box_clock(const struct choice *choice)
{
	return choice->events[0].fixed && *choice->written_unit && kind_of(choice).fixed;
}

/* PCM has several names for some units, and prints the one that the event was written with. */
static const char *unit_name(const struct choice *choice)
{
	struct kind kind = kind_of(choice);

	if (*choice->written_unit && has_word("cbo cha qpi upi xpi", choice->written_unit))
		return choice->written_unit;
	return kind.listed ?: kind.unit;
}

static bool in_same_group(size_t one, size_t other)
{
	return !pcm_event_compare_groups(&state.events[one], &state.events[other]);
}

/* PCM goes through a group's units by name, and puts a unit's fixed counters first. */
static int compare_events(const void *left, const void *right)
{
	const struct pcm_event *one = left, *other = right;
	const struct choice *a = one->choice, *b = other->choice;
	int order = pcm_event_compare_groups(one, other) ?: strcmp(unit_name(a), unit_name(b));

	if (order)
		return order;
	if (a->events[0].fixed != b->events[0].fixed)
		return a->events[0].fixed ? -1 : 1;
	return (int)(a - b);
}

static char *label_box_clock(const struct choice *choice, bool transposed)
{
	struct kind kind = kind_of(choice);

	if (choice->unnamed || (transposed && kind.one_clock))
		return format_string("%s", kind.fixed);
	return format_string("%s%s", transposed ? "" : kind.fixed, choice->label);
}

/* An unnamed event gets its place among the general-purpose events of its unit and group. */
static void label_events(bool transposed)
{
	size_t number = 0;

	for (size_t i = 0; i < state.event_count; i++) {
		struct choice *choice = state.events[i].choice;
		char *label = NULL;

		if (i && (!in_same_group(i - 1, i) ||
			  strcmp(unit_name(state.events[i - 1].choice), unit_name(choice)) != 0))
			number = 0;
		if (is_box_clock(choice))
			label = label_box_clock(choice, transposed);
		else if (choice->unnamed)
			label = format_string(
				"%sEvent%zu",
				transposed ? unit_name(choice) : kind_of(choice).unnamed, number++);
		else
			number += !choice->events[0].fixed;
		if (label) {
			free(choice->label);
			choice->label = label;
		}
	}
}

int pcm_raw_layout_open(struct pcm_run *run, struct pcm_event *events, size_t count,
			const char *cores)
{
	state.cores = cores;
	state.events = events;
	state.event_count = count;
	qsort(events, count, sizeof(*events), compare_events);
	if (!in_same_group(0, count - 1))
		run->flags |= RAW_TRANSPOSED;
	label_events(run->flags & RAW_TRANSPOSED);
	if (run->flags & RAW_TABS)
		run->delimiter = "\t";
	for (size_t i = 0; i < state.event_count && !(run->flags & RAW_JSON); i++)
		if (strstr(events[i].choice->label, run->delimiter))
			return fail_usage(
				"the name '%s' would be two cells; change it, or use -tab",
				events[i].choice->label);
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
	free(state.locations);
	memset(&state, 0, sizeof(state));
}

static struct location location_of(const struct frame *frame, const struct row *row)
{
	const struct pcmon_node *node =
		row->node ? pcmon_topology_find(frame->topology, row->node) : NULL;

	if (node)
		return (struct location){ node->box_type, row, node->index };
	if (!row_is_cpu(row) || (state.cores && !cpu_list_has(state.cores, row_number(row))))
		return (struct location){ 0 };
	return (struct location){ core_unit.name, row, row_number(row) };
}

/* Returns the position of the first event of that unit. The columns come in this order. */
static size_t first_event_of(const char *unit)
{
	size_t i = 0;

	while (i < state.event_count && !is_of_unit(state.events[i].choice, unit))
		i++;
	return i;
}

static int compare_locations(const void *left, const void *right)
{
	const struct location *a = left, *b = right;

	if (strcmp(a->unit, b->unit) != 0)
		return first_event_of(a->unit) < first_event_of(b->unit) ? -1 : 1;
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

		if (location.unit && first_event_of(location.unit) < state.event_count)
			state.locations[state.location_count++] = location;
	}
	qsort(state.locations, state.location_count, sizeof(*state.locations), compare_locations);
}

static const struct choice *first_event_at(const struct location *location)
{
	return state.events[first_event_of(location->unit)].choice;
}

/* The unit's name in a heading is that of its first event. */
static void add_key(struct text *text, const struct location *location, const char *word)
{
	text_printf(text, "%s_SKT%d_%s%u", unit_name(first_event_at(location)),
		    location->row->socket, word, location->number);
}

/* In PCM's JSON, the name of a group's fixed counter is in the keys of all events of its unit. */
static const char *json_word(const struct pcm_event *event)
{
	struct kind kind = kind_of(event->choice);

	for (const struct pcm_event *other = state.events; other <= event; other++)
		if (!pcm_event_compare_groups(other, event) &&
		    is_of_unit(other->choice, kind.unit) && is_box_clock(other->choice))
			return other->choice->label;
	return kind.json ?: kind.location;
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
		const struct choice *choice = state.events[i % state.event_count].choice;
		struct kind kind = kind_of(choice);
		bool of_socket = kind.one_clock && is_box_clock(choice);

		if (!is_of_unit(choice, location->unit) || (of_socket && location->number))
			continue;
		text_add(text, delimiter);
		if (line == LOCATIONS && of_socket)
			text_printf(text, "SKT%d", location->row->socket);
		else if (line == LOCATIONS)
			text_printf(text, "SKT%d%s%u", location->row->socket,
				    kind.wide ?: kind.location, location->number);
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
		/* Only here does PCM put an underscore in the heading of a box's events. */
		bool spaced = location->row->node && !is_box_clock(first_event_at(location));

		text_printf(text, "%sSKT%s%d%s%u", run->delimiter, spaced ? "_" : "",
			    location->row->socket, find_kind(location->unit).location,
			    location->number);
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
		const struct location *location = &state.locations[i];

		text_add(text, run->delimiter);
		if (run->flags & RAW_SINGLE_HEADER)
			add_key(text, location, find_kind(location->unit).location);
		else
			text_add(text, unit_name(first_event_at(location)));
	}
	text_char(text, '\n');
}

static void add_event_line(struct pcm_run *run, const struct frame *frame, struct text *text,
			   const struct choice *choice, double ticks_per_second)
{
	size_t end = state.location_count, first = first_event_of(choice->events[0].unit->name);

	/* With -ext, other units' columns are empty before the event's own, and absent after. */
	while (end && first_event_of(state.locations[end - 1].unit) > first)
		end--;
	pcm_add_date_and_time(text, frame->unix_ns, run->delimiter);
	text_printf(text, "%s%s%s", run->delimiter, choice->label, run->delimiter);
	add_elapsed(run, frame, text, 1000);
	text_add(text, run->delimiter);
	add_elapsed(run, frame, text, ticks_per_second);
	for (size_t i = 0; i < end; i++) {
		bool own = is_of_unit(choice, state.locations[i].unit);

		if (own || (run->flags & RAW_EXTENDED))
			text_add(text, run->delimiter);
		if (own)
			add_count(text, count_of(run, frame, &state.locations[i], choice));
	}
	text_char(text, '\n');
}

static void add_event_object(struct pcm_run *run, const struct frame *frame, struct text *text,
			     const struct pcm_event *event, double ticks_per_second)
{
	const struct choice *choice = event->choice;
	const char *word = json_word(event);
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

		if (!is_of_unit(choice, state.locations[i].unit))
			continue;
		count = count_of(run, frame, &state.locations[i], choice);
		scratch.length = 0;
		add_key(&scratch, &state.locations[i], word);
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
			add_event_object(run, frame, text, &state.events[i], ticks_per_second);
			continue;
		}
		add_event_line(run, frame, text, state.events[i].choice, ticks_per_second);
		if ((run->flags & RAW_SEPARATED) && (last || !in_same_group(i, i + 1)))
			text_add(text, last ? "==========\n" : "----------\n");
	}
}
