/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses one event as the user wrote it. */
#ifndef PCMCTL_EVENTS_CHOICE_H
#define PCMCTL_EVENTS_CHOICE_H

#include "selection.h"

/*
 * Fills the events and the label of @choice, which starts zeroed, and overwrites @word. The caller
 * frees the label, even after a failure. @selection supplies the lists and any inherited filter.
 */
bool choice_parse(struct event_selection *selection, struct choice *choice, char *word,
		  struct text *why);

#endif
