/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic that keeps a sampler to its share of one CPU. Times are in ns. */
#ifndef PCMON_BUDGET_H
#define PCMON_BUDGET_H

#include "types.h"

#define PCMON_BUDGET_DEFAULT_PERCENT 5
#define PCMON_BUDGET_MAX_PERCENT 50
#define PCMON_WHOLE_CPU 1000000 /* the unit of a load */

/* A longer call lost the CPU to firmware or a hypervisor, and that time is not ours. */
#define PCMON_LONGEST_CHARGE_NS 2000000

/* Periodic work, as the budget sees it. */
struct pcmon_load {
	u64 interval; /* the period asked for */
	u64 cost; /* of one pass, smoothed; 0 until measured */
	u64 least_period; /* what the budget allows; at least the interval */
};

/* The interval times a power of two, so that the deadlines of work slowed unequally still meet. */
static inline u64 pcmon_load_period(const struct pcmon_load *load)
{
	u64 period = load->interval;

	while (period < load->least_period)
		period *= 2;
	return period;
}

void pcmon_load_measure(struct pcmon_load *load, u64 cost);
void pcmon_budget_share(struct pcmon_load *const *loads, unsigned int count, unsigned int percent);
u64 pcmon_budget_charge(u64 *within_budget_at, u64 now, u64 cost, unsigned int percent);

#endif
