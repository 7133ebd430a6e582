// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>

#include "math/multiplex.h"

#define LOW 0x3
#define HIGH 0xc
#define ANY 0xf

struct box {
	struct pcmon_multiplex mux;
	struct pcmon_sched_event events[PCMON_MAX_EVENTS];
	struct pcmon_event_set sets[PCMON_MAX_EVENTS];
	u8 order[2 * PCMON_MAX_EVENTS];
};

static struct pcmon_sched_event *want(struct box *box, unsigned int count, u8 counters, u8 priority)
{
	struct pcmon_sched_event *first = &box->events[box->mux.event_count];

	while (count--)
		box->events[box->mux.event_count++] = (struct pcmon_sched_event){
			.counters = counters, .priority = priority, .current_counter = PCMON_NONE
		};
	return first;
}

static struct pcmon_multiplex *build(struct box *box)
{
	box->mux.events = box->events;
	box->mux.sets = box->sets;
	box->mux.order = box->order;
	box->mux.random = 12345;
	pcmon_multiplex_build(&box->mux);
	return &box->mux;
}

static int counter_in(const struct pcmon_event_set *set, unsigned int event)
{
	for (int counter = 0; counter < PCMON_MAX_COUNTERS; counter++)
		if (set->event[counter] == event)
			return counter;
	return -1;
}

Test(mux, what_fits_never_rotates_and_takes_the_top_counters)
{
	struct box box = {};

	want(&box, 2, LOW, PCMON_PRIORITY_PREFER_PINNED);
	want(&box, 1, HIGH, PCMON_PRIORITY_SHARED);
	cr_assert(!pcmon_multiplex_rotates(build(&box)));
	cr_assert_eq(box.mux.steady, 0xb);
}

Test(mux, background_events_rotate_on_the_counters_that_no_other_event_keeps)
{
	struct box box = {};

	want(&box, 2, ANY, PCMON_PRIORITY_SHARED);
	want(&box, 3, ANY, PCMON_PRIORITY_BACKGROUND);
	cr_assert_eq(build(&box)->regular, 2);
	cr_assert(box.events[0].outcome == PCMON_STEADY && box.events[1].outcome == PCMON_STEADY);
	for (unsigned int i = 2; i < 5; i++)
		cr_assert_gt(box.events[i].time_slices, 0);
}

Test(mux, a_background_event_costs_no_other_its_counter_even_beside_a_detector)
{
	struct box box = {};

	want(&box, 2, LOW, PCMON_PRIORITY_PREFER_PINNED);
	want(&box, 1, HIGH, PCMON_PRIORITY_SHARED);
	want(&box, 1, HIGH, PCMON_PRIORITY_BACKGROUND)->group_id = 1;
	want(&box, 1, ANY, PCMON_PRIORITY_BACKGROUND)->group_id = 1;
	want(&box, 1, ANY, PCMON_PRIORITY_BACKGROUND);
	want(&box, 1, ANY, PCMON_PRIORITY_SPARE);
	build(&box);
	for (unsigned int i = 0; i < 3; i++)
		cr_assert_eq(box.events[i].outcome, PCMON_STEADY);
	cr_assert_eq(box.events[3].outcome, PCMON_CROWDED_OUT);
	cr_assert_eq(box.events[4].outcome, PCMON_CROWDED_OUT);
	cr_assert(box.events[5].time_slices && box.events[6].time_slices);
}

Test(mux, four_ports_take_four_time_slices_with_every_counter_busy)
{
	struct box box = {};

	want(&box, 8, LOW, PCMON_PRIORITY_PREFER_PINNED);
	want(&box, 4, HIGH, PCMON_PRIORITY_SHARED);
	cr_assert_eq(build(&box)->regular, 4);
	for (unsigned int i = 0; i < 12; i++)
		cr_assert_eq(box.events[i].time_slices, i < 8 ? 1 : 2);
}

Test(mux, a_preference_yields_to_a_later_reader_but_a_pin_does_not)
{
	struct box soft = {}, hard = {};

	want(&soft, 2, LOW, PCMON_PRIORITY_PREFER_PINNED);
	want(&soft, 1, LOW, PCMON_PRIORITY_SHARED);
	cr_assert_eq(build(&soft)->regular, 2);
	cr_assert_eq(soft.events[2].outcome, PCMON_MULTIPLEXED);

	want(&hard, 2, LOW, PCMON_PRIORITY_PINNED);
	want(&hard, 1, LOW, PCMON_PRIORITY_SHARED);
	cr_assert_eq(build(&hard)->steady, LOW);
	cr_assert_eq(hard.events[2].outcome, PCMON_LOCKED_OUT);
}

