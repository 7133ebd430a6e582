// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>
#include <linux/pcmon.h>

#include "math/counts.h"

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)

Test(tally, a_step_is_taken_modulo_the_width)
{
	u64 step;

	cr_assert(pcmon_counter_step((1ULL << 48) - 5, 7, SECOND, 48, 38, &step) && step == 12);
	cr_assert(pcmon_counter_step((1ULL << 44) - 1, 0, SECOND, 44, 38, &step) && step == 1);
	cr_assert(pcmon_counter_step(UINT32_MAX, 0xabULL << 32 | 9, SECOND, 32, 27, &step) &&
		  step == 10);
	cr_assert(pcmon_counter_step(UINT64_MAX, 1, SECOND, 64, 38, &step) && step == 2);
}

Test(tally, a_cleared_counter_is_not_taken_for_a_wrap)
{
	u64 step;

	cr_assert(!pcmon_counter_step(1ULL << 40, 1000, SECOND, 48, 38, &step));
	cr_assert(!pcmon_counter_step(1ULL << 30, 1000, SECOND, 32, 27, &step));
}

Test(tally, a_step_that_had_time_to_wrap_is_not_believed)
{
	u64 step, wrap = pcmon_counter_wrap_ns(48, 38);

	cr_assert(wrap > 1000 * SECOND && wrap < 1100 * SECOND);
	cr_assert(pcmon_counter_step(0, 5, wrap / 2, 48, 38, &step));
	cr_assert(!pcmon_counter_step(0, 5, wrap, 48, 38, &step));
}

Test(tally, a_full_span_is_exact_and_a_part_is_scaled)
{
	struct pcmon_tally tally = { .settled_at = SECOND };

	pcmon_tally_add(&tally, 1234567, SECOND);
	pcmon_tally_settle(&tally, 2 * SECOND);
	cr_assert(tally.totals.estimate == 1234567 && tally.totals.wanted == tally.totals.counted);

	pcmon_tally_add(&tally, 1000, MS);
	pcmon_tally_settle(&tally, 2 * SECOND + 4 * MS);
	cr_assert(tally.totals.estimate == 1238567 && tally.totals.count == 1235567);
	cr_assert_eq(tally.totals.wanted - tally.totals.counted, 3 * MS);
}

Test(tally, fractions_of_a_count_add_up)
{
	struct pcmon_tally tally = {};

	for (u64 round = 1; round <= 1000; round++) {
		pcmon_tally_add(&tally, 1, 2 * MS);
		pcmon_tally_settle(&tally, round * 3 * MS);
	}
	cr_assert_eq(tally.totals.estimate, 1500);
}

Test(tally, a_span_without_a_turn_waits_for_one)
{
	struct pcmon_tally tally = {};

	pcmon_tally_settle(&tally, 7 * MS);
	cr_assert_eq(tally.totals.wanted, 0);
	pcmon_tally_add(&tally, 10, MS);
	pcmon_tally_settle(&tally, 8 * MS);
	cr_assert(tally.totals.estimate == 80 && tally.totals.wanted == 8 * MS);
}

Test(tally, nothing_is_estimated_for_disturbed_time)
{
	struct pcmon_tally tally = {};

	pcmon_tally_add(&tally, 10, MS);
	pcmon_tally_disturb(&tally, 2 * MS, SECOND, 3);
	pcmon_tally_add(&tally, 10, MS);
	pcmon_tally_settle(&tally, SECOND + MS);
	cr_assert(tally.totals.estimate == 30 && tally.reasons.latest == 3);
	cr_assert_eq(tally.totals.disturbed, SECOND - 2 * MS);
	cr_assert_eq(tally.totals.wanted, SECOND + MS);
}

Test(tally, time_behind_a_pin_is_told_apart_from_a_disturbance)
{
	struct pcmon_tally tally = {};

	pcmon_tally_disturb(&tally, 0, MS, PCMON_REASON_FROZEN);
	pcmon_tally_disturb(&tally, MS, 3 * MS, PCMON_REASON_NOT_SCHEDULED);
	pcmon_tally_disturb(&tally, 3 * MS, 7 * MS, PCMON_REASON_PINNED);
	cr_assert(tally.totals.disturbed == 7 * MS && tally.totals.unscheduled == 6 * MS);
	cr_assert_eq(tally.reasons.latest, PCMON_REASON_PINNED);
	cr_assert_eq(tally.reasons.disturbance, PCMON_REASON_FROZEN);
}

Test(tally, discarding_writes_off_what_is_not_yet_settled)
{
	struct pcmon_tally tally = {};

	pcmon_tally_add_exact(&tally, 100, 2 * MS);
	pcmon_tally_add(&tally, 7, MS);
	pcmon_tally_discard(&tally, 5 * MS, 3);
	cr_assert(tally.totals.estimate == 100 && tally.totals.counted == 2 * MS);
	cr_assert(tally.totals.disturbed == 3 * MS && tally.reasons.latest == 3);

	pcmon_tally_add(&tally, 10, MS);
	pcmon_tally_settle(&tally, 7 * MS);
	cr_assert(tally.totals.estimate == 120 && tally.totals.wanted == 7 * MS);
}
