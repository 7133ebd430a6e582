// SPDX-License-Identifier: GPL-2.0-only
/* Adds raw events to the session of an emulated program. See box_events.h. */
#include "box_events.h"
#include "views/raw.h"

void box_events_request(struct box_events *events, struct pcm_run *run, const char *name,
			const struct pcmon_raw_event *event)
{
	size_t index = events->view.column_count++;

	events->requests[index] = *event;
	events->columns[index] = (struct column){
		.name = name,
		.unit = RAW_RATE_UNIT,
		.total_unit = "events",
		.raw = &events->requests[index],
	};
	events->view.name = "raw";
	events->view.columns = events->columns;
	run->loop.session.runtime_view = &events->view;
	text_add_item(&run->metrics, ",", name);
}
