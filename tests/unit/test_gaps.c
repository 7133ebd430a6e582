// SPDX-License-Identifier: GPL-2.0-only
/* A multiplexed value fills the samples before it, and sums and derived cells follow. */
#include <criterion/criterion.h>
#include <math.h>

#include "recording/trigger.h"

#define GAP NAN
#define MOST_SAMPLES 8

enum {
	READ,
	WRITE,
	TOTAL,
	FIELDS
};

enum {
	SYSTEM,
	FIRST,
	SECOND,
	ROWS
};

static const struct field fields[] = {
	{ .name = "memory_read", .rate_unit = "B/s", .total_unit = "B", .shown = true },
	{ .name = "memory_write", .rate_unit = "B/s", .total_unit = "B", .shown = true },
	{ .name = "memory_total", .rate_unit = "B/s", .total_unit = "B", .shown = true },
};

static struct frame frame = { .fields = fields, .field_count = FIELDS };
static struct pcmon_value passed[MOST_SAMPLES][ROWS][FIELDS];
static bool second_shown[MOST_SAMPLES];
static size_t passed_count;

static int keep(void *context UNUSED, const struct frame *filled)
{
	cr_assert_lt(passed_count, MOST_SAMPLES);
	for (size_t row = 0; row < ROWS; row++)
		for (size_t field = 0; field < FIELDS; field++)
			passed[passed_count][row][field] = filled->rows[row]->cells[field].value;
	second_shown[passed_count++] = filled->rows[SECOND]->shown;
	return 0;
}

static struct gaps gaps = { .take = keep };

static void lay_out(void)
{
	frame_clear(&frame);
	for (uint32_t i = 0; i < ROWS; i++) {
		struct row *row = frame_add_row(&frame, i ? frame.rows[SYSTEM] : NULL,
						i ? "channel" : "system", "row");

		row->node = i;
		for (size_t field = 0; field < FIELDS; field++)
			cell_enable(&row->cells[field]);
	}
}

static void tear_down(void)
{
	gaps_release(&gaps);
	frame_clear(&frame);
}

TestSuite(gaps, .init = lay_out, .fini = tear_down);

static struct pcmon_value multiplexed(double rate)
{
	struct pcmon_value value = { rate, 0.25, "multiplexed", PCMON_STATUS_ESTIMATED, 0 };

	if (isnan(rate))
		pcmon_value_degrade(&value, PCMON_STATUS_UNAVAILABLE, GAP_REASON);
	return value;
}

/* The next sample of 1 ms, as a live session makes it. Only the first row writes, and exactly. */
static const struct frame *sample(double first_read, double second_read, double first_write)
{
	struct row **rows = frame.rows;

	frame.start_ns = frame.end_ns;
	frame.end_ns += NS_PER_MS;
	for (size_t row = 0; row < ROWS; row++)
		for (size_t field = 0; field < FIELDS; field++)
			rows[row]->cells[field].value = rows[row]->cells[field].initial;
	rows[FIRST]->cells[READ].value = multiplexed(first_read);
	rows[SECOND]->cells[READ].value = multiplexed(second_read);
	rows[FIRST]->cells[WRITE].value.value = first_write;
	for (size_t row = FIRST; row < ROWS; row++) {
		struct cell *cells = rows[row]->cells;

		pcmon_value_add(&cells[TOTAL].value, &cells[READ].value);
		pcmon_value_add(&cells[TOTAL].value, &cells[WRITE].value);
		for (size_t field = 0; field < FIELDS; field++)
			pcmon_value_add(&rows[SYSTEM]->cells[field].value, &cells[field].value);
	}
	return &frame;
}

static void add(double first_read, double second_read, double first_write)
{
	cr_assert_eq(gaps_add(&gaps, sample(first_read, second_read, first_write)), 0);
}

static void expect_values(size_t row, size_t field, const double *expected, size_t count)
{
	cr_assert_eq(gaps_flush(&gaps), 0);
	cr_assert_eq(passed_count, count);
	for (size_t i = 0; i < count; i++) {
		const struct pcmon_value *value = &passed[i][row][field];

		if (isnan(expected[i]))
			cr_expect_eq(value->status, PCMON_STATUS_UNAVAILABLE, "sample %zu", i);
		else
			cr_expect_float_eq(value->value, expected[i], 1e-9, "sample %zu has %g", i,
					   value->value);
	}
}

