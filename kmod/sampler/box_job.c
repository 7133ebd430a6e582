// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sampler's own jobs. Each goes through the socket's scheduled boxes, and works on those
 * that need it. All run in the timer.
 *
 * The two rotation jobs end a time slice on each multiplexed box. The wrap guard reads each box long
 * before a counter could wrap. The contention poll reads the boxes that another program has recently
 * disturbed. The detection job polls the detectors of on_demand.h.
 */

#include <linux/random.h>
#include <linux/timekeeping.h>

#include "box_job.h"
#include "hw/box_update.h"
#include "hw/registers.h"
#include "on_demand.h"

#define SLICE_NS NSEC_PER_MSEC
#define CONTENTION_POLL_NS (10 * NSEC_PER_MSEC)

/*
 * A counter is read at least this many times in the shortest time in which it could wrap. If it is
 * cleared, the apparent gain is then nearly always too large to be mistaken for a wrap.
 */
#define GUARDS_A_WRAP 16
/* Scaling an estimate would overflow for a span of days. */
#define LONGEST_GUARD_NS (3600ULL * NSEC_PER_SEC)

static struct pcmon_box_job *box_job_of(struct pcmon_job *job)
{
	return container_of(job, struct pcmon_box_job, job);
}

static bool is_rotating_stack(const struct pcmon_box *box)
{
	return pcmon_box_rotates(box) && pcmon_box_is_stack(box);
}

