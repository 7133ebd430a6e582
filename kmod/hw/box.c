// SPDX-License-Identifier: GPL-2.0-only
/* The changes to a box's state that touch no register. */

#include <linux/timekeeping.h>

#include "box.h"

/* This is half of the shortest time slice. */
#define LEAST_COUNTED_NS (500 * NSEC_PER_USEC)

/* An event that rotates lacks at least one part in this many of full coverage. */
#define ROTATING_GAP 1024

/* Returns the event's entry in the schedule, or NULL if it has none. */
const struct pcmon_sched_event *pcmon_schedule_find(const struct pcmon_schedule *schedule,
						    const struct pcmon_hw_event *hw_event)
{
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++)
		if (schedule->hw_events[i] == hw_event)
			return &schedule->mux.events[i];
	return NULL;
}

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
 * An event of a rotating box may have been on a counter for all the time since it was last scaled.
 * That time does not match any sample, so its value must still be an estimate. This takes a little
 * off its coverage, but more than a tracked event lacks.
 */
static void scale_rotating(struct pcmon_counts *counts, u64 now)
{
	u64 counted = counts->counted;
	bool whole = counted == now - counts->scaled_until;

	pcmon_counts_scale(counts, now);
	if (whole)
		counts->totals.counted -= counted / ROTATING_GAP;
}

/* Scales each event that has been counted for at least @least_ns since it was last scaled. */
static void scale_events(struct pcmon_box *box, u64 least_ns)
{
	struct pcmon_schedule *schedule = box->schedule;
	u64 now = ktime_get_ns();
	unsigned int i;

	for (i = 0; schedule && i < schedule->mux.event_count; i++) {
		struct pcmon_hw_event *hw_event = schedule->hw_events[i];
		const struct pcmon_counter *counter = counter_of(box, hw_event);
		u64 until = counter ? counter->read_at : now;

		if (hw_event->counts.counted < least_ns)
			continue;
		if (pcmon_box_rotates(box) && schedule->mux.events[i].outcome == PCMON_MULTIPLEXED)
			scale_rotating(&hw_event->counts, until);
		else
			pcmon_counts_scale(&hw_event->counts, until);
	}
}

/* Brings the estimates of the box's multiplexed events up to date at once. */
void pcmon_box_scale(struct pcmon_box *box)
{
	scale_events(box, 0);
}

/*
 * Estimates are normally made at the end of a rotation, when every instant has had the same chance
 * of being counted. If they were made for each sample, traffic would get a weight that depends on
 * its distance from the sample's deadline, and periodic traffic would be misread.
 *
 * A new reader or an extra sample can leave an event only the last moment of its time slice. That
 * is too little to stand for a whole rotation, so such an event waits for the next one.
 */
void pcmon_box_end_rotation(struct pcmon_box *box)
{
	scale_events(box, LEAST_COUNTED_NS);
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
	for (n = 0; box->schedule && n < box->schedule->mux.event_count; n++) {
		struct pcmon_hw_event *hw_event = box->schedule->hw_events[n];

		pcmon_hw_event_stop_estimates(hw_event);
		if (!counter_of(box, hw_event))
			pcmon_counts_discard(&hw_event->counts, now, reason);
	}
}

/*
 * Call this before some of an event's time is discarded. The free-running counter that tracks it,
 * if any, is used up to its latest reading, and then not until the event has been counted again.
 */
void pcmon_hw_event_stop_estimates(struct pcmon_hw_event *hw_event)
{
	if (hw_event->tracked)
		pcmon_tracking_stop(&hw_event->tracker->tracking, &hw_event->counts);
}

/* Makes the event's current sample disturbed, without discarding any of its counts. */
void pcmon_hw_event_mark_disturbed(struct pcmon_hw_event *hw_event, u64 now,
				   enum pcmon_reason reason)
{
	pcmon_totals_add_invalid(&hw_event->counts.totals, &hw_event->counts.reasons, 1, now,
				 reason);
}
