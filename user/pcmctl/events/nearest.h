/* SPDX-License-Identifier: GPL-2.0-only */
/* Suggests listed events for a misspelt name. */
#ifndef PCMCTL_EVENTS_NEAREST_H
#define PCMCTL_EVENTS_NEAREST_H

#include "perfmon.h"

/* Appends "; the nearest: A, B, C" to @why, unless no name is close. */
void perfmon_add_nearest(const struct perfmon *perfmon, const char *name, struct text *why);

#endif