static bool is_other_rotating_box(const struct pcmon_box *box)
{
	return pcmon_box_rotates(box) && !pcmon_box_is_stack(box);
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

/* Moves on to the next box that @needs the job's work. Returns NULL at the end of the pass. */
static struct pcmon_box *seek(struct pcmon_box_job *box_job,
			      bool (*needs)(const struct pcmon_box *))
{
	for (; box_job->next != &box_job->sampler->socket.scheduled_boxes;
	     box_job->next = box_job->next->next) {
		struct pcmon_box *box = list_entry(box_job->next, struct pcmon_box, scheduled);

		if (needs(box))
			return box;
	}
	return NULL;
}

/* Does the work on the box that seek() has found, if any. Returns whether the pass is over. */
static bool step(struct pcmon_box_job *box_job, void (*work)(struct pcmon_box *, u64), u64 now)
{
	if (!box_job->started) {
		box_job->started = true;
		box_job->began_at = now;
	}
	if (box_job->next != &box_job->sampler->socket.scheduled_boxes) {
		work(list_entry(box_job->next, struct pcmon_box, scheduled), now);
		box_job->next = box_job->next->next;
	}
	if (box_job->job.ops->peek(&box_job->job))
		return false;
	box_job->next = box_job->sampler->socket.scheduled_boxes.next;
	box_job->started = false;
	box_job->passes++;
	return true;
}

/*
 * A slice's length varies by up to an eighth at random. With a fixed length, periodic traffic could
 * always fall into the gap between two slices.
 */
static void begin_slice(struct pcmon_box_job *box_job, u64 slice)
{
	box_job->job.due =
		box_job->began_at + slice - slice / 8 +
		pcmon_random_below(&box_job->sampler->random, min_t(u64, slice / 4, U32_MAX));
}

static void rotate_stack(struct pcmon_box *box, u64 now)
{
	pcmon_box_rotate(box, false, now);
}

static struct pcmon_box *stack_rotation_peek(struct pcmon_job *job)
{
	return seek(box_job_of(job), is_rotating_stack);
}

static bool stack_rotation_step(struct pcmon_job *job, u64 now)
{
	if (!step(box_job_of(job), rotate_stack, now))
		return false;
	begin_slice(box_job_of(job), job->load.least_period);
	return true;
}

/*
 * The boxes of a sum end their rotations in the same pass, whenever each got its schedule. Otherwise
 * they would cover different spans in a sample, and a busier box would have the wrong weight.
 */
static void rotate_in_step(struct pcmon_box *box, u64 now)
{
	unsigned int passes = pcmon_sampler_of(box->socket)->rotations[PCMON_OTHER_BOXES].passes;

	pcmon_box_rotate(box, (passes + 1) % box->schedule->mux.length == 0, now);
}

/* Returns the oldest job that samples the other boxes no more than once in @rotation, or NULL. */
static const struct pcmon_job *find_pacer(const struct pcmon_sampler *sampler, u64 rotation)
{
	const struct pcmon_job *job, *oldest = NULL;

	list_for_each_entry(job, &sampler->jobs, list)
		if (job->paces_since && job->load.interval >= rotation &&
		    (!oldest || job->paces_since < oldest->paces_since))
			oldest = job;
	return oldest;
}

/*
 * Returns the length of the next slice, after a pass that ends @now. A value trails its sample by
 * the time since its rotation ended, and the budget can make the rotations of cache slices last a
 * large part of a second. Their slices are therefore stretched, so that a rotation ends about half
 * a slice before a sample.
 */
static u64 paced_slice(const struct pcmon_box_job *box_job, u64 now)
{
	u64 least = box_job->job.load.least_period, begin = now + least / 2, slice = 0;
	unsigned int length = box_job->length, left;
	const struct pcmon_job *pacer;
	u64 next;

	if (least <= SLICE_NS || !length)
		return least;
	pacer = find_pacer(box_job->sampler, least * length);
	if (!pacer || pacer->due >= PCMON_WAITING)
		return least;
	left = length - box_job->passes % length;
	if (pacer->due > begin)
		slice = pcmon_fit_slice(least, left, length, pacer->due - begin);

	/* A rotation whose slices differed much would give some of its time too little weight. */
	next = pacer->due + pcmon_load_period(&pacer->load);
	if (!slice && next > begin)
		slice = pcmon_fit_slice(least, left, length, next - begin);
	return slice ?: least;
}

static struct pcmon_box *other_rotation_peek(struct pcmon_job *job)
{
	return seek(box_job_of(job), is_other_rotating_box);
}

static bool other_rotation_step(struct pcmon_job *job, u64 now)
{
	if (!step(box_job_of(job), rotate_in_step, now))
		return false;
	begin_slice(box_job_of(job), paced_slice(box_job_of(job), now));
	return true;
}

static struct pcmon_box *wrap_guard_peek(struct pcmon_job *job)
{
	return seek(box_job_of(job), may_wrap);
}

static bool wrap_guard_step(struct pcmon_job *job, u64 now)
{
	if (!step(box_job_of(job), pcmon_box_sample, now))
		return false;
	job->due = box_job_of(job)->began_at + job->load.interval;
	return true;
}

static bool is_contended(const struct pcmon_box *box)
{
	return box->contended_until;
}

static void poll_contended(struct pcmon_box *box, u64 now)
{
	/* A box that is multiplexed, or has a fast subscription, is read often enough already. */
	if (!pcmon_box_rotates(box) && now - box->sampled_at >= CONTENTION_POLL_NS / 2)
		pcmon_box_sample(box, now);
	if (now >= box->contended_until) {
		box->contended_until = 0;
		pcmon_box_request_schedule(box);
	}
}

static struct pcmon_box *contention_poll_peek(struct pcmon_job *job)
{
	return seek(box_job_of(job), is_contended);
}

static bool contention_poll_step(struct pcmon_job *job, u64 now)
{
	if (!step(box_job_of(job), poll_contended, now))
		return false;
	job->due = box_job_of(job)->began_at + job->load.least_period;
	return true;
}

/* A box that is nearly due is polled too, so that a socket's boxes come to share one timer call. */
static bool is_due_for_poll(const struct pcmon_box *box)
{
	return pcmon_has_on_demand(box) && box->poll_at <= ktime_get_ns() + box->detector_slice;
}

static void poll_box(struct pcmon_box *box, u64 now)
{
	pcmon_on_demand_poll(box, now, pcmon_sampler_of(box->socket)->detection_jitter);
}

static struct pcmon_box *detection_peek(struct pcmon_job *job)
{
	return seek(box_job_of(job), is_due_for_poll);
}

static bool detection_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_sampler *sampler = box_job_of(job)->sampler;

	if (!step(box_job_of(job), poll_box, now))
		return false;
	sampler->detection_jitter = pcmon_random_below(&sampler->random, 256);
	job->due = pcmon_on_demand_next_poll(&sampler->socket);
	return true;
}

static const struct pcmon_job_ops detection_ops = {
	.peek = detection_peek,
	.step = detection_step,
};

static const struct pcmon_job_ops stack_rotation_ops = {
	.peek = stack_rotation_peek,
	.step = stack_rotation_step,
};

static const struct pcmon_job_ops other_rotation_ops = {
	.peek = other_rotation_peek,
	.step = other_rotation_step,
};

static const struct pcmon_job_ops wrap_guard_ops = {
	.peek = wrap_guard_peek,
	.step = wrap_guard_step,
};

static const struct pcmon_job_ops contention_poll_ops = {
	.peek = contention_poll_peek,
	.step = contention_poll_step,
};

/*
 * Makes a job run within this time, or stops it if that is PCMON_NEVER. If a pass is about to reach
 * the @changed box and that has lost its schedule, the pass starts again.
 */
