/* SPDX-License-Identifier: GPL-2.0-only */
/* The raw events that the user asks for, on the command line or in event files. */
#ifndef PCMCTL_EVENTS_SELECTION_H
#define PCMCTL_EVENTS_SELECTION_H

#include "event.h"

#define MAX_CHOICES 512
#define MAX_GROUPS 255
#define MAX_ENCODINGS 3
#define MAX_EVENT_LINE 1024
#define MAX_EVENT_FILE (1 << 20)

/**
 * struct choice - one event as the user wrote it, which becomes one column
 * @label: The value of its name= term, or else Intel's name with any modifiers, or else its fields.
 * @name: The label, made unique: a repeated label gains "#2", "#3" and so on.
 * @written_unit: The unit as it was written before a slash, if it was and is short. Otherwise empty.
 * @unnamed: The label is made from its fields.
 * @group: The number of its group, from 1. It is 0 if the event is scheduled on its own.
 * @file: 0 if it is from the command line. Otherwise a number that rises with each event file.
 * @events: Its encodings. A hybrid CPU has one for each kind of core. Several on a box are added up.
 * @event_count: How many those are.
 */
struct choice {
	char *label;
	char *name;
	char written_unit[8];
	bool unnamed;
	unsigned int group;
	unsigned int file;
	struct event events[MAX_ENCODINGS];
	size_t event_count;
};

/**
 * struct event_selection - the chosen events; set up @perfmon, and zero the rest
 * @perfmon: Intel's lists. They are read only if an event is given by name.
 * @choices: The events, in the user's order.
 * @count: How many those are.
 * @groups: The number of groups.
 * @shares_filters: See struct event_options.
 * @file: While an event file is read, its number. Otherwise 0.
 * @file_start: While an event file is read, the index of its first choice. Otherwise 0.
 */
struct event_selection {
	struct perfmon perfmon;
	struct choice *choices;
	size_t count;
	unsigned int groups;
	bool shares_filters;
	unsigned int file;
	size_t file_start;
};

/* Adds a list of events and {groups}. On failure it returns false, with the reason in @why. */
bool selection_add(struct event_selection *selection, const char *events, struct text *why);
/* Makes a group of the choices from index @first on, if there are any. It fails in the same way. */
bool selection_group(struct event_selection *selection, size_t first, struct text *why);
void selection_release(struct event_selection *selection);

#endif
