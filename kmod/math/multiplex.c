// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/*
 * Each pinned event gets one counter in every event set. The other events are packed greedily into
 * as few sets as possible. A counter that is left over in a set goes to the event that has had the
 * fewest time slices.
 */

#include "multiplex.h"

static const struct pcmon_event_set empty_set = {
	.event = { PCMON_NONE, PCMON_NONE, PCMON_NONE, PCMON_NONE },
};

/*
 * An event set that is being built. Its fixed events keep their counters, and its members may still
 * move.
 */
struct draft {
	struct pcmon_event_set fixed;
	u8 members[PCMON_MAX_COUNTERS];
	unsigned int member_count;
	struct pcmon_event_set assigned; /* the fixed events and the members together */
};

static unsigned int count_bits(unsigned int mask)
{
	unsigned int bits = 0;

	for (; mask; mask &= mask - 1)
		bits++;
	return bits;
}

static bool holds(const struct pcmon_event_set *set, unsigned int event)
{
	unsigned int counter;

	for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++)
		if (set->event[counter] == event)
			return true;
	return false;
}

static bool merge_filter(struct pcmon_event_set *set, const struct pcmon_sched_event *event)
{
	if ((set->filter ^ event->filter) & set->filter_mask & event->filter_mask)
		return false;
	set->filter |= event->filter & event->filter_mask;
	set->filter_mask |= event->filter_mask;
	return true;
}

/*
 * Scores a counter for an event. The counter that it is on scores highest, since a move loses
 * counts. Otherwise a higher counter is better, since perf takes the lowest first.
 */
static int counter_score(unsigned int counter, unsigned int preferred)
{
	return (counter == preferred ? 16 : 0) + (int)counter;
}

/*
 * Puts the members on the set's free counters in the way that scores best. Returns that score, or
 * -1 if they do not fit.
 */
static int assign(const struct pcmon_sched_event *events, const u8 *members, unsigned int count,
		  struct pcmon_event_set *set)
{
	const struct pcmon_event_set before = *set;
	const struct pcmon_sched_event *event;
	unsigned int counter;
	int best = -1;

	if (!count)
		return 0;
	event = &events[members[0]];
	for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
		struct pcmon_event_set trial = before;
		int score;

		if (trial.event[counter] != PCMON_NONE || !(event->counters & 1U << counter))
			continue;
		trial.event[counter] = members[0];
		score = assign(events, members + 1, count - 1, &trial);
		if (score < 0)
			continue;
		score += counter_score(counter, event->last_counter);
		if (score > best) {
			best = score;
			*set = trial;
		}
	}
	return best;
}

static struct draft start_draft(const struct pcmon_event_set *fixed)
{
	return (struct draft){ .fixed = *fixed, .assigned = *fixed };
}

/* Adds an event with the rest of its group. If they do not fit, the draft is left as it is. */
static bool add_group(const struct pcmon_multiplex *mux, struct draft *draft, unsigned int first)
{
	u32 group_id = mux->events[first].group_id;
	unsigned int end = group_id ? mux->event_count : first + 1;
	struct draft trial = *draft;
	unsigned int i;

	for (i = group_id ? 0 : first; i < end; i++) {
		if (mux->events[i].group_id != group_id || holds(&draft->assigned, i))
			continue;
		if (trial.member_count == PCMON_MAX_COUNTERS ||
		    !merge_filter(&trial.fixed, &mux->events[i]))
			return false;
		trial.members[trial.member_count++] = (u8)i;
	}
	trial.assigned = trial.fixed;
	if (assign(mux->events, trial.members, trial.member_count, &trial.assigned) < 0)
		return false;
	*draft = trial;
	return true;
}

static bool fits_beside(const struct pcmon_multiplex *mux, const struct pcmon_event_set *fixed,
			unsigned int event)
{
	struct draft draft = start_draft(fixed);

	return add_group(mux, &draft, event);
}

static bool is_spare(const struct pcmon_sched_event *event)
{
	return event->priority == PCMON_PRIORITY_SPARE;
}

static bool is_dormant(const struct pcmon_sched_event *event)
{
	return event->priority == PCMON_PRIORITY_ON_DEMAND;
}

