// SPDX-License-Identifier: GPL-2.0-only
/*
 * A socket-wide freeze shows in no box's control, and would read as a convincing zero. So we look
 * for a counter that moves between two reads: our busiest, or else one that we set to count a cache
 * slice's clock for a moment, which runs as long as we do.
 */

#include <linux/timekeeping.h>

#include "machine.h"
#include "registers.h"

#define EVERY_NS (10 * NSEC_PER_MSEC)

/* Whether a count moves between two reads, or a negative error. */
static int movement(const struct pcmon_box *box, unsigned int n)
{
	u64 first, second;

	return pcmon_read_count(box, n, &first)		 ?:
		       pcmon_read_count(box, n, &second) ?:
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
	return busiest && movement(busiest, counter) > 0;
}

/* Borrows a counter, and leaves it with this control. One that another changed proves nothing. */
static bool clock_stands_still(const struct pcmon_box *box, unsigned int n, u64 restored)
{
	u64 control;
	bool still;

	if (pcmon_read_box_state(box) || pcmon_write_control(box, n, box->type->clock))
		return false;
	still = !movement(box, n);
	if (pcmon_read_control(box, n, &control) || control != box->type->clock)
		return false;
	pcmon_write_control(box, n, restored);
	return still;
}

/* The same for one of our own, whose source must not be credited with the clock's ticks. */
static bool own_stands_still(struct pcmon_box *box, unsigned int n, u64 before)
{
	struct pcmon_counter *counter = &box->counters[n];
	u64 control, after;
	bool still;

	if (pcmon_read_control(box, n, &control) || control != counter->control)
		return false;
	still = clock_stands_still(box, n, control);
	if (pcmon_read_count(box, n, &after))
		pcmon_box_spoil(box, PCMON_REASON_REGISTER_FAULT);
	else
		counter->count += after - before;
	return still;
}

/* An exact count must lose nothing, so it lends its counter only while that is silent. */
static bool can_lend(const struct pcmon_box *box, unsigned int n, u64 count)
{
	const struct pcmon_counter *counter = &box->counters[n];

	return !counter->source || !(box->plan->schedule.steady & BIT(n)) ||
	       count == counter->count;
}

static bool is_frozen(struct pcmon_box *box)
{
	unsigned int n;
	u64 value;

	if (!box)
		return false;
	for (n = box->layout.counters; n--;)
		if (!box->counters[n].control && !pcmon_read_control(box, n, &value) &&
		    pcmon_is_idle(box, value))
			return clock_stands_still(box, n, 0);

	for (n = box->layout.counters; n--;)
		if (box->counters[n].control && !pcmon_read_count(box, n, &value) &&
		    can_lend(box, n, value))
			return own_stands_still(box, n, value);
	return false;
}

/* No slow sample goes out on an old pulse, as it would while rotation keeps the timer busy. */
static u64 next_due(const struct pcmon_sampler *sampler, u64 since)
{
	u64 due = since + EVERY_NS;
	const struct pcmon_job *job;

	list_for_each_entry(job, &sampler->jobs, list)
		if (job->due > since && job->load.interval >= EVERY_NS)
			due = min(due, job->due);
	return due;
}

/* After a socket's probe. The timer must not walk the list of boxes, which a probe changes. */
void pcmon_pulse_choose_box(struct pcmon_socket *socket)
{
	struct pcmon_box *box;

	pcmon_for_each_box(box, socket) {
		if (box->type->clock && !box->missing) {
			/* Pairs with the acquire in pcmon_pulse_take(). */
			smp_store_release(&socket->sampler.pulse.box, box);
			return;
		}
	}
}

void pcmon_pulse_take(struct pcmon_sampler *sampler)
{
	/* Pairs with the release in pcmon_pulse_choose_box(). */
	struct pcmon_box *slice = smp_load_acquire(&sampler->pulse.box), *box;

	sampler->pulse.due = next_due(sampler, ktime_get_ns());
	sampler->pulse.stopped = !sampler->offline && !busiest_moves(sampler) && is_frozen(slice);
	if (sampler->pulse.stopped)
		list_for_each_entry(box, &sampler->boxes, planned)
			if (pcmon_can_freeze(box))
				pcmon_box_spoil(box, PCMON_REASON_FROZEN);
}

/* A count that moved a moment ago is as good as a pulse then, and delays no fast sample. */
void pcmon_pulse_renew(struct pcmon_sampler *sampler, u64 now)
{
	struct pcmon_pulse *pulse = &sampler->pulse;

	pulse->due = next_due(sampler, pulse->moved_after);
	if (now >= pulse->due || pulse->stopped)
		pcmon_pulse_take(sampler);
}