Test(mux, a_pin_leaves_the_only_counter_of_another_event)
{
	struct box box = {};

	want(&box, 3, ANY, PCMON_PRIORITY_PINNED);
	want(&box, 1, 0x8, PCMON_PRIORITY_SHARED);
	cr_assert_eq(build(&box)->steady, ANY);
}

Test(mux, pins_that_do_not_fit_are_reported_and_shared)
{
	struct box box = {};

	want(&box, 3, LOW, PCMON_PRIORITY_PINNED);
	cr_assert(build(&box)->pins_broken);
	cr_assert_eq(box.mux.regular, 2);
}

Test(mux, a_running_count_stays_on_its_counter)
{
	struct box box = {};

	want(&box, 1, ANY, PCMON_PRIORITY_SHARED)->current_counter = 1;
	want(&box, 1, ANY, PCMON_PRIORITY_SHARED);
	cr_assert_eq(counter_in(pcmon_multiplex_current(build(&box)), 0), 1);
}

/* In how many of the next time slices the event is on a counter. */
static unsigned int time_slices_of(struct box *box, unsigned int event, unsigned int time_slices)
{
	unsigned int held = 0;

	for (; time_slices; time_slices--, pcmon_multiplex_advance(&box->mux, false))
		held += counter_in(pcmon_multiplex_current(&box->mux), event) >= 0;
	return held;
}

Test(mux, spare_events_share_a_free_counter_slowly)
{
	struct box box = {};

	want(&box, 2, LOW, PCMON_PRIORITY_SHARED);
	want(&box, 1, HIGH, PCMON_PRIORITY_SHARED);
	want(&box, 2, LOW, PCMON_PRIORITY_ON_DEMAND);
	want(&box, 2, ANY, PCMON_PRIORITY_SPARE);
	cr_assert(pcmon_multiplex_rotates_slowly(build(&box)));
	for (unsigned int i = 0; i < 3; i++)
		cr_assert_eq(box.events[i].outcome, PCMON_STEADY);
	cr_assert_eq(box.events[3].outcome, PCMON_DORMANT);
	cr_assert_eq(time_slices_of(&box, 3, 100), 0);
	cr_assert_eq(time_slices_of(&box, 5, 100), 50);
}

Test(mux, in_a_slow_rotation_a_spare_event_waits_for_each_other_one_only_once)
{
	struct box box = {};

	want(&box, 3, ANY, PCMON_PRIORITY_SHARED);
	want(&box, 4, ANY, PCMON_PRIORITY_SPARE);
	cr_assert(pcmon_multiplex_rotates_slowly(build(&box)));
	for (unsigned int slice = 0; slice < 100; slice++) {
		cr_assert_geq(counter_in(pcmon_multiplex_current(&box.mux), 3 + slice % 4), 0);
		pcmon_multiplex_advance(&box.mux, false);
	}
}

Test(mux, on_a_full_box_spare_events_borrow_from_the_last_shared_one)
{
	struct box box = {}, pinned = {};

	want(&box, 2, LOW, PCMON_PRIORITY_PREFER_PINNED);
	want(&box, 2, HIGH, PCMON_PRIORITY_SHARED);
	want(&box, 2, ANY, PCMON_PRIORITY_SPARE);
	cr_assert(pcmon_multiplex_rotates_slowly(build(&box)));
	for (unsigned int i = 0; i < 3; i++)
		cr_assert_eq(box.events[i].outcome, PCMON_STEADY);
	cr_assert_eq(time_slices_of(&box, 3, 100), 50);
	cr_assert_eq(time_slices_of(&box, 4, 100), 25);

	want(&pinned, 4, ANY, PCMON_PRIORITY_PINNED);
	want(&pinned, 1, ANY, PCMON_PRIORITY_SPARE);
	cr_assert_not(pcmon_multiplex_rotates_slowly(build(&pinned)));
	cr_assert_eq(pinned.events[4].outcome, PCMON_LEFT_OUT);
}

