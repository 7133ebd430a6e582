// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses the two ways to write an event, NAME[:TERM...] and UNIT/TERM[,TERM...][/MODIFIERS], and
 * checks that the events of a group can be counted together.
 */
#include <ctype.h>
#include <strings.h>

#include "nearest.h"
#include "selection.h"
#include "util/memory.h"
#include "util/utf8.h"
#include "words.h"

static const struct {
	const char *name, *pmu;
} core_kinds[] = {
	{ .name = "cpu_core", .pmu = "cpu_core" },
	{ .name = "cpu_atom", .pmu = "cpu_atom" },
	{ .name = "atom", .pmu = "cpu_atom" },
	{ .name = "cpu_lowpower", .pmu = "cpu_lowpower" },
};

static void add_lower_case(struct text *text, const char *word)
{
	for (; *word; word++)
		if (isgraph((unsigned char)*word))
			text_char(text, (char)tolower((unsigned char)*word));
}

static bool take_label(struct choice *choice, char *value, struct text *why)
{
	/* A spreadsheet would take such a heading for a formula. */
	if (!*value || strchr("=+-@", *value))
		return refuse(why, "a name cannot be empty, or begin with =, +, - or @");
	free(choice->label);
	choice->label = printable_copy(value);
	return true;
}

/*
 * Applies @terms to each of the choice's events, and appends them to @label in lower case and
 * without spaces.
 */
static bool take_terms(struct choice *choice, char *terms, char separator, struct text *label,
		       struct text *why)
{
	bool good = true;

	while (good && terms) {
		char *term = trim(strsep(&terms, (char[]){ separator, '\0' }));
		const char *after = strncasecmp(term, "name", 4) ? "" : term + 4;

		if (after[strspn(after, " ")] == '=') {
			good = take_label(choice, trim(strchr(term, '=') + 1), why);
			continue;
		}
		if (*term && label->data[label->length - 1] != '/')
			text_char(label, separator);
		add_lower_case(label, term);
		for (size_t i = 0; good && *term && i < choice->event_count; i++) {
			char *copy = format_string("%s", term);

			good = event_take_term(&choice->events[i], copy, why);
			free(copy);
		}
	}
	return good;
}

/*
 * Gives @event the filter of the first event of the same unit in the current group. A group is
 * numbered only when it ends, so the current group's choices are those without a number.
 */
static void inherit_filter(const struct event_selection *selection, struct event *event)
{
	for (size_t i = selection->file_start; i < selection->count; i++) {
		const struct choice *choice = &selection->choices[i];

		if (!choice->group && choice->events[0].unit == event->unit) {
			event_inherit_filter(event, &choice->events[0]);
			return;
		}
	}
}

/* Parses an event that is written as UNIT/TERMS/MODIFIERS. */
static bool take_fields(const struct event_selection *selection, struct choice *choice, char *rest,
			struct text *label, struct text *why)
{
	const struct cpu_id *cpu = &selection->perfmon.cpu;
	const char *unit = trim(strsep(&rest, "/"));
	char *terms = strsep(&rest, "/");
	struct event *event = &choice->events[choice->event_count++];

	event->unit = unit_find(cpu, unit);
	for (size_t i = 0; i < ARRAY_SIZE(core_kinds); i++)
		if (strcasecmp(core_kinds[i].name, unit) == 0)
			*event = (struct event){ .unit = &core_unit, .pmu = core_kinds[i].pmu };
	if (!event->unit) {
		unit_explain_missing(cpu, unit, why);
		return false;
	}
	if (!cpu->intel)
		return refuse(why, "these fields are those of Intel's CPUs, and this is not one");
	text_printf(label, "%s/", event->pmu ?: event->unit->name);
	if (!take_terms(choice, terms, ',', label, why))
		return false;
	text_char(label, '/');
	if (!take_terms(choice, rest, ':', label, why))
		return false;
	choice->unnamed = !choice->label;
	if (selection->shares_filters)
		inherit_filter(selection, event);
	return event_finish(event, NULL, why);
}

/*
 * Finds the listed event that @word starts with, and sets @terms to the rest. Some of Intel's names
 * contain colons, so the longest name that is listed is taken.
 */
static const struct listed_event *find_longest(const struct perfmon *perfmon, char *word,
					       char **terms)
{
	char *name = format_string("%s", word), *colon;
	const struct listed_event *listed;

	*terms = NULL;
	while (!(listed = perfmon_find(perfmon, name, NULL)) && (colon = strrchr(name, ':'))) {
		*terms = word + (colon - name) + 1;
		*colon = '\0';
		trim(name);
	}
	free(name);
	return listed;
}

/* Parses an event that is written as a name from Intel's lists, with optional terms. */
static bool take_name(struct perfmon *perfmon, struct choice *choice, char *word,
		      struct text *label, struct text *why)
{
	const struct listed_event *listed = NULL, *found[MAX_CORE_KINDS];
	size_t count = 0;
	char *terms = NULL;

