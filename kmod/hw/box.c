// SPDX-License-Identifier: GPL-2.0-only
/* The changes to a box's state that touch no register. */

#include <linux/timekeeping.h>

#include "box.h"

/* Has the box's schedule made again, soon and in process context. */
void pcmon_box_request_schedule(struct pcmon_box *box)
{
	WRITE_ONCE(box->needs_schedule, true);
	queue_delayed_work(pcmon_machine.queue, &pcmon_machine.reschedule, 0);
}

static const struct pcmon_counter *counter_of(const struct pcmon_box *box,
					      const struct pcmon_hw_event *hw_event)
{
	unsigned int n;

	for (n = 0; n < box->layout.counters; n++)
		if (box->counters[n].hw_event == hw_event)
			return &box->counters[n];
	return NULL;
}

/*
 * Brings the estimates of the box's multiplexed events up to date. This is normally done at the end
 * of a rotation, when every instant has had the same chance of being counted. If it were done for
 * each sample, traffic would get a weight that depends on its distance from the sample's deadline,
 * and periodic traffic would be misread.
 */
void pcmon_box_scale(struct pcmon_box *box)
{
	struct pcmon_schedule *schedule = box->schedule;
	u64 now = ktime_get_ns();
	unsigned int i;

	for (i = 0; schedule && i < schedule->mux.event_count; i++) {
		const struct pcmon_counter *counter = counter_of(box, schedule->hw_events[i]);

		pcmon_counts_scale(&schedule->hw_events[i]->counts,
				   counter ? counter->read_at : now);
	}
}

/*
 * Makes the next update discard what the counters have gained since they were last read. The events
 * that are waiting for a time slice lose what they have counted in the current rotation.
 */
void pcmon_box_invalidate(struct pcmon_box *box, enum pcmon_reason reason)
{
	u64 now = ktime_get_ns();
	unsigned int n;

	box->fast_counter_count = 0;
	for (n = 0; n < box->layout.counters; n++)
		box->counters[n].invalid = reason;
	for (n = 0; box->schedule && n < box->schedule->mux.event_count; n++)
		if (!counter_of(box, box->schedule->hw_events[n]))
			pcmon_counts_discard(&box->schedule->hw_events[n]->counts, now, reason);
}

/* Makes the event's current sample disturbed, without discarding any of its counts. */
void pcmon_hw_event_mark_disturbed(struct pcmon_hw_event *hw_event, u64 now,
				   enum pcmon_reason reason)
{
	pcmon_totals_add_invalid(&hw_event->counts.totals, &hw_event->counts.reasons, 1, now,
				 reason);
}
