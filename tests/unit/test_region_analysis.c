// SPDX-License-Identifier: GPL-2.0-only
/* Tests how 'pcmctl regions' splits calls into fast and slow, and how it ranks the events. */
#include <criterion/criterion.h>
#include <math.h>

#include "regions/ranking.h"

static struct text file;
static struct calls calls;
static struct analysis analysis;

static void release(void)
{
	calls_release(&calls);
	text_free(&file);
}

TestSuite(region_analysis, .fini = release);

static void analyse(double threshold_ns)
{
	cr_assert(calls_parse(&calls, file.data, file.length, 0), "%s", calls.error);
	analyse_region(&calls, calls.regions, threshold_ns, &analysis);
}

static double log_normal(double median, double sigma)
{
	return median * exp(sigma * sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48()));
}

Test(region_analysis, one_population_has_no_slow_class)
{
	for (int shape = 0; shape < 16; shape++) {
		release();
		text_add(&file, "region,duration_ns,a\n");
		for (int i = 0; i < (shape < 8 ? 100 : 5000); i++) {
			double ns[] = { 1000, log_normal(1e4, 0.5), 1e4 + 9e4 * drand48(),
					-1e4 * log(1 - drand48()) };

			text_printf(&file, "r,%.0f,1\n", ns[shape % 4]);
		}
		analyse(0);
		cr_assert(isnan(analysis.threshold_ns), "shape %d", shape);
		cr_assert_eq(analysis.ranking[0].verdict, VERDICT_NO_SLOW_CLASS);
	}
}

Test(region_analysis, a_few_slow_calls_among_thousands_are_found)
{
	text_add(&file, "region,duration_ns\n");
	for (int i = 0; i < 10000; i++)
		text_printf(&file, "r,%.0f\n", log_normal(i < 5 ? 1e5 : 1e4, 0.2));
	analyse(0);
	cr_assert_eq(analysis.calls[SLOW], 5);
}

Test(region_analysis, rotation_does_not_dilute_and_each_event_gets_its_verdict)
{
	static const char *const order[] = { "cause",	 "doubles", "cycles:u", "stray",
					     "constant", "rare",    "never" };
	static const enum verdict verdicts[] = { VERDICT_DIFFERS,    VERDICT_DIFFERS,
						 VERDICT_CLOCK,	     VERDICT_UNCLEAR,
						 VERDICT_UNCLEAR,    VERDICT_TOO_FEW,
						 VERDICT_NOT_COUNTED };

	text_add(&file, "region,duration_ns,never,rare,constant,stray,cycles:u,doubles,cause\n");
	for (int i = 0; i < 1000; i++) {
		bool slow = i % 25 == 0;
		int ns = slow ? 90000 : 1000;

		text_printf(&file, "r,%d,,%s,7,%d,%d,%d,%s\n", ns, i < 30 ? "1" : "", i == 0, ns,
			    slow ? 20 : 10,
			    i % 4 ? "" :
			    slow  ? "30" :
				    "0");
	}
	analyse(0);
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		cr_assert_str_eq(analysis.ranking[i].event, order[i]);
		cr_assert_eq(analysis.ranking[i].verdict, verdicts[i], "%s", order[i]);
	}
	cr_assert_eq(analysis.ranking[0].calls[SLOW], 10);
	cr_assert_eq(analysis.ranking[0].mean[SLOW], 30);
	cr_assert_float_eq(analysis.ranking[1].score, 1.0 / 3, 1e-9);
}

Test(region_analysis, a_worked_example_in_csv_and_json)
{
	struct text text = { 0 };

	/* Of the nine pairs, the slow count is higher in six and lower in one. */
	text_add(&file, "region,duration_ns,a\nr,1,1\nr,2,2\nr,3,3\nr,7,2\nr,8,3\nr,9,7\n");
	analyse(5);
	ranking_formats[RANKING_CSV](&text, &calls, "r", &analysis);
	ranking_formats[RANKING_JSON](&text, &calls, "r", &analysis);
	cr_assert_str_eq(
		strchr(text_string(&text), '\n') + 1,
		"r,5,3,3,2,8,a,3,3,2.0,4.0,0.5556,0.1852,no clear difference\n"
		"{\"region\":\"r\",\"threshold_ns\":5,\"fast_calls\":3,\"slow_calls\":3,"
		"\"fast_median_ns\":2,\"slow_median_ns\":8,\"events\":[{\"event\":\"a\","
		"\"fast_counted\":3,\"slow_counted\":3,\"fast_mean\":2.0,\"slow_mean\":4.0,"
		"\"delta\":0.5556,\"score\":0.1852,\"verdict\":\"no clear difference\"}]}\n");
	text_free(&text);
}
