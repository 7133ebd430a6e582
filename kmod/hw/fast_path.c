// SPDX-License-Identifier: GPL-2.0-only
/*
 * Most samples find a box just as the previous one left it: every counter is ours, nothing is
 * multiplexed and no filter is in use. The fast path reads such a box with far fewer instructions
 * than a full update, which matters at intervals of 20 us.
 *
 * It makes the same checks: the count must be plausible, the control must still be ours, and
 * pcmon_box_trouble() must find nothing. If any check fails, it changes no state, and the caller
 * does a full update.
 */

#include <linux/timekeeping.h>

#include "fast_path.h"
#include "registers.h"
#include "self_check.h"

static bool is_up_to_date(const struct pcmon_counter *counter)
{
	const struct pcmon_counts *counts = &counter->hw_event->counts;

	return !counter->invalid && !counts->counted && counts->scaled_until == counter->read_at &&
	       !counter->hw_event->checks.altered;
}

/* Whether a counter's gain can be added as it is. Only a full update handles the other cases. */
static bool has_plain_counts(const struct pcmon_box *box)
{
	const struct cpudb_box_type *type = box->type;

	return !type->gauge && !type->longest_rest_ms && !type->count_shift &&
	       !box->checks.in_doubt && !box->checks.link_unused;
}

/*
 * Decides, after a full update, whether the next sample can take the fast path, and for which
 * counters.
 */
void pcmon_box_prepare_fast_path(struct pcmon_box *box)
{
	const struct pcmon_multiplex *mux = &box->schedule->mux;
	const struct pcmon_event_set *set = pcmon_multiplex_current(mux);
	unsigned int n, count = 0;

	if (!set || pcmon_multiplex_rotates(mux) || set->filter_mask || box->foreign ||
	    box->filter_written || !has_plain_counts(box) ||
	    box->access->most_accesses + PCMON_FAST_PATH_ACCESSES > PCMON_CALL_ACCESSES)
		return;
	for (n = 0; n < box->layout.counters; n++) {
		const struct pcmon_counter *counter = &box->counters[n];

		/* A multiplexed detector is read when its time slice ends, and not for samples. */
		if (counter->hw_event && !(mux->steady & BIT(n)) && !mux->displaces)
			continue;
		if (counter->hw_event ? !is_up_to_date(counter) :
					counter->control || set->event[n] != PCMON_NONE)
			return;
		if (counter->hw_event)
			box->fast_counters[count++] = n;
	}
	box->fast_counter_count = count;
}

struct reading {
	struct pcmon_counter *counter;
	u64 count;
	u64 read_at;
	u64 gain;
};

/* Reads the busiest counter again. If it has moved, neither the box nor its socket is frozen. */
static bool still_moves(const struct pcmon_box *box, const struct reading *seen)
{
	unsigned int i, busiest = 0;
	u64 count;

	for (i = 1; i < box->fast_counter_count; i++)
		if (seen[i].gain > seen[busiest].gain)
			busiest = i;
	return !pcmon_read_count(box, box->fast_counters[busiest], &count) &&
	       count != seen[busiest].count;
}

/* Returns true if the box has been read and accounted for, or false if it needs a full update. */
bool pcmon_box_read_fast(struct pcmon_box *box, u64 now)
{
	struct reading seen[PCMON_MAX_COUNTERS];
	unsigned int i, count = box->fast_counter_count;
	bool check = now >= box->checks.due, read_freeze_bit;
	unsigned int width = box->layout.width, rate_bits = box->type->rate_bits;
	u64 control, moved = 0;

	for (i = 0; i < count; i++) {
		u64 before = now;

		seen[i].counter = &box->counters[box->fast_counters[i]];
		if (pcmon_read_count(box, box->fast_counters[i], &seen[i].count))
			return false;
		now = ktime_get_ns();
		seen[i].read_at = now;
		if (now - before > PCMON_PROMPT_READ_NS)
			return false;
	}
	/*
	 * This loop makes no calls, so the compiler works out the box's limits only once. It uses
	 * the limit for ordinary events, and leaves a larger gain, such as an occupancy's, to a
	 * full update.
	 */
	for (i = 0; i < count; i++) {
		const struct pcmon_counter *counter = seen[i].counter;

		if (!pcmon_counter_gain(counter->count, seen[i].count,
					seen[i].read_at - counter->read_at, width, rate_bits,
					&seen[i].gain))
			return false;
		moved |= seen[i].gain;
	}
	for (i = 0; i < count; i++)
		if (pcmon_read_control(box, box->fast_counters[i], &control) ||
		    control != seen[i].counter->control)
			return false;

	/*
	 * A frozen box shows a freeze bit on most CPUs, but not on all. So when a self-check is due,
	 * one counter is read again instead. If it still moves, the box is not frozen.
	 */
	read_freeze_bit = !check || moved || box->contended_until;
	if (check && moved && pcmon_can_freeze(box) && still_moves(box, seen)) {
		check = false;
		read_freeze_bit = false;
	}
	if (pcmon_box_trouble(box, read_freeze_bit))
		return false;
	if (moved && pcmon_can_freeze(box)) {
		if (pcmon_stops_with_socket(box))
			box->socket->freeze.last_running = seen[0].counter->read_at;
		box->checks.due = seen[0].counter->read_at + PCMON_CHECK_EVERY_NS;
	}

	for (i = 0; i < count; i++) {
		struct pcmon_counter *counter = seen[i].counter;

		pcmon_counts_add_exact(&counter->hw_event->counts, seen[i].gain, seen[i].read_at);
		counter->count = seen[i].count;
		counter->read_at = seen[i].read_at;
	}
	if (check)
		pcmon_self_check_run(box, !moved);
	return true;
}
