/* SPDX-License-Identifier: GPL-2.0-only */
/* The raw events that the user asks for, on the command line or in event files. */
#ifndef PCMCTL_EVENTS_SELECTION_H
#define PCMCTL_EVENTS_SELECTION_H

#include "choice.h"

#define MAX_CHOICES 512
#define MAX_GROUPS 255
#define MAX_EVENT_LINE 1024
#define MAX_EVENT_FILE (1 << 20)

/**
 * struct event_selection - the chosen events; set up @perfmon, and zero the rest
 * @perfmon: Intel's lists. They are read only if an event is given by name.
 * @choices: The events, in the user's order.
 * @count: How many those are.
 * @groups: The number of groups.
 * @like_pcm: See struct event_options.
 * @dropped: With @like_pcm, a printable line for each event that was dropped, with the reason.
 * @file: While an event file is read, its number. Otherwise 0.
 * @file_start: While an event file is read, the index of its first choice. Otherwise 0.
 */
struct event_selection {
	struct perfmon perfmon;
	struct choice *choices;
	size_t count;
	unsigned int groups;
	bool like_pcm;
	struct text dropped;
	unsigned int file;
	size_t file_start;
};

/* Adds a list of events and {groups}. On failure it returns false, with the reason in @why. */
bool selection_add(struct event_selection *selection, const char *events, struct text *why);
/* Makes a group of the choices from index @first on, if there are any. It fails in the same way. */
bool selection_group(struct event_selection *selection, size_t first, struct text *why);
/* Whether two choices can be on the counters at the same time, if there are enough counters. */
bool choices_agree(const struct choice *one, const struct choice *other);
void selection_release(struct event_selection *selection);

#endif
