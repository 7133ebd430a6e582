// SPDX-License-Identifier: GPL-2.0-only
#include <criterion/criterion.h>

#include "math/budget.h"

#define US UINT64_C(1000)
#define MS (1000 * US)

Test(budget, work_that_fits_keeps_its_interval)
{
	struct pcmon_load a = { MS, 20 * US, 0, 1 }, b = { MS, 24 * US, 0, 1 };

	pcmon_budget_share((struct pcmon_load *[]){ &a, &b }, 2, 5);
	cr_assert(a.least_period == MS && b.least_period == MS);
}

Test(budget, a_small_step_into_the_reserve_slows_nothing)
{
	struct pcmon_load load = { MS, 47 * US, 0, 1 };

	pcmon_budget_share((struct pcmon_load *[]){ &load }, 1, 5);
	cr_assert_eq(pcmon_load_period(&load), MS);
	load.cost = 48 * US;
	pcmon_budget_share((struct pcmon_load *[]){ &load }, 1, 5);
	cr_assert_eq(pcmon_load_period(&load), 2 * MS);
}

Test(budget, the_costliest_is_slowed_and_the_rest_are_not)
{
	struct pcmon_load cheap = { MS, 5 * US, 0, 1 }, costly = { MS, 400 * US, 0, 1 };

	pcmon_budget_share((struct pcmon_load *[]){ &costly, &cheap }, 2, 5);
	cr_assert_eq(cheap.least_period, MS);
	cr_assert_eq(costly.least_period, 10 * MS); /* 4% is left of the 4.5% that is planned */
}

Test(budget, a_budget_that_is_short_is_divided_by_weight)
{
	struct pcmon_load light = { MS, 450 * US, 0, 1 }, heavy = { MS, 450 * US, 0, 4 };

	pcmon_budget_share((struct pcmon_load *[]){ &light, &heavy }, 2, 5);
	cr_assert_eq(light.least_period, 50 * MS);
	cr_assert_eq(heavy.least_period, 50 * MS / 4);
}

Test(budget, one_slow_pass_hardly_moves_the_cost)
{
	struct pcmon_load load = { MS, 0, 0, 1 };

	pcmon_load_measure(&load, 20 * US);
	pcmon_load_measure(&load, 50 * MS);
	cr_assert_eq(load.cost, 25 * US);
}

Test(budget, a_timer_that_always_wants_more_gets_only_its_share)
{
	for (unsigned int percent = 1; percent <= PCMON_BUDGET_MAX_PERCENT; percent += 7) {
		u64 within_budget_at = 0, start = 1000 * MS, now = start, busy = 0,
		    cost = 1300 * US;

		while (now - start < 100000 * MS) {
			u64 end = now + cost;

			busy += cost;
			now = pcmon_budget_charge(&within_budget_at, end, cost, percent);
			cr_assert_geq(now - end, cost);
		}
		cr_assert_float_eq(100.0 * (double)busy / (double)(now - start), percent, 0.1);
	}
}

Test(budget, slices_are_stretched_so_that_a_rotation_ends_in_time)
{
	/* Three slices of this rotation and four more rotations of ten fit, and five do not. */
	cr_assert_eq(pcmon_fit_slice(1000, 3, 10, 51600), 1200);
	cr_assert_eq(pcmon_fit_slice(1000, 3, 10, 2850), 950);
	cr_assert_eq(pcmon_fit_slice(1000, 3, 10, 2500), 0);
	cr_assert_eq(pcmon_fit_slice(1000, 3, 10, 9000), 0);
}
