// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * When the ports change, each subscription gets a new set of series, which takes over the figures of
 * the old one. An event that both sets have is counted without a break.
 */
#include "collect.h"
#include "follow.h"
#include "inventory.h"
#include "schedule.h"
#include "subscription.h"
#include "tree.h"
#include "util.h"

/* This stays set after a failure, so that no change is lost. */
static bool is_tree_stale = true;

static bool any_counts_ports(void)
{
	const struct perf_subscription *subscription;

	LIST_FOREACH(subscription, &perf_subscriptions, list)
		if (perf_subscription_counts_ports(subscription))
			return true;
	return false;
}

/* The figures up to now belong to the old series, whatever happens next. */
static void collect_stacks(void)
{
	struct perf_subscription *subscription;
	uint64_t now_ns = clock_now_ns();

	LIST_FOREACH(subscription, &perf_subscriptions, list) {
		subscription->set.split_ns = subscription->period_ns;
		perf_collect(&subscription->set, PERF_STACKS, now_ns);
	}
}

static int replace_series(struct perf_subscription *subscription)
{
	struct perf_series_set old = subscription->set, *set = &subscription->set;
	int error;

	set->series = NULL;
	set->count = 0;
	error = perf_series_resolve(set, &old);
	if (!error)
		perf_collect_take_over(set, &old);
	perf_series_release(&old);
	return error;
}

static void end_subscription(struct perf_subscription *subscription)
{
	perf_series_release(&subscription->set);
	perf_link_watch_release(&subscription->links);
	perf_queue_end(&subscription->queue);
	subscription->ended = true;
}

static void follow_tree(void)
{
	struct perf_subscription *subscription;
	uint64_t now_ns;

	LIST_FOREACH(subscription, &perf_subscriptions, list) {
		if (subscription->ended || subscription->generation == perf_tree.generation)
			continue;
		if ((subscription->series_generation != perf_tree.series_generation &&
		     replace_series(subscription)) ||
		    perf_link_watch_follow(&subscription->links, &subscription->set))
			end_subscription(subscription);
		subscription->generation = perf_tree.generation;
		subscription->series_generation = perf_tree.series_generation;
	}
	/* A box that fails here keeps its old schedule, and the sampler tries again. */
	perf_boxes_update();
	now_ns = clock_now_ns();
	LIST_FOREACH(subscription, &perf_subscriptions, list)
		perf_collect_begin(&subscription->set, now_ns);
}

static int rebuild(void)
{
	int error = perf_tree_rebuild(!LIST_EMPTY(&perf_subscriptions));

	if (error)
		return error;
	is_tree_stale = false;
	follow_tree();
	perf_functions_sweep();
	return 0;
}

int perf_follow_machine(bool find_boxes)
{
	int result = perf_functions_scan();

	is_tree_stale |= result > 0;
	if (result >= 0 && find_boxes)
		result = perf_inventory_scan();
	is_tree_stale |= result > 0;
	if (result < 0 || !is_tree_stale)
		return result < 0 ? result : 0;
	collect_stacks();
	result = perf_stacks_scan();
	/* A port that cannot be measured now is left to the table, or stays unmapped. */
	if (!result && any_counts_ports())
		perf_measure_ports(NULL, PERF_MEASURE_ADDED);
	return result ?: rebuild();
}

int perf_follow_measurement(const struct perf_socket *socket, enum perf_measuring which)
{
	int result;

	collect_stacks();
	result = perf_measure_ports(socket, which);
	if (!result)
		return 0;
	is_tree_stale = true;
	return result < 0 ? result : rebuild();
}