#define EXPECT(row, field, ...)                                    \
	expect_values(row, field, (const double[]){ __VA_ARGS__ }, \
		      ARRAY_SIZE(((const double[]){ __VA_ARGS__ })))

Test(gaps, a_sum_has_a_value_though_its_terms_never_have_one_at_once)
{
	add(GAP, 10, 0);
	add(1, GAP, 0);
	add(GAP, 20, 0);
	add(2, GAP, 0);
	EXPECT(FIRST, READ, 1, 1, 2, 2);
	EXPECT(SYSTEM, READ, 11, 21, 22, 22); /* the last value of the second row lasts */
	cr_expect_eq(passed[0][SYSTEM][READ].status, PCMON_STATUS_ESTIMATED);
	cr_expect_eq(passed[0][SYSTEM][WRITE].status, PCMON_STATUS_EXACT);
}

Test(gaps, a_derived_cell_keeps_the_detail_of_its_exact_input)
{
	add(GAP, 0, 100);
	add(GAP, 0, 500);
	add(3, 0, 0);
	EXPECT(FIRST, TOTAL, 103, 503, 3);
	EXPECT(SYSTEM, TOTAL, 103, 503, 3);
}

Test(gaps, a_value_is_spread_over_its_span_so_that_the_bytes_add_up)
{
	frame.rows[FIRST]->cells[READ].span_ns = 1250000;
	add(GAP, 0, 0);
	add(8, 0, 0);
	frame.rows[FIRST]->cells[READ].span_ns = 1750000;
	add(4, 0, 0);
	EXPECT(SYSTEM, READ, 8, 5, 4);
}

Test(gaps, a_gap_goes_on_through_a_change_of_the_rows)
{
	add(GAP, 1, 0);
	lay_out();
	add(GAP, 1, 0);
	add(6, 1, 0);
	EXPECT(SYSTEM, READ, 7, 7, 7);
}

Test(gaps, no_value_is_stretched_over_time_that_was_not_counted)
{
	sample(GAP, 0, 0);
	frame.rows[FIRST]->cells[READ].value.reason = "a register could not be read";
	gaps_add(&gaps, &frame);
	add(5, 0, 0);
	add(GAP, 0, 0);
	frame.end_ns += NS_PER_MS;
	add(6, 0, 0);
	EXPECT(FIRST, READ, GAP, 5, GAP, 6);
}

static void add_tracked(double rate)
{
	const struct frame *next = sample(rate, 0, 0);

	next->rows[FIRST]->cells[READ].value.coverage = 1 - 1.0 / NS_PER_MS;
	next->rows[FIRST]->cells[READ].span_ns = NS_PER_MS;
	cr_assert_eq(gaps_add(&gaps, next), 0);
	next->rows[FIRST]->cells[READ].span_ns = 0;
}

Test(gaps, a_tracked_step_that_the_time_slices_refute_is_taken_out)
{
	add_tracked(10);
	add_tracked(90);
	lay_out();
	add_tracked(90);
	add(30, 0, 0);
	add(10, 0, 0);
	EXPECT(SYSTEM, READ, 10, 10, 10, 10, 10);
}

static void add_five_tracked_then_scaled(const double *tracked, double scaled)
{
	for (size_t i = 0; i < 5; i++)
		add_tracked(tracked[i]);
	add(scaled, 0, 0);
	add(scaled, 0, 0);
}

Test(gaps, the_small_edge_of_a_false_step_is_taken_out)
{
	add_five_tracked_then_scaled((double[]){ 100, 100, 100, 100, 102 }, 100);
	EXPECT(SYSTEM, READ, 100, 100, 100, 100, 100, 100, 100);
}

Test(gaps, a_true_rise_keeps_no_overshoot_from_other_traffic)
{
	add_five_tracked_then_scaled((double[]){ 10, 10, 15, 90, 90 }, 50);
	EXPECT(SYSTEM, READ, 10, 10, 15, 50, 50, 50, 50);
}

Test(gaps, an_overshoot_at_the_start_of_a_burst_does_not_split_it)
{
	for (int i = 0; i < 4; i++)
		add_tracked(0);
	add_tracked(95);
	add(80, 0, 0);
	add(100, 0, 0);
	EXPECT(SYSTEM, READ, 0, 0, 0, 0, 80, 80, 100);
}

