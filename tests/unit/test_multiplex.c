// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>

#include "math/multiplex.h"

#define LOW 0x3
#define HIGH 0xc
#define ANY 0xf

struct box {
	struct pcmon_schedule schedule;
	struct pcmon_demand demands[PCMON_MAX_DEMANDS];
	struct pcmon_group groups[PCMON_MAX_DEMANDS];
	u8 order[2 * PCMON_MAX_DEMANDS];
};

static struct pcmon_demand *want(struct box *box, unsigned int count, u8 counters, u8 claim)
{
	struct pcmon_demand *first = &box->demands[box->schedule.demand_count];

	while (count--)
		box->demands[box->schedule.demand_count++] = (struct pcmon_demand){
			.counters = counters, .claim = claim, .current_counter = PCMON_NONE
		};
	return first;
}

static struct pcmon_schedule *build(struct box *box)
{
	box->schedule.demands = box->demands;
	box->schedule.groups = box->groups;
	box->schedule.order = box->order;
	box->schedule.random = 12345;
	pcmon_schedule_build(&box->schedule);
	return &box->schedule;
}

static int counter_in(const struct pcmon_group *group, unsigned int demand)
{
	for (int counter = 0; counter < PCMON_MAX_COUNTERS; counter++)
		if (group->demand[counter] == demand)
			return counter;
	return -1;
}

Test(schedule, what_fits_never_rotates_and_takes_the_top_counters)
{
	struct box box = {};

	want(&box, 2, LOW, PCMON_CLAIM_PREFER_PINNED);
	want(&box, 1, HIGH, PCMON_CLAIM_SHARED);
	cr_assert(!pcmon_schedule_rotates(build(&box)));
	cr_assert_eq(box.schedule.steady, 0xb);
}

Test(schedule, four_ports_take_four_turns_with_every_counter_busy)
{
	struct box box = {};

	want(&box, 8, LOW, PCMON_CLAIM_PREFER_PINNED);
	want(&box, 4, HIGH, PCMON_CLAIM_SHARED);
	cr_assert_eq(build(&box)->regular, 4);
	for (unsigned int i = 0; i < 12; i++)
		cr_assert_eq(box.demands[i].turns, i < 8 ? 1 : 2);
}

Test(schedule, a_preference_yields_to_a_later_reader_but_a_pin_does_not)
{
	struct box soft = {}, hard = {};

	want(&soft, 2, LOW, PCMON_CLAIM_PREFER_PINNED);
	want(&soft, 1, LOW, PCMON_CLAIM_SHARED);
	cr_assert_eq(build(&soft)->regular, 2);
	cr_assert_eq(soft.demands[2].outcome, PCMON_ROTATES);

	want(&hard, 2, LOW, PCMON_CLAIM_PINNED);
	want(&hard, 1, LOW, PCMON_CLAIM_SHARED);
	cr_assert_eq(build(&hard)->steady, LOW);
	cr_assert_eq(hard.demands[2].outcome, PCMON_LOCKED_OUT);
}

Test(schedule, a_pin_leaves_the_only_counter_of_another_demand)
{
	struct box box = {};

	want(&box, 3, ANY, PCMON_CLAIM_PINNED);
	want(&box, 1, 0x8, PCMON_CLAIM_SHARED);
	cr_assert_eq(build(&box)->steady, ANY);
}

Test(schedule, pins_that_do_not_fit_are_reported_and_shared)
{
	struct box box = {};

	want(&box, 3, LOW, PCMON_CLAIM_PINNED);
	cr_assert(build(&box)->pins_broken);
	cr_assert_eq(box.schedule.regular, 2);
}

Test(schedule, a_running_count_stays_on_its_counter)
{
	struct box box = {};

	want(&box, 1, ANY, PCMON_CLAIM_SHARED)->current_counter = 1;
	want(&box, 1, ANY, PCMON_CLAIM_SHARED);
	cr_assert_eq(counter_in(pcmon_schedule_turn(build(&box)), 0), 1);
}

/* In how many of the next turns the demand is on a counter. */
static unsigned int turns_of(struct box *box, unsigned int demand, unsigned int turns)
{
	unsigned int held = 0;

	for (; turns; turns--, pcmon_schedule_advance(&box->schedule))
		held += counter_in(pcmon_schedule_turn(&box->schedule), demand) >= 0;
	return held;
}

