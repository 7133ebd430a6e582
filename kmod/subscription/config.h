/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader has asked for, and the limits on that. Times are in ns. */
#ifndef PCMON_CONFIG_H
#define PCMON_CONFIG_H

#include <linux/bits.h>
#include <linux/pcmon.h>
#include <linux/time64.h>

#include "hw/catalogue.h"

#define PCMON_MAX_REQUESTS 128
#define PCMON_MAX_REQUEST_NODES 256
#define PCMON_MAX_THRESHOLDS 2048
#define PCMON_MAX_THRESHOLD_RATE BIT_ULL(48)
#define PCMON_MIN_INTERVAL_NS (20ULL * NSEC_PER_USEC)
#define PCMON_MAX_INTERVAL_NS (7ULL * 24 * 3600 * NSEC_PER_SEC)
#define PCMON_FAST_INTERVAL_NS ((u64)NSEC_PER_MSEC) /* a shorter one needs pins and batches */
#define PCMON_MIN_RESOLUTION_NS (100ULL * NSEC_PER_USEC)
#define PCMON_MAX_BATCH_NS ((u64)NSEC_PER_SEC)

struct pcmon_node;

/**
 * struct pcmon_node_choice - a node to which a request is limited
 * @id: The node's id.
 * @for_device: The request named a device, and this is the port or stack that counts it. The nodes
 *	below this one are then not chosen.
 * @node: The node, or NULL if it is gone. This is valid only while collectors are being created.
 */
struct pcmon_node_choice {
	u32 id;
	bool for_device;
	const struct pcmon_node *node;
};

/**
 * struct pcmon_request - one metric or raw event that a reader wants
 * @metric_def: The events to count, and the type of box that counts them.
 * @raw: For a raw event, the one event that @metric_def points to.
 * @mode: What happens to it when counters are short.
 * @peaks: Its series also report their busiest window.
 * @nodes: The nodes to which it is limited.
 * @node_count: How many those are, or 0 if it is counted everywhere.
 */
struct pcmon_request {
	struct pcmon_metric_def metric_def;
	struct cpudb_event raw;
	enum pcmon_mode mode;
	bool peaks;
	struct pcmon_node_choice *nodes;
	unsigned int node_count;
};

/**
 * struct pcmon_threshold - a rate above which a series with peaks adds up its time
 * @node: The id of the series' node, or 0 for every node without a threshold of its own.
 * @rate: The rate in the metric's unit a second, or 0 for no threshold.
 */
struct pcmon_threshold {
	u32 node;
	u64 rate;
};

/**
 * struct pcmon_sub_config - the settings of a subscription
 * @interval: The time between samples.
 * @batch: How long a sample may wait in order to be sent with later ones, or 0.
 * @resolution: The length of the windows in which peaks are measured, or 0.
 * @split: On-die stacks are counted by port, and unattributed parts are counted all the time.
 * @links: The reader wants to be told when a PCIe link retrains.
 * @own_periods: Costly boxes may be read less often than the stacks.
 * @administrator: The reader has CAP_SYS_ADMIN.
 * @rate_limited: The subscription is under the limit that energy_limit.h describes.
 * @start: The time at which every series stands at zero. Admission sets this and @epoch.
 * @epoch: Deadlines lie a whole number of intervals after this time.
 * @thresholds: The thresholds. The reader can replace them, so they need the machine's lock.
 * @threshold_count: How many those are.
 * @request_count: How many requests there are.
 * @requests: What to count.
 *
 * Apart from the thresholds, the settings do not change once the subscription has been admitted.
 * The timer and delivery therefore read them without a lock.
 */
struct pcmon_sub_config {
	u64 interval;
	u64 batch;
	u64 resolution;
	bool split;
	bool links;
	bool own_periods;
	bool administrator;
	bool rate_limited;
	u64 start;
	u64 epoch;
	struct pcmon_threshold *thresholds;
	unsigned int threshold_count;
	unsigned int request_count;
	struct pcmon_request requests[];
};

static inline const struct cpudb_metric *pcmon_request_metric(const struct pcmon_request *request)
{
	return request->metric_def.events->metric;
}

struct pcmon_sub_config *pcmon_config_alloc(unsigned int request_count);
void pcmon_config_free(struct pcmon_sub_config *config);

/* These run under the machine's lock. */
void pcmon_config_find_nodes(struct pcmon_sub_config *config);
u64 pcmon_config_threshold(const struct pcmon_sub_config *config, u32 node);

#endif
