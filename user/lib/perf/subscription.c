// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes a subscription's samples, within its budget. See subscription.h. */
#include "collect.h"
#include "subscription.h"
#include "util.h"

/* Longer intervals cost too little to be worth measuring. */
#define MEASURED_INTERVAL_NS (100 * NS_IN_MS)
/* With own periods, the boxes other than stacks wait this many times as long as reading them takes. */
#define OTHERS_PAUSE 20
/* The links are read no more often than this for samples that come faster. */
#define LEAST_LINK_PAUSE_NS (10 * NS_IN_MS)

struct perf_subscription_list perf_subscriptions = LIST_HEAD_INITIALIZER(perf_subscriptions);

bool perf_subscription_counts_ports(const struct perf_subscription *subscription)
{
	for (size_t i = 0; i < subscription->set.request_count; i++)
		if (subscription->requests[i].metric.events->metric->scope == PCMON_SCOPE_PORT)
			return true;
	return false;
}

/* The period doubles while a sample costs more than the budget, and halves once there is room. */
static void keep_to_budget(struct perf_subscription *subscription, uint64_t cost_ns)
{
	uint64_t allowed_ns = subscription->period_ns * PERF_BUDGET_PERCENT / 100;

	subscription->cost_ns += cost_ns / 16 - subscription->cost_ns / 16;
	if (subscription->cost_ns > allowed_ns)
		subscription->period_ns *= 2;
	else if (subscription->cost_ns < allowed_ns / 4 &&
		 subscription->period_ns > subscription->config->interval_ns)
		subscription->period_ns /= 2;
}

static void collect_within_budget(struct perf_subscription *subscription, uint64_t now_ns)
{
	bool apart =
		subscription->config->own_periods && perf_subscription_counts_ports(subscription);
	uint64_t start_ns = thread_time_ns(), end_ns;

	perf_collect(&subscription->set, apart ? PERF_STACKS : PERF_ALL_BOXES, now_ns);
	end_ns = thread_time_ns();
	keep_to_budget(subscription, end_ns - start_ns);
	if (!apart || now_ns < subscription->others_due_ns)
		return;
	perf_collect(&subscription->set, PERF_OTHER_BOXES, now_ns);
	subscription->others_due_ns = now_ns + OTHERS_PAUSE * (thread_time_ns() - end_ns);
}

static void deliver(struct perf_subscription *subscription, uint64_t now_ns, uint64_t period_ns,
		    bool requested)
{
	const struct backend_config *config = subscription->config;
	bool announce =
		requested || now_ns + period_ns - subscription->announced_at > config->batch_ns;
	struct perf_message *message;

	if (announce &&
	    (requested || now_ns - subscription->links.checked_at >= LEAST_LINK_PAUSE_NS))
		perf_link_watch_poll(&subscription->links, now_ns, true);
	message = perf_queue_make(&subscription->queue, subscription->set.count);
	if (!message)
		return;
	message->header = (struct sample_header){
		.sequence = subscription->sequence,
		.end_ns = now_ns,
		.period_ns = period_ns,
		.generation = subscription->generation,
		.flags = period_ns > config->interval_ns ? PCMON_SAMPLE_SLOWED : 0,
		.requested = requested,
	};
	subscription->set.sampled_at = now_ns;
	subscription->set.split_ns = 0;
	for (size_t i = 0; i < message->count; i++) {
		struct perf_series *series = &subscription->set.series[i];

		message->series[i] = series->figures;
		series->sampled_ns = series->figures.totals.wanted;
	}
	perf_queue_push(&subscription->queue, message, announce);
	if (announce)
		subscription->announced_at = now_ns;
}

void perf_subscription_sample_now(struct perf_subscription *subscription)
{
	uint64_t now_ns = clock_now_ns();

	perf_collect(&subscription->set, PERF_ALL_BOXES, now_ns);
	subscription->sequence++;
	deliver(subscription, now_ns, subscription->period_ns, true);
}

/* The deadlines that a late sampler has missed count as lost samples. */
static void take_sample(struct perf_subscription *subscription)
{
	uint64_t now_ns = clock_now_ns(), period_ns = subscription->period_ns;
	uint64_t missed = (now_ns - subscription->due_ns) / period_ns;

	if (subscription->config->interval_ns < MEASURED_INTERVAL_NS)
		collect_within_budget(subscription, now_ns);
	else
		perf_collect(&subscription->set, PERF_ALL_BOXES, now_ns);
	subscription->sequence += 1 + missed;
	subscription->due_ns += missed * period_ns + subscription->period_ns;
	deliver(subscription, now_ns, period_ns, false);
}

uint64_t perf_subscription_run(struct perf_subscription *subscription, uint64_t now_ns)
{
	struct perf_link_watch *links = &subscription->links;

	if (subscription->ended)
		return UINT64_MAX;
	if (subscription->due_ns <= now_ns)
		take_sample(subscription);
	if (links->due_ns && links->due_ns <= now_ns)
		perf_link_watch_poll(links, now_ns, false);
	return links->due_ns && links->due_ns < subscription->due_ns ? links->due_ns :
								       subscription->due_ns;
}