Test(schedule, spare_demands_share_a_free_counter_slowly)
{
	struct box box = {};

	want(&box, 2, LOW, PCMON_CLAIM_SHARED);
	want(&box, 1, HIGH, PCMON_CLAIM_SHARED);
	want(&box, 2, LOW, PCMON_CLAIM_ON_DEMAND);
	want(&box, 2, ANY, PCMON_CLAIM_SPARE);
	cr_assert(pcmon_schedule_rotates_slowly(build(&box)));
	for (unsigned int i = 0; i < 3; i++)
		cr_assert_eq(box.demands[i].outcome, PCMON_STEADY);
	cr_assert_eq(box.demands[3].outcome, PCMON_DORMANT);
	cr_assert_eq(turns_of(&box, 3, 100), 0);
	cr_assert_eq(turns_of(&box, 5, 100), 50);
}

Test(schedule, on_a_full_box_spare_demands_borrow_from_the_last_shared_one)
{
	struct box box = {}, pinned = {};

	want(&box, 2, LOW, PCMON_CLAIM_PREFER_PINNED);
	want(&box, 2, HIGH, PCMON_CLAIM_SHARED);
	want(&box, 2, ANY, PCMON_CLAIM_SPARE);
	cr_assert(pcmon_schedule_rotates_slowly(build(&box)));
	for (unsigned int i = 0; i < 3; i++)
		cr_assert_eq(box.demands[i].outcome, PCMON_STEADY);
	cr_assert_eq(turns_of(&box, 3, 100), 50);
	cr_assert_eq(turns_of(&box, 4, 100), 25);

	want(&pinned, 4, ANY, PCMON_CLAIM_PINNED);
	want(&pinned, 1, ANY, PCMON_CLAIM_SPARE);
	cr_assert_not(pcmon_schedule_rotates_slowly(build(&pinned)));
	cr_assert_eq(pinned.demands[4].outcome, PCMON_LEFT_OUT);
}

Test(schedule, on_a_box_that_rotates_spare_demands_cost_no_steady_counter)
{
	struct box busy = {};
	unsigned int spare_turns = 0;

	want(&busy, 4, LOW, PCMON_CLAIM_SHARED);
	want(&busy, 2, HIGH, PCMON_CLAIM_SHARED);
	want(&busy, 1, LOW, PCMON_CLAIM_SPARE);
	want(&busy, 1, HIGH, PCMON_CLAIM_SPARE);
	cr_assert_eq(build(&busy)->steady, HIGH);
	cr_assert_eq(busy.demands[7].outcome, PCMON_LEFT_OUT);
	for (unsigned int rounds = 0; rounds < 10 * PCMON_SPARE_ROUNDS;) {
		spare_turns += counter_in(pcmon_schedule_turn(&busy.schedule), 6) >= 0;
		rounds += pcmon_schedule_advance(&busy.schedule);
	}
	cr_assert_eq(spare_turns, 10);
}

Test(schedule, spare_demands_fill_the_gaps_of_a_round_before_they_lengthen_it)
{
	struct box box = {};

	want(&box, 8, LOW, PCMON_CLAIM_SHARED);
	want(&box, 4, HIGH, PCMON_CLAIM_SHARED);
	want(&box, 4, ANY, PCMON_CLAIM_SPARE);
	cr_assert_eq(build(&box)->regular, 4);
	cr_assert_eq(box.schedule.spare, 0);
	for (unsigned int i = 0; i < 16; i++)
		cr_assert_eq(box.demands[i].turns, 1);
}

Test(schedule, each_group_is_equally_likely_in_each_place_of_a_round)
{
	unsigned int seen[4][4] = {};
	struct box box = {};

	want(&box, 8, LOW, PCMON_CLAIM_SHARED);
	build(&box);
	for (unsigned int turn = 0; turn < 4 * 40000; turn++) {
		seen[turn % 4][pcmon_schedule_turn(&box.schedule) - box.groups]++;
		cr_assert_eq(pcmon_schedule_advance(&box.schedule), turn % 4 == 3);
	}
	/* 10,000 expected, with a standard deviation of 87. */
	for (unsigned int i = 0; i < 16; i++)
		cr_assert(seen[i / 4][i % 4] > 9600 && seen[i / 4][i % 4] < 10400);
}

