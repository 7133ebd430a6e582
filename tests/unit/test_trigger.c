// SPDX-License-Identifier: GPL-2.0-only
/* Tests how a trigger is parsed, which triggers are refused, and which row fires one. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "recording/trigger.h"

static const struct field fields[] = {
	{ .name = "input" },
	{ .name = "bytes", .rate_unit = "B/s", .shown = true },
	{ .name = "share", .rate_unit = UNIT_RATIO, .shown = true },
};

static struct frame frame = { .fields = fields, .field_count = ARRAY_SIZE(fields) };
static struct row *sum, *busy, *idle;

static struct row *add_row(struct row *parent, const char *scope, double bytes)
{
	struct row *row = frame_add_row(&frame, parent, scope, scope);

	cell_enable(&row->cells[1]);
	row->cells[1].value.value = bytes;
	return row;
}

static void set_up(void)
{
	cr_redirect_stderr();
	sum = add_row(NULL, "system", 12e9);
	busy = add_row(sum, "port", 11e9);
	idle = add_row(sum, "port", 1e9);
}

static void tear_down(void)
{
	frame_clear(&frame);
}

TestSuite(trigger, .init = set_up, .fini = tear_down);

static int prepare(struct trigger *trigger, const char *string)
{
	int status = trigger_parse(trigger, string);

	if (status)
		return status;
	status = trigger_bind(trigger, fields, ARRAY_SIZE(fields));
	if (status)
		return status;
	return trigger_check_rows(trigger, &frame);
}

static const struct row *fired_by(const char *string)
{
	struct trigger trigger;
	const struct row *row;

	cr_assert_eq(prepare(&trigger, string), 0, "%s", string);
	row = trigger_test(&trigger, &frame);
	trigger_release(&trigger);
	return row;
}

Test(trigger, looks_at_every_row_or_at_one_scope)
{
	cr_assert_eq(fired_by("bytes>10GB/s"), busy);
	cr_assert_eq(fired_by("bytes>11G\r"), sum);
	cr_assert_null(fired_by("port:bytes>11G"));
	cr_assert_eq(fired_by(" system : bytes > 80 Gbit/s "), sum);
	cr_assert_eq(fired_by("bytes<2G"), idle);
	cr_assert_null(fired_by("bytes<1G"));
}

Test(trigger, is_not_fired_by_what_is_unavailable_absent_or_hidden)
{
	idle->cells[1].value.status = PCMON_STATUS_UNAVAILABLE;
	cr_assert_null(fired_by("bytes<2G"));
	busy->shown = false;
	cr_assert_eq(fired_by("bytes>10G"), sum);
	cell_enable(&idle->cells[2]);
	idle->cells[2].value.value = 0.5;
	cr_assert_null(fired_by("share<40%"));
	cr_assert_eq(fired_by("share<0.6"), idle);
}

/* Gives the busy port one value a sample, and returns a '!' for each firing and a '.' otherwise. */
static const char *firings_for(const char *levels)
{
	static char fired[32];
	struct trigger trigger;
	size_t count = 0;

	cr_assert_eq(prepare(&trigger, "port:bytes>10G"), 0);
	for (const char *level = levels; *level; level++) {
		struct pcmon_value *value = &busy->cells[1].value;

		frame.start_ns = frame.end_ns;
		frame.end_ns += NS_PER_MS;
		*value = (struct pcmon_value)PCMON_VALUE_ZERO;
		value->value = *level == 'H' ? 11e9 : 1e9;
		if (*level == 'g' || *level == 'u')
			pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
					    *level == 'g' ? GAP_REASON : "it is frozen");
		fired[count++] = trigger_test(&trigger, &frame) ? '!' : '.';
	}
	fired[count] = '\0';
	trigger_release(&trigger);
	return fired;
}

Test(trigger, fires_again_only_after_the_condition_has_been_false)
{
	cr_expect_str_eq(firings_for("HHHHHH"), "!.....");
	cr_expect_str_eq(firings_for("LHHLHLLHHH"), ".!..!..!..");
}

Test(trigger, is_not_rearmed_by_a_gap_or_an_unavailable_value)
{
	cr_expect_str_eq(firings_for("ggHggHggHggH"), "..!.........");
	cr_expect_str_eq(firings_for("ggHggLggHggH"), "..!.....!...");
	cr_expect_str_eq(firings_for("HuuHuLuH"), "!......!");
}

Test(trigger, refuses_what_could_not_be_meant)
{
	static const char *const wrong[] = {
		"",	     "bytes",	  "bytes>",   ">1",	   "bytes=1",	   "bytes>=1",
		"bytes>1,5", "bytes>1XB", ":bytes>1", "byte>1",	   "input>1",	   "bytes>80%",
		"share>1G",  "share>0.5", "bytes>-1", "bytes>1<2", "core:bytes>1",
	};
	struct trigger trigger;

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		cr_assert_eq(prepare(&trigger, wrong[i]), EXIT_USAGE, "%s", wrong[i]);
	pcmon_value_degrade(&sum->cells[1].initial, PCMON_STATUS_UNAVAILABLE, "no counter");
	sum->cells[1].value = sum->cells[1].initial;
	cr_assert_eq(prepare(&trigger, "system:bytes>1"), EXIT_FAILURE);
}
