// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the boxes that Linux offers but does not get to count, by their clocks. */
#include "channels.h"
#include "open.h"
#include "util.h"

#define WATCH_NS (20 * NS_IN_US)

/* Returns 1 if the channel's clock runs, 0 if it stands still, or an error. -EINVAL means no answer. */
static int is_ticking(const struct perf_box *box)
{
	struct perf_group_request request = perf_clock_request(box);
	struct event_group_reading reading;
	struct event_group group = { 0 };
	int result;

	request.pinned = true;
	result = perf_start_group(box, &request, &group);
	if (result)
		return result;
	perf_sleep(WATCH_NS);
	result = -EINVAL;
	if (!event_group_read(&group, &reading) && reading.running_ns)
		result = reading.values[0] > 0;
	event_group_close(&group);
	return result;
}

static bool are_alike(const struct perf_box *box, const struct perf_box *other)
{
	return box->socket == other->socket && box->type == other->type;
}

/*
 * Before 6.11, Linux keeps a channel's address as an unsigned offset from that of the channel which the
 * firmware lists first. Channels below that one then count nothing, and the lowest is always among them.
 * So the sign of this fault is that the first channel's clock stands still while another one's runs.
 */
int perf_channels_check(struct perf_box *channel)
{
	bool first_is_still = false;
	struct perf_box *box;
	int ticking = 0;

	if (channel->checked || channel->defect || !channel->type->clock)
		return 0;
	STAILQ_FOREACH(box, &perf_machine.boxes, list) {
		if (!are_alike(box, channel))
			continue;
		ticking = is_ticking(box);
		if (ticking)
			break;
		first_is_still = true;
	}
	if (ticking < 0 && ticking != -EINVAL)
		return ticking;
	STAILQ_FOREACH(box, &perf_machine.boxes, list) {
		if (!are_alike(box, channel))
			continue;
		box->checked = true;
		if (first_is_still && ticking > 0)
			box->defect = PCMON_REASON_NO_PMU;
	}
	return 0;
}

/* Linux writes the global control, which starts such a box, only from 7.2 on. */
int perf_stopped_box_check(struct perf_box *box)
{
	int ticking;

	if (box->checked || box->defect)
		return 0;
	ticking = is_ticking(box);
	if (ticking < 0 && ticking != -EINVAL)
		return ticking;
	box->checked = true;
	if (!ticking)
		box->defect = PCMON_REASON_NO_CLOCK;
	return 0;
}