Test(mux, on_a_box_that_rotates_a_spare_event_borrows_a_counter_only_if_it_must)
{
	struct box busy = {};
	unsigned int spare_slices = 0;

	want(&busy, 4, LOW, PCMON_PRIORITY_SHARED);
	want(&busy, 2, HIGH, PCMON_PRIORITY_SHARED);
	want(&busy, 1, LOW, PCMON_PRIORITY_SPARE);
	cr_assert_eq(build(&busy)->steady, HIGH);
	want(&busy, 1, HIGH, PCMON_PRIORITY_SPARE);
	build(&busy);
	cr_assert_eq(busy.events[4].outcome, PCMON_STEADY);
	cr_assert_eq(busy.events[5].outcome, PCMON_MULTIPLEXED);
	cr_assert_eq(busy.events[7].outcome, PCMON_MULTIPLEXED);
	for (unsigned int rotations = 0; rotations < 10 * PCMON_SPARE_ROTATIONS;) {
		spare_slices += counter_in(pcmon_multiplex_current(&busy.mux), 6) >= 0;
		rotations += pcmon_multiplex_advance(&busy.mux, false);
	}
	cr_assert_eq(spare_slices, 10);
}

Test(mux, spare_events_fill_the_gaps_of_a_rotation_before_they_lengthen_it)
{
	struct box box = {};

	want(&box, 8, LOW, PCMON_PRIORITY_SHARED);
	want(&box, 4, HIGH, PCMON_PRIORITY_SHARED);
	want(&box, 4, ANY, PCMON_PRIORITY_SPARE);
	cr_assert_eq(build(&box)->regular, 4);
	cr_assert_eq(box.mux.spare, 0);
	for (unsigned int i = 0; i < 16; i++)
		cr_assert_eq(box.events[i].time_slices, 1);
}

Test(mux, each_set_is_equally_likely_in_each_place_of_a_rotation)
{
	unsigned int seen[4][4] = {};
	struct box box = {};

	want(&box, 8, LOW, PCMON_PRIORITY_SHARED);
	build(&box);
	for (unsigned int turn = 0; turn < 4 * 40000; turn++) {
		seen[turn % 4][pcmon_multiplex_current(&box.mux) - box.sets]++;
		cr_assert_eq(pcmon_multiplex_advance(&box.mux, false), turn % 4 == 3);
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
		u32 priority = pcmon_random_below(&random, 24);
		u32 opcode = seed % 2 ? pcmon_random_below(&random, 4) : 0;
		struct pcmon_sched_event *event = want(
			box, size, (u8)pcmon_random_below(&random, 16),
			priority < PCMON_PRIORITIES ? (u8)priority : (u8)PCMON_PRIORITY_SHARED);

		for (u32 i = 0; i < size; i++) {
			event[i].group_id = size > 1 ? bundles : 0;
			event[i].filter = opcode;
			event[i].filter_mask = opcode ? 0xff : 0;
		}
	}
}

static void check_group(const struct box *box, const struct pcmon_event_set *set)
{
	for (unsigned int i = 0; i < box->mux.event_count; i++) {
		const struct pcmon_sched_event *event = &box->events[i];
		int counter = counter_in(set, i);

		if (event->outcome == PCMON_STEADY)
			cr_assert(counter >= 0 &&
				  counter == counter_in(pcmon_multiplex_current(&box->mux), i));
		if (counter < 0)
			continue;
		cr_assert(event->counters >> counter & 1);
		cr_assert(!((set->filter ^ event->filter) & event->filter_mask));
		for (int other = counter + 1; other < PCMON_MAX_COUNTERS; other++)
			cr_assert_neq(set->event[other], i);
		if (event->group_id && event->outcome == PCMON_MULTIPLEXED)
			for (unsigned int mate = 0; mate < box->mux.event_count; mate++)
				cr_assert(box->events[mate].group_id != event->group_id ||
					  counter_in(set, mate) >= 0);
	}
}

/* No counter is left idle while a lone event that it could count is waiting. */
static void check_full(const struct box *box, const struct pcmon_event_set *set)
{
	for (unsigned int i = 0; i < box->mux.event_count; i++) {
		const struct pcmon_sched_event *event = &box->events[i];

		if (event->group_id || event->priority < PCMON_PRIORITY_SHARED ||
		    counter_in(set, i) >= 0 ||
		    (set->filter ^ event->filter) & event->filter_mask & set->filter_mask)
			continue;
		for (int counter = 0; counter < PCMON_MAX_COUNTERS; counter++)
			cr_assert(set->event[counter] != PCMON_NONE ||
				  !(event->counters >> counter & 1));
	}
}

