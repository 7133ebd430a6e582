// SPDX-License-Identifier: GPL-2.0-only
/*
 * A socket-wide freeze shows in no box's control. So we look for anything on the socket that moves:
 * our busiest counter, the clock of a cache slice, or the clock of a box in use. A slice's clock
 * runs as long as we do, so only a freeze explains one that has run before and now stands still.
 * One that has never run proves nothing, and the counters are then programmed and believed as usual.
 */

#include <linux/timekeeping.h>

#include "machine.h"
#include "registers.h"

static bool moves(const struct pcmon_box *box, unsigned int n)
{
	u64 first, second;

	return !pcmon_read_count(box, n, &first) && !pcmon_read_count(box, n, &second) &&
	       first != second;
}

static bool busiest_moves(struct pcmon_sampler *sampler)
{
	const struct pcmon_box *box, *busiest = NULL;
	unsigned int n, counter = 0;
	u64 most = 0;

	list_for_each_entry(box, &sampler->boxes, planned) {
		for (n = 0; pcmon_can_freeze(box) && n < box->layout.counters; n++) {
			const struct pcmon_source *source = box->counters[n].source;

			if (source && source->tally.totals.count > most) {
				most = source->tally.totals.count;
				busiest = box;
				counter = n;
			}
		}
	}
	return busiest && moves(busiest, counter);
}

/* Tests a box in use that is no slice, since all slices may share one fault. */
static bool other_box_runs(struct pcmon_sampler *sampler)
{
	struct pcmon_box *box;

	/* Config space takes several accesses for each register, too many for this call. */
	list_for_each_entry(box, &sampler->boxes, planned)
		if (!box->type->clock_follows_cores && box->checks.clock_has_run && !box->function)
			return pcmon_checks_test_box(box) == PCMON_RUNNING;
	return false;
}

/* Whether a box in use has lately shown that it runs, or that its clock proves nothing. */
static bool any_box_is_trusted(struct pcmon_sampler *sampler)
{
	const struct pcmon_box *box;

	list_for_each_entry(box, &sampler->boxes, planned)
		if (box->checks.takes_writes && pcmon_can_freeze(box) && !box->checks.in_doubt)
			return true;
	return false;
}

static void test_socket(struct pcmon_sampler *sampler)
{
	struct pcmon_pulse *pulse = &sampler->pulse;
	bool still = false, has_run = false;
	unsigned int i;

	pulse->all_still = false;
	pulse->stopped = false;
	if (sampler->offline || busiest_moves(sampler))
		return;
	for (i = 0; i < PCMON_PULSE_SLICES; i++) {
		/* Pairs with the release in pcmon_pulse_choose_slices(). */
		struct pcmon_box *slice = smp_load_acquire(&pulse->slices[i]);
		enum pcmon_test_result result =
			slice ? pcmon_checks_test_box(slice) : PCMON_UNTESTED;

		if (result == PCMON_RUNNING)
			return;
		if (result == PCMON_STILL) {
			still = true;
			has_run |= slice->checks.clock_has_run && !slice->checks.clock_is_dead;
		}
	}
	if (!still || other_box_runs(sampler))
		return;
	pulse->stopped = has_run;
	pulse->all_still = has_run || !any_box_is_trusted(sampler);
}

static bool is_slow(const struct pcmon_job *job)
{
	return job->load.interval >= PCMON_CHECK_EVERY_NS;
}

/* Checks fall due at least as often as a slow job, however busy other jobs keep the timer. */
static u64 next_due(const struct pcmon_sampler *sampler, u64 since, u64 now)
{
	u64 due = since + PCMON_CHECK_EVERY_NS;
	const struct pcmon_job *job;

	list_for_each_entry(job, &sampler->jobs, list) {
		if (!is_slow(job))
			continue;
		if (job->due > now)
			due = min(due, job->due);
		else if (job->due + job->load.interval > now)
			due = min(due, job->due + job->load.interval);
	}
	return due;
}

static bool is_slow_job_due(const struct pcmon_sampler *sampler, u64 now)
{
	const struct pcmon_job *job;

	list_for_each_entry(job, &sampler->jobs, list)
		if (is_slow(job) && job->due <= now)
			return true;
	return false;
}

/* Has each box checked when it is next sampled. Returns whether those checks can be relied on. */
static bool request_box_checks(struct pcmon_sampler *sampler)
{
	bool reliable = true;
	struct pcmon_box *box;

	list_for_each_entry(box, &sampler->boxes, planned) {
		if (!pcmon_can_freeze(box))
			continue;
		box->checks.due = 0;
		reliable &=
			box->calm_count && box->checks.clock_has_run && !box->checks.clock_is_dead;
	}
	return reliable;
}

/* After a socket's probe. The timer must not walk the list of boxes, which a probe changes. */
void pcmon_pulse_choose_slices(struct pcmon_socket *socket)
{
	struct pcmon_box *box, *first = NULL, *last = NULL;

	pcmon_for_each_box(box, socket) {
		if (!box->type->clock_follows_cores || box->missing)
			continue;
		if (first)
			last = box;
		else
			first = box;
	}
	/* Pairs with the acquire in test_socket(). */
	smp_store_release(&socket->sampler.pulse.slices[0], first);
	/* Likewise. */
	smp_store_release(&socket->sampler.pulse.slices[1], last);
}

void pcmon_pulse_take(struct pcmon_sampler *sampler)
{
	u64 now = ktime_get_ns();
	struct pcmon_box *box;

	sampler->pulse.due = next_due(sampler, now, now);
	test_socket(sampler);
	if (sampler->pulse.stopped)
		list_for_each_entry(box, &sampler->boxes, planned)
			if (pcmon_can_freeze(box))
				pcmon_box_spoil(box, PCMON_REASON_FROZEN);
}

/*
 * Before a slow sample, each box is checked, and that also shows a freeze of the socket. Between
 * slow samples, a count that moved a moment ago is proof enough, and delays no fast sample.
 */
void pcmon_pulse_renew(struct pcmon_sampler *sampler, u64 now)
{
	struct pcmon_pulse *pulse = &sampler->pulse;
	bool proven;

	if (is_slow_job_due(sampler, now)) {
		proven = request_box_checks(sampler);
		pulse->due = next_due(sampler, now, now);
	} else {
		pulse->due = next_due(sampler, pulse->moved_after, now);
		proven = now < pulse->due;
	}
	if (!proven || pulse->all_still)
		pcmon_pulse_take(sampler);
}