Test(gaps, a_true_fall_keeps_no_rise_of_other_traffic)
{
	add_five_tracked_then_scaled((double[]){ 50, 50, 50, 90, 90 }, 10);
	EXPECT(SYSTEM, READ, 50, 50, 50, 50, 50, 10, 10);
}

Test(gaps, a_burst_that_outlasted_its_time_slice_is_no_overshoot)
{
	add_tracked(10);
	add_five_tracked_then_scaled((double[]){ 90, 90, 90, 90, 90 }, 50);
	EXPECT(SYSTEM, READ, 10, 90, 90, 90, 90, 90, 50, 50);
}

Test(gaps, a_tracked_step_that_the_time_slices_confirm_stays)
{
	add_tracked(10);
	add_tracked(90);
	add(90, 0, 0);
	add(85, 0, 0);
	EXPECT(SYSTEM, READ, 10, 90, 90, 85);
}

Test(gaps, a_hidden_row_is_shown_wherever_it_gains_traffic)
{
	frame.rows[SECOND]->flags = ROW_UNATTRIBUTED;
	frame.rows[SECOND]->shown = false;
	add(1, GAP, 0);
	frame.rows[SECOND]->shown = true;
	add(1, 5, 0);
	EXPECT(SYSTEM, READ, 6, 6);
	cr_expect(second_shown[0]);
}

Test(gaps, a_hidden_row_that_gains_traffic_lowers_the_status_of_every_sum)
{
	frame.rows[SECOND]->flags = ROW_UNATTRIBUTED;
	frame.rows[SECOND]->shown = false;
	sample(1, GAP, 7);
	frame.rows[SECOND]->cells[WRITE].value = multiplexed(0);
	cr_assert_eq(gaps_add(&gaps, &frame), 0);
	frame.rows[SECOND]->shown = true;
	add(1, 5, 7);
	EXPECT(SYSTEM, WRITE, 7, 7);
	cr_expect_eq(passed[0][SYSTEM][WRITE].status, PCMON_STATUS_ESTIMATED);
}

Test(gaps, a_trigger_fires_on_a_sum_whose_terms_have_gaps_at_different_times)
{
	struct trigger trigger;
	const struct row *row;

	cr_assert_eq(trigger_parse(&trigger, "memory_read>10"), 0);
	cr_assert_eq(trigger_bind(&trigger, fields, FIELDS), 0);
	/* The rows are busy one after the other, and then both at once. */
	cr_expect_null(trigger_test(&trigger, sample(GAP, 6, 0)));
	cr_expect_null(trigger_test(&trigger, sample(0, GAP, 0)));
	cr_expect_null(trigger_test(&trigger, sample(GAP, 0, 0)));
	cr_expect_null(trigger_test(&trigger, sample(6, GAP, 0)));
	row = trigger_test(&trigger, sample(GAP, 6, 0));
	cr_assert_not_null(row);
	cr_expect_str_eq(row->scope, "system");
	cr_expect_eq(row->cells[READ].value.value, 12);
	trigger_release(&trigger);
}

Test(gaps, no_value_is_carried_across_the_time_between_two_firings)
{
	gaps_add(&gaps, sample(GAP, 1, 0));
	gaps_add(&gaps, sample(4, 1, 0));
	frame.end_ns += NS_PER_S;
	gaps_add(&gaps, sample(GAP, 1, 0));
	gaps_flush(&gaps);
	cr_assert_eq(passed_count, 3);
	cr_expect_eq(passed[0][FIRST][READ].value, 4);
	cr_expect_eq(passed[2][FIRST][READ].status, PCMON_STATUS_UNAVAILABLE);
}

/* The texts are spelt out, because recordings on disk hold them. */
Test(gaps, the_reason_of_every_release_marks_a_gap)
{
	struct pcmon_value value = { .status = PCMON_STATUS_UNAVAILABLE };

	cr_assert_not(is_gap(&value));
	value.reason = "not counted in this sample (multiplexed)";
	cr_assert(is_gap(&value));
	value.reason = "it had no turn on a counter in this sample";
	cr_assert(is_gap(&value));
	value.reason = "there was nothing to divide by";
	cr_assert_not(is_gap(&value));
}
