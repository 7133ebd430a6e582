// SPDX-License-Identifier: GPL-2.0-only
/*
 * A socket-wide freeze shows in no box's control, and would read as a convincing zero. So we look
 * for a counter that moves between two reads: our busiest, or else an idle one that we set to count
 * a cache slice's clock, which runs as long as we do.
 */

#include <linux/timekeeping.h>

#include "machine.h"
#include "registers.h"

#define EVERY_NS (10 * NSEC_PER_MSEC)

/* An agent that fills one slice's counters fills them all, so looking further would not help. */
#define MOST_TRIES 4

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

/* Borrows an idle counter. A control that did not stay as we wrote it proves nothing. */
static bool clock_stands_still(const struct pcmon_box *box, unsigned int n)
{
	u64 control;
	bool still;

	if (pcmon_read_box_state(box) || pcmon_write_control(box, n, box->type->clock))
		return false;
	still = !movement(box, n);
	if (pcmon_read_control(box, n, &control) || control != box->type->clock)
		return false;
	pcmon_write_control(box, n, 0);
	return still;
}

static bool is_frozen(struct pcmon_socket *socket)
{
	const struct pcmon_box *box;
	unsigned int n, tries = 0;
	u64 control;

	pcmon_for_each_box(box, socket) {
		for (n = box->layout.counters; box->type->clock && n--;) {
			if (box->counters[n].control)
				continue;
			if (tries++ == MOST_TRIES)
				return false;
			if (!pcmon_read_control(box, n, &control) && pcmon_is_idle(box, control))
				return clock_stands_still(box, n);
		}
	}
	return false;
}

void pcmon_pulse_take(struct pcmon_sampler *sampler)
{
	struct pcmon_socket *socket = container_of(sampler, struct pcmon_socket, sampler);
	struct pcmon_box *box;

	sampler->pulse.due = ktime_get_ns() + EVERY_NS;
	sampler->pulse.stopped = !sampler->offline && !busiest_moves(sampler) && is_frozen(socket);
	if (sampler->pulse.stopped)
		list_for_each_entry(box, &sampler->boxes, planned)
			if (pcmon_can_freeze(box))
				pcmon_box_spoil(box, PCMON_REASON_FROZEN);
}
