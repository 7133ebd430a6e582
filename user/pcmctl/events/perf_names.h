/* SPDX-License-Identifier: GPL-2.0-only */
/* The names, modifiers and terms that perf has for events, beyond those of Intel's lists. */
#ifndef PCMCTL_EVENTS_PERF_NAMES_H
#define PCMCTL_EVENTS_PERF_NAMES_H

#include "event.h"

/* The most counters whose sum one name stands for. */
#define MAX_NAMED_PARTS 2

/*
 * Looks up a name such as "cycles", "r00c0" or "cas_count_read" for the unit of @events[0], and
 * sets the encoding. Returns how many events it has set, whose counts are to be added up, or 0 if
 * the unit has no such name.
 */
size_t perf_name_find(struct event events[MAX_NAMED_PARTS], const char *name);

/* Refuses a word that starts with one of perf's names that cannot be counted here. */
bool perf_check_countable(const char *word, struct text *why);

/* Whether @term is a run of perf's modifiers, such as "u" or "kpp". */
bool perf_is_modifiers(const char *term);
bool perf_take_modifiers(struct event *event, const char *term, struct text *why);
/* Whether @term only says how perf takes samples, as "period=1000" does. */
bool perf_is_sampling_term(const char *term);

#endif
