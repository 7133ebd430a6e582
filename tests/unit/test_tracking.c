// SPDX-License-Identifier: GPL-2.0-only
/* Plays a port whose writes are on a counter for one millisecond in ten. */
#include <criterion/criterion.h>

#include "math/tracking.h"

#define MS UINT64_C(1000000)
#define BURST 750000ULL /* counts in a millisecond, which is 3 GB/s */
#define WORTH 8

struct port {
	struct pcmon_tracking tracking;
	struct pcmon_counts counts;
	u64 now, written;
	u32 random;
};

static struct port start(u64 documented_worth)
{
	struct port port = { .now = MS, .counts.scaled_until = MS, .random = 1 };

	pcmon_tracking_init(&port.tracking, documented_worth << PCMON_WORTH_BITS);
	pcmon_tracking_start(&port.tracking, &port.counts, port.now);
	return port;
}

static void pass_ms(struct port *port, u64 count, u64 ticks, bool on_counter)
{
	port->now += MS;
	port->written += count;
	pcmon_tracking_add_ticks(&port->tracking, ticks, port->now);
	if (!on_counter)
		return;
	pcmon_tracking_add_gain(&port->tracking, &port->counts,
				&(struct pcmon_paired_gain){ count, ticks, MS });
	pcmon_counts_scale(&port->counts, port->now);
}

/* Takes a sample after each millisecond, and returns its estimate. */
static u64 sample_ms(struct port *port, u64 count, u64 ticks, bool on_counter)
{
	u64 before = port->counts.totals.estimate;

	pass_ms(port, count, ticks, on_counter);
	pcmon_tracking_estimate(&port->tracking, &port->counts);
	return port->counts.totals.estimate - before;
}

/* Returns the estimate of one second of bursts, as a share of the truth. */
static double second_of_bursts(struct port *port, u64 worth, u64 other_ticks)
{
	u64 estimate = port->counts.totals.estimate, written = port->written;

	for (unsigned int ms = 0; ms < 1000; ms++) {
		u64 count = pcmon_random_below(&port->random, 5) ? 0 : BURST;

		pass_ms(port, count, (worth ? count / worth : 0) + other_ticks, ms % 10 == 9);
	}
	pcmon_tracking_estimate(&port->tracking, &port->counts);
	return (double)(port->counts.totals.estimate - estimate) /
	       (double)(port->written - written);
}

Test(tracking, bursts_between_the_slices_are_counted_whatever_a_tick_is_worth)
{
	for (u64 worth = 1; worth <= 64; worth *= 8) {
		struct port port = start(WORTH);

		cr_assert_float_eq(second_of_bursts(&port, worth, 0), 1, 0.001);
		cr_assert(pcmon_tracking_is_reliable(&port.tracking, port.now));
		cr_assert_lt(port.counts.totals.counted, port.counts.totals.wanted);
	}
}

Test(tracking, a_first_step_of_other_traffic_is_a_failure_and_no_measurement)
{
	struct port port = start(WORTH);

	pass_ms(&port, BURST, BURST / WORTH, true);
	pass_ms(&port, BURST + 100, 2 * BURST / WORTH, true);
	cr_assert_not(pcmon_tracking_is_reliable(&port.tracking, port.now));
	cr_assert_eq(port.tracking.worth, WORTH << PCMON_WORTH_BITS);
}

Test(tracking, a_first_step_together_with_other_traffic_is_scaled_by_time)
{
	struct port port = start(WORTH);

	pass_ms(&port, BURST, 2 * BURST / WORTH, true);
	pass_ms(&port, 2 * BURST, 4 * BURST / WORTH, true);
	cr_assert_not(port.tracking.believed);
	for (unsigned int ms = 0; ms < 15; ms++)
		pass_ms(&port, 2 * BURST, 4 * BURST / WORTH, true);
	cr_assert(port.tracking.believed);
}

Test(tracking, steady_traffic_of_another_kind_is_taken_off)
{
	struct port port = start(WORTH);

	cr_assert_float_eq(second_of_bursts(&port, WORTH, 3 * BURST / WORTH), 1, 0.001);
}

Test(tracking, other_traffic_alone_reads_as_zero)
{
	struct port port = start(WORTH);

	for (unsigned int ms = 0; ms < 100; ms++)
		cr_assert_eq(sample_ms(&port, 0, 62 + ms % 2, ms % 10 == 0), 0);
	cr_assert_eq(port.counts.totals.wanted, 100 * MS);
}

Test(tracking, each_sample_has_its_own_bytes)
{
	struct port port = start(WORTH);

	for (unsigned int ms = 0; ms < 100; ms++) {
		u64 count = ms % 7 == 3 ? BURST : 0;

		cr_assert_eq(sample_ms(&port, count, count / WORTH, ms % 10 == 0), count);
	}
}

Test(tracking, a_dead_counter_loses_nothing_and_stays_distrusted_through_silence)
{
	struct port port = start(WORTH);

	for (unsigned int ms = 0; ms < 100; ms++)
		pass_ms(&port, BURST, 0, ms % 10 == 9);
	cr_assert_eq(port.counts.totals.estimate, port.written);
	for (unsigned int ms = 0; ms < 60000; ms++)
		pass_ms(&port, 0, 0, ms % 10 == 9);
	cr_assert(!port.tracking.believed);
}

