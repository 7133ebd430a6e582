/* SPDX-License-Identifier: GPL-2.0-only */
/* What one reader has asked for. */
#ifndef PCMON_SUBSCRIPTION_H
#define PCMON_SUBSCRIPTION_H

#include <linux/sched.h>
#include <linux/time64.h>
#include <linux/workqueue.h>

#include "hw/catalogue.h"
#include "cpudb/cpudb.h"
#include "link_watch.h"

#define PCMON_MAX_READER_SUBSCRIPTIONS 48 /* the rest are kept for administrators */
#define PCMON_MAX_REQUESTS 128
#define PCMON_MAX_REQUEST_NODES 256
#define PCMON_MAX_THRESHOLDS 2048
#define PCMON_MAX_THRESHOLD_RATE BIT_ULL(48)
#define PCMON_MIN_INTERVAL_NS (20ULL * NSEC_PER_USEC)
#define PCMON_FAST_INTERVAL_NS ((u64)NSEC_PER_MSEC) /* shorter ones are pinned and batched */
#define PCMON_MIN_RESOLUTION_NS (100ULL * NSEC_PER_USEC)
#define PCMON_MAX_BATCH_NS ((u64)NSEC_PER_SEC)
#define PCMON_BEAT_NS ((u64)NSEC_PER_SEC)
#define PCMON_MAX_INTERVAL_NS (7ULL * 24 * 3600 * NSEC_PER_SEC)

struct pcmon_node_choice {
	u32 id;
	bool for_device; /* it stands for a device that it counts, so what is below is not chosen */
	const struct pcmon_node *node; /* only while feeds are made; NULL if it is gone */
};

struct pcmon_request {
	struct pcmon_metric_def metric_def;
	struct cpudb_event raw; /* what the recipe points to, for a raw event */
	enum pcmon_mode mode;
	bool peaks;
	struct pcmon_node_choice *nodes;
	unsigned int node_count; /* 0 for everywhere */
};

static inline bool pcmon_is_sensitive(const struct pcmon_request *request)
{
	return request->metric_def.events->flags & PCMON_METRIC_SENSITIVE;
}

struct pcmon_threshold {
	u32 node; /* 0 for all that have none of their own */
	u64 rate;
};

struct pcmon_subscription {
	struct list_head list;
	u64 id;
	struct sock *sock; /* holds a reference, since port ids are reused */
	u32 port;
	struct pid *pid;
	struct mem_cgroup
		*memcg; /* the subscriber's, which pays for the feeds; holds a reference */
	char command[TASK_COMM_LEN];
	u64 interval;
	u64 batch; /* how long a sample may wait for others; 0 for not at all */
	u64 resolution; /* of peaks; 0 for none */
	struct pcmon_threshold *thresholds;
	unsigned int threshold_count;
	u64 epoch; /* deadlines are whole intervals after this */
	u64 start;
	bool split;
	bool administrator;

	/*
	 * It has a side channel, and no right to its detail. All such subscriptions start and are
	 * sampled on one beat, with one reading a beat, so that together they see no more than one.
	 */
	bool on_beat;

	/* These change under the machine's lock. */
	struct list_head feeds; /* and only while they are stopped and delivery is flushed */
	struct list_head next_feeds; /* empty unless it is following a change of topology */
	u32 layout; /* of the topology that the feeds were made from */
	u32 generation; /* the latest with that layout */
	u32 samples_requested;

	bool answer_lost; /* the sample that answered a request did not reach the reader */

	struct pcmon_link_watch link_watch;

	/* Delivery's. */
	struct work_struct delivery;
	u64 deadline; /* of the latest regular sample */
	u64 period;
	u64 sequence;
	u64 sent;
	u64 lost;
	u64 delivered_at; /* the time of the latest sample that the reader's socket took */
	u32 answered; /* requests, as of that sample */

	unsigned int request_count;
	struct pcmon_request requests[];
};

/* Why a request failed, in a sentence for the user. */
struct pcmon_refusal {
	char text[192];
};

__printf(3, 4) int pcmon_refuse(struct pcmon_refusal *refusal, int err, const char *format, ...);

extern struct list_head pcmon_subscriptions;

struct pcmon_subscription *pcmon_subscription_alloc(unsigned int request_count, struct sock *sock,
						    u32 port);
void pcmon_subscription_free(struct pcmon_subscription *sub);
bool pcmon_subscriptions_may_have(u32 port);

/* Under the machine's lock. */
unsigned int pcmon_subscription_count(void);
int pcmon_subscription_add(struct pcmon_subscription *sub, struct pcmon_refusal *refusal);
u64 pcmon_subscription_delay(const struct pcmon_subscription *sub);
void pcmon_subscription_start(struct pcmon_subscription *sub);
void pcmon_subscription_request_sample(struct pcmon_subscription *sub);
void pcmon_subscription_repeat_request(struct pcmon_subscription *sub);
void pcmon_subscription_apply_thresholds(struct pcmon_subscription *sub);
void pcmon_subscription_remove(struct pcmon_subscription *sub);
int pcmon_subscription_create_feeds(struct pcmon_subscription *sub, struct list_head *feeds);
void pcmon_subscription_stop(struct pcmon_subscription *sub);
void pcmon_subscription_end(struct pcmon_subscription *sub, enum pcmon_end_cause cause);
void pcmon_subscriptions_close(void);

/* follow.c; under the machine's lock. */
struct pci_dev;

void pcmon_subscriptions_follow_topology(void);
void pcmon_subscriptions_reschedule(struct work_struct *work); /* this takes the lock itself */
void pcmon_subscriptions_add_device(struct pci_dev *dev);

/* In any context. */
void pcmon_subscription_lose_answer(struct pcmon_subscription *sub);

/* Once the subscriptions are closed, without the lock. */
void pcmon_subscriptions_exit(void);

/* raw.c */
struct nlattr;

int pcmon_parse_raw(struct pcmon_request *request, struct nlattr **attrs, u32 serial,
		    struct pcmon_refusal *refusal);

/* delivery.c */
void pcmon_deliver(struct work_struct *work);
void pcmon_discard_records(struct pcmon_subscription *sub);

#endif
