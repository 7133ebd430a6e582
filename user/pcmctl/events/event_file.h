/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the events that a file names into a selection. */
#ifndef PCMCTL_EVENTS_EVENT_FILE_H
#define PCMCTL_EVENTS_EVENT_FILE_H

#include "selection.h"

/* Adds the events of a file that is in memory. On failure, @why gets "NAME:LINE: reason". */
bool selection_parse_file(struct event_selection *selection, const char *name, const char *bytes,
			  size_t size, struct text *why);

#endif
