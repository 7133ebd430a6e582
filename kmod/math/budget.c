// SPDX-License-Identifier: GPL-2.0-only
/*
 * The budget is kept in two ways. pcmon_budget_share() lengthens the jobs' periods until their
 * expected cost fits, which keeps samples regular. If the timer exceeds the budget all the same,
 * pcmon_budget_charge() delays its next run until the average is back within it.
 */

#include "budget.h"

/* The periods are planned for this share of the budget. The rest absorbs variation in the costs. */
#define PLANNED_PERCENT 90
/*
 * No job is slowed while all of them together need at most this share. Slowing doubles a period,
 * which is too high a price for a small step into the reserve.
 */
#define TOLERATED_PERCENT 95
/* Unused budget is saved up for this long, and may then be spent at once. */
#define SAVED_NS 100000000

void pcmon_load_measure(struct pcmon_load *load, u64 cost)
{
	/*
	 * A pass counts as at most twice the usual cost, so that one interruption slows no job
	 * down.
	 */
	if (load->cost)
		cost = (3 * load->cost + (cost < 2 * load->cost ? cost : 2 * load->cost)) / 4;
	load->cost = cost;
}

static u64 cpu_share(const struct pcmon_load *load)
{
	return load->cost * PCMON_WHOLE_CPU / load->interval;
}

/*
 * Sets each load's least period. It finds the highest cap on a load's share of the CPU, for each
 * unit of its weight, under which all loads fit the budget together. It slows only the loads that
 * exceed the cap.
 */
void pcmon_budget_share(struct pcmon_load *const *loads, unsigned int count, unsigned int percent)
{
	u64 allowed = (u64)PCMON_WHOLE_CPU / 100 * percent;
	u64 budget = allowed * TOLERATED_PERCENT / 100, needed = 0, cap = 0;
	unsigned int i;

	for (i = 0; i < count; i++)
		needed += cpu_share(loads[i]);
	if (needed <= budget) {
		for (i = 0; i < count; i++)
			loads[i]->least_period = loads[i]->interval;
		return;
	}

	budget = allowed * PLANNED_PERCENT / 100;
	for (;;) {
		unsigned int above = 0;
		u64 left = budget;

		for (i = 0; i < count; i++) {
			if (cpu_share(loads[i]) > cap * loads[i]->weight)
				above += loads[i]->weight;
			else
				left -= cpu_share(loads[i]);
		}
		if (!above || left / above <= cap)
			break;
		cap = left / above;
	}
	for (i = 0; i < count; i++) {
		struct pcmon_load *load = loads[i];

		load->least_period = load->interval;
		if (cpu_share(load) > cap * load->weight)
			load->least_period =
				load->cost * PCMON_WHOLE_CPU / (cap ? cap * load->weight : 1);
	}
}

/* Accounts for a timer call that ends now. Returns the earliest time for the next call. */
u64 pcmon_budget_charge(u64 *within_budget_at, u64 now, u64 cost, unsigned int percent)
{
	if (cost > PCMON_LONGEST_CHARGE_NS)
		cost = PCMON_LONGEST_CHARGE_NS;
	if (*within_budget_at + SAVED_NS < now)
		*within_budget_at = now - SAVED_NS;
	*within_budget_at += cost * 100 / percent;

	/* Even with budget saved up, the timer pauses for at least as long as this call took. */
	return *within_budget_at > now + cost ? *within_budget_at : now + cost;
}

/*
 * Returns the length of time slices with which a rotation ends after @room, or 0 if none does. The
 * current rotation has @left slices to go, and each later one has @length. The slices come as close
 * to @least as they can. They are never much shorter, which the budget would not allow, or much
 * longer, which would miss more bursts.
 */
u64 pcmon_fit_slice(u64 least, unsigned int left, unsigned int length, u64 room)
{
	u64 most_slices = (room + least / 4) / least, slice;

	if (most_slices < left)
		return 0;
	slice = room / (most_slices - (most_slices - left) % length);
	return slice <= least + least / 2 ? slice : 0;
}
