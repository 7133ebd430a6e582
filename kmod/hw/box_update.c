// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a box's counters, and programs them as its schedule says. One such pass is an update.
 *
 * Nothing reserves a counter against perf or PCM, so the module follows these rules. It takes only
 * idle counters. It uses a count only if the control register still holds our value after the count
 * was read. It leaves a counter to any program that has taken it. It never writes a count or a box
 * control.
 */

#include <linux/timekeeping.h>

#include "box_update.h"
#include "fast_path.h"
#include "registers.h"
#include "self_check.h"
#include "tracked_event.h"

#define CONTENDED_NS (10ULL * NSEC_PER_SEC)
#define EVENT_AND_UMASK GENMASK_ULL(15, 0)

/* The state of one update. */
struct update {
	struct pcmon_box *box;
	struct pcmon_hw_event *wanted[PCMON_MAX_COUNTERS];
	u64 wanted_filter;
	u64 wanted_filter_mask;
	u64 now;
	unsigned int rereads;
	enum pcmon_reason trouble; /* why no counter of the box can be trusted */
	u64 filter;
	struct pcmon_counter seen[PCMON_MAX_COUNTERS];
	unsigned int started; /* a mask of the counters that need a first reading */
	/* why each wanted event was not programmed */
	enum pcmon_reason failures[PCMON_MAX_COUNTERS];
};

/*
 * A program that has disturbed the box once is likely to do so again. The new schedule starts the
 * job that reads the box more often, so that less time has to be discarded.
 */
static void note_contention(struct pcmon_box *box, u64 now)
{
	if (!box->contended_until)
		pcmon_box_request_schedule(box);
	box->contended_until = now + CONTENDED_NS;
}

static bool shows_another_program(enum pcmon_reason reason)
{
	return reason == PCMON_REASON_REPROGRAMMED || reason == PCMON_REASON_FROZEN ||
	       reason == PCMON_REASON_IMPOSSIBLE_STEP;
}

/*
 * A slow read was interrupted, so its time stamp is unreliable, and the count is read again.
 *
 * A tracked event's free-running counter must cover the same span, even where a burst flows at only
 * one end of it. So that counter is read just before and after the count, and the mean is used.
 */
static void read_count(struct update *update, unsigned int n, struct pcmon_counter *reading)
{
	struct pcmon_box *box = update->box;
	struct pcmon_hw_event *hw_event = box->counters[n].hw_event;
	u64 before, first_ticks, last_ticks;
	int err;

	do {
		before = update->now;
		first_ticks =
			hw_event->tracked ? pcmon_tracked_event_read(box, hw_event, before) : 0;
		err = pcmon_read_count(box, n, &reading->count);
		update->now = ktime_get_ns();
		reading->read_at = update->now;
		reading->ticks = 0;
		if (first_ticks) {
			last_ticks = pcmon_tracked_event_read(box, hw_event, update->now);
			reading->ticks = last_ticks ? (first_ticks + last_ticks) / 2 : 0;
			update->now = ktime_get_ns();
		}
	} while (update->now - before > PCMON_PROMPT_READ_NS &&
		 update->rereads++ < PCMON_UPDATE_REREADS);
	if (box->type->gauge_valid & ~reading->count)
		err = -ENODATA;
	reading->invalid = err ? PCMON_REASON_REGISTER_FAULT : PCMON_REASON_NONE;
}

static void read_filter(struct update *update)
{
	const struct pcmon_box *box = update->box;
	unsigned int i;

	update->filter = 0;
	for (i = 0; i < CPUDB_MAX_FILTERS && box->layout.filters[i]; i++) {
		u64 half;

		if (box->access->read(box, box->layout.filters[i], sizeof(u32), &half))
			update->trouble = PCMON_REASON_REGISTER_FAULT;
		else
			update->filter |= (u64)lower_32_bits(half) << 32 * i;
	}
}

/*
 * Reads the filter back after a bit has been set for the first time, to see whether it stays set.
 */
