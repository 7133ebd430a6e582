// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pinned demands get one counter each for good. The rest fill as few groups as a greedy packing
 * allows, and counters left over in a group go to whoever has had the fewest turns.
 */

#include "multiplex.h"

static const struct pcmon_group empty_group = {
	.demand = { PCMON_NONE, PCMON_NONE, PCMON_NONE, PCMON_NONE },
};

/* A group in the making: some demands are fixed on their counters, the members may still move. */
struct draft {
	struct pcmon_group fixed;
	u8 members[PCMON_MAX_COUNTERS];
	unsigned int member_count;
	struct pcmon_group seated; /* both together */
};

static unsigned int count_bits(unsigned int mask)
{
	unsigned int bits = 0;

	for (; mask; mask &= mask - 1)
		bits++;
	return bits;
}

static bool holds(const struct pcmon_group *group, unsigned int demand)
{
	unsigned int counter;

	for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++)
		if (group->demand[counter] == demand)
			return true;
	return false;
}

static bool merge_filter(struct pcmon_group *group, const struct pcmon_demand *demand)
{
	if ((group->filter ^ demand->filter) & group->filter_mask & demand->filter_mask)
		return false;
	group->filter |= demand->filter & demand->filter_mask;
	group->filter_mask |= demand->filter_mask;
	return true;
}

/* Staying put counts most, since a move loses counts. Then height: perf takes the lowest first. */
static int seat_merit(unsigned int counter, unsigned int preferred)
{
	return (counter == preferred ? 16 : 0) + (int)counter;
}

/* Seats the members on the group's free counters in the best way. Returns its merit, or -1. */
static int seat(const struct pcmon_demand *demands, const u8 *members, unsigned int count,
		struct pcmon_group *group)
{
	const struct pcmon_group before = *group;
	const struct pcmon_demand *demand;
	unsigned int counter;
	int best = -1;

	if (!count)
		return 0;
	demand = &demands[members[0]];
	for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
		struct pcmon_group trial = before;
		int merit;

		if (trial.demand[counter] != PCMON_NONE || !(demand->counters & 1U << counter))
			continue;
		trial.demand[counter] = members[0];
		merit = seat(demands, members + 1, count - 1, &trial);
		if (merit < 0)
			continue;
		merit += seat_merit(counter, demand->last_counter);
		if (merit > best) {
			best = merit;
			*group = trial;
		}
	}
	return best;
}

static struct draft start_draft(const struct pcmon_group *fixed)
{
	return (struct draft){ .fixed = *fixed, .seated = *fixed };
}

/* Adds a demand with the rest of its bundle, or leaves the draft as it is. */
static bool add_bundle(const struct pcmon_schedule *schedule, struct draft *draft,
		       unsigned int first)
{
	u32 bundle = schedule->demands[first].bundle;
	unsigned int end = bundle ? schedule->demand_count : first + 1;
	struct draft trial = *draft;
	unsigned int i;

	for (i = bundle ? 0 : first; i < end; i++) {
		if (schedule->demands[i].bundle != bundle || holds(&draft->seated, i))
			continue;
		if (trial.member_count == PCMON_MAX_COUNTERS ||
		    !merge_filter(&trial.fixed, &schedule->demands[i]))
			return false;
		trial.members[trial.member_count++] = (u8)i;
	}
	trial.seated = trial.fixed;
	if (seat(schedule->demands, trial.members, trial.member_count, &trial.seated) < 0)
		return false;
	*draft = trial;
	return true;
}

static bool fits_beside(const struct pcmon_schedule *schedule, const struct pcmon_group *fixed,
			unsigned int demand)
{
	struct draft draft = start_draft(fixed);

	return add_bundle(schedule, &draft, demand);
}

static bool is_spare(const struct pcmon_demand *demand)
{
	return demand->claim == PCMON_CLAIM_SPARE;
}

static bool is_dormant(const struct pcmon_demand *demand)
{
	return demand->claim == PCMON_CLAIM_ON_DEMAND;
}

/* Adds what fits of the demands that have had this many turns, the most constrained first. */
static void fill(const struct pcmon_schedule *schedule, struct draft *draft, bool spare,
		 unsigned int turns)
{
	unsigned int choices, i;

	for (choices = 1; choices <= PCMON_MAX_COUNTERS; choices++) {
		for (i = 0; i < schedule->demand_count && holds(&draft->seated, PCMON_NONE); i++) {
			const struct pcmon_demand *demand = &schedule->demands[i];

			if (demand->turns == turns && is_spare(demand) == spare &&
			    !is_dormant(demand) && count_bits(demand->counters) == choices &&
			    !holds(&draft->seated, i))
				add_bundle(schedule, draft, i);
		}
	}
}

static void append_group(struct pcmon_schedule *schedule, const struct pcmon_group *group,
			 unsigned int *count)
{
	unsigned int counter;

	schedule->groups[schedule->regular + schedule->spare] = *group;
	++*count;
	for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
		if (group->demand[counter] != PCMON_NONE) {
			schedule->demands[group->demand[counter]].turns++;
			schedule->demands[group->demand[counter]].last_counter = (u8)counter;
		}
	}
}