static void want_job(struct pcmon_box_job *box_job, const struct pcmon_box *changed, u64 within)
{
	u64 due = within == PCMON_NEVER ? within : min(box_job->job.due, ktime_get_ns() + within);

	if (due == PCMON_NEVER) {
		box_job->started = false;
		box_job->passes = 0;
		box_job->job.spent = 0;
		box_job->job.load.cost = 0;
		box_job->job.load.least_period = box_job->job.load.interval;
	}
	if (!box_job->started || (box_job->next == &changed->scheduled && !changed->schedule))
		box_job->next = box_job->sampler->socket.scheduled_boxes.next;
	pcmon_sampler_set_job(box_job->sampler, &box_job->job, due);
}

/* Whether an event that would prefer a pin, as the inbound bytes do, is scaled by time. */
static bool multiplexes_main_events(const struct pcmon_box *box)
{
	const struct pcmon_multiplex *mux = &box->schedule->mux;
	unsigned int i;

	for (i = 0; i < mux->event_count; i++)
		if (mux->events[i].outcome == PCMON_MULTIPLEXED && !mux->events[i].occasional &&
		    mux->events[i].priority >= PCMON_PRIORITY_PREFER_PINNED)
			return true;
	return false;
}

static void update_rotations(struct pcmon_sampler *sampler, const struct pcmon_box *changed)
{
	struct pcmon_box_job *stacks = &sampler->rotations[PCMON_STACKS];
	struct pcmon_box_job *others = &sampler->rotations[PCMON_OTHER_BOXES];
	u64 stack_slice = PCMON_NEVER, other_slice = PCMON_NEVER;
	const struct pcmon_box *box;
	unsigned int weight = 0;

	others->length = 0;
	pcmon_for_each_scheduled_box(box, &sampler->socket) {
		if (is_other_rotating_box(box)) {
			other_slice = others->job.load.least_period;
			others->length = max(others->length, box->schedule->mux.length);
		}
		if (!is_rotating_stack(box))
			continue;
		stack_slice = stacks->job.load.least_period;
		weight += multiplexes_main_events(box) ? PCMON_WEIGHT_USUAL : PCMON_WEIGHT_EXTRAS;
	}
	stacks->job.load.weight = clamp_t(unsigned int, weight, 1, PCMON_WEIGHT_USUAL);
	want_job(stacks, changed, stack_slice);
	want_job(others, changed, other_slice);
}

/* Starts and stops the jobs as needed, after a box has been given a schedule or has lost it. */
void pcmon_box_jobs_update(struct pcmon_sampler *sampler, struct pcmon_box *changed)
{
	u64 guard = PCMON_NEVER, contention_poll = PCMON_NEVER, poll;
	bool can_freeze = false;
	struct pcmon_box *box;

	if (!changed->schedule)
		list_del_init(&changed->scheduled);
	else if (list_empty(&changed->scheduled))
		list_add_tail(&changed->scheduled, &sampler->socket.scheduled_boxes);

	pcmon_for_each_scheduled_box(box, &sampler->socket) {
		guard = min(guard, guard_ns(box));
		if (is_contended(box))
			contention_poll = CONTENTION_POLL_NS;
		can_freeze |= pcmon_can_freeze(box);
	}
	sampler->freeze_check.wanted = can_freeze;
	sampler->wrap_guard.job.load.interval = guard;
	want_job(&sampler->wrap_guard, changed, guard);
	update_rotations(sampler, changed);
	want_job(&sampler->contention_poll, changed, contention_poll);

	poll = pcmon_on_demand_next_poll(&sampler->socket);
	if (poll != PCMON_NEVER)
		poll -= min(poll, ktime_get_ns());
	want_job(&sampler->detection, changed, poll);
}

bool pcmon_sampler_has_long_slices(const struct pcmon_sampler *sampler)
{
	return pcmon_sampler_slice_ns(sampler) > SLICE_NS;
}

static void init_job(struct pcmon_sampler *sampler, struct pcmon_box_job *box_job,
		     const struct pcmon_job_ops *ops, u64 interval)
{
	box_job->sampler = sampler;
	pcmon_job_init(&box_job->job, ops, interval, PCMON_WEIGHT_USUAL);
}

void pcmon_box_jobs_init(struct pcmon_sampler *sampler)
{
	sampler->random = get_random_u32() | 1;
	init_job(sampler, &sampler->rotations[PCMON_STACKS], &stack_rotation_ops, SLICE_NS);
	init_job(sampler, &sampler->rotations[PCMON_OTHER_BOXES], &other_rotation_ops, SLICE_NS);
	sampler->rotations[PCMON_OTHER_BOXES].job.patient = true;
	init_job(sampler, &sampler->wrap_guard, &wrap_guard_ops, PCMON_NEVER);
	init_job(sampler, &sampler->contention_poll, &contention_poll_ops, CONTENTION_POLL_NS);
	init_job(sampler, &sampler->detection, &detection_ops, PCMON_DETECTOR_SLICE_NS);
}