static void prove_filter(struct update *update)
{
	struct pcmon_box_checks *checks = &update->box->checks;

	if (!(update->wanted_filter & ~checks->filter_proven))
		return;
	read_filter(update);
	checks->filter_proven |= update->wanted_filter & update->filter;
	checks->filter_dropped |= update->wanted_filter;
	checks->filter_dropped &= ~checks->filter_proven;
}

/*
 * Returns the filter bits that must flip. Bits that we set earlier are cleared once no event needs
 * them.
 */
static u64 filter_changes(const struct update *update)
{
	return (update->filter ^ update->wanted_filter) &
	       (update->wanted_filter_mask | update->box->filter_written);
}

static void write_filter(struct update *update)
{
	struct pcmon_box *box = update->box;
	u64 changes = filter_changes(update);
	unsigned int i;

	for (i = 0; i < CPUDB_MAX_FILTERS; i++) {
		u64 half = changes & (u64)U32_MAX << 32 * i;

		if (half && !box->access->write(box, box->layout.filters[i], sizeof(u32),
						lower_32_bits((update->filter ^ half) >> 32 * i)))
			update->filter ^= half;
	}
	box->filter_written = update->wanted_filter_mask;
	prove_filter(update);
}

/* Returns why this event cannot be counting correctly, even if its control register is intact. */
static enum pcmon_reason trouble_for(const struct update *update,
				     const struct pcmon_hw_event *hw_event)
{
	u64 compared = hw_event->filter_mask & ~update->box->checks.filter_dropped;

	if (!update->trouble && (update->filter ^ hw_event->filter) & compared)
		return PCMON_REASON_REPROGRAMMED;
	return update->trouble;
}

/* Whether a counter that should advance all the time, such as energy, has stopped. */
static bool is_stuck(struct pcmon_box *box, const struct pcmon_counter *before,
		     const struct pcmon_counter *seen)
{
	struct pcmon_box_checks *checks = &box->checks;

	if (before->count != checks->last_count)
		checks->advanced_at = before->read_at;
	if (seen->count != before->count)
		checks->advanced_at = seen->read_at;
	checks->last_count = seen->count;
	return seen->read_at - checks->advanced_at > box->type->longest_rest_ms * NSEC_PER_MSEC;
}

/*
 * Works out what a counter has gained between two good readings. Returns why that must be
 * discarded, or PCMON_REASON_NONE.
 */
static enum pcmon_reason find_gain(struct pcmon_box *box, const struct pcmon_counter *before,
				   const struct pcmon_counter *seen, u64 *gain)
{
	const struct pcmon_hw_event *hw_event = before->hw_event;
	unsigned int shift = hw_event->count_shift;

	if (!pcmon_counter_gain(before->count >> shift, seen->count >> shift,
				seen->read_at - before->read_at, box->layout.width - shift,
				hw_event->checks.rate_bits, gain))
		return PCMON_REASON_IMPOSSIBLE_STEP;
	if (box->type->longest_rest_ms && is_stuck(box, before, seen))
		return PCMON_REASON_STUCK;

	if (*gain)
		box->checks.counted_since_test = true;
	else if (box->checks.in_doubt && box->socket->freeze.all_still)
		return PCMON_REASON_NO_CLOCK;

	/*
	 * A link that leads nowhere still has a running clock, but must add nothing to the
	 * capacity.
	 */
	if (hw_event->checks.link_capacity && box->checks.link_unused)
		*gain = 0;
	return PCMON_REASON_NONE;
}