enum group_kind {
	REGULAR,
	REGULAR_WITH_SPARE, /* spare demands get the counters that no new regular one needs */
	SPARE,
};

/* Appends groups around the fixed demands until each demand that fits has had a turn. */
static void append_groups(struct pcmon_schedule *schedule, const struct pcmon_group *fixed,
			  enum group_kind kind)
{
	unsigned int *count = kind == SPARE ? &schedule->spare : &schedule->regular;

	for (;;) {
		struct draft draft = start_draft(fixed);
		unsigned int turns;

		fill(schedule, &draft, kind == SPARE, 0);
		if (!draft.member_count)
			return;
		if (kind == REGULAR_WITH_SPARE)
			fill(schedule, &draft, true, 0);
		for (turns = 1; turns <= schedule->regular + schedule->spare; turns++)
			fill(schedule, &draft, false, turns);
		append_group(schedule, &draft.seated, count);
	}
}

/* Builds the regular groups around the pins. Returns how many demands got no turn. */
static unsigned int pack(struct pcmon_schedule *schedule, const struct pcmon_group *pins,
			 enum group_kind kind)
{
	unsigned int i, unplaced = 0;
	bool any_pin = false;

	schedule->regular = 0;
	schedule->spare = 0;
	for (i = 0; i < schedule->demand_count; i++) {
		schedule->demands[i].turns = 0;
		schedule->demands[i].last_counter = schedule->demands[i].current_counter;
		any_pin |= holds(pins, i);
	}
	append_groups(schedule, pins, kind);
	if (!schedule->regular && any_pin)
		append_group(schedule, pins, &schedule->regular);
	for (i = 0; i < schedule->demand_count; i++)
		unplaced += !schedule->demands[i].turns &&
			    schedule->demands[i].claim >= PCMON_CLAIM_SHARED;
	return unplaced;
}

/*
 * Pins each demand with at least this claim. Two bits of the code name each one's counter.
 * Returns the merit of the seats, or -1 if the code is no way to seat them.
 */
static int decode_pins(const struct pcmon_schedule *schedule, unsigned int claim, unsigned int code,
		       struct pcmon_group *pins)
{
	unsigned int i;
	int merit = 0;

	*pins = empty_group;
	for (i = 0; i < schedule->demand_count; i++) {
		const struct pcmon_demand *demand = &schedule->demands[i];
		unsigned int counter = code & 3;

		if (demand->claim < claim)
			continue;
		if (pins->demand[counter] != PCMON_NONE || !(demand->counters & 1U << counter) ||
		    !merge_filter(pins, demand))
			return -1;
		pins->demand[counter] = (u8)i;
		merit += seat_merit(counter, demand->current_counter);
		code >>= 2;
	}
	return code ? -1 : merit;
}

#define NO_SEATING (~0U)

/* Tries every seating of the pins. Returns how many demands the best leaves out, or NO_SEATING. */
static unsigned int choose_pins(struct pcmon_schedule *schedule, unsigned int claim,
				struct pcmon_group *best)
{
	unsigned int code, best_cost = NO_SEATING, best_unplaced = NO_SEATING;

	for (code = 0; code < 1U << 2 * PCMON_MAX_COUNTERS; code++) {
		struct pcmon_group pins;
		unsigned int unplaced, cost;
		int merit = decode_pins(schedule, claim, code, &pins);

		if (merit < 0)
			continue;
		unplaced = pack(schedule, &pins, REGULAR);
		cost = unplaced << 16 | schedule->regular << 8 | (unsigned int)(0xff - merit);
		if (cost < best_cost) {
			best_cost = cost;
			best_unplaced = unplaced;
			*best = pins;
		}
	}
	return best_unplaced;
}

/* Finds the demands that keep one counter in all the groups from the first up to the end. */
static struct pcmon_group find_steady(struct pcmon_schedule *schedule, unsigned int first,
				      unsigned int end)
{
	struct pcmon_group steady = empty_group;
	unsigned int counter, i;

	schedule->steady = 0;
	for (counter = 0; counter < PCMON_MAX_COUNTERS && first < end; counter++) {
		u8 demand = schedule->groups[first].demand[counter];

		for (i = first + 1; i < end; i++)
			if (schedule->groups[i].demand[counter] != demand)
				demand = PCMON_NONE;
		if (demand == PCMON_NONE)
			continue;
		steady.demand[counter] = demand;
		merge_filter(&steady, &schedule->demands[demand]);
		schedule->steady |= 1U << counter;
	}
	return steady;
}

/* Takes the last shared demand off these counters of the group. Returns whether there was one. */
static bool displace(const struct pcmon_schedule *schedule, struct pcmon_group *group,
		     unsigned int counters)
{
	unsigned int i, counter;

	for (i = schedule->demand_count; i--;) {
		if (schedule->demands[i].claim != PCMON_CLAIM_SHARED || schedule->demands[i].bundle)
			continue;
		for (counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
			if (group->demand[counter] == i && counters & 1U << counter) {
				group->demand[counter] = PCMON_NONE;
				return true;
			}
		}
	}
	return false;
}

