// SPDX-License-Identifier: GPL-2.0-only
/* Ranks the names in Intel's lists by how close they are to a misspelt one. */
#include <ctype.h>

#include "nearest.h"
#include "perfmon.h"

#define MATCHES 3
#define MAX_LETTERS 128

static size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Returns the Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *typed, const char *name)
{
	size_t length = strnlen(typed, MAX_LETTERS), costs[MAX_LETTERS + 1];

	for (size_t i = 0; i <= length; i++)
		costs[i] = i;
	for (; *name; name++) {
		size_t diagonal = costs[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t replaced = diagonal + (toupper((unsigned char)typed[i - 1]) !=
						      toupper((unsigned char)*name));

			diagonal = costs[i];
			costs[i] = min_size(replaced, min_size(costs[i], costs[i - 1]) + 1);
		}
	}
	return costs[length];
}

/*
 * Returns a score that is lower for a closer name, or SIZE_MAX if the name is too different. A name
 * that contains all of @typed ranks just after the names that are two edits away.
 */
static size_t score(const char *typed, const char *name)
{
	size_t distance = edit_distance(typed, name);

	if (distance > 2 && strcasestr(name, typed))
		return (size_t)2 * MAX_LETTERS + min_size(distance, MAX_LETTERS - 1);
	return distance > strlen(typed) / 2 ? SIZE_MAX : distance * MAX_LETTERS;
}

void perfmon_add_nearest(const struct perfmon *perfmon, const char *name, struct text *why)
{
	struct {
		const char *name;
		size_t score;
	} best[MATCHES + 1];
	size_t count = 0;

	for (size_t i = 0; i < perfmon->event_count; i++) {
		const struct listed_event *event = &perfmon->events[i];
		size_t own = score(name, event->name), position = count;

		/* A hybrid CPU lists a name once for each kind of core. Take only the first. */
		if (own == SIZE_MAX || (count == MATCHES && own >= best[count - 1].score) ||
		    perfmon_find(perfmon, event->name, NULL) != event)
			continue;
		for (; position && own < best[position - 1].score; position--)
			best[position] = best[position - 1];
		best[position].name = event->name;
		best[position].score = own;
		count = min_size(count + 1, MATCHES);
	}
	for (size_t i = 0; i < count; i++)
		text_printf(why, "%s%s", i ? ", " : "; the nearest: ", best[i].name);
}