/* Adds a valid gain to the counter's event. */
static void credit(struct pcmon_box *box, unsigned int n, u64 gain,
		   const struct pcmon_counter *seen)
{
	const struct pcmon_counter *before = &box->counters[n];
	struct pcmon_hw_event *hw_event = before->hw_event;
	bool steady = box->schedule->mux.steady & BIT(n);
	u64 read_at = seen->read_at, counted = read_at - before->read_at;

	/*
	 * If the box may be frozen, a gain of zero proves little. Recording just 1 ns of counted
	 * time keeps the value at zero, but gives it a coverage of nearly nothing.
	 */
	if (box->checks.in_doubt && steady && !gain)
		counted = 1;
	if (before->ticks && seen->ticks) {
		struct pcmon_paired_gain both = { gain, seen->ticks - before->ticks, counted };

		pcmon_tracked_event_add(box, hw_event, &both);
	} else if (hw_event->counts.scaled_until <= before->read_at) {
		/* Otherwise the free-running counter has already accounted for some of this time. */
		pcmon_counts_add(&hw_event->counts, gain, counted);
	}
	if (steady)
		pcmon_counts_scale(&hw_event->counts, read_at);
	if (hw_event->checks.altered || hw_event->filter & box->checks.filter_dropped)
		pcmon_hw_event_mark_disturbed(hw_event, read_at, PCMON_REASON_ALTERED);
}

/*
 * Adds what a counter has gained to its event, or discards that time if the reading at either end
 * is invalid. @trouble is what was wrong with the control register, if anything.
 */
static void account(struct update *update, unsigned int n, enum pcmon_reason trouble)
{
	struct pcmon_box *box = update->box;
	struct pcmon_counter *counter = &box->counters[n];
	struct pcmon_counts *counts = &counter->hw_event->counts;
	const struct pcmon_counter *seen = &update->seen[n];
	enum pcmon_reason reason;
	u64 gain = 0;

	if (!trouble)
		trouble = seen->invalid;
	if (!trouble)
		trouble = trouble_for(update, counter->hw_event);
	reason = trouble ? trouble : counter->invalid;
	if (box->type->gauge)
		counts->level = (seen->count & box->type->gauge) >> __ffs64(box->type->gauge);
	else if (!reason)
		reason = find_gain(box, counter, seen, &gain);

	if (shows_another_program(reason))
		note_contention(box, seen->read_at);
	if (reason) {
		pcmon_hw_event_stop_estimates(counter->hw_event);
		pcmon_counts_invalidate(counts, counter->read_at, seen->read_at, reason);
	} else {
		credit(box, n, gain, seen);
	}
	counter->count = seen->count;
	counter->ticks = seen->ticks;
	counter->read_at = seen->read_at;
	counter->invalid = trouble;
}

static void note_foreign(struct pcmon_box *box, unsigned int n, bool foreign)
{
	if (!!(box->foreign & BIT(n)) != foreign) {
		box->foreign ^= BIT(n);
		pcmon_box_request_schedule(box);
	}
}

/* Whether the register dropped some bits of our control, but kept the event code and umask. */
static bool keeps_the_event(const struct pcmon_box *box, const struct pcmon_hw_event *hw_event,
			    u64 kept)
{
	return kept && !(kept & ~hw_event->word) &&
	       !((kept ^ hw_event->word) & (EVENT_AND_UMASK | box->type->enable));
}

static enum pcmon_reason program(struct pcmon_box *box, unsigned int n,
				 struct pcmon_hw_event *hw_event)
{
	struct pcmon_counter *counter = &box->counters[n];
	bool proven = counter->hw_event && counter->control && hw_event->proven;
	u64 kept;

	if (pcmon_write_control(box, n, hw_event->word))
		return PCMON_REASON_REGISTER_FAULT;
	counter->control = hw_event->word;
	if (proven)
		return PCMON_REASON_NONE;

	/*
	 * Read the control back: a locked or hidden register ignores writes, and then counts zero.
	 */
	if (pcmon_read_control(box, n, &kept))
		return PCMON_REASON_REGISTER_FAULT;
	if (!hw_event->proven && keeps_the_event(box, hw_event, kept)) {
		/* If only the owner bit was dropped, the event counts as it should. */
		hw_event->checks.altered = hw_event->control & ~kept;
		hw_event->word = kept;
		counter->control = kept;
	}
	if (kept == hw_event->word) {
		hw_event->proven = true;
		box->checks.takes_writes = true;
		counter->vanished = 0;
		return PCMON_REASON_NONE;
	}