static bool is_background(const struct pcmon_sched_event *event)
{
	return event->priority == PCMON_PRIORITY_BACKGROUND;
}

static bool wants_counter(const struct pcmon_multiplex *mux, const struct pcmon_sched_event *event)
{
	return !is_dormant(event) && !(mux->without_background && is_background(event));
}

/* Events with the fewest possible counters are packed first, and occasional events last. */
static unsigned int rank_of(const struct pcmon_sched_event *event)
{
	return count_bits(event->counters) + (event->occasional ? PCMON_MAX_COUNTERS : 0);
}

/*
 * Adds as many as fit of the spare or the regular events that have exactly this many time slices so
 * far, in the order of their ranks.
 */
static void fill(const struct pcmon_multiplex *mux, struct draft *draft, bool spare,
		 unsigned int time_slices)
{
	unsigned int rank, i;

	for (rank = 1; rank <= 2 * PCMON_MAX_COUNTERS; rank++) {
		for (i = 0; i < mux->event_count && holds(&draft->assigned, PCMON_NONE); i++) {
			const struct pcmon_sched_event *event = &mux->events[i];

			if (event->time_slices == time_slices && is_spare(event) == spare &&
			    wants_counter(mux, event) && rank_of(event) == rank &&
			    !holds(&draft->assigned, i))
				add_group(mux, draft, i);
		}
	}
}

static void append_set(struct pcmon_multiplex *mux, const struct pcmon_event_set *set,
		       unsigned int *count)
{
	unsigned int counter;

	mux->sets[mux->regular + mux->spare] = *set;
	++*count;
	for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
		if (set->event[counter] != PCMON_NONE) {
			mux->events[set->event[counter]].time_slices++;
			mux->events[set->event[counter]].last_counter = (u8)counter;
		}
	}
}

enum set_kind {
	REGULAR,
	REGULAR_WITH_SPARE, /* spare events fill the counters that no new regular event needs */
	SPARE,
};

/* Appends sets around the fixed events, until each event that fits has a time slice. */
static void append_sets(struct pcmon_multiplex *mux, const struct pcmon_event_set *fixed,
			enum set_kind kind)
{
	unsigned int *count = kind == SPARE ? &mux->spare : &mux->regular;

	for (;;) {
		struct draft draft = start_draft(fixed);
		unsigned int time_slices;

		fill(mux, &draft, kind == SPARE, 0);
		if (!draft.member_count)
			return;
		if (kind == REGULAR_WITH_SPARE)
			fill(mux, &draft, true, 0);
		for (time_slices = 1; time_slices <= mux->regular + mux->spare; time_slices++)
			fill(mux, &draft, false, time_slices);
		append_set(mux, &draft.assigned, count);
	}
}

/* Builds the regular sets around the pinned events. Returns how many events got no time slice. */
static unsigned int pack(struct pcmon_multiplex *mux, const struct pcmon_event_set *pins,
			 enum set_kind kind)
{
	unsigned int i, unplaced = 0;
	bool any_pin = false;

	mux->regular = 0;
	mux->spare = 0;
	for (i = 0; i < mux->event_count; i++) {
		mux->events[i].time_slices = 0;
		mux->events[i].last_counter = mux->events[i].current_counter;
		any_pin |= holds(pins, i);
	}
	append_sets(mux, pins, kind);
	if (!mux->regular && any_pin)
		append_set(mux, pins, &mux->regular);
	for (i = 0; i < mux->event_count; i++)
		unplaced += !mux->events[i].time_slices &&
			    mux->events[i].priority >= PCMON_PRIORITY_SHARED;
	return unplaced;
}

/*
 * Pins each event that has at least this priority, on the counter that the next two bits of @code
 * name. Returns the score of that assignment, or -1 if it is not possible.
 */
static int decode_pins(const struct pcmon_multiplex *mux, unsigned int priority, unsigned int code,
		       struct pcmon_event_set *pins)
{
	unsigned int i;
	int score = 0;

