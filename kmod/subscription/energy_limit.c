// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the energy tick, and the one reading that each energy counter has for it. */

#include "energy_limit.h"

#define TICK_NS ((u64)NSEC_PER_SEC)

/* The machine's lock guards both. */
static unsigned int limited_subscriptions;
static u64 first_tick; /* valid while there is such a subscription */

bool pcmon_energy_is_limited(const struct pcmon_sub_config *config,
			     const struct pcmon_request *request)
{
	return !config->administrator && request->metric_def.events->flags & PCMON_METRIC_SENSITIVE;
}

/*
 * Marks a new subscription as rate-limited if this request calls for that. Returns -EPERM if the
 * request would need readings between the ticks.
 */
int pcmon_energy_limit_request(struct pcmon_sub_config *config, const struct pcmon_request *request)
{
	if (!pcmon_energy_is_limited(config, request))
		return 0;
	config->rate_limited = true;
	return config->interval % TICK_NS || request->peaks ? -EPERM : 0;
}

/* Counts a new rate-limited subscription, and returns the tick on which it must start. */
u64 pcmon_energy_join(u64 now)
{
	if (limited_subscriptions++)
		return pcmon_energy_next_tick(now);
	first_tick = now;
	return now;
}

void pcmon_energy_leave(void)
{
	limited_subscriptions--;
}

/* Returns the first tick after a time, which must not lie before the first tick. */
u64 pcmon_energy_next_tick(u64 time)
{
	return time - (time - first_tick) % TICK_NS + TICK_NS;
}

/*
 * Returns an event's totals for a tick. The first collector to ask fixes them, because the live
 * totals also change whenever any other reader has the box read.
 */
const struct pcmon_totals *pcmon_energy_reading(struct pcmon_hw_event *hw_event, u64 tick)
{
	if (hw_event->energy_tick < tick) {
		hw_event->energy_tick = tick;
		hw_event->at_energy_tick = hw_event->counts.totals;
	}
	return &hw_event->at_energy_tick;
}