static void want_at_random(struct box *box, u32 seed)
{
	u32 random = seed * 2654435761U | 1;

	for (u32 bundles = 1 + pcmon_random_below(&random, 16); bundles; bundles--) {
		u32 size = pcmon_random_below(&random, 4) ? 1 : 2;
		u32 claim = pcmon_random_below(&random, 24);
		u32 opcode = seed % 2 ? pcmon_random_below(&random, 4) : 0;
		struct pcmon_demand *demand =
			want(box, size, (u8)pcmon_random_below(&random, 16),
			     claim < PCMON_CLAIMS ? (u8)claim : (u8)PCMON_CLAIM_SHARED);

		for (u32 i = 0; i < size; i++) {
			demand[i].bundle = size > 1 ? bundles : 0;
			demand[i].filter = opcode;
			demand[i].filter_mask = opcode ? 0xff : 0;
		}
	}
}

static void check_group(const struct box *box, const struct pcmon_group *group)
{
	for (unsigned int i = 0; i < box->schedule.demand_count; i++) {
		const struct pcmon_demand *demand = &box->demands[i];
		int counter = counter_in(group, i);

		if (demand->outcome == PCMON_STEADY)
			cr_assert(counter >= 0 &&
				  counter == counter_in(pcmon_schedule_turn(&box->schedule), i));
		if (counter < 0)
			continue;
		cr_assert(demand->counters >> counter & 1);
		cr_assert(!((group->filter ^ demand->filter) & demand->filter_mask));
		for (int other = counter + 1; other < PCMON_MAX_COUNTERS; other++)
			cr_assert_neq(group->demand[other], i);
		if (demand->bundle && demand->outcome == PCMON_ROTATES)
			for (unsigned int mate = 0; mate < box->schedule.demand_count; mate++)
				cr_assert(box->demands[mate].bundle != demand->bundle ||
					  counter_in(group, mate) >= 0);
	}
}

/* No counter is left idle while a lone demand that it could count is waiting. */
static void check_full(const struct box *box, const struct pcmon_group *group)
{
	for (unsigned int i = 0; i < box->schedule.demand_count; i++) {
		const struct pcmon_demand *demand = &box->demands[i];

		if (demand->bundle || demand->claim < PCMON_CLAIM_SHARED ||
		    counter_in(group, i) >= 0 ||
		    (group->filter ^ demand->filter) & demand->filter_mask & group->filter_mask)
			continue;
		for (int counter = 0; counter < PCMON_MAX_COUNTERS; counter++)
			cr_assert(group->demand[counter] != PCMON_NONE ||
				  !(demand->counters >> counter & 1));
	}
}

static void check_outcomes(const struct box *box)
{
	bool any_pin = false;

	for (unsigned int i = 0; i < box->schedule.demand_count; i++)
		any_pin |= box->demands[i].claim == PCMON_CLAIM_PINNED;
	for (unsigned int i = 0; i < box->schedule.demand_count; i++) {
		const struct pcmon_demand *demand = &box->demands[i];
		bool fits = __builtin_popcount(demand->counters) > (demand->bundle ? 1 : 0);

		if (demand->claim == PCMON_CLAIM_PINNED && !box->schedule.pins_broken)
			cr_assert_eq(demand->outcome, PCMON_STEADY);
		if (demand->claim >= PCMON_CLAIM_SHARED && fits && !any_pin)
			cr_assert_gt(demand->turns, 0);
	}
}

Test(schedule, any_demands_get_a_legal_and_full_schedule)
{
	for (u32 seed = 1; seed <= 3000; seed++) {
		struct box box = {};
		struct pcmon_schedule *schedule;

		want_at_random(&box, seed);
		schedule = build(&box);
		cr_assert_leq(schedule->regular + schedule->spare, schedule->demand_count);
		/* The first round has every group that ever gets a turn. */
		for (unsigned int i = 0; i < schedule->length; i++)
			check_group(&box, &box.groups[box.order[i]]);
		for (unsigned int i = 0; i < schedule->regular; i++)
			check_full(&box, &box.groups[i]);
		check_outcomes(&box);
	}
}
