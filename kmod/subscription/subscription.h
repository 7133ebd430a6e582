/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A subscription is one reader's order for samples.
 *
 * The life of a subscription, of which every step holds the machine's lock:
 *
 * 1. netlink/ parses the reader's request into its settings (config.h), and creates it.
 * 2. admission.c gives it a collector on each socket. The collector turns the requests into series
 *    (series.c), and registers their events with the sampler. If the events fit on the counters,
 *    the boxes get new schedules, baseline.c sets the series to zero, and start_time.c chooses the
 *    first deadline. Otherwise nothing changes, and the request is refused.
 * 3. The reader gets its reply. Only then does pcmon_subscription_start() start the collectors.
 * 4. Whenever the ports change, follow.c replaces the collectors by new ones, which carry on from
 *    the figures of the old.
 * 5. It is removed when the reader unsubscribes or closes its socket. The module ends it, and tells
 *    the reader so, if it cannot follow the topology or is being unloaded.
 *
 * The life of a sample, of which no step takes that lock:
 *
 * 1. At the deadline, each socket's timer runs the collector's job (collector.c). The job has each
 *    box read, and adds the totals of the events into a record, with the peaks that
 *    peak_tracker.c has found since the previous one.
 * 2. The job publishes the record in its ring (ring.h), and queues delivery. With batches, it
 *    queues delivery only when the batch is due. If the ring is full, the sample is lost.
 * 3. Delivery, a work item, joins one record from each socket into a sample (delivery.c).
 * 4. The reader's add_sample() (reader.h) writes the sample as a netlink message and queues that on
 *    the reader's socket. If the socket is full, the sample is lost.
 *
 * All figures are cumulative, so a lost sample costs detail but no counts. A reader can also ask
 * for an extra sample. If that one is lost, it is collected again.
 */
#ifndef PCMON_SUBSCRIPTION_H
#define PCMON_SUBSCRIPTION_H

#include "config.h"
#include "delivery.h"

/**
 * struct pcmon_subscription - one subscription, guarded by the machine's lock unless noted
 * @list: Its place in pcmon_subscriptions, once it has been admitted.
 * @config: Its settings, which it owns.
 * @reader: Who gets its samples. It owns this too.
 * @collectors: The list of its collectors, which is never empty after admission. Delivery reads the
 *	list without the lock, so it changes only while they are stopped and delivery is flushed.
 * @next_collectors: The collectors that are about to replace those, during a change of topology.
 * @series_generation: That of the topology when the collectors were made.
 * @samples_requested: How many extra samples the reader has asked for.
 * @answer_lost: The answer to such a request was dropped. This is set in any context.
 * @link_watch: The PCIe links that it follows. That has its own lock.
 * @delivery: The state of its delivery.
 */
struct pcmon_subscription {
	struct list_head list;
	struct pcmon_sub_config *config;
	struct pcmon_reader *reader;
	struct list_head collectors;
	struct list_head next_collectors;
	u32 series_generation;
	u32 samples_requested;
	bool answer_lost;
	struct pcmon_link_watch link_watch;
	struct pcmon_delivery delivery;
};

/* The admitted subscriptions, in the order of their ids. The machine's lock guards the list. */
extern struct list_head pcmon_subscriptions;

/* These run under the machine's lock. */
struct pcmon_subscription *pcmon_subscription_create(struct pcmon_sub_config *config,
						     struct pcmon_reader *reader);
void pcmon_subscription_free(struct pcmon_subscription *sub);
unsigned int pcmon_subscription_count(void);
int pcmon_subscription_create_collectors(struct pcmon_subscription *sub,
					 struct list_head *collectors);
void pcmon_subscription_discard_collectors(struct list_head *collectors);
void pcmon_subscription_start(struct pcmon_subscription *sub);
void pcmon_subscription_request_sample(struct pcmon_subscription *sub);
void pcmon_subscription_repeat_request(struct pcmon_subscription *sub);
void pcmon_subscription_apply_thresholds(struct pcmon_subscription *sub);
void pcmon_subscription_stop(struct pcmon_subscription *sub);
void pcmon_subscription_remove(struct pcmon_subscription *sub);
void pcmon_subscription_end(struct pcmon_subscription *sub, enum pcmon_end_cause cause);

/* Call this without the lock, once no subscription is left and none can be admitted. */
void pcmon_subscriptions_exit(void);

#endif
