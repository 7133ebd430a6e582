// SPDX-License-Identifier: GPL-2.0-only
/* Tests the percentiles of a report's histogram. */
#include <criterion/criterion.h>
#include <math.h>

#include "report/histogram.h"

#define VALUES 2000

/* Returns ascending values from -1e6 through zero to 1e11. Some of them share a bin. */
static double value_at(int rank)
{
	return rank < 100 ? -pow(10, (100 - rank) * 0.06) :
	       rank < 200 ? 0 :
			    pow(10, rank * 0.002 + 7);
}

Test(histogram, percentiles_have_the_stated_precision)
{
	struct histogram histogram = { 0 };

	for (int i = 0; i < VALUES; i++)
		histogram_add(&histogram, value_at(i * 7 % VALUES), 10);
	for (int rank = 0; rank < VALUES; rank++) {
		double found = histogram_percentile(&histogram, (rank + 0.5) / VALUES);

		cr_assert_leq(fabs(found - value_at(rank)), 0.004 * fabs(value_at(rank)), "%d",
			      rank);
	}
	histogram_release(&histogram);
}

Test(histogram, weight_counts_and_steady_values_are_exact)
{
	struct histogram histogram = { 0 };

	histogram_add(&histogram, 1e9, 1);
	cr_assert_eq(histogram_percentile(&histogram, 0.5), 1e9);
	histogram_add(&histogram, -0.0, 3);
	cr_assert_eq(histogram_percentile(&histogram, 0.75), 0);
	cr_assert_eq(histogram_percentile(&histogram, 0.76), 1e9);
	histogram_release(&histogram);
}
