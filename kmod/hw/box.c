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
 * Brings the estimates of the sources that take turns up to date. That is left to the end of a
 * round, where every instant has had the same chance to be seen. Doing it with each sample would
 * weigh traffic by its distance from the sample's deadline.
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
 * Makes the next visit write off what the counters have gained since the last. The sources that
 * wait for their turn lose the round so far.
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
