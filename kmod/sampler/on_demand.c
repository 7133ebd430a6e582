// SPDX-License-Identifier: GPL-2.0-only
/* Polls the detectors, and keeps the counts of the dormant events; see on_demand.h. */

#include <linux/timekeeping.h>

#include "free_running.h"
#include "hw/box_update.h"
#include "on_demand.h"
#include "sampler.h"

/* The events stay on the counters for this long after their last traffic. */
#define HOLD_NS (10ULL * NSEC_PER_SEC)

/*
 * A new schedule starts with time slices this short, and doubles them. Traffic that is already
 * flowing is then found within the first few milliseconds.
 */
#define FIRST_SLICE_NS (PCMON_DETECTOR_SLICE_NS / 32)

/* The time between two polls of a box, in detector slices. */
#define BORROWED_SLICES 1 /* while a detector has another event's counter */
#define RETURNED_SLICES 3 /* while that event has its counter back */
#define USUAL_SLICES 4
#define FREE_RUNNING_SLICES 80 /* they miss nothing between polls */

/* Where the detectors take turns, one turn in this many is short. */
#define SHORT_TURN_EVERY 7

/* Returns whether the event has counted anything since the last call. */
static bool has_moved(struct pcmon_hw_event *hw_event)
{
	u64 count = hw_event->counts.totals.count + hw_event->counts.count;
	bool moved = count != hw_event->polled_count;

	hw_event->polled_count = count;
	return moved;
}

static void set_active(struct pcmon_box *box, struct pcmon_hw_event *detector, bool active)
{
	if (detector->active == active)
		return;
	WRITE_ONCE(detector->active, active);
	pcmon_box_request_schedule(box);
}

/* Asks for a new schedule when a detector's traffic has begun, or has been over for HOLD_NS. */
static void follow_traffic(struct pcmon_box *box, u64 now)
{
	struct pcmon_schedule *schedule = box->schedule;
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++) {
		struct pcmon_hw_event *detector = schedule->detectors[i];

		if (!detector)
			continue;
		if (has_moved(schedule->hw_events[i]))
			detector->active_until = now + HOLD_NS;
		if (has_moved(detector))
			detector->active_until = now + HOLD_NS;
		set_active(box, detector, now < detector->active_until);
	}
}

/* Whether the event is new, or the free-running counters have just found what may be its bytes. */
static bool may_be_flowing(const struct pcmon_hw_event *hw_event)
{
	return !hw_event->counts.totals.wanted ||
	       hw_event->excess_at == hw_event->counts.scaled_until;
}

/*
 * Brings dormant event @i up to this time. While its detector is silent, the event counts as zero:
 * exactly if the detector is always on a counter, and otherwise as an estimate. If the detector is
 * active or has no counter, the time is discarded.
 */
static void credit_silence(const struct pcmon_schedule *schedule, unsigned int i, u64 until)
{
	const struct pcmon_sched_event *detector = schedule->detectors[i]->event;
	struct pcmon_counts *counts = &schedule->hw_events[i]->counts;

	if (until <= counts->scaled_until)
		return;

	/*
	 * An event that may be flowing already waits for its detector's first time slice. If that finds
	 * traffic, the event's first rotation is scaled over the wait, as for any multiplexed event.
	 */
	if (may_be_flowing(schedule->hw_events[i]) && detector->time_slices &&
	    (schedule->detectors[i]->active || !schedule->detectors[i]->counts.totals.wanted))
		return;
	if (schedule->detectors[i]->active || !detector->time_slices)
		pcmon_counts_invalidate(counts, until, until, PCMON_REASON_NOT_SCHEDULED);
	else if (detector->outcome == PCMON_STEADY)
		pcmon_counts_add_exact(counts, 0, until);
	else
		pcmon_counts_add_estimate(counts, 0, until,
					  (until - counts->scaled_until) / schedule->mux.length);
}

/*
 * Updates all dormant events. Between samples, they are brought only up to the end of their
 * detector's latest time slice. Traffic that the next slice finds may have begun at any time since
 * then, so that span must remain open to be discarded.
 */
