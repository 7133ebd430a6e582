/* SPDX-License-Identifier: GPL-2.0-only */
/* PCM's "core/fixed,config=N/", whose N is the control register of all of a core's fixed counters. */
#ifndef PCMCTL_EVENTS_CORE_FIXED_H
#define PCMCTL_EVENTS_CORE_FIXED_H

#include "util/text.h"

/*
 * If @word has that form, appends to @events a list of the events that it switches on, in the usual
 * syntax. Otherwise @events stays empty. Returns false, with the reason in @why, if it is wrong.
 */
bool core_fixed_expand(const char *word, struct text *events, struct text *why);

#endif