	*pins = empty_set;
	for (i = 0; i < mux->event_count; i++) {
		const struct pcmon_sched_event *event = &mux->events[i];
		unsigned int counter = code & 3;

		if (event->priority < priority)
			continue;
		if (pins->event[counter] != PCMON_NONE || !(event->counters & 1U << counter) ||
		    !merge_filter(pins, event))
			return -1;
		pins->event[counter] = (u8)i;
		score += counter_score(counter, event->current_counter);
		code >>= 2;
	}
	return code ? -1 : score;
}

#define NO_ASSIGNMENT (~0U)

static unsigned int count_unplaced_yielding(const struct pcmon_multiplex *mux)
{
	unsigned int i, count = 0;

	for (i = 0; i < mux->event_count; i++)
		count += !mux->events[i].time_slices &&
			 mux->events[i].priority == PCMON_PRIORITY_YIELDING;
	return count;
}

/*
 * Tries every assignment of the pinned events to counters. The best leaves out the fewest other
 * events, then the fewest that yield, and then needs the fewest sets. Returns how many it leaves out
 * that do not yield, or NO_ASSIGNMENT.
 */
static unsigned int choose_pins(struct pcmon_multiplex *mux, unsigned int priority,
				struct pcmon_event_set *best)
{
	unsigned int code, best_cost = NO_ASSIGNMENT, best_unplaced = NO_ASSIGNMENT;

	for (code = 0; code < 1U << 2 * PCMON_MAX_COUNTERS; code++) {
		struct pcmon_event_set pins;
		unsigned int unplaced, cost;
		int score = decode_pins(mux, priority, code, &pins);

		if (score < 0)
			continue;
		unplaced = pack(mux, &pins, REGULAR);
		cost = unplaced << 24 | count_unplaced_yielding(mux) << 16 | mux->regular << 8 |
		       (unsigned int)(0xff - score);
		if (cost < best_cost) {
			best_cost = cost;
			best_unplaced = unplaced;
			*best = pins;
		}
	}
	return best_unplaced;
}

/* Finds the events that keep the same counter in all the sets from @first up to @end. */
static struct pcmon_event_set find_steady(struct pcmon_multiplex *mux, unsigned int first,
					  unsigned int end)
{
	struct pcmon_event_set steady = empty_set;
	unsigned int counter, i;

	mux->steady = 0;
	for (counter = 0; counter < PCMON_MAX_COUNTERS && first < end; counter++) {
		u8 event = mux->sets[first].event[counter];

		for (i = first + 1; i < end; i++)
			if (mux->sets[i].event[counter] != event)
				event = PCMON_NONE;
		if (event == PCMON_NONE)
			continue;
		steady.event[counter] = event;
		merge_filter(&steady, &mux->events[event]);
		mux->steady |= 1U << counter;
	}
	return steady;
}

/*
 * Takes the last event of this priority off one of these counters of the set. Returns whether there
 * was one.
 */
static bool displace(const struct pcmon_multiplex *mux, struct pcmon_event_set *set,
		     unsigned int counters, enum pcmon_priority priority)
{
	unsigned int i, counter;

	for (i = mux->event_count; i--;) {
		if (mux->events[i].priority != priority || mux->events[i].group_id)
			continue;
		for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
			if (set->event[counter] == i && counters & 1U << counter) {
				set->event[counter] = PCMON_NONE;
				return true;
			}
		}
	}
	return false;
}

/* Frees a counter of the set for a spare event, from a background event if possible. */
static bool lend_counter(const struct pcmon_multiplex *mux, struct pcmon_event_set *set,
			 const struct pcmon_sched_event *spare)
{
	return displace(mux, set, spare->counters, PCMON_PRIORITY_BACKGROUND) ||
	       displace(mux, set, spare->counters, PCMON_PRIORITY_SHARED);
}

/*
 * Adds the spare sets to a box whose regular events all fit at once. The spare events use its free
 * counters, or else borrow one. Returns the events that remain steady.
 */
static struct pcmon_event_set add_slow_rotation(struct pcmon_multiplex *mux)
{
	struct pcmon_event_set fixed = mux->regular ? mux->sets[0] : empty_set;
	unsigned int i, first = 0;