	for (enum perfmon_stage stage = 0; stage < PERFMON_STAGES && !listed; stage++) {
		if (!perfmon_load(perfmon, stage, why))
			return false;
		listed = find_longest(perfmon, word, &terms);
	}
	if (!listed) {
		refuse(why, "this CPU has no such event");
		perfmon_add_nearest(perfmon, trim(strsep(&word, ":")), why);
		return false;
	}
	text_add(label, listed->name);
	for (; listed && count < MAX_CORE_KINDS;
	     listed = perfmon_find(perfmon, listed->name, listed)) {
		if (count && (!listed->pmu || listed->pmu == found[count - 1]->pmu))
			continue;
		if (!event_from_list(&choice->events[count], listed, &perfmon->cpu, why))
			return false;
		found[count++] = listed;
	}
	choice->event_count = count;
	if (!take_terms(choice, terms, ':', label, why))
		return false;
	for (size_t i = 0; i < count; i++)
		if (!event_finish(&choice->events[i], found[i], why))
			return false;
	return true;
}

static bool has_name(const struct event_selection *selection, const char *name)
{
	for (size_t i = 0; i < selection->count; i++)
		if (strcmp(selection->choices[i].name, name) == 0)
			return true;
	return false;
}

/* Adds @choice to the selection, and gives it a unique name. */
static void append(struct event_selection *selection, struct choice *choice)
{
	unsigned int times = 1;

	for (size_t i = 0; i < selection->count; i++)
		times += strcmp(selection->choices[i].label, choice->label) == 0;
	choice->name = format_string("%s", choice->label);
	while (has_name(selection, choice->name)) {
		free(choice->name);
		choice->name = format_string("%s#%u", choice->label, times++);
	}
	selection->choices = reallocate(selection->choices, selection->count + 1, sizeof(*choice));
	selection->choices[selection->count++] = *choice;
}

static bool add_one(struct event_selection *selection, char *word, struct text *why)
{
	struct text label = { 0 };
	struct choice choice = { 0 };
	size_t start = why->length;
	bool good;

	text_printf(why, "%.*s: ", (int)utf8_fit_bytes(word, 200), word);
	if (selection->count == MAX_CHOICES)
		good = refuse(why, "that is more than %d events", MAX_CHOICES);
	else if (strchr(word, '/'))
		good = take_fields(selection, &choice, word, &label, why);
	else
		good = take_name(&selection->perfmon, &choice, word, &label, why);
	if (good) {
		why->length = start;
		if (!choice.label)
			choice.label = printable_copy(text_string(&label));
		append(selection, &choice);
	} else {
		free(choice.label);
	}
	text_free(&label);
	return good;
}

/* Cuts the next event off a list. A comma between a pair of slashes separates terms, not events. */
static char *next_event(char **rest)
{
	char *start = *rest, *end = start;
	bool inside = false;

	for (; *end && (inside || *end != ','); end++)
		inside ^= *end == '/';
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return trim(start);
}

bool selection_add(struct event_selection *selection, const char *events, struct text *why)
{
	char *copy = format_string("%s", events), *rest = copy;
	bool good = true;

	while (good && rest) {
		char *word = next_event(&rest);

		good = !*word || add_one(selection, word, why);
	}
	free(copy);
	return good;
}

/* Checks that two choices can be on the counters at the same time. */
static bool check_pair(const struct choice *one, const struct choice *other, struct text *why)
{
	for (size_t i = 0; i < one->event_count * other->event_count; i++) {
		const struct event *a = &one->events[i % one->event_count];
		const struct event *b = &other->events[i / one->event_count];

		if (a->unit != b->unit || (a->pmu && b->pmu && strcmp(a->pmu, b->pmu) != 0))
			continue;
		if (a->alone && !b->fixed)
			return refuse(why, "%s must be counted alone, so not in a group with %s",
				      one->label, other->label);
		if ((a->filter ^ b->filter) & a->filter_mask & b->filter_mask)
			return refuse(
				why,
				"%s and %s need different values in a box's one filter, so they cannot be in one group",
				one->label, other->label);
	}
	return true;
}

bool selection_group(struct event_selection *selection, size_t first, struct text *why)
{
	if (first == selection->count)
		return true;
	if (selection->groups == MAX_GROUPS)
		return refuse(why, "that is more than %d groups", MAX_GROUPS);
	selection->groups++;
	for (size_t i = first; i < selection->count; i++) {
		selection->choices[i].group = selection->groups;
		for (size_t k = first; k < selection->count; k++)
			if (k != i &&
			    !check_pair(&selection->choices[i], &selection->choices[k], why))
				return false;
	}
	return true;
}

void selection_release(struct event_selection *selection)
{
	for (size_t i = 0; i < selection->count; i++) {
		free(selection->choices[i].label);
		free(selection->choices[i].name);
	}
	free(selection->choices);
	perfmon_release(&selection->perfmon);
}
