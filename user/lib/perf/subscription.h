/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A subscription of the perf backend, and how its samples are taken. The caller holds the lock. */
#ifndef PCMON_PERF_SUBSCRIPTION_H
#define PCMON_PERF_SUBSCRIPTION_H

#include "backend.h"
#include "link_watch.h"

/* The share of one CPU that reading the boxes for one subscription may take. */
#define PERF_BUDGET_PERCENT 50

/**
 * struct perf_subscription - one subscription
 * @list: Its place in perf_subscriptions, once it has started.
 * @config: The caller's settings, or NULL until it has started.
 * @builder: Where the reader's samples are built.
 * @requests: Its requests.
 * @set: Its series.
 * @links: Its links.
 * @queue: Its messages.
 * @generation: The version of the tree that its samples name.
 * @series_generation: The tree's series_generation that @set was made for.
 * @sequence: The number of the latest sample.
 * @due_ns: When the next sample is due.
 * @period_ns: The interval in force.
 * @cost_ns: The CPU time that a sample takes lately, without the boxes of @others_due_ns.
 * @others_due_ns: With own periods, when the boxes other than stacks may next be read.
 * @announced_at: When the reader was last woken.
 * @ended: It could not follow a change of the ports, and takes no more samples.
 */
struct perf_subscription {
	LIST_ENTRY(perf_subscription) list;
	const struct backend_config *config;
	struct sample_builder *builder;
	struct perf_request *requests;
	struct perf_series_set set;
	struct perf_link_watch links;
	struct perf_queue queue;

	uint32_t generation, series_generation;
	uint64_t sequence, due_ns, period_ns;
	uint64_t cost_ns, others_due_ns;
	uint64_t announced_at;
	bool ended;
};

extern LIST_HEAD(perf_subscription_list, perf_subscription) perf_subscriptions;

/* Takes the sample and reads the links if they are due. Returns when the next of those is. */
uint64_t perf_subscription_run(struct perf_subscription *subscription, uint64_t now_ns);
/* Takes an extra sample. It is lost if the reader has no room for it. */
void perf_subscription_sample_now(struct perf_subscription *subscription);

/* Whether it has a metric that is counted for each port. */
bool perf_subscription_counts_ports(const struct perf_subscription *subscription);

#endif