	/*
	 * If the register holds a part of our value, it is still ours, and we must clear it later.
	 */
	counter->control = kept & ~hw_event->word ? 0 : kept;
	return PCMON_REASON_REGISTER_FAULT;
}

/* Programs a counter that is idle or ours. Returns why that failed, or PCMON_REASON_NONE. */
static enum pcmon_reason take(struct update *update, unsigned int n,
			      struct pcmon_hw_event *hw_event)
{
	enum pcmon_reason failure;

	/*
	 * perf and PCM freeze a box while they program it, so a write now could overwrite theirs.
	 */
	if (update->trouble == PCMON_REASON_FROZEN)
		return update->trouble;
	failure = program(update->box, n, hw_event);

	/* The CPU may have rejected the owner bit, so the next update tries without it. */
	if (failure && !hw_event->proven)
		hw_event->word = hw_event->control;
	return failure;
}

/* Notes what a control register now holds. Returns true if it was ours and no longer is. */
static bool follow_control(struct pcmon_counter *counter, u64 control)
{
	if (counter->control && control != counter->control) {
		counter->vanished = control ? 0 : counter->control;
		counter->control = 0;
		return true;
	}
	if (counter->vanished && control) {
		if (control == counter->vanished)
			counter->control = control;
		counter->vanished = 0;
	}
	return false;
}

/*
 * Checks a counter's control register, accounts for its old event, and programs the event that is
 * wanted there. The write comes straight after the check, because another program's write in
 * between would be lost.
 */
static void reassign_counter(struct update *update, unsigned int n)
{
	struct pcmon_box *box = update->box;
	struct pcmon_counter *counter = &box->counters[n];
	struct pcmon_hw_event *wanted = update->wanted[n];
	enum pcmon_reason check = PCMON_REASON_NONE, failure;
	bool stays;
	u64 control;

	if (pcmon_read_control(box, n, &control)) {
		check = PCMON_REASON_REGISTER_FAULT;
		failure = check;
	} else {
		if (follow_control(counter, control))
			check = PCMON_REASON_REPROGRAMMED;
		note_foreign(box, n, !counter->control && !pcmon_is_idle(box, control));
		failure = box->foreign & BIT(n) ? PCMON_REASON_IN_USE : PCMON_REASON_NONE;
	}
	stays = wanted && wanted == counter->hw_event && !check;
	if (!failure && !stays) {
		if (wanted)
			failure = take(update, n, wanted);
		else if (counter->control && !pcmon_write_control(box, n, 0))
			counter->control = 0;
	}

	if (counter->hw_event)
		account(update, n, check);
	counter->hw_event = failure ? NULL : wanted;
	if (wanted)
		update->failures[n] = failure;
	if (counter->hw_event && !stays)
		update->started |= BIT(n);
}

static struct update start_update(struct pcmon_box *box, const struct pcmon_schedule *schedule,
				  u64 now)
{
	const struct pcmon_event_set *set =
		schedule ? pcmon_multiplex_current(&schedule->mux) : NULL;
	struct update update = { .box = box, .now = now };
	unsigned int n;

	if (!set)
		return update;
	for (n = 0; n < box->layout.counters; n++)
		if (set->event[n] != PCMON_NONE)
			update.wanted[n] = schedule->hw_events[set->event[n]];
	update.wanted_filter = set->filter;
	update.wanted_filter_mask = set->filter_mask;
	return update;
}

/*
 * All counters of a box share its filter, so the filter is changed only if no other program has any
 * of them. @checked is a mask of the counters whose controls this update has already read.
 */
static void change_filter(struct update *update, unsigned int checked)
{
	struct pcmon_box *box = update->box;
	unsigned int n;

	for (n = 0; n < box->layout.counters; n++)
		if (!(checked & BIT(n)) && !box->counters[n].control)
			reassign_counter(update, n);
	if (box->foreign || update->trouble == PCMON_REASON_REGISTER_FAULT)
		return;
	/* While the box is frozen we set no new bits, but we do clear those that we set earlier. */
	if (!update->trouble || !update->wanted_filter_mask)
		write_filter(update);
}

