// SPDX-License-Identifier: GPL-2.0-only

#include <linux/timekeeping.h>

#include "free_running.h"
#include "hw/machine.h"
#include "on_demand.h"
#include "box_schedule.h"

/* How long the events stay on the counters after their last traffic. */
#define HOLD_NS (10ULL * NSEC_PER_SEC)

/* A new plan starts with slices this short, and doubles them, to find at once what flows already. */
#define FIRST_SLICE_NS (PCMON_DETECTOR_SLICE_NS / 32)

/* How many of those slices pass between two polls of a box. */
#define BORROWED_SLICES 1 /* a detector is on another event's counter */
#define RETURNED_SLICES 3 /* that event has its counter back */
#define USUAL_SLICES 4
#define FREE_RUNNING_SLICES 80 /* they miss nothing meanwhile, and each sample reads them too */

/* Returns whether the source has counted anything since the last call. */
static bool has_moved(struct pcmon_source *source)
{
	u64 count = source->tally.totals.count + source->tally.count;
	bool moved = count != source->polled_count;

	source->polled_count = count;
	return moved;
}

static void set_active(struct pcmon_box *box, struct pcmon_source *detector, bool active)
{
	if (detector->active == active)
		return;
	WRITE_ONCE(detector->active, active);
	pcmon_plan_outdated(box);
}

/* Asks for a new plan when a kind of traffic has begun, or has been over for long enough. */
static void follow_traffic(struct pcmon_box *box, u64 now)
{
	struct pcmon_plan *plan = box->plan;
	unsigned int i;

	for (i = 0; i < plan->schedule.demand_count; i++) {
		struct pcmon_source *detector = plan->detectors[i];

		if (!detector)
			continue;
		if (has_moved(plan->sources[i]))
			detector->active_until = now + HOLD_NS;
		if (has_moved(detector))
			detector->active_until = now + HOLD_NS;
		set_active(box, detector, now < detector->active_until);
	}
}

/* Credits a dormant source with no traffic up to this time, as far as its detector can tell. */
static void credit_silence(const struct pcmon_plan *plan, unsigned int i, u64 until)
{
	const struct pcmon_demand *detector = plan->detectors[i]->demand;
	struct pcmon_tally *tally = &plan->sources[i]->tally;

	if (until <= tally->settled_at)
		return;
	if (plan->detectors[i]->active || !detector->turns)
		pcmon_tally_disturb(tally, until, until, PCMON_REASON_NOT_SCHEDULED);
	else if (detector->outcome == PCMON_STEADY)
		pcmon_tally_add_exact(tally, 0, until);
	else
		pcmon_tally_add_estimate(tally, 0, until,
					 (until - tally->settled_at) / plan->schedule.length);
}

/*
 * Between samples, silence is credited only up to a detector's latest turn. Traffic that its next
 * turn finds may have begun at any time since, so that span is then written off.
 */
static void update(struct pcmon_box *box, bool for_sample)
{
	struct pcmon_plan *plan = box->plan;
	u64 now = ktime_get_ns();
	unsigned int i;

	if (box->socket->sampler.offline || plan->offline)
		return;
	if (plan->uses_free_running) {
		pcmon_free_running_update(box);
		return;
	}

	follow_traffic(box, now);
	for (i = 0; i < plan->schedule.demand_count; i++) {
		if (!pcmon_plan_is_dormant(plan, i))
			continue;
		if (for_sample || plan->detectors[i]->active)
			credit_silence(plan, i, now);
		else
			credit_silence(plan, i, plan->detectors[i]->tally.settled_at);
	}
}

static unsigned int slices_to_next_poll(const struct pcmon_plan *plan)
{
	if (plan->polls_rarely)
		return FREE_RUNNING_SLICES;
	if (!plan->schedule.displaces)
		return USUAL_SLICES;
	return pcmon_schedule_in_spare_turn(&plan->schedule) ? BORROWED_SLICES : RETURNED_SLICES;
}

/* The jitter spreads the time by an eighth either way, lest it keep step with periodic traffic. */
static void set_next_poll(struct pcmon_box *box, u64 now, unsigned int jitter)
{
	u64 pause = box->detector_slice * slices_to_next_poll(box->plan);

	box->poll_at = now + pause - pause / 8 + pause / 4 * jitter / 256;
}

void pcmon_on_demand_start(struct pcmon_box *box)
{
	unsigned int i;

	if (!pcmon_has_on_demand(box)) {
		box->free_running_tracked = false;
		WRITE_ONCE(box->free_running_disagreed, false);
		return;
	}
	for (i = 0; i < box->plan->schedule.demand_count; i++)
		box->plan->sources[i]->demand = &box->plan->schedule.demands[i];
	box->detector_slice = FIRST_SLICE_NS;
	set_next_poll(box, ktime_get_ns(), 0);
	if (box->plan->uses_free_running && !box->socket->sampler.offline)
		pcmon_free_running_start(box);
}

void pcmon_on_demand_poll(struct pcmon_box *box, u64 now, unsigned int jitter)
{
	const struct pcmon_schedule *schedule = &box->plan->schedule;

	/* The detectors of a box that rotates fast are read as they take their turns. */
	if (pcmon_schedule_rotates_slowly(schedule)) {
		pcmon_box_rotate(box, now);
		pcmon_box_settle(box);
	} else if (!pcmon_schedule_rotates(schedule)) {
		pcmon_box_sample(box, now);
	}
	update(box, false);

	/* Each detector gets a turn of each length. */
	if (!pcmon_schedule_rotates_slowly(schedule) || !schedule->position)
		box->detector_slice = min_t(u64, 2 * box->detector_slice, PCMON_DETECTOR_SLICE_NS);
	set_next_poll(box, now, jitter);
}

void pcmon_on_demand_sample(struct pcmon_box *box)
{
	/* Readers with one deadline share this work too. */
	if (box->credited_at == box->sampled_at)
		return;
	box->credited_at = box->sampled_at;

	/* A round is too long for the event that lends its counter to wait for the end of it. */
	if (box->plan->schedule.displaces)
		pcmon_box_settle(box);
	update(box, true);

	/* The sample has done a poll's work. */
	if (box->plan->uses_free_running) {
		box->detector_slice = PCMON_DETECTOR_SLICE_NS;
		set_next_poll(box, box->sampled_at, 0);
	}
}