Test(tracking, a_counter_that_stalls_is_believed_again_only_after_ten_seconds)
{
	struct port port = start(WORTH);

	for (unsigned int ms = 0; ms < 100; ms++)
		pass_ms(&port, BURST, ms < 55 ? BURST / WORTH : 0, ms % 10 == 9);
	cr_assert_eq(port.counts.totals.estimate, port.written);
	for (unsigned int second = 0; second < 9; second++) {
		second_of_bursts(&port, WORTH, 0);
		cr_assert(!port.tracking.believed);
	}
	second_of_bursts(&port, WORTH, 0);
	second_of_bursts(&port, WORTH, 0);
	cr_assert_float_eq(second_of_bursts(&port, WORTH, 0), 1, 0.001);
}

Test(tracking, bursts_of_other_traffic_do_not_enter_a_long_sample)
{
	struct port port = start(WORTH);

	for (unsigned int ms = 0; ms < 1000; ms++)
		pass_ms(&port, BURST, BURST / WORTH * (ms / 25 % 2 ? 4 : 1), ms % 10 == 9);
	pcmon_tracking_estimate(&port.tracking, &port.counts);
	cr_assert_float_eq((double)port.counts.totals.estimate / (double)port.written, 1, 0.001);
}

Test(tracking, a_counter_without_a_documented_unit_must_prove_itself)
{
	struct port port = start(0);

	for (unsigned int slice = 0; slice < 16; slice++) {
		cr_assert(!port.tracking.believed);
		pass_ms(&port, 0, 0, true);
		pass_ms(&port, 640000, 10000, true);
	}
	cr_assert_float_eq(second_of_bursts(&port, 64, 0), 1, 0.001);
}

Test(tracking, a_small_first_change_does_not_cost_the_counter_its_trust)
{
	/* The first is too small to measure a worth, and the second gives one that is 5% off. */
	static const u64 first_slices[][2] = { { 20000, 312 }, { 40320, 600 } };

	for (size_t i = 0; i < 2; i++) {
		struct port port = start(0);

		pass_ms(&port, 0, 0, true);
		pass_ms(&port, first_slices[i][0], first_slices[i][1], true);
		for (unsigned int slice = 0; slice < 16; slice++) {
			pass_ms(&port, 640000, 10000, true);
			pass_ms(&port, 0, 0, true);
		}
		cr_expect(port.tracking.believed, "case %zu", i);
	}
}

Test(tracking, the_edge_of_a_burst_in_the_first_slice_does_not_cost_the_counter_its_trust)
{
	struct port port = start(WORTH);

	pass_ms(&port, 0, 0, true);
	pass_ms(&port, BURST, BURST / WORTH, false);
	pass_ms(&port, 274, 0, true);
	pass_ms(&port, 0, 0, true);
	cr_assert(pcmon_tracking_is_reliable(&port.tracking, port.now));
	cr_assert_float_eq(second_of_bursts(&port, WORTH, 0), 1, 0.001);
}

Test(tracking, a_sliver_of_one_burst_does_not_spoil_the_bursts_between_the_slices)
{
	for (int skew = -274; skew <= 274; skew += 2 * 274) {
		struct port port = start(WORTH);

		pass_ms(&port, 0, 0, true);
		pass_ms(&port, 6000, (u64)(6000 + skew) / WORTH, true);
		sample_ms(&port, 0, 0, true);
		cr_expect_eq(sample_ms(&port, BURST, BURST / WORTH, false), BURST);
	}
}

Test(tracking, a_worth_that_is_not_the_documented_one_is_measured)
{
	/* Another unit under little traffic, and one that is only 4% off under much. */
	static const u64 slices[][2] = { { 2400, 600 }, { 780000, 93750 } };

	for (size_t i = 0; i < 2; i++) {
		struct port port = start(WORTH);

		pass_ms(&port, 0, 0, true);
		pass_ms(&port, slices[i][0], slices[i][1], true);
		sample_ms(&port, 0, 0, true);
		cr_expect_float_eq((double)sample_ms(&port, slices[i][0], slices[i][1], false),
				   (double)slices[i][0], 1, "case %zu", i);
	}
}

Test(tracking, a_dead_counter_is_found_under_little_traffic_too)
{
	struct port port = start(WORTH);

	pass_ms(&port, 274, 0, true);
	cr_assert(!port.tracking.believed);
}

Test(tracking, time_that_was_discarded_is_not_estimated_too)
{
	struct port port = start(WORTH);

	sample_ms(&port, BURST, BURST / WORTH, true);
	pass_ms(&port, BURST, BURST / WORTH, false);
	pcmon_counts_discard(&port.counts, port.now, 1);
	cr_assert_eq(sample_ms(&port, BURST, BURST / WORTH, false), 0);
	cr_assert_eq(sample_ms(&port, BURST, BURST / WORTH, true), 2 * BURST);
	cr_assert_eq(port.counts.totals.wanted, 4 * MS);
}