static void update_dormant(struct pcmon_box *box, bool for_sample)
{
	struct pcmon_schedule *schedule = box->schedule;
	u64 now = ktime_get_ns();
	unsigned int i;

	if (box->socket->offline || schedule->offline)
		return;
	if (schedule->uses_free_running) {
		pcmon_free_running_update(box);
		return;
	}

	follow_traffic(box, now);
	for (i = 0; i < schedule->mux.event_count; i++) {
		if (!pcmon_schedule_is_dormant(schedule, i))
			continue;
		if (for_sample || schedule->detectors[i]->active)
			credit_silence(schedule, i, now);
		else
			credit_silence(schedule, i, schedule->detectors[i]->counts.scaled_until);
	}
}

static unsigned int slices_to_next_poll(const struct pcmon_schedule *schedule)
{
	if (schedule->polls_rarely)
		return FREE_RUNNING_SLICES;
	if (!schedule->mux.displaces)
		return USUAL_SLICES;
	return pcmon_multiplex_in_spare_slice(&schedule->mux) ? BORROWED_SLICES : RETURNED_SLICES;
}

/*
 * The jitter varies the pause by up to an eighth, so that polls cannot keep step with periodic
 * traffic. Where detectors take turns, that is too little to move a burst out of another detector's
 * turn. So some turns are cut to a quarter, and the others are longer, which keeps the mean.
 */
static void set_next_poll(struct pcmon_box *box, u64 now, unsigned int jitter)
{
	u64 pause = box->detector_slice * slices_to_next_poll(box->schedule);

	if (!pcmon_multiplex_rotates_slowly(&box->schedule->mux))
		box->poll_at = now + pause - pause / 8 + pause / 4 * jitter / 256;
	else if ((jitter + 1) % SHORT_TURN_EVERY)
		box->poll_at = now + pause + pause / 16 + pause / 8 * jitter / 256;
	else
		box->poll_at = now + pause / 4;
}

u64 pcmon_on_demand_next_poll(const struct pcmon_socket *socket)
{
	const struct pcmon_box *box;
	u64 due = PCMON_NEVER;

	pcmon_for_each_scheduled_box(box, socket)
		if (pcmon_has_on_demand(box))
			due = min(due, box->poll_at);
	return due;
}

/* A sample does all that a poll of the free-running counters would, so the timer need not wake. */
static void postpone_poll(struct pcmon_box *box)
{
	struct pcmon_box_job *detection = &pcmon_sampler_of(box->socket)->detection;

	box->detector_slice = PCMON_DETECTOR_SLICE_NS;
	set_next_poll(box, box->sampled_at, 0);
	if (!detection->started)
		detection->job.due = pcmon_on_demand_next_poll(box->socket);
}

void pcmon_on_demand_start(struct pcmon_box *box)
{
	unsigned int i;

	if (!pcmon_has_on_demand(box)) {
		box->free_running_tracked = false;
		WRITE_ONCE(box->free_running_disagreed, false);
		return;
	}
	for (i = 0; i < box->schedule->mux.event_count; i++)
		box->schedule->hw_events[i]->event = &box->schedule->mux.events[i];
	box->detector_slice = FIRST_SLICE_NS;
	set_next_poll(box, ktime_get_ns(), 0);
	if (box->schedule->uses_free_running && !box->socket->offline)
		pcmon_free_running_start(box);
}

void pcmon_on_demand_poll(struct pcmon_box *box, u64 now, unsigned int jitter)
{
	const struct pcmon_multiplex *mux = &box->schedule->mux;

	/* On a box that is multiplexed anyway, the rotation job reads the detectors. */
	if (pcmon_multiplex_rotates_slowly(mux)) {
		pcmon_box_rotate(box, false, now);
		pcmon_box_scale(box);
	} else if (!pcmon_multiplex_rotates(mux)) {
		pcmon_box_sample(box, now);
	}
	update_dormant(box, false);

	/*
	 * The slices double only after a whole rotation, so that every detector gets the short
	 * ones.
	 */
	if (!pcmon_multiplex_rotates_slowly(mux) || !mux->position)
		box->detector_slice = min_t(u64, 2 * box->detector_slice, PCMON_DETECTOR_SLICE_NS);
	set_next_poll(box, now, jitter);
}

void pcmon_on_demand_sample(struct pcmon_box *box)
{
	/* Subscriptions that share a reading of the box also share this work. */
	if (box->credited_at == box->sampled_at)
		return;
	box->credited_at = box->sampled_at;

	/*
	 * A slow rotation is too long for the event that lends its counter to wait for the end of
	 * it.
	 */
	if (box->schedule->mux.displaces)
		pcmon_box_scale(box);
	update_dormant(box, true);
	if (box->schedule->uses_free_running)
		postpone_poll(box);
}
