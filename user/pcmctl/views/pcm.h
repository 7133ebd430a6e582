/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The figures that only PCM's programs pcm and pcm-sensor-server have. Each program adds one of
 * these views to the cpu, memory and power views, as the runtime view of its session.
 *
 * A column that needs raw events exists only if this process may count them, and the machine has
 * their boxes. They are in the background, so they take no counter from another reader.
 */
#ifndef PCMCTL_VIEWS_PCM_H
#define PCMCTL_VIEWS_PCM_H

#include "host/uncore_dies.h"
#include "model/view.h"

/* In both views. The occupancy is in bytes, and the traffic in B/s. */
#define OCCUPANCY_METRIC "l3_occupancy"
#define LOCAL_TRAFFIC_METRIC "local_memory_traffic"
#define REMOTE_TRAFFIC_METRIC "remote_memory_traffic"
#define HOME_REQUESTS_METRIC "home_requests"
#define LOCAL_SHARE_METRIC "local_request_ratio"
#define DIE_CLOCK_METRIC(position) "uncore_die" #position "_frequency" /* in GHz */
extern const char *const die_clock_metrics[MAX_UNCORE_DIES];

/* Only in pcm_view. */
#define MISS_LATENCY_METRIC "read_miss_latency"

/* Only in sensor_view. */
#define REMOTE_SHARE_METRIC "remote_request_ratio"
#define NEAR_HITS_METRIC "near_memory_hits"
#define NEAR_MISSES_METRIC "near_memory_misses"
#define NEAR_LOOKUPS_METRIC "near_memory_lookups"
#define NEAR_HIT_SHARE_METRIC "near_memory_hit_ratio"
#define SMI_METRIC "smi_count"

extern const struct view pcm_view, sensor_view;
/* Fills the columns that come from resctrl, and the clocks of the dies. */
extern const struct provider pcm_provider;

/* Whether PCM's server has figures for near memory on this CPU. */
bool sensor_has_near_memory(void);

#endif
