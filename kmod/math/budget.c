// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two mechanisms. Sharing lengthens periods so that the work fits, which keeps samples regular.
 * Charging holds the timer back whenever it has overspent all the same, which is the guarantee.
 */

#include "budget.h"

#define PLANNED_PERCENT 90 /* of the budget; the rest absorbs the jitter in costs */
#define CREDIT_NS 100000000 /* the budget of this much idle time may be spent in one burst */

void pcmon_load_measure(struct pcmon_load *load, u64 cost)
{
	/* One interrupted pass must not slow a subscriber down. */
	if (load->cost)
		cost = (3 * load->cost + (cost < 2 * load->cost ? cost : 2 * load->cost)) / 4;
	load->cost = cost;
}

static u64 demand_of(const struct pcmon_load *load)
{
	return load->cost * PCMON_WHOLE_CPU / load->interval;
}

/* Slows the costliest first: finds the one ceiling under which all the demands fit together. */
void pcmon_budget_share(struct pcmon_load *const *loads, unsigned int count, unsigned int percent)
{
	u64 budget = (u64)PCMON_WHOLE_CPU / 100 * percent * PLANNED_PERCENT / 100;
	u64 ceiling = 0;
	unsigned int i;

	for (;;) {
		unsigned int above = 0;
		u64 left = budget;

		for (i = 0; i < count; i++) {
			if (demand_of(loads[i]) > ceiling)
				above++;
			else
				left -= demand_of(loads[i]);
		}
		if (!above || left / above <= ceiling)
			break;
		ceiling = left / above;
	}
	for (i = 0; i < count; i++) {
		struct pcmon_load *load = loads[i];

		load->least_period = load->interval;
		if (demand_of(load) > ceiling)
			load->least_period = load->cost * PCMON_WHOLE_CPU / (ceiling ? ceiling : 1);
	}
}

/* Accounts for a timer call that ends now. Returns the earliest time for the next. */
u64 pcmon_budget_charge(u64 *within_budget_at, u64 now, u64 cost, unsigned int percent)
{
	if (cost > PCMON_LONGEST_CHARGE_NS)
		cost = PCMON_LONGEST_CHARGE_NS;
	if (*within_budget_at + CREDIT_NS < now)
		*within_budget_at = now - CREDIT_NS;
	*within_budget_at += cost * 100 / percent;

	/* Even on credit, the CPU gets as long as it gave. */
	return *within_budget_at > now + cost ? *within_budget_at : now + cost;
}