	for (i = 0; i < mux->event_count && !mux->displaces; i++)
		if (is_spare(&mux->events[i]) && !fits_beside(mux, &fixed, i))
			mux->displaces = lend_counter(mux, &fixed, &mux->events[i]);
	append_sets(mux, &fixed, SPARE);
	if (!mux->spare)
		mux->displaces = false;

	/*
	 * Unless an event was displaced, each spare set also holds all the regular events, so the
	 * regular set is never used.
	 */
	if (mux->spare && !mux->displaces)
		first = mux->regular;
	return find_steady(mux, first, mux->regular + mux->spare);
}

/*
 * Packs a multiplexed box again, with the spare events in the gaps of its sets, since more sets
 * would make a rotation longer. Those that find no gap get spare sets, in which they borrow a shared
 * event's counter if they must. Returns the steady events.
 */
static struct pcmon_event_set add_spare_to_rotation(struct pcmon_multiplex *mux)
{
	struct pcmon_event_set steady = find_steady(mux, 0, mux->regular);
	unsigned int i = 0;

	while (i < mux->event_count && !is_spare(&mux->events[i]))
		i++;
	if (i == mux->event_count)
		return steady;
	pack(mux, &steady, REGULAR_WITH_SPARE);
	steady = find_steady(mux, 0, mux->regular);
	for (; i < mux->event_count; i++)
		if (is_spare(&mux->events[i]) && !mux->events[i].time_slices &&
		    !fits_beside(mux, &steady, i))
			lend_counter(mux, &steady, &mux->events[i]);
	append_sets(mux, &steady, SPARE);
	return find_steady(mux, 0, mux->regular + mux->spare);
}

static enum pcmon_outcome outcome_of(const struct pcmon_multiplex *mux,
				     const struct pcmon_event_set *steady, unsigned int event)
{
	if (mux->events[event].time_slices)
		return holds(steady, event) ? PCMON_STEADY : PCMON_MULTIPLEXED;
	if (is_dormant(&mux->events[event]))
		return PCMON_DORMANT;
	if (is_spare(&mux->events[event]))
		return PCMON_LEFT_OUT;
	if (!fits_beside(mux, &empty_set, event))
		return PCMON_NO_COUNTER;
	return is_background(&mux->events[event]) ? PCMON_CROWDED_OUT : PCMON_LOCKED_OUT;
}

/*
 * Puts a set at a random place of the rotation. With a fixed order, periodic traffic could always
 * fall into the same set's time slice.
 *
 * A slow rotation keeps its order, or a detector could wait for nearly two rotations. Its caller
 * must vary the lengths of the slices widely instead.
 */
static void insert(struct pcmon_multiplex *mux, unsigned int set)
{
	unsigned int last = mux->length++, other = last;

	if (pcmon_multiplex_rotates(mux))
		other = pcmon_random_below(&mux->random, last + 1);
	mux->order[last] = (u8)set;
	mux->order[last] = mux->order[other];
	mux->order[other] = (u8)set;
}

/* Returns whether a set has an urgent event, which is then urgent no more. */
static bool take_urgent(struct pcmon_multiplex *mux, const struct pcmon_event_set *set)
{
	bool any = false;
	unsigned int n;

	for (n = 0; n < PCMON_MAX_COUNTERS; n++) {
		if (set->event[n] == PCMON_NONE)
			continue;
		any |= mux->events[set->event[n]].urgent;
		mux->events[set->event[n]].urgent = false;
	}
	return any;
}

/*
 * The first rotation has all sets. From then on the rare sets are spread over the rotations, since
 * one long rotation would miss more of the other events' bursts than several short ones do.
 */
static bool is_due(const struct pcmon_multiplex *mux, unsigned int set)
{
	if (!pcmon_multiplex_rotates(mux) && mux->spare)
		return set >= mux->regular;
	return set < mux->frequent || !mux->rotations ||
	       (mux->rotations - (set - mux->frequent)) % PCMON_SPARE_ROTATIONS == 0;
}

