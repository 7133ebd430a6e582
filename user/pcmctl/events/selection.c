// SPDX-License-Identifier: GPL-2.0-only
/*
 * Splits a list into events and {groups}, and checks that the events of a group can be counted
 * together.
 */
#include <stdio.h>

#include "core_fixed.h"
#include "selection.h"
#include "util/memory.h"
#include "util/utf8.h"
#include "words.h"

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

static void drop(struct event_selection *selection, const char *why)
{
	char *line = printable_copy(why);

	text_printf(&selection->dropped, "%s\n", line);
	free(line);
}

static bool add_choice(struct event_selection *selection, char *word, struct text *why)
{
	struct choice_context context = { .perfmon = &selection->perfmon,
					  .like_pcm = selection->like_pcm };
	struct choice choice = { .file = selection->file };

	if (selection->count == MAX_CHOICES)
		return refuse(why, "that is more than %d events", MAX_CHOICES);
	if (selection->like_pcm && selection->count) {
		context.earlier = selection->choices + selection->file_start;
		context.earlier_count = selection->count - selection->file_start;
	}
	if (!choice_parse(&context, &choice, word, why)) {
		free(choice.label);
		if (!selection->like_pcm || !choice.unknown)
			return false;
		drop(selection, text_string(why));
		return true;
	}
	append(selection, &choice);
	return true;
}

/* Finds the first of @stops that is not between a pair of slashes, or else the end. */
static char *find_between_events(char *at, const char *stops)
{
	char wanted[8];

	snprintf(wanted, sizeof(wanted), "/%s", stops);
	while (*(at = find_unquoted(at, wanted)) == '/') {
		at = find_unquoted(at + 1, "/");
		at += *at == '/';
	}
	return at;
}

/* Cuts the next event off a list. A comma between a pair of slashes separates terms, not events. */
static char *next_event(char **rest)
{
	char *start = *rest, *end = find_between_events(start, ",");

	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return trim(start);
}

/* Adds one event, or the several that PCM's "core/fixed" stands for. */
static bool add_one(struct event_selection *selection, char *word, struct text *why)
{
	struct text fixed = { 0 };
	size_t start = why->length;
	bool good;

	text_printf(why, "%.*s: ", (int)utf8_fit_bytes(word, 200), word);
	if (*find_between_events(word, "{}"))
		return refuse(why, "write a group as {EVENT,EVENT}, with no group inside it");
	good = core_fixed_expand(word, &fixed, why);
	if (good && !fixed.length)
		good = add_choice(selection, word, why);
	for (char *rest = (char *)text_string(&fixed); good && rest && *rest;)
		good = add_choice(selection, next_event(&rest), why);
	if (good)
		why->length = start;
	text_free(&fixed);
	return good;
}

/* Adds the group that follows a '{', and advances @rest past it and its modifiers. */
static bool add_group(struct event_selection *selection, char **rest, struct text *why)
{
	char *members = *rest, *end = find_between_events(members, "}"), *modifiers;
	size_t first = selection->count;
	bool good = true;

	if (!*end)
		return refuse(why, "{%.*s: the group needs a '}' on the same line",
			      (int)utf8_fit_bytes(members, 200), members);
	*end = '\0';
	*rest = end + 1;
	modifiers = next_event(rest);
	if (*modifiers && *modifiers != ':')
		return refuse(why, "a comma or :MODIFIERS must follow a group, not '%.*s'",
			      (int)utf8_fit_bytes(modifiers, 200), modifiers);
	while (good && members) {
		const char *member = next_event(&members);
		char *word = format_string("%s%s", member, modifiers);

		good = !*member || add_one(selection, word, why);
		free(word);
	}
	if (good && first == selection->count)
		return refuse(why, "a group needs an event between its braces");
	return good && selection_group(selection, first, why);
}

bool selection_add(struct event_selection *selection, const char *events, struct text *why)
{
	char *copy = format_string("%s", events), *rest = copy;
	bool good = true;

	while (good && rest) {
		char *word;

		rest = trim(rest);
		if (*rest == '{') {
			rest++;
			good = add_group(selection, &rest, why);
			continue;
		}
		word = next_event(&rest);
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
		if (a->box.chosen && b->box.chosen && a->box.index != b->box.index)
			continue;
		if (a->alone && b->source != SOURCE_SOFTWARE && !b->fixed)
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

bool choices_agree(const struct choice *one, const struct choice *other)
{
	struct text why = { 0 };
	bool agree = check_pair(one, other, &why) && check_pair(other, one, &why);

	text_free(&why);
	return agree;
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
		for (size_t k = first; !selection->like_pcm && k < selection->count; k++)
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
		free(selection->choices[i].why_uncounted);
	}
	text_free(&selection->dropped);
	free(selection->choices);
	perfmon_release(&selection->perfmon);
}
