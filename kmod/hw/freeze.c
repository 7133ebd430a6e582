// SPDX-License-Identifier: GPL-2.0-only
/*
 * A freeze of the whole socket shows in no box's control register. So this test looks for anything
 * on the socket that is still counting: our busiest counter, the clock of a cache slice, or the
 * clock of another box in use.
 *
 * A slice's clock runs whenever a core of the socket does, and this code runs on one. If such a
 * clock has run before and now stands still, the socket is frozen. A clock that has never run may
 * just not work on this CPU, so it proves nothing, and the counters are used as usual.
 */

#include "freeze.h"
#include "registers.h"
#include "self_check.h"

static bool moves(const struct pcmon_box *box, unsigned int n)
{
	u64 first, second;

	return !pcmon_read_count(box, n, &first) && !pcmon_read_count(box, n, &second) &&
	       first != second;
}

static bool busiest_moves(struct pcmon_socket *socket)
{
	const struct pcmon_box *box, *busiest = NULL;
	unsigned int n, counter = 0;
	u64 most = 0;

	pcmon_for_each_scheduled_box(box, socket) {
		for (n = 0; pcmon_stops_with_socket(box) && n < box->layout.counters; n++) {
			const struct pcmon_hw_event *hw_event = box->counters[n].hw_event;

			if (hw_event && hw_event->counts.totals.count > most) {
				most = hw_event->counts.totals.count;
				busiest = box;
				counter = n;
			}
		}
	}
	return busiest && moves(busiest, counter);
}

/* Tests a scheduled box that is not a cache slice, since all slices could share one fault. */
static bool other_box_runs(struct pcmon_socket *socket)
{
	struct pcmon_box *box;

	/* Boxes in PCI config space are skipped: they take too many accesses for one timer call. */
	pcmon_for_each_scheduled_box(box, socket)
		if (!box->type->clock_follows_cores && box->checks.clock_has_run &&
		    !box->function && pcmon_stops_with_socket(box))
			return pcmon_self_check_test(box) == PCMON_RUNNING;
	return false;
}

/* Whether some scheduled box is known to run, or to have a clock that does not work. */
static bool any_box_is_trusted(struct pcmon_socket *socket)
{
	const struct pcmon_box *box;

	pcmon_for_each_scheduled_box(box, socket)
		if (box->checks.takes_writes && pcmon_stops_with_socket(box) &&
		    !box->checks.in_doubt)
			return true;
	return false;
}

static void test_socket(struct pcmon_socket *socket)
{
	struct pcmon_freeze_state *freeze = &socket->freeze;
	bool still = false, has_run = false;
	unsigned int i;

	freeze->all_still = false;
	freeze->frozen = false;
	if (socket->offline || busiest_moves(socket))
		return;
	for (i = 0; i < PCMON_TEST_SLICES; i++) {
		/* Pairs with the release in pcmon_freeze_choose_slices(). */
		struct pcmon_box *slice = smp_load_acquire(&freeze->slices[i]);
		enum pcmon_test_result result =
			slice ? pcmon_self_check_test(slice) : PCMON_UNTESTED;

		if (result == PCMON_RUNNING)
			return;
		if (result == PCMON_STILL) {
			still = true;
			has_run |= slice->checks.clock_has_run && !slice->checks.clock_is_dead;
		}
	}
	if (!still || other_box_runs(socket))
		return;
	freeze->frozen = has_run;
	freeze->all_still = has_run || !any_box_is_trusted(socket);
}

/*
 * Picks the slices to test, after the socket has been probed. The timer cannot look for them
 * itself, because a probe changes the list of boxes while the timer runs.
 */
void pcmon_freeze_choose_slices(struct pcmon_socket *socket)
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
	smp_store_release(&socket->freeze.slices[0], first);
	/* This too pairs with the acquire in test_socket(). */
	smp_store_release(&socket->freeze.slices[1], last);
}

/* Tests the socket, and if it is frozen, discards what its boxes have counted since their last read. */
void pcmon_freeze_test(struct pcmon_socket *socket)
{
	struct pcmon_box *box;

	test_socket(socket);
	if (socket->freeze.frozen)
		pcmon_for_each_scheduled_box(box, socket)
			if (pcmon_can_freeze(box))
				pcmon_box_invalidate(box, PCMON_REASON_FROZEN);
}
