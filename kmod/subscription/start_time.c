// SPDX-License-Identifier: GPL-2.0-only
/*
 * A subscription starts at once, with these exceptions:
 *
 * - One that is rate-limited starts on an energy tick.
 * - One with a very short interval starts a little later, so that the timer reads its zero as
 *   punctually as its samples.
 * - One with a short interval waits until its tracked events have had a time slice. Until then they
 *   have no estimate, and its first samples would share one mean.
 * - One with the same short interval as an older subscription shares that one's deadlines, and so
 *   its register reads. It starts at the next of them, so that its first sample is not short.
 */

#include <linux/timekeeping.h>

#include "energy_limit.h"
#include "start_time.h"

/* At longer intervals, shared reads save too little to be worth a delayed start. */
#define LONGEST_SHARED_INTERVAL_NS (100 * NSEC_PER_MSEC)

/* Below this interval, the time between the zero and the start would show in the first sample. */
#define SHORTEST_PROMPT_INTERVAL_NS NSEC_PER_MSEC

/* About how long it takes to read the boxes of a socket. */
#define START_MARGIN_NS NSEC_PER_MSEC

/* The time allowed for each time slice of a first rotation, which the budget may lengthen. */
#define FIRST_SLICE_NS (2 * NSEC_PER_MSEC)
#define LONGEST_TRACKING_WAIT_NS (40 * NSEC_PER_MSEC)

/* Returns about how long it takes until each tracked event has had a time slice, or 0. */
static u64 tracking_wait(const struct pcmon_subscription *sub)
{
	const struct pcmon_series_input *input;
	const struct pcmon_collector *collector;
	unsigned int sets = 0;

	list_for_each_entry(collector, &sub->collectors, list) {
		for (input = collector->set.inputs; input < pcmon_inputs_end(&collector->set);
		     input++) {
			const struct pcmon_schedule *schedule = input->box->schedule;

			if (schedule && READ_ONCE(input->hw_event->tracked))
				sets = max(sets, schedule->mux.regular + schedule->mux.spare + 1);
		}
	}
	return min_t(u64, sets * FIRST_SLICE_NS, LONGEST_TRACKING_WAIT_NS);
}

static void join_deadlines(struct pcmon_sub_config *config, u64 now)
{
	const struct pcmon_subscription *other;

	list_for_each_entry(other, &pcmon_subscriptions, list) {
		if (other->config->interval != config->interval)
			continue;
		config->epoch = other->config->epoch;
		config->start = now - (now - config->epoch) % config->interval + config->interval;
		return;
	}
}

/* Call this once, when nothing can fail any more and just before the subscription is listed. */
void pcmon_start_time_choose(struct pcmon_subscription *sub)
{
	struct pcmon_sub_config *config = sub->config;
	struct pcmon_collector *collector;
	u64 now = ktime_get_ns(), earliest = now, wait = tracking_wait(sub);

	if (config->interval < wait)
		earliest += wait;
	else if (config->interval < SHORTEST_PROMPT_INTERVAL_NS)
		earliest += START_MARGIN_NS;
	config->start = config->rate_limited ? pcmon_energy_join(now) : earliest;
	config->epoch = config->start;
	if (config->interval <= LONGEST_SHARED_INTERVAL_NS)
		join_deadlines(config, earliest);
	list_for_each_entry(collector, &sub->collectors, list)
		collector->awaits_start = config->start != now;
	sub->delivery.deadline = config->start;
	sub->reader->delivered_at = config->start;
}

/* Returns about how long it is until the start, or 0 once every socket has read its zero. */
u64 pcmon_start_time_delay(const struct pcmon_subscription *sub)
{
	const struct pcmon_collector *collector;
	u64 now = ktime_get_ns();

	list_for_each_entry(collector, &sub->collectors, list)
		if (READ_ONCE(collector->awaits_start))
			return max(sub->config->start, now) - now + START_MARGIN_NS;
	return 0;
}