/*
 * Adds the spare groups to a box whose regular demands all fit. They use its free counters, or else
 * borrow one counter from a shared demand. Returns the demands that are still steady.
 */
static struct pcmon_group add_slow_rotation(struct pcmon_schedule *schedule)
{
	struct pcmon_group fixed = schedule->regular ? schedule->groups[0] : empty_group;
	unsigned int i, first = 0;

	for (i = 0; i < schedule->demand_count && !schedule->displaces; i++)
		if (is_spare(&schedule->demands[i]) && !fits_beside(schedule, &fixed, i))
			schedule->displaces =
				displace(schedule, &fixed, schedule->demands[i].counters);
	append_groups(schedule, &fixed, SPARE);
	if (!schedule->spare)
		schedule->displaces = false;

	/* Unless a demand was displaced, each spare group holds all the regular demands too. */
	if (schedule->spare && !schedule->displaces)
		first = schedule->regular;
	return find_steady(schedule, first, schedule->regular + schedule->spare);
}

/*
 * Packs a box that rotates again, with the spare demands in the gaps, since more groups would make
 * a round longer. Those that find no gap get spare groups. Returns the demands that are steady.
 */
static struct pcmon_group add_spare_to_rotation(struct pcmon_schedule *schedule)
{
	struct pcmon_group steady = find_steady(schedule, 0, schedule->regular);
	unsigned int i = 0;

	while (i < schedule->demand_count && !is_spare(&schedule->demands[i]))
		i++;
	if (i == schedule->demand_count)
		return steady;
	pack(schedule, &steady, REGULAR_WITH_SPARE);
	steady = find_steady(schedule, 0, schedule->regular);
	append_groups(schedule, &steady, SPARE);
	return steady;
}

static enum pcmon_outcome outcome_of(const struct pcmon_schedule *schedule,
				     const struct pcmon_group *steady, unsigned int demand)
{
	if (schedule->demands[demand].turns)
		return holds(steady, demand) ? PCMON_STEADY : PCMON_ROTATES;
	if (is_dormant(&schedule->demands[demand]))
		return PCMON_DORMANT;
	if (is_spare(&schedule->demands[demand]))
		return PCMON_LEFT_OUT;
	return fits_beside(schedule, &empty_group, demand) ? PCMON_LOCKED_OUT : PCMON_NO_COUNTER;
}

/* Makes the round these groups, in a random order. */
static void shuffle(struct pcmon_schedule *schedule, unsigned int first, unsigned int count)
{
	unsigned int i;

	schedule->length = count;
	for (i = 0; i < count; i++) {
		unsigned int other = pcmon_random_below(&schedule->random, i + 1);

		schedule->order[i] = (u8)(first + i);
		schedule->order[i] = schedule->order[other];
		schedule->order[other] = (u8)(first + i);
	}
}

/* Puts a turn of the only regular group before each turn of the round. */
static void alternate_with_regular(struct pcmon_schedule *schedule)
{
	unsigned int i;

	for (i = schedule->length; i--;) {
		schedule->order[2 * i + 1] = schedule->order[i];
		schedule->order[2 * i] = 0;
	}
	schedule->length *= 2;
}

/* A fresh order each round: in a fixed one, periodic traffic could always meet the same group. */
static void start_round(struct pcmon_schedule *schedule)
{
	bool with_spare = schedule->rounds++ % PCMON_SPARE_ROUNDS == 0;

	schedule->position = 0;
	if (pcmon_schedule_rotates(schedule) || !schedule->spare)
		shuffle(schedule, 0, schedule->regular + (with_spare ? schedule->spare : 0));
	else
		shuffle(schedule, schedule->regular, schedule->spare);
	if (schedule->displaces)
		alternate_with_regular(schedule);
}

void pcmon_schedule_build(struct pcmon_schedule *schedule)
{
	struct pcmon_group pins = empty_group, preferred = empty_group, steady;
	unsigned int unplaced = choose_pins(schedule, PCMON_CLAIM_PINNED, &pins);
	unsigned int i;

	/* Preferences hold all together or not at all: a lucky few would starve their equals. */
	schedule->pins_broken = unplaced == NO_SEATING;
	if (!schedule->pins_broken &&
	    choose_pins(schedule, PCMON_CLAIM_PREFER_PINNED, &preferred) <= unplaced)
		pins = preferred;
	pack(schedule, &pins, REGULAR);

	schedule->displaces = false;
	if (pcmon_schedule_rotates(schedule)) {
		steady = add_spare_to_rotation(schedule);
	} else {
		steady = add_slow_rotation(schedule);
	}
	for (i = 0; i < schedule->demand_count; i++)
		schedule->demands[i].outcome = outcome_of(schedule, &steady, i);
	schedule->rounds = 0;
	start_round(schedule);
}

/* Moves on to the next turn. Returns whether that ended a round. */
bool pcmon_schedule_advance(struct pcmon_schedule *schedule)
{
	if (++schedule->position < schedule->length)
		return false;
	start_round(schedule);
	return true;
}
