// SPDX-License-Identifier: GPL-2.0-only
/* Rates, totals and sums, and the status that each gets from a series' figures. */
#include <criterion/criterion.h>
#include <math.h>

#include "fixtures.h"

static const struct pcmon_metric dwords = { .scale_numerator = 4, .scale_denominator = 1 };

/* The rate of a series whose figures grew by @delta. Long before, the series was disturbed once. */
static struct pcmon_value rate_after(struct pcmon_figures delta, uint32_t counters, uint32_t reason)
{
	const struct pcmon_figures old = { 7, UINT64_MAX - 3, 90 * SECOND, 80 * SECOND, SECOND };
	const struct pcmon_series series = {
		.before = old,
		.now = { old.count + delta.count, old.estimate + delta.estimate,
			 old.wanted_ns + delta.wanted_ns, old.counted_ns + delta.counted_ns,
			 old.disturbed_ns + delta.disturbed_ns },
		.counters = counters,
		.reason = reason,
	};
	struct pcmon_value rate;

	pcmon_series_rate(&series, &dwords, NULL, &rate);
	return rate;
}

Test(value, an_exact_rate_uses_measured_time_and_forgets_old_trouble)
{
	struct pcmon_value rate =
		rate_after((struct pcmon_figures){ 500, 500, 2 * SECOND, 2 * SECOND, 0 }, 1,
			   PCMON_REASON_FROZEN);

	cr_assert(rate.value == 1000 && rate.coverage == 1);
	cr_assert(rate.status == PCMON_STATUS_EXACT && !rate.reason);
}

Test(value, times_are_sums_over_counters)
{
	cr_assert(rate_after((struct pcmon_figures){ 500, 500, 4 * SECOND, 4 * SECOND, 0 }, 4, 0)
			  .value == 2000);
}

Test(value, multiplexing_makes_an_estimate)
{
	struct pcmon_value rate =
		rate_after((struct pcmon_figures){ 100, 400, SECOND, SECOND / 4, 0 }, 1, 0);

	cr_assert(rate.value == 1600 && rate.coverage == 0.25 &&
		  rate.status == PCMON_STATUS_ESTIMATED);
}

Test(value, disturbed_time_is_left_out_and_explained)
{
	const struct pcmon_figures delta = { 100, 100, SECOND, SECOND / 2, SECOND / 2 };
	struct pcmon_value rate = rate_after(delta, 1, PCMON_REASON_FROZEN);

	cr_assert(rate.value == 800 && rate.status == PCMON_STATUS_DISTURBED);
	cr_assert(strstr(rate.reason, "froze"));
	cr_assert(strstr(rate_after(delta, 1, 999).reason, "does not know"));
}

Test(value, time_behind_another_readers_pin_is_estimated_unless_another_program_interfered)
{
	struct pcmon_series series = { .now = { 100, 100, SECOND, SECOND / 2, SECOND / 2 },
				       .unscheduled_ns = SECOND / 2,
				       .counters = 1,
				       .reason = PCMON_REASON_PINNED };
	struct pcmon_value rate;

	pcmon_series_rate(&series, &dwords, NULL, &rate);
	cr_assert(rate.value == 800 && rate.coverage == 0.5);
	cr_assert(rate.status == PCMON_STATUS_ESTIMATED && strstr(rate.reason, "another reader"));

	series.unscheduled_ns /= 2;
	series.disturbance = PCMON_REASON_FROZEN;
	pcmon_series_rate(&series, &dwords, NULL, &rate);
	cr_assert(rate.value == 800);
	cr_assert(rate.status == PCMON_STATUS_DISTURBED && strstr(rate.reason, "froze"));
}

Test(value, never_counted_is_not_zero)
{
	struct pcmon_value rate = rate_after((struct pcmon_figures){ 0, 0, SECOND, 0, SECOND }, 1,
					     PCMON_REASON_IN_USE);

	cr_assert(isnan(rate.value) && rate.status == PCMON_STATUS_UNAVAILABLE);
	cr_assert(strstr(rate.reason, "holds"));
	cr_assert(strstr(rate_after((struct pcmon_figures){ 0 }, 1, PCMON_REASON_IN_USE).reason,
			 "not counted in this sample"));
}

Test(value, a_total_is_the_count_unless_it_was_multiplexed)
{
	struct pcmon_series series = { .now = { 100, 100, SECOND, SECOND, 0 },
				       .counters = 1,
				       .age_ns = 2 * SECOND };
	struct pcmon_value total;

	pcmon_series_total(&series, &dwords, NULL, &total);
	cr_assert(total.value == 400 && total.status == PCMON_STATUS_EXACT);
	series.now.counted_ns /= 2;
	pcmon_series_total(&series, &dwords, NULL, &total);
	cr_assert(total.value == 800 && total.status == PCMON_STATUS_ESTIMATED);
}

Test(value, flags_of_the_metric_and_the_node_carry_over)
{
	const struct pcmon_series series = { .now = { 1, 1, SECOND, SECOND, 0 }, .counters = 1 };
	const struct pcmon_node guessed = { .flags = PCMON_NODE_UNVERIFIED };
	struct pcmon_metric lines = dwords;
	struct pcmon_value rate;

	lines.flags = PCMON_METRIC_APPROXIMATE;
	pcmon_series_rate(&series, &lines, &guessed, &rate);
	cr_assert(rate.status == PCMON_STATUS_ESTIMATED && rate.coverage == 1);
	cr_assert(rate.flags == PCMON_VALUE_UNVERIFIED);
}

Test(value, a_sum_has_the_worst_status)
{
	struct pcmon_value sum = PCMON_VALUE_ZERO;

	pcmon_value_add(&sum,
			&(struct pcmon_value){ 1, 0.75, "frozen", PCMON_STATUS_DISTURBED, 0 });
	pcmon_value_add(&sum,
			&(struct pcmon_value){ 2, 0.5, "multiplexed", PCMON_STATUS_ESTIMATED, 0 });
	cr_assert(sum.value == 3 && sum.coverage == 0.5 && sum.status == PCMON_STATUS_DISTURBED);
	cr_assert_str_eq(sum.reason, "frozen");
	pcmon_value_add(&sum, &(struct pcmon_value){ NAN, 0, "gone", PCMON_STATUS_UNAVAILABLE, 0 });
	cr_assert(isnan(sum.value) && sum.status == PCMON_STATUS_UNAVAILABLE);
}
