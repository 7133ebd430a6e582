/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that name raw events, for every subcommand that counts them beside its views. */
#ifndef PCMCTL_SESSION_RAW_EVENTS_H
#define PCMCTL_SESSION_RAW_EVENTS_H

#include "events/options.h"
#include "session_options.h"
#include "util/options.h"
#include "views/raw.h"

/**
 * struct raw_events - the raw events of one command line; it starts zeroed
 * @options: What the command line says about them.
 * @selection: The events, once raw_events_parse() has encoded them.
 * @raw: Their view, once raw_events_add_to() has made it.
 */
struct raw_events {
	struct event_options options;
	struct event_selection selection;
	struct raw_view raw;
};

/* These are above the numbers that a subcommand gives to its own options. */
enum {
	OPTION_EVENTS_FILE = OPTION_FIRST_LONG + 100,
	OPTION_PERFMON,
};

/* clang-format off */
#define RAW_EVENT_OPTIONS                                                 \
	{ "event", required_argument, NULL, 'e' },                      \
	{ "events-file", required_argument, NULL, OPTION_EVENTS_FILE }, \
	{ "perfmon", required_argument, NULL, OPTION_PERFMON }
/* clang-format on */

/* Returns false if @option is not one of RAW_EVENT_OPTIONS. */
bool raw_events_take_option(struct raw_events *events, int option, const char *value);

static inline bool raw_events_given(const struct raw_events *events)
{
	return events->options.argument_count;
}

/* Encodes the events, if any were given. Returns an exit status. */
int raw_events_parse(struct raw_events *events);
/* Makes the view, if there are events, and puts it in @session. @events must outlive that. */
void raw_events_add_to(struct raw_events *events, struct session_options *session, bool sums_only);
void raw_events_release(struct raw_events *events);

#endif
