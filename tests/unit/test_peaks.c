// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>
#include <math.h>

#include "fixtures.h"
#include "math/peak.h"

#define MS UINT64_C(1000000)

/* Ends a window of a series that is never multiplexed. */
static void advance(struct pcmon_windows *windows, uint64_t count, uint64_t counted,
		    uint64_t resolution, uint64_t threshold, bool must_end)
{
	pcmon_windows_advance(windows, (struct pcmon_progress){ count, counted, counted },
			      resolution, threshold, must_end);
}

Test(windows, the_busiest_is_found_by_rate_and_not_by_count)
{
	struct pcmon_windows windows = { 0 };

	advance(&windows, 100, MS, MS, 0, false);
	advance(&windows, 250, 3 * MS, MS, 0, false);
	cr_assert(windows.peak.count == 100 && windows.peak.window == MS);
	cr_assert(windows.peak.longest == 2 * MS && !windows.above);
}

Test(windows, a_sliver_joins_the_next_window)
{
	struct pcmon_windows windows = { 0 };

	advance(&windows, 90, MS / 10, MS, 0, false);
	cr_assert_eq(windows.peak.window, 0);
	advance(&windows, 100, MS, MS, 0, false);
	cr_assert(windows.peak.count == 100 && windows.peak.window == MS);
}

Test(windows, a_sliver_that_must_end_is_spread_over_a_window)
{
	struct pcmon_windows windows = { 0 };

	advance(&windows, 90, MS / 10, MS, 100000, true);
	cr_assert(windows.peak.count == 90 && windows.peak.window == MS && !windows.above);
	advance(&windows, 170, MS + MS / 10, MS, 0, false);
	cr_assert(windows.peak.count == 90 && windows.peak.longest == MS);
}

Test(windows, only_a_rate_beyond_the_threshold_is_above_it)
{
	struct pcmon_windows windows = { 0 };

	advance(&windows, 100, MS, MS, 100000, false);
	cr_assert_eq(windows.above, 0);
	advance(&windows, 201, 2 * MS, MS, 100000, false);
	cr_assert_eq(windows.above, MS);
}

Test(windows, a_time_slice_stands_for_its_own_wait)
{
	struct pcmon_windows windows = { 0 };

	/* The series has half of the time while it is busy, and an eighth while it is idle. */
	pcmon_windows_advance(&windows, (struct pcmon_progress){ 500, MS, 2 * MS }, MS, 100000,
			      false);
	pcmon_windows_advance(&windows, (struct pcmon_progress){ 500, 2 * MS, 10 * MS }, MS, 100000,
			      false);
	cr_assert(windows.above == MS && windows.above_estimate == 2 * MS);
}

Test(windows, the_longest_and_busiest_do_not_overflow)
{
	const uint64_t day = 86400 * SECOND;
	struct pcmon_windows windows = { 0 };

	advance(&windows, UINT64_C(1) << 54, day, day, UINT64_C(1) << 37, false);
	advance(&windows, (UINT64_C(1) << 54) + (UINT64_C(1) << 50), 2 * day, day,
		UINT64_C(1) << 37, false);
	cr_assert(windows.peak.count == UINT64_C(1) << 54 && windows.above == day);
}

static const struct pcmon_metric words = { .scale_numerator = 4, .scale_denominator = 1 };

/* A second, wholly counted, whose busiest millisecond had 1,000 words. */
static void one_second(struct series_item *item)
{
	item->peaks = (struct pcmon_peak_state){
		.latest = { 1000, MS, MS },
		.threshold = 3000000,
		.above = { 2 * MS, 2 * MS },
	};
	item->series = (struct pcmon_series){
		.now = { 5000, 5000, SECOND, SECOND, 0 },
		.counters = 1,
		.age_ns = SECOND,
		.resolution_ns = MS,
		.peak_state = &item->peaks,
	};
}

Test(peaks, whole_windows_are_exact)
{
	struct series_item whole;
	struct pcmon_peaks peaks;

	one_second(&whole);
	pcmon_series_peaks(&whole.series, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && peaks.peak.status == PCMON_STATUS_EXACT);
	cr_assert(peaks.above.value == 0.002 && peaks.above.status == PCMON_STATUS_EXACT);
	cr_assert_eq(peaks.threshold.value, 3e6);
}

Test(peaks, a_long_window_or_a_turn_may_miss_one)
{
	struct series_item late, shared;
	struct pcmon_peaks peaks;

	one_second(&late);
	one_second(&shared);
	late.peaks.latest.longest_ns = 2 * MS;
	pcmon_series_peaks(&late.series, &words, NULL, &peaks);
	cr_assert(peaks.peak.status == PCMON_STATUS_ESTIMATED &&
		  strstr(peaks.peak.reason, "missed"));

	shared.series.now.counted_ns = SECOND / 4;
	shared.peaks.above.estimate_ns = 8 * MS;
	pcmon_series_peaks(&shared.series, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && strstr(peaks.peak.reason, "missed"));
	cr_assert(peaks.above.value == 0.008 && peaks.above.status == PCMON_STATUS_ESTIMATED);
}

Test(peaks, what_was_not_measured_is_not_zero)
{
	struct series_item no_window, no_threshold;
	struct pcmon_peaks peaks;

	one_second(&no_window);
	one_second(&no_threshold);
	no_window.peaks.latest = (struct busiest_window){ 0 };
	pcmon_series_peaks(&no_window.series, &words, NULL, &peaks);
	cr_assert(isnan(peaks.peak.value) && isnan(peaks.above.value));

	no_threshold.peaks.threshold = 0;
	pcmon_series_peaks(&no_threshold.series, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && isnan(peaks.above.value));
}

Test(peaks, a_total_keeps_the_highest_and_the_worst)
{
	struct series_item first, second;
	struct pcmon_peaks peaks;

	one_second(&first);
	one_second(&second);
	second.peaks.latest = (struct busiest_window){ 1500, 2 * MS, 2 * MS };
	second.peaks.above = (struct time_above){ 5 * MS, 5 * MS };
	peaks_carry_on(&first.peaks, NULL);
	peaks_carry_on(&second.peaks, &first.peaks);
	pcmon_series_total_peaks(&second.series, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 4e6 && peaks.peak.status == PCMON_STATUS_ESTIMATED);
	cr_assert_eq(peaks.above.value, 0.005);
	pcmon_series_peaks(&second.series, &words, NULL, &peaks);
	cr_assert(peaks.peak.value == 3e6 && peaks.above.value == 0.003);
}