/* Whether the box has never accepted a write, although other boxes of its type have. */
static bool seems_absent(const struct pcmon_box *box)
{
	const struct pcmon_box *other;

	if (!box->may_be_absent || box->checks.takes_writes)
		return false;
	list_for_each_entry(other, &box->socket->scheduled_boxes, scheduled)
		if (other->checks.takes_writes && cpudb_type_counts_as(box->type, other->type))
			return true;
	return false;
}

/*
 * Accounts for the time of an event that could not be programmed. That normally makes its value
 * unavailable. A box that is probably absent from this CPU would then spoil every sum, so it gives
 * a zero that is marked as disturbed.
 */
static void account_for_failure(struct update *update, unsigned int n)
{
	struct pcmon_hw_event *hw_event = update->wanted[n];
	u64 now = update->now;

	pcmon_hw_event_stop_estimates(hw_event);
	if (update->failures[n] == PCMON_REASON_REGISTER_FAULT &&
	    now > hw_event->counts.scaled_until && seems_absent(update->box)) {
		pcmon_counts_add(&hw_event->counts, 0, 1);
		pcmon_counts_scale(&hw_event->counts, now);
		pcmon_hw_event_mark_disturbed(hw_event, now, PCMON_REASON_REGISTER_FAULT);
	} else {
		pcmon_counts_invalidate(&hw_event->counts, now, now, update->failures[n]);
	}
}

/*
 * Takes the first reading of each newly programmed counter, and accounts for the events that could
 * not be programmed.
 */
static void finish_update(struct update *update)
{
	struct pcmon_box *box = update->box;
	unsigned int n;

	if (update->started)
		update->now = ktime_get_ns();
	for (n = 0; n < box->layout.counters; n++) {
		struct pcmon_counter *counter = &box->counters[n];

		if (update->started & BIT(n)) {
			read_count(update, n, counter);
			if (!counter->invalid)
				counter->invalid = trouble_for(update, counter->hw_event);
		} else if (update->failures[n]) {
			account_for_failure(update, n);
		}
	}
}

/*
 * Notes that a link leads somewhere once it carries traffic. This runs before any counter is
 * accounted for, so that the capacity is counted for the same time as the traffic.
 */
static void notice_link_traffic(struct update *update, unsigned int n)
{
	const struct pcmon_counter *counter = &update->box->counters[n];
	const struct pcmon_counter *seen = &update->seen[n];

	if (counter->hw_event->checks.link_traffic && !counter->invalid && !seen->invalid &&
	    seen->count != counter->count)
		update->box->checks.link_unused = false;
}

/*
 * Reads the counters that are in use, except for those in the mask @skipped, and programs the
 * current event set of @schedule. Without a schedule, it clears our controls. Returns whether it
 * programmed any event.
 */
static bool update_box(struct pcmon_box *box, const struct pcmon_schedule *schedule,
		       unsigned int skipped, u64 now)
{
	struct update update = start_update(box, schedule, now);
	unsigned int n, due = box->foreign;

	box->fast_counter_count = 0;
	if (box->socket->offline)
		return false;
	for (n = 0; n < box->layout.counters; n++) {
		if (skipped & BIT(n))
			continue;
		if (box->counters[n].hw_event) {
			read_count(&update, n, &update.seen[n]);
			notice_link_traffic(&update, n);
		}
		if (box->counters[n].control || box->counters[n].vanished || update.wanted[n])
			due |= BIT(n);
	}
	update.trouble = pcmon_box_trouble(box, true);
	if (update.trouble == PCMON_REASON_FROZEN)
		note_contention(box, update.now);
	if (update.wanted_filter_mask | box->filter_written)
		read_filter(&update);

	for (n = 0; n < box->layout.counters; n++) {
		struct pcmon_counter *counter = &box->counters[n];

		if (due & BIT(n))
			reassign_counter(&update, n);
		else if (counter->hw_event && !counter->invalid)
			counter->invalid = trouble_for(&update, counter->hw_event);
	}
	if (filter_changes(&update))
		change_filter(&update, due);
	if (box->foreign)
		box->filter_written = 0;
	finish_update(&update);
	return update.started;
}

