/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic that keeps a sampler to its share of one CPU. Times are in ns. */
#ifndef PCMON_BUDGET_H
#define PCMON_BUDGET_H

#include "types.h"

#define PCMON_BUDGET_DEFAULT_PERCENT 5
#define PCMON_BUDGET_MAX_PERCENT 50
#define PCMON_WHOLE_CPU 1000000 /* shares of a CPU are in millionths */

/*
 * A call is charged at most this much. A longer one has lost its CPU to the firmware or a
 * hypervisor.
 */
#define PCMON_LONGEST_CHARGE_NS 2000000

/* A periodic job, as the budget sees it. */
struct pcmon_load {
	u64 interval; /* the period that was asked for */
	u64 cost; /* the mean time of one pass, or 0 until one is measured */
	u64 least_period; /* the shortest period that the budget allows, or the interval */
	unsigned int weight; /* its claim on a budget that is short, beside other jobs' */
};

/*
 * Returns the period to use: the interval times a power of two. Jobs with one interval then still
 * have deadlines in common, even if the budget slows them by different amounts.
 */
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
u64 pcmon_fit_slice(u64 least, unsigned int left, unsigned int length, u64 room);

#endif
