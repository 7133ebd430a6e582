// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the raw view's columns. The module counts uncore events, and raw_provider.c core events.
 */
#include "raw.h"
#include "util/memory.h"

#define HEADING_WIDTH 16
#define HEADING_BREAKS 3

/* Makes a table heading from an event's name, with a line break after a dot and in long lines. */
static char *make_heading(const char *name)
{
	struct text heading = { 0 };
	size_t length = 0, breaks = 0;

	while (*name) {
		size_t word = strcspn(name, "._:,/");

		word += name[word] != '\0';
		if (length && breaks < HEADING_BREAKS &&
		    (length + word > HEADING_WIDTH || name[-1] == '.')) {
			text_char(&heading, '\n');
			length = 0;
			breaks++;
		}
		text_bytes(&heading, name, word);
		length += word;
		name += word;
	}
	text_string(&heading);
	return heading.data;
}

/* Has the module count @event for @column. */
static void request_event(struct column *column, const struct event *event, unsigned int group,
			  struct pcmon_raw_event *request)
{
	*request = (struct pcmon_raw_event){
		.box_type = event->unit->name,
		.config = event->config,
		.filter = event->filter,
		.filter_mask = event->filter_mask,
		.counters = event->counters,
		/* A fixed counter counts all the time, so it needs no group. */
		.group = event->fixed ? 0 : group,
	};
	column->raw = request;
	column->one_box = event->box.chosen;
	column->box_index = event->box.index;
}

/* Makes @sum the sum of a hidden column for each of the choice's events. */
static void add_parts(struct raw_view *raw, const struct choice *choice, struct column *sum,
		      struct pcmon_raw_event *requests)
{
	for (size_t i = 0; i < choice->event_count; i++) {
		/* No name that the user gives can begin with '+'. */
		struct column part = {
			.name = columns_keep(&raw->columns,
					     format_string("+%zu %s", i, choice->name)),
			.hidden = true,
		};

		request_event(&part, &choice->events[i], choice->group, &requests[i]);
		columns_add(&raw->columns, &part);
		column_add_input(sum, part.name);
	}
	sum->derive = derive_sum;
}

static void add_column(struct raw_view *raw, const struct choice *choice,
		       struct pcmon_raw_event *requests, bool sums_only)
{
	const struct event *event = &choice->events[0];
	bool on_boxes = event->unit != &core_unit && !choice->why_uncounted;
	struct column column = { .name = choice->name,
				 .unit = RAW_RATE_UNIT,
				 .total_unit = "events" };

	/* Without the rows of boxes and CPUs, a table has room to give each event a line. */
	if (sums_only) {
		column.sums_only = true;
		column.line = choice->name;
		column.heading = "";
	} else {
		column.section = event->unit->name;
		column.heading = columns_keep(&raw->columns, make_heading(choice->name));
	}
	if (on_boxes && choice->event_count > 1)
		add_parts(raw, choice, &column, requests);
	else if (on_boxes)
		request_event(&column, event, choice->group, requests);
	columns_add(&raw->columns, &column);
}

void raw_view_make(struct raw_view *raw, const struct event_selection *selection, bool sums_only)
{
	*raw = (struct raw_view){
		.view = { .name = "raw", .provider = &raw_provider, .named_by_user = true },
		.selection = selection,
		.requests = allocate(selection->count * MAX_ENCODINGS, sizeof(*raw->requests)),
	};
	for (size_t i = 0; i < selection->count; i++)
		add_column(raw, &selection->choices[i], &raw->requests[i * MAX_ENCODINGS],
			   sums_only);
	raw->view.columns = raw->columns.items;
	raw->view.column_count = raw->columns.count;
}

void raw_view_release(struct raw_view *raw)
{
	columns_release(&raw->columns);
	free(raw->requests);
}
