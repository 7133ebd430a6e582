// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sampler's own jobs: rotating the boxes that are oversubscribed, catching wraps, keeping vigil
 * over the boxes on which another agent was at work, and polling the detectors of on_demand.h.
 */

#include <linux/random.h>
#include <linux/timekeeping.h>

#include "on_demand.h"
#include "box_schedule.h"
#include "hw/registers.h"

#define SLICE_NS NSEC_PER_MSEC
#define VIGIL_NS (10 * NSEC_PER_MSEC)

/* A count is read this many times a wrap, so that few of the steps back can pass for a wrap. */
#define GUARDS_A_WRAP 16
#define LONGEST_GUARD_NS (3600ULL * NSEC_PER_SEC) /* a tally cannot scale a span of days */

static struct pcmon_tour *tour_of(struct pcmon_job *job)
{
	return container_of(job, struct pcmon_tour, job);
}

static bool rotates(const struct pcmon_box *box)
{
	return pcmon_schedule_rotates(&box->plan->schedule);
}

static u64 guard_ns(const struct pcmon_box *box)
{
	unsigned int rate_bits = max(box->type->rate_bits, box->checks.rate_bits);

	return min(pcmon_counter_wrap_ns(box->layout.width, rate_bits) / GUARDS_A_WRAP,
		   LONGEST_GUARD_NS);
}

static bool may_wrap(const struct pcmon_box *box)
{
	return ktime_get_ns() - box->sampled_at >= guard_ns(box);
}

/* Moves on to the next box that needs a visit. Returns NULL at the end of the tour. */
static struct pcmon_box *seek(struct pcmon_tour *tour, bool (*needs)(const struct pcmon_box *))
{
	for (; tour->next != &tour->sampler->boxes; tour->next = tour->next->next) {
		struct pcmon_box *box = list_entry(tour->next, struct pcmon_box, planned);

		if (needs(box))
			return box;
	}
	return NULL;
}

/* Visits the box that was peeked at, if any. Returns whether the tour is over. */
static bool step(struct pcmon_tour *tour, void (*visit)(struct pcmon_box *, u64), u64 now)
{
	if (!tour->started) {
		tour->started = true;
		tour->began_at = now;
	}
	if (tour->next != &tour->sampler->boxes) {
		visit(list_entry(tour->next, struct pcmon_box, planned), now);
		tour->next = tour->next->next;
	}
	if (tour->job.ops->peek(&tour->job))
		return false;
	tour->next = tour->sampler->boxes.next;
	tour->started = false;
	return true;
}

static struct pcmon_box *rotation_peek(struct pcmon_job *job)
{
	return seek(tour_of(job), rotates);
}

static bool rotation_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_tour *tour = tour_of(job);
	u64 slice = job->load.least_period;

	if (!step(tour, pcmon_box_rotate, now))
		return false;

	/* Within an eighth either way, lest periodic traffic always meet the gap between turns. */
	job->due = tour->began_at + slice - slice / 8 +
		   pcmon_random_below(&tour->sampler->random, min_t(u64, slice / 4, U32_MAX));
	return true;
}

static struct pcmon_box *wrap_guard_peek(struct pcmon_job *job)
{
	return seek(tour_of(job), may_wrap);
}

static bool wrap_guard_step(struct pcmon_job *job, u64 now)
{
	if (!step(tour_of(job), pcmon_box_sample, now))
		return false;
	job->due = tour_of(job)->began_at + job->load.interval;
	return true;
}

static bool is_wary(const struct pcmon_box *box)
{
	return box->wary_until;
}

static void watch_over(struct pcmon_box *box, u64 now)
{
	/* One that rotates, or has a fast reader, is looked at often enough. */
	if (!rotates(box) && now - box->sampled_at >= VIGIL_NS / 2)
		pcmon_box_sample(box, now);
	if (now >= box->wary_until) {
		box->wary_until = 0;
		pcmon_plan_outdated(box);
	}
}

static struct pcmon_box *vigil_peek(struct pcmon_job *job)
{
	return seek(tour_of(job), is_wary);
}

static bool vigil_step(struct pcmon_job *job, u64 now)
{
	if (!step(tour_of(job), watch_over, now))
		return false;
	job->due = tour_of(job)->began_at + job->load.least_period;
	return true;
}

