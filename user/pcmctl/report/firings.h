/* SPDX-License-Identifier: GPL-2.0-only */
/* What a report says of a trigger's firings, and of the time that was left out between them. */
#ifndef PCMCTL_REPORT_FIRINGS_H
#define PCMCTL_REPORT_FIRINGS_H

#include "stats.h"

/* Returns the firings within the reported samples. The times belong to the recording. */
struct firings reported_firings(const struct stats *stats);
/* Appends the trigger and when it fired. */
void text_firings(struct text *text, const struct stats *stats);
/* Adds the array @key to an open JSON object: the firings, in seconds since the start. */
void firings_put_json(struct text *text, const char *key, const struct stats *stats);
/* Appends the length of the samples, such as "2 s" or "600 ms, in 3 parts spread over 9 s". */
void text_recorded_time(struct text *text, const struct stats *stats);

#endif