static enum pcmon_reason why_unplaced(const struct pcmon_box *box, enum pcmon_outcome outcome)
{
	static const enum pcmon_reason reasons[] = {
		[PCMON_NO_COUNTER] = PCMON_REASON_IN_USE,
		[PCMON_LOCKED_OUT] = PCMON_REASON_PINNED,
		[PCMON_CROWDED_OUT] = PCMON_REASON_NO_ROOM,
		[PCMON_LEFT_OUT] = PCMON_REASON_NOT_SCHEDULED,
	};

	if (outcome != PCMON_LEFT_OUT && (box->schedule->offline || box->socket->offline))
		return PCMON_REASON_OFFLINE;
	return reasons[outcome];
}

/* Records, for each event that got no counter, the time up to now and the reason. */
static void invalidate_unplaced(struct pcmon_box *box)
{
	struct pcmon_schedule *schedule = box->schedule;
	u64 now = ktime_get_ns();
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++) {
		enum pcmon_reason reason = why_unplaced(box, schedule->mux.events[i].outcome);

		if (reason)
			pcmon_counts_invalidate(&schedule->hw_events[i]->counts, now, now, reason);
	}
}

/* Returns a mask of the counters that hold a multiplexed detector, which a sample need not read. */
static unsigned int rotating_detectors(const struct pcmon_box *box)
{
	const struct pcmon_multiplex *mux = &box->schedule->mux;
	const struct pcmon_event_set *set = pcmon_multiplex_current(mux);
	unsigned int n, counters = 0;

	for (n = 0; pcmon_multiplex_rotates(mux) && n < box->layout.counters; n++)
		if (set->event[n] != PCMON_NONE &&
		    mux->events[set->event[n]].priority == PCMON_PRIORITY_SPARE)
			counters |= BIT(n);
	return counters & ~mux->steady;
}

/*
 * Returns a mask of the counters whose gains enter the totals only when the rotation ends. A
 * self-check needs them all the same.
 */
static unsigned int not_in_totals(const struct pcmon_box *box, u64 now)
{
	const struct pcmon_multiplex *mux = &box->schedule->mux;

	return pcmon_multiplex_rotates(mux) && now < box->checks.due ? ~mux->steady : 0;
}

/* What a sample brings up to date. */
enum extent {
	ALL,
	TOTALS, /* not the counters whose gains wait for the end of the rotation */
	COUNTERS, /* not the estimates of tracked events */
};

/* @first_access is the socket's count of accesses from before the fast path, if that was tried. */
static void sample_slowly(struct pcmon_box *box, enum extent extent, u64 now, u64 first_access)
{
	unsigned int skipped = extent == TOTALS ? not_in_totals(box, now) : 0;
	unsigned int allowed = pcmon_box_most_accesses(box);
	u64 start = box->fast_counter_count ? ktime_get_ns() : now;
	bool programmed = update_box(box, box->schedule, skipped | rotating_detectors(box), start);

	if (box->schedule->tracked_count && extent != COUNTERS && !box->socket->offline)
		pcmon_tracked_events_sample(box);

	/* Programming and a check together could exceed the accesses of one timer call. */
	if (now >= box->checks.due && !programmed)
		pcmon_self_check_run(box, false);
	pcmon_box_prepare_fast_path(box);
	box->accesses_used_up =
		box->socket->accesses - first_access + PCMON_FREE_RUNNING_ACCESSES > allowed;
}

static __always_inline void sample(struct pcmon_box *box, enum extent extent, u64 now)
{
	u64 first_access = box->socket->accesses;

	if (!box->schedule)
		return;
	box->sampled_at = now;
	box->accesses_used_up = false;
	if (!box->fast_counter_count || box->socket->offline || !pcmon_box_read_fast(box, now))
		sample_slowly(box, extent, now, first_access);
	if (box->schedule->has_unplaced || box->socket->offline)
		invalidate_unplaced(box);
}

