/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that a user asks for, in words or in files. */
#ifndef PCMCTL_EVENTS_SELECTION_H
#define PCMCTL_EVENTS_SELECTION_H

#include "event.h"

#define MAX_CHOICES 512
#define MAX_GROUPS 255
#define MAX_CORE_KINDS 3
#define MAX_EVENT_LINE 1024
#define MAX_EVENT_FILE (1 << 20)

struct choice {
	char *label; /* Intel's name with any modifiers, or its name=, or else its fields */
	char *name; /* unique: a label that comes again gains "#2", "#3" and so on */
	bool unnamed; /* the label is its fields */
	unsigned int group; /* from 1; 0 if it takes its turns alone */
	struct event events[MAX_CORE_KINDS]; /* several only for a name on a hybrid CPU */
	size_t event_count;
};

/* Set up @perfmon and zero the rest. Only a name makes it read Intel's lists. */
struct event_selection {
	struct perfmon perfmon;
	struct choice *choices;
	size_t count;
	unsigned int groups;
	bool shares_filters; /* see struct event_options */
	size_t file_start; /* the first choice of the event file that is being read, or else 0 */
};

/* Each returns false with the reason in @why. Events have commas between them. */
bool selection_add(struct event_selection *selection, const char *events, struct text *why);
/* Makes a group of the choices from @first on, if there are any. */
bool selection_group(struct event_selection *selection, size_t first, struct text *why);
void selection_release(struct event_selection *selection);

#endif
