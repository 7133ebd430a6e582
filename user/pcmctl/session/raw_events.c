// SPDX-License-Identifier: GPL-2.0-only
/* Turns the options that name raw events into a view of a session. See raw_events.h. */
#include "raw_events.h"
#include "util/message.h"

bool raw_events_take_option(struct raw_events *events, int option, const char *value)
{
	if (option == 'e' || option == OPTION_EVENTS_FILE)
		event_options_add(&events->options, value, option == OPTION_EVENTS_FILE);
	else if (option == OPTION_PERFMON)
		events->options.folder = value;
	else
		return false;
	return true;
}

int raw_events_parse(struct raw_events *events)
{
	int status = 0;

	if (raw_events_given(events))
		status = selection_open(&events->selection, &events->options);
	else if (!events->options.folder)
		return 0;
	if (!status && !events->selection.count)
		return fail_usage("name an event, as in '-e INST_RETIRED.ANY'");
	return status;
}

void raw_events_add_to(struct raw_events *events, struct session_options *session, bool sums_only)
{
	if (!events->selection.count)
		return;
	perfmon_release(&events->selection.perfmon);
	raw_view_make(&events->raw, &events->selection, sums_only);
	session->runtime_view = &events->raw.view;
}

void raw_events_release(struct raw_events *events)
{
	raw_view_release(&events->raw);
	selection_release(&events->selection);
	event_options_release(&events->options);
}
