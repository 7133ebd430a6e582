/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one thread that takes the samples and the turns of all subscriptions, and follows hot-plug.
 * It runs only while there is a subscription, and blocks every signal. The caller holds the lock.
 */
#ifndef PCMON_PERF_SAMPLER_H
#define PCMON_PERF_SAMPLER_H

struct perf_sampler;

/* Starts the thread unless it runs. From then on, no hot-plug is missed. Returns 0 or an error. */
int perf_sampler_start(void);
/* Has the thread work out again when it must wake. Call it after any change to what is counted. */
void perf_sampler_wake(void);

/* If no subscription is left, tells the thread to end and returns it. Otherwise returns NULL. */
struct perf_sampler *perf_sampler_stop_if_idle(void);
/* Waits for that thread, which may be NULL. The caller must have released the lock. */
void perf_sampler_join(struct perf_sampler *sampler);

#endif
