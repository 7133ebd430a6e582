// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>
#include <linux/pcmon.h>

#include "math/counts.h"

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)

Test(counts, a_gain_is_taken_modulo_the_width)
{
	u64 gain;

	cr_assert(pcmon_counter_gain((1ULL << 48) - 5, 7, SECOND, 48, 38, &gain) && gain == 12);
	cr_assert(pcmon_counter_gain((1ULL << 44) - 1, 0, SECOND, 44, 38, &gain) && gain == 1);
	cr_assert(pcmon_counter_gain(UINT32_MAX, 0xabULL << 32 | 9, SECOND, 32, 27, &gain) &&
		  gain == 10);
	cr_assert(pcmon_counter_gain(UINT64_MAX, 1, SECOND, 64, 38, &gain) && gain == 2);
}

Test(counts, a_cleared_counter_is_not_taken_for_a_wrap)
{
	u64 gain;

	cr_assert(!pcmon_counter_gain(1ULL << 40, 1000, SECOND, 48, 38, &gain));
	cr_assert(!pcmon_counter_gain(1ULL << 30, 1000, SECOND, 32, 27, &gain));
}

Test(counts, a_gain_that_had_time_to_wrap_is_refused)
{
	u64 gain, wrap = pcmon_counter_wrap_ns(48, 38);

	cr_assert(wrap > 1000 * SECOND && wrap < 1100 * SECOND);
	cr_assert(pcmon_counter_gain(0, 5, wrap / 2, 48, 38, &gain));
	cr_assert(!pcmon_counter_gain(0, 5, wrap, 48, 38, &gain));
}

Test(counts, a_full_span_is_exact_and_a_part_is_scaled)
{
	struct pcmon_counts counts = { .scaled_until = SECOND };

	pcmon_counts_add(&counts, 1234567, SECOND);
	pcmon_counts_scale(&counts, 2 * SECOND);
	cr_assert(counts.totals.estimate == 1234567 &&
		  counts.totals.wanted == counts.totals.counted);

	pcmon_counts_add(&counts, 1000, MS);
	pcmon_counts_scale(&counts, 2 * SECOND + 4 * MS);
	cr_assert(counts.totals.estimate == 1238567 && counts.totals.count == 1235567);
	cr_assert_eq(counts.totals.wanted - counts.totals.counted, 3 * MS);
}

Test(counts, fractions_of_a_count_add_up)
{
	struct pcmon_counts counts = {};

	for (u64 round = 1; round <= 1000; round++) {
		pcmon_counts_add(&counts, 1, 2 * MS);
		pcmon_counts_scale(&counts, round * 3 * MS);
	}
	cr_assert_eq(counts.totals.estimate, 1500);
}

Test(counts, a_span_without_a_time_slice_waits_for_one)
{
	struct pcmon_counts counts = {};

	pcmon_counts_scale(&counts, 7 * MS);
	cr_assert_eq(counts.totals.wanted, 0);
	pcmon_counts_add(&counts, 10, MS);
	pcmon_counts_scale(&counts, 8 * MS);
	cr_assert(counts.totals.estimate == 80 && counts.totals.wanted == 8 * MS);
}

Test(counts, nothing_is_estimated_for_disturbed_time)
{
	struct pcmon_counts counts = {};

	pcmon_counts_add(&counts, 10, MS);
	pcmon_counts_invalidate(&counts, 2 * MS, SECOND, 3);
	pcmon_counts_add(&counts, 10, MS);
	pcmon_counts_scale(&counts, SECOND + MS);
	cr_assert(counts.totals.estimate == 30 && counts.reasons.latest == 3);
	cr_assert_eq(counts.totals.disturbed, SECOND - 2 * MS);
	cr_assert_eq(counts.totals.wanted, SECOND + MS);
}

Test(counts, time_behind_a_pin_is_told_apart_from_a_disturbance)
{
	struct pcmon_counts counts = {};

	pcmon_counts_invalidate(&counts, 0, MS, PCMON_REASON_FROZEN);
	pcmon_counts_invalidate(&counts, MS, 3 * MS, PCMON_REASON_NOT_SCHEDULED);
	pcmon_counts_invalidate(&counts, 3 * MS, 7 * MS, PCMON_REASON_PINNED);
	cr_assert(counts.totals.disturbed == 7 * MS && counts.totals.unscheduled == 6 * MS);
	cr_assert_eq(counts.reasons.latest, PCMON_REASON_PINNED);
	cr_assert_eq(counts.reasons.disturbance, PCMON_REASON_FROZEN);
}

Test(counts, discarding_drops_what_is_not_yet_scaled)
{
	struct pcmon_counts counts = {};

	pcmon_counts_add_exact(&counts, 100, 2 * MS);
	pcmon_counts_add(&counts, 7, MS);
	pcmon_counts_discard(&counts, 5 * MS, 3);
	cr_assert(counts.totals.estimate == 100 && counts.totals.counted == 2 * MS);
	cr_assert(counts.totals.disturbed == 3 * MS && counts.reasons.latest == 3);

	pcmon_counts_add(&counts, 10, MS);
	pcmon_counts_scale(&counts, 7 * MS);
	cr_assert(counts.totals.estimate == 120 && counts.totals.wanted == 7 * MS);
}