static void check_outcomes(const struct box *box)
{
	bool any_pin = false;

	for (unsigned int i = 0; i < box->mux.event_count; i++)
		any_pin |= box->events[i].priority == PCMON_PRIORITY_PINNED;
	for (unsigned int i = 0; i < box->mux.event_count; i++) {
		const struct pcmon_sched_event *event = &box->events[i];
		bool fits = __builtin_popcount(event->counters) > (event->group_id ? 1 : 0);

		if (event->priority == PCMON_PRIORITY_PINNED && !box->mux.pins_broken)
			cr_assert_eq(event->outcome, PCMON_STEADY);
		if (event->priority >= PCMON_PRIORITY_SHARED && fits && !any_pin)
			cr_assert_gt(event->time_slices, 0);
	}
}

Test(mux, any_events_get_a_legal_and_full_schedule)
{
	for (u32 seed = 1; seed <= 3000; seed++) {
		struct box box = {};
		struct pcmon_multiplex *mux;

		want_at_random(&box, seed);
		mux = build(&box);
		cr_assert_leq(mux->regular + mux->spare, mux->event_count);
		/* The first rotation has every set that ever gets a time slice. */
		for (unsigned int i = 0; i < mux->length; i++)
			check_group(&box, &box.sets[box.order[i]]);
		for (unsigned int i = 0; i < mux->regular; i++)
			check_full(&box, &box.sets[i]);
		check_outcomes(&box);
	}
}

/* Each port has an occasional event and a regular one. */
static void want_four_tracked_ports(struct box *box)
{
	for (unsigned int port = 0; port < 4; port++) {
		want(box, 1, LOW, PCMON_PRIORITY_PREFER_PINNED)->occasional = true;
		want(box, 1, LOW, PCMON_PRIORITY_PREFER_PINNED);
	}
}

Test(mux, occasional_events_leave_most_time_slices_to_the_others)
{
	struct box box = {};

	want_four_tracked_ports(&box);
	build(&box);
	cr_assert_eq(time_slices_of(&box, 0, 100), 10);
	cr_assert_eq(time_slices_of(&box, 1, 100), 40);
}

Test(mux, an_urgent_event_has_one_time_slice_in_the_next_rotation)
{
	struct box box = {};
	struct pcmon_multiplex *mux;

	want_four_tracked_ports(&box);
	mux = build(&box);
	for (unsigned int rotation = 0; rotation < 10; rotation++) {
		box.events[0].urgent = true;
		pcmon_multiplex_advance(mux, true);
		cr_assert_not(box.events[0].urgent);
		cr_assert_eq(time_slices_of(&box, 0, mux->length), 1);
	}
}

Test(mux, rare_sets_are_spread_over_the_rotations)
{
	struct box box = {};
	struct pcmon_multiplex *mux;

	want_four_tracked_ports(&box);
	mux = build(&box);
	cr_assert_eq(mux->length, 4);
	for (unsigned int rotation = 0; rotation < 10; rotation++) {
		pcmon_multiplex_advance(mux, true);
		cr_assert_leq(mux->length, 3);
	}
}

Test(mux, an_occasional_event_gives_up_its_pin_so_that_the_other_keeps_one)
{
	struct box box = {};

	want(&box, 2, LOW, PCMON_PRIORITY_PREFER_PINNED)->occasional = true;
	want(&box, 1, 0x1, PCMON_PRIORITY_SHARED);
	build(&box);
	cr_assert_eq(box.events[0].outcome, PCMON_MULTIPLEXED);
	cr_assert_eq(box.events[1].outcome, PCMON_STEADY);
	cr_assert_eq(box.events[2].outcome, PCMON_MULTIPLEXED);
}

Test(mux, a_pin_leaves_a_yielding_event_its_only_counter_if_it_can)
{
	struct box box = {};

	want(&box, 1, LOW, PCMON_PRIORITY_PREFER_PINNED);
	want(&box, 1, LOW, PCMON_PRIORITY_SHARED);
	want(&box, 2, 0x1, PCMON_PRIORITY_YIELDING);
	build(&box);
	cr_assert_eq(box.events[0].outcome, PCMON_STEADY);
	for (size_t i = 1; i < 4; i++)
		cr_assert_eq(box.events[i].outcome, PCMON_MULTIPLEXED);
}

Test(mux, a_yielding_event_costs_no_preferred_pin)
{
	struct box box = {};

	want(&box, 2, LOW, PCMON_PRIORITY_PREFER_PINNED)->occasional = true;
	want(&box, 1, 0x1, PCMON_PRIORITY_YIELDING);
	cr_assert_eq(build(&box)->steady, 0x3);
	cr_assert_eq(box.events[2].outcome, PCMON_LOCKED_OUT);
}
