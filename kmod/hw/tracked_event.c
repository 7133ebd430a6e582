// SPDX-License-Identifier: GPL-2.0-only
/* An event is tracked while it is multiplexed and its port has a free-running counter. */

#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "registers.h"
#include "stack.h"
#include "tracked_event.h"

/*
 * Returns the one part whose free-running counter sees the traffic of these parts, or -1. A link
 * that has all of the stack's lanes is counted under the first part alone.
 */
static int only_part(const struct pcmon_box *box, unsigned int parts)
{
	const struct pcmon_stack *stack = pcmon_stack_of_box(box);
	const struct cpudb_port_map *port_map = stack ? stack->port_map : NULL;

	if (hweight32(parts) == 1)
		return __ffs(parts);
	if (parts == box->type->parts && port_map && !port_map->on_die)
		return port_map->first_part;
	return -1;
}

struct pcmon_tracker *pcmon_tracker_create(const struct pcmon_box *box,
					   const struct cpudb_event *event, unsigned int parts)
{
	const struct cpudb_free_running *counters = box->free_running;
	int part = only_part(box, parts);
	struct pcmon_tracker *tracker;
	u64 bytes;

	if (!event->tracked || !counters || !counters->boxes[event->direction] || part < 0)
		return NULL;
	tracker = kzalloc(sizeof(*tracker), GFP_KERNEL);
	if (!tracker)
		return ERR_PTR(-ENOMEM);
	tracker->offset = pcmon_free_running_offset(box, event->direction, part);
	bytes = counters->bytes[event->direction];
	pcmon_tracking_init(&tracker->tracking, (bytes << PCMON_WORTH_BITS) / event->scale);
	tracker->has_known_unit = bytes;
	tracker->needs_few_slices = bytes;
	return tracker;
}

static void set_few_slices(struct pcmon_box *box, struct pcmon_tracker *tracker, bool few)
{
	if (tracker->needs_few_slices == few)
		return;
	WRITE_ONCE(tracker->needs_few_slices, few);
	pcmon_box_request_schedule(box);
}

static void stop(struct pcmon_hw_event *hw_event)
{
	pcmon_hw_event_stop_estimates(hw_event);
	hw_event->tracked = false;
}

/* A counter that cannot be read is not tried again, and the event is scaled by time. */
static bool read_register(struct pcmon_box *box, struct pcmon_hw_event *hw_event, u64 *reading)
{
	if (!box->access->read(box, hw_event->tracker->offset, sizeof(u64), reading))
		return true;
	stop(hw_event);
	hw_event->tracker->unreadable = true;
	set_few_slices(box, hw_event->tracker, false);
	return false;
}

u64 pcmon_tracked_event_read(struct pcmon_box *box, struct pcmon_hw_event *hw_event, u64 now)
{
	struct pcmon_tracker *tracker = hw_event->tracker;
	u64 reading, gain;

	if (!read_register(box, hw_event, &reading))
		return 0;
	if (!pcmon_counter_gain(tracker->reading, reading, now - tracker->tracking.read_at,
				box->free_running->width, box->free_running->rate_bits, &gain)) {
		pcmon_hw_event_stop_estimates(hw_event);
		gain = 0;
	}
	tracker->reading = reading;
	tracker->ticks += gain;
	pcmon_tracking_add_ticks(&tracker->tracking, gain, now);
	return tracker->ticks;
}

void pcmon_tracked_event_add(struct pcmon_box *box, struct pcmon_hw_event *hw_event,
			     const struct pcmon_paired_gain *gain)
{
	struct pcmon_tracker *tracker = hw_event->tracker;
	struct pcmon_tracking *tracking = &tracker->tracking;

	pcmon_tracking_add_gain(tracking, &hw_event->counts, gain);

	/* If the unit depends on the size of the requests, the event keeps its share of slices. */
	if (tracker->has_known_unit)
		set_few_slices(box, tracker,
			       pcmon_tracking_is_reliable(tracking, tracking->read_at));
}

void pcmon_tracked_events_sample(struct pcmon_box *box)
{
	struct pcmon_schedule *schedule = box->schedule;
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++) {
		struct pcmon_hw_event *hw_event = schedule->hw_events[i];

		if (!pcmon_hw_event_is_estimated(hw_event))
			continue;
		/* An event that is on a counter may just have been read. */
		if (hw_event->tracker->tracking.read_at < box->sampled_at)
			pcmon_tracked_event_read(box, hw_event, ktime_get_ns());
		if (pcmon_tracking_estimate(&hw_event->tracker->tracking, &hw_event->counts))
			schedule->mux.events[i].urgent = true;
	}
}

static bool is_tracked_in(const struct pcmon_schedule *schedule,
			  const struct pcmon_hw_event *hw_event)
{
	const struct pcmon_sched_event *event;

	if (!schedule || !schedule->tracked_count || !hw_event->tracker ||
	    hw_event->tracker->unreadable)
		return false;
	event = pcmon_schedule_find(schedule, hw_event);
	return event && event->outcome == PCMON_MULTIPLEXED;
}

bool pcmon_tracked_events_any_stops(const struct pcmon_box *box, const struct pcmon_schedule *next)
{
	const struct pcmon_schedule *schedule = box->schedule;
	unsigned int i;

	for (i = 0; schedule && i < schedule->mux.event_count; i++)
		if (schedule->hw_events[i]->tracked && !is_tracked_in(next, schedule->hw_events[i]))
			return true;
	return false;
}

static bool has_active_detector(const struct pcmon_schedule *schedule)
{
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++)
		if (schedule->detectors[i] && schedule->detectors[i]->active)
			return true;
	return false;
}

/*
 * The free-running counter may include the peer traffic that a detector has found. Occasional time
 * slices can all fall between its bursts, so the counter must prove itself again with regular ones.
 */
static void follow_detectors(struct pcmon_box *box, struct pcmon_hw_event *hw_event, bool active)
{
	struct pcmon_tracker *tracker = hw_event->tracker;

	if (active && !(tracker->beside_peers && hw_event->tracked)) {
		pcmon_tracking_require_proof(&tracker->tracking);
		set_few_slices(box, tracker, false);
	}
	tracker->beside_peers = active;
}

static void start(struct pcmon_box *box, struct pcmon_hw_event *hw_event)
{
	struct pcmon_tracker *tracker = hw_event->tracker;

	if (!read_register(box, hw_event, &tracker->reading))
		return;

	/* A count of 0 stands for a failed read. */
	tracker->ticks = 1;
	pcmon_tracking_start(&tracker->tracking, &hw_event->counts, ktime_get_ns());
	hw_event->tracked = true;
}

void pcmon_tracked_events_switch(struct pcmon_box *box, const struct pcmon_schedule *next)
{
	const struct pcmon_schedule *schedule = box->schedule;
	unsigned int i;

	for (i = 0; schedule && i < schedule->mux.event_count; i++)
		if (schedule->hw_events[i]->tracked && !is_tracked_in(next, schedule->hw_events[i]))
			stop(schedule->hw_events[i]);
	for (i = 0; next && !box->socket->offline && i < next->mux.event_count; i++) {
		struct pcmon_hw_event *hw_event = next->hw_events[i];

		if (!is_tracked_in(next, hw_event))
			continue;
		follow_detectors(box, hw_event, has_active_detector(next));
		if (!hw_event->tracked)
			start(box, hw_event);
	}
}
