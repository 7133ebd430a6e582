// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>
#include <math.h>

#include "fixtures.h"
#include "peak.h"

#define MS UINT64_C(1000000)

Test(windows, the_busiest_is_found_by_rate_and_not_by_count)
{
	struct pcmon_windows windows = { 0 };

	pcmon_windows_advance(&windows, 100, MS, MS, 0, false);
	pcmon_windows_advance(&windows, 250, 3 * MS, MS, 0, false);
	cr_assert(windows.peak.count == 100 && windows.peak.window == MS);
	cr_assert(windows.peak.longest == 2 * MS && !windows.above);
}

Test(windows, a_sliver_joins_the_next_window)
{
	struct pcmon_windows windows = { 0 };

	pcmon_windows_advance(&windows, 90, MS / 10, MS, 0, false);
	cr_assert_eq(windows.peak.window, 0);
	pcmon_windows_advance(&windows, 100, MS, MS, 0, false);
	cr_assert(windows.peak.count == 100 && windows.peak.window == MS);
}

Test(windows, a_sliver_that_must_end_is_spread_over_a_window)
{
	struct pcmon_windows windows = { 0 };

	pcmon_windows_advance(&windows, 90, MS / 10, MS, 100000, true);
	cr_assert(windows.peak.count == 90 && windows.peak.window == MS && !windows.above);
	pcmon_windows_advance(&windows, 170, MS + MS / 10, MS, 0, false);
	cr_assert(windows.peak.count == 90 && windows.peak.longest == MS);
}

Test(windows, only_a_rate_beyond_the_threshold_is_above_it)
{
	struct pcmon_windows windows = { 0 };

	pcmon_windows_advance(&windows, 100, MS, MS, 100000, false);
	cr_assert_eq(windows.above, 0);
	pcmon_windows_advance(&windows, 201, 2 * MS, MS, 100000, false);
	cr_assert_eq(windows.above, MS);
}

Test(windows, the_longest_and_busiest_do_not_overflow)
{
	const uint64_t day = 86400 * SECOND;
	struct pcmon_windows windows = { 0 };

	pcmon_windows_advance(&windows, UINT64_C(1) << 54, day, day, UINT64_C(1) << 37, false);
	pcmon_windows_advance(&windows, (UINT64_C(1) << 54) + (UINT64_C(1) << 50), 2 * day, day,
			      UINT64_C(1) << 37, false);
	cr_assert(windows.peak.count == UINT64_C(1) << 54 && windows.above == day);
}

static const struct pcmon_metric words = { .scale_numerator = 4, .scale_denominator = 1 };

/* A second, wholly counted, whose busiest millisecond had 1,000 words. */
static struct pcmon_series one_second(void)
{
	return (struct pcmon_series){
		.now = { 5000, 5000, SECOND, SECOND, 0 },
		.counters = 1,
		.age_ns = SECOND,
		.latest = { 1000, MS, MS },
		.resolution_ns = MS,
		.threshold = 3000000,
		.above_ns = 2 * MS,
	};
}

Test(peaks, whole_windows_are_exact)
{
	struct pcmon_series series = one_second();
	struct pcmon_peaks peaks;

	pcmon_series_peaks(&series, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && peaks.peak.status == PCMON_STATUS_EXACT);
	cr_assert(peaks.above.value == 0.002 && peaks.above.status == PCMON_STATUS_EXACT);
	cr_assert_eq(peaks.threshold.value, 3e6);
}

Test(peaks, a_long_window_or_a_turn_may_miss_one)
{
	struct pcmon_series late = one_second(), shared = one_second();
	struct pcmon_peaks peaks;

	late.latest.longest_ns = 2 * MS;
	pcmon_series_peaks(&late, &words, NULL, &peaks);
	cr_assert(peaks.peak.status == PCMON_STATUS_ESTIMATED &&
		  strstr(peaks.peak.reason, "missed"));

	shared.now.counted_ns = SECOND / 4;
	pcmon_series_peaks(&shared, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && strstr(peaks.peak.reason, "missed"));
	cr_assert(peaks.above.value == 0.008 && peaks.above.status == PCMON_STATUS_ESTIMATED);
}

Test(peaks, what_was_not_measured_is_not_zero)
{
	struct pcmon_series no_window = one_second(), no_threshold = one_second();
	struct pcmon_peaks peaks;

	no_window.latest = (struct pcmon_window){ 0 };
	pcmon_series_peaks(&no_window, &words, NULL, &peaks);
	cr_assert(isnan(peaks.peak.value) && isnan(peaks.above.value));

	no_threshold.threshold = 0;
	pcmon_series_peaks(&no_threshold, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && isnan(peaks.above.value));
}

Test(peaks, a_total_keeps_the_highest_and_the_worst)
{
	struct pcmon_series first = one_second(), second = one_second();
	struct pcmon_peaks peaks;

	second.latest = (struct pcmon_window){ 1500, 2 * MS, 2 * MS };
	second.above_ns = 5 * MS;
	peaks_carry_on(&first, NULL);
	peaks_carry_on(&second, &first);
	pcmon_series_total_peaks(&second, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && peaks.peak.status == PCMON_STATUS_ESTIMATED);
	cr_assert_eq(peaks.above.value, 0.005);
	pcmon_series_peaks(&second, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 3e6 && peaks.above.value == 0.003);
}