/* Puts a time slice of the only regular set before each time slice of the rotation. */
static void alternate_with_regular(struct pcmon_multiplex *mux)
{
	unsigned int i;

	for (i = mux->length; i--;) {
		mux->order[2 * i + 1] = mux->order[i];
		mux->order[2 * i] = 0;
	}
	mux->length *= 2;
}

static void start_rotation(struct pcmon_multiplex *mux)
{
	unsigned int set;

	mux->position = 0;
	mux->length = 0;
	for (set = 0; set < mux->regular + mux->spare; set++)
		if (take_urgent(mux, &mux->sets[set]) || is_due(mux, set))
			insert(mux, set);
	mux->rotations++;
	if (mux->displaces)
		alternate_with_regular(mux);
}

/* Counts the regular sets up to the last one that some event needs more than occasionally. */
static unsigned int count_frequent(const struct pcmon_multiplex *mux)
{
	unsigned int i, frequent = 0;

	for (i = 0; i < mux->event_count; i++) {
		unsigned int first = 0;

		if (mux->events[i].occasional || is_spare(&mux->events[i]) ||
		    mux->events[i].outcome != PCMON_MULTIPLEXED)
			continue;
		while (!holds(&mux->sets[first], i))
			first++;
		if (first >= frequent)
			frequent = first + 1;
	}
	return frequent ? frequent : mux->regular;
}

/* Makes the occasional events that prefer a pin shared ones. Returns whether there were any. */
static bool share_occasional(struct pcmon_multiplex *mux)
{
	bool any = false;
	unsigned int i;

	for (i = 0; i < mux->event_count; i++) {
		struct pcmon_sched_event *event = &mux->events[i];

		if (event->occasional && event->priority == PCMON_PRIORITY_PREFER_PINNED) {
			event->priority = PCMON_PRIORITY_SHARED;
			any = true;
		}
	}
	return any;
}

/*
 * Adds the events that prefer a pin to @pins, unless more than @unplaced events would then get no
 * counter. They are pinned all together or not at all, since pinning only some would leave fewer
 * time slices for the rest. Occasional events need few, so the second try leaves them out.
 */
static void add_preferred_pins(struct pcmon_multiplex *mux, unsigned int unplaced,
			       struct pcmon_event_set *pins)
{
	struct pcmon_event_set preferred = empty_set;

	do {
		if (choose_pins(mux, PCMON_PRIORITY_PREFER_PINNED, &preferred) <= unplaced) {
			*pins = preferred;
			return;
		}
	} while (share_occasional(mux));
}

/* Packs the regular sets again with the background events, around the events that are steady. */
static void add_background(struct pcmon_multiplex *mux)
{
	struct pcmon_event_set steady;
	unsigned int i = 0;

	mux->without_background = false;
	while (i < mux->event_count && !is_background(&mux->events[i]))
		i++;
	if (i == mux->event_count)
		return;
	steady = find_steady(mux, 0, mux->regular);
	pack(mux, &steady, REGULAR);
}

void pcmon_multiplex_build(struct pcmon_multiplex *mux)
{
	struct pcmon_event_set pins = empty_set, steady;
	unsigned int unplaced, i;

	mux->without_background = true;
	unplaced = choose_pins(mux, PCMON_PRIORITY_PINNED, &pins);
	mux->pins_broken = unplaced == NO_ASSIGNMENT;
	if (!mux->pins_broken)
		add_preferred_pins(mux, unplaced, &pins);
	pack(mux, &pins, REGULAR);
	add_background(mux);

	mux->displaces = false;
	if (pcmon_multiplex_rotates(mux))
		steady = add_spare_to_rotation(mux);
	else
		steady = add_slow_rotation(mux);
	for (i = 0; i < mux->event_count; i++)
		mux->events[i].outcome = outcome_of(mux, &steady, i);
	mux->frequent = count_frequent(mux);
	mux->rotations = 0;
	start_rotation(mux);
}

/* Moves on to the next time slice, or to a new rotation. Returns whether a rotation has ended. */
bool pcmon_multiplex_advance(struct pcmon_multiplex *mux, bool must_end)
{
	if (++mux->position < mux->length && !must_end)
		return false;
	start_rotation(mux);
	return true;
}
