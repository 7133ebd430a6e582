// SPDX-License-Identifier: GPL-2.0-only
/* Adds raw events to the session of an emulated program. See box_events.h. */
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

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

bool box_events_are_permitted(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}