/* Those that are nearly due go too, so that the boxes of a socket come to share one timer call. */
static bool is_due_for_poll(const struct pcmon_box *box)
{
	return pcmon_has_on_demand(box) && box->poll_at <= ktime_get_ns() + box->detector_slice;
}

static u64 next_poll(const struct pcmon_sampler *sampler)
{
	const struct pcmon_box *box;
	u64 due = PCMON_NEVER;

	list_for_each_entry(box, &sampler->boxes, planned)
		if (pcmon_has_on_demand(box))
			due = min(due, box->poll_at);
	return due;
}

static void poll_box(struct pcmon_box *box, u64 now)
{
	pcmon_on_demand_poll(box, now, box->socket->sampler.detection_jitter);
}

static struct pcmon_box *detection_peek(struct pcmon_job *job)
{
	return seek(tour_of(job), is_due_for_poll);
}

static bool detection_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_sampler *sampler = tour_of(job)->sampler;

	if (!step(tour_of(job), poll_box, now))
		return false;
	sampler->detection_jitter = pcmon_random_below(&sampler->random, 256);
	job->due = next_poll(sampler);
	return true;
}

static const struct pcmon_job_ops detection_ops = { detection_peek, detection_step };
static const struct pcmon_job_ops rotation_ops = { rotation_peek, rotation_step };
static const struct pcmon_job_ops wrap_guard_ops = { wrap_guard_peek, wrap_guard_step };
static const struct pcmon_job_ops vigil_ops = { vigil_peek, vigil_step };

/* Runs a tour within this time, or stops it if that is PCMON_NEVER. */
static void want_tour(struct pcmon_tour *tour, const struct pcmon_box *changed, u64 within)
{
	u64 due = within == PCMON_NEVER ? within : min(tour->job.due, ktime_get_ns() + within);

	if (due == PCMON_NEVER) {
		tour->started = false;
		tour->job.spent = 0;
		tour->job.load.cost = 0;
		tour->job.load.least_period = tour->job.load.interval;
	}
	if (!tour->started || (tour->next == &changed->planned && !changed->plan))
		tour->next = tour->sampler->boxes.next;
	pcmon_sampler_set_job(tour->sampler, &tour->job, due);
}

/* After a box has had a plan installed or taken away. */
void pcmon_sampler_box_changed(struct pcmon_sampler *sampler, struct pcmon_box *changed)
{
	u64 guard = PCMON_NEVER, slice = PCMON_NEVER, vigil = PCMON_NEVER, poll;
	bool can_freeze = false;
	struct pcmon_box *box;

	if (!changed->plan)
		list_del_init(&changed->planned);
	else if (list_empty(&changed->planned))
		list_add_tail(&changed->planned, &sampler->boxes);

	list_for_each_entry(box, &sampler->boxes, planned) {
		guard = min(guard, guard_ns(box));
		if (rotates(box))
			slice = sampler->rotation.job.load.least_period;
		if (is_wary(box))
			vigil = VIGIL_NS;
		can_freeze |= pcmon_can_freeze(box);
	}
	sampler->pulse.wanted = can_freeze;
	sampler->wrap_guard.job.load.interval = guard;
	want_tour(&sampler->wrap_guard, changed, guard);
	want_tour(&sampler->rotation, changed, slice);
	want_tour(&sampler->vigil, changed, vigil);

	poll = next_poll(sampler);
	if (poll != PCMON_NEVER)
		poll -= min(poll, ktime_get_ns());
	want_tour(&sampler->detection, changed, poll);
}

bool pcmon_sampler_has_long_slices(const struct pcmon_sampler *sampler)
{
	return sampler->rotation.job.load.least_period > SLICE_NS;
}

void pcmon_tours_init(struct pcmon_sampler *sampler)
{
	sampler->random = get_random_u32() | 1;
	sampler->rotation.sampler = sampler;
	sampler->wrap_guard.sampler = sampler;
	sampler->vigil.sampler = sampler;
	sampler->detection.sampler = sampler;
	pcmon_job_init(&sampler->rotation.job, &rotation_ops, SLICE_NS);
	pcmon_job_init(&sampler->wrap_guard.job, &wrap_guard_ops, PCMON_NEVER);
	pcmon_job_init(&sampler->vigil.job, &vigil_ops, VIGIL_NS);
	pcmon_job_init(&sampler->detection.job, &detection_ops, PCMON_DETECTOR_SLICE_NS);
}