/* Reads the box's counters, and adds what they have gained to their events. */
void pcmon_box_sample(struct pcmon_box *box, u64 now)
{
	sample(box, ALL, now);
}

/* Does the same, but only as far as the events' totals need it. */
void pcmon_box_sample_totals(struct pcmon_box *box, u64 now)
{
	sample(box, TOTALS, now);
}

/* Reads the counters, but lets estimates wait: the next time slices may yet show them to be wrong. */
void pcmon_box_sample_counters(struct pcmon_box *box, u64 now)
{
	sample(box, COUNTERS, now);
}

/*
 * Ends a time slice of a multiplexed box, and programs the next event set. With @must_end, the
 * rotation ends here even if some sets have not had their slice.
 */
void pcmon_box_rotate(struct pcmon_box *box, bool must_end, u64 now)
{
	bool rotation_ended = pcmon_multiplex_advance(&box->schedule->mux, must_end);

	update_box(box, box->schedule, box->schedule->mux.steady, now);
	if (rotation_ended)
		pcmon_box_end_rotation(box);
}

/*
 * The totals of an event that becomes multiplexed stand still until its first rotation ends. A
 * sample in that time would pass off its beginning as an exact value for all of it. So the event
 * gets 1 ns in which it was not counted, which makes that value an estimate.
 */
static void end_exact_counts(const struct pcmon_box *box, const struct pcmon_schedule *next,
			     u64 since)
{
	unsigned int i;

	for (i = 0; box->schedule && next && i < next->mux.event_count; i++) {
		struct pcmon_counts *counts = &next->hw_events[i]->counts;
		const struct pcmon_sched_event *before;

		if (next->mux.events[i].outcome != PCMON_MULTIPLEXED ||
		    counts->scaled_until < since)
			continue;
		before = pcmon_schedule_find(box->schedule, next->hw_events[i]);
		if (before && before->outcome != PCMON_MULTIPLEXED)
			counts->totals.wanted++;
	}
}

/* Accounts for the old schedule up to now, and starts the new one, which may be NULL. */
void pcmon_box_install(struct pcmon_box *box, struct pcmon_schedule *schedule)
{
	u64 now, last_sample = box->sampled_at;
	unsigned int i;

	if (box->schedule)
		invalidate_unplaced(box);
	if (schedule)
		pcmon_self_check_prepare(box, schedule);
	if (pcmon_tracked_events_any_stops(box, schedule))
		pcmon_box_sample(box, ktime_get_ns());
	now = ktime_get_ns();
	for (i = 0; schedule && i < schedule->mux.event_count; i++)
		if (!schedule->hw_events[i]->scheduled)
			schedule->hw_events[i]->counts.scaled_until = now;

	box->sampled_at = now;
	box->foreign = schedule ? schedule->foreign : 0;
	pcmon_tracked_events_switch(box, schedule);
	update_box(box, schedule, 0, ktime_get_ns());
	pcmon_box_scale(box);
	end_exact_counts(box, schedule, last_sample);
	box->schedule = schedule;
	if (!schedule) {
		memset(box->counters, 0, sizeof(box->counters));
		box->contended_until = 0;
	}

	/* A new event's time starts at its first reading, so that its first sample is exact. */
	for (i = 0; i < box->layout.counters; i++) {
		struct pcmon_counter *counter = &box->counters[i];

		if (counter->hw_event && !counter->hw_event->scheduled &&
		    !counter->hw_event->tracked)
			counter->hw_event->counts.scaled_until = counter->read_at;
	}
	if (schedule && box->checks.clock_was_still && !box->checks.clock_is_dead)
		pcmon_self_check_run(box, false);
}

/* Clears our controls before the socket goes offline, while its registers can still be reached. */
void pcmon_box_release(struct pcmon_box *box)
{
	if (!box->schedule)
		return;
	if (pcmon_tracked_events_any_stops(box, NULL))
		pcmon_box_sample(box, ktime_get_ns());
	pcmon_tracked_events_switch(box, NULL);
	update_box(box, NULL, 0, ktime_get_ns());
	pcmon_box_scale(box);
}
