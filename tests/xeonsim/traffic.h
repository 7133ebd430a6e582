/* SPDX-License-Identifier: GPL-2.0-only */
/* Traffic as a function of time, so that nothing has to tick. Times are CLOCK_MONOTONIC ns. */
#ifndef XEONSIM_TRAFFIC_H
#define XEONSIM_TRAFFIC_H

#include <linux/bits.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/time64.h>
#include <linux/types.h>

#define SIM_MAX_RATE BIT_ULL(41)
#define SIM_PARTS 8
#define SIM_ALL_PARTS 0xff

/* What a device can do. Directions name the requester: inbound is the device's DMA. */
enum sim_traffic {
	SIM_INBOUND_WRITE,
	SIM_INBOUND_READ,
	SIM_OUTBOUND_WRITE,
	SIM_OUTBOUND_READ,
	/* The source writes or reads the target, which is a device on another stack. */
	SIM_PEER_SOURCE_WRITE,
	SIM_PEER_SOURCE_READ,
	SIM_PEER_TARGET_WRITE,
	SIM_PEER_TARGET_READ,
	SIM_COMPLETION_OCCUPANCY, /* entries of the completion buffer, summed over IIO cycles */
	SIM_COMPLETION_INSERTS, /* entries put into that buffer */
	SIM_CONFIG_READ, /* reads of its config space, the guest's real ones included */
	/* Events, not bytes, which the IOMMU counts for the whole stack. */
	SIM_IOTLB_LOOKUP,
	SIM_IOTLB_HIT,
	SIM_IOTLB_MISS,
	SIM_CONTEXT_CACHE_HIT,
	SIM_CONTEXT_CACHE_MISS,
	SIM_WALK_CACHE_HIT_4K,
	SIM_WALK_CACHE_HIT_2M,
	SIM_WALK_CACHE_HIT_1G,
	SIM_WALK_CACHE_HIT_512G,
	SIM_WALK_CACHE_HIT_256T,
	SIM_WALK_CACHE_MISS_L1,
	SIM_WALK_CACHE_MISS_L2,
	SIM_WALK_CACHE_MISS_L3,
	SIM_IOMMU_MEMORY_ACCESS,
	/* Packets that a NIC loses, which only its driver counts. */
	SIM_RX_MISSED,
	SIM_RX_OVERRUN,
	SIM_RX_DROPPED,
	SIM_TRAFFIC_KINDS,
	/* These are not traffic, but what an event counts in cycles of its box's clock. */
	SIM_CLOCK = SIM_TRAFFIC_KINDS,
	SIM_HALF_CLOCK, /* every other cycle */
	SIM_OCCUPANCY, /* the cycles that lines have waited in a queue, added up */
};

struct sim_flow {
	u64 rate; /* bytes a second while on */
	u64 period_ns; /* 0: always on */
	u64 on_ns; /* at the start of each period */
	u64 since_ns;
	u64 earlier; /* bytes that previous flows moved */
};

extern const char *const sim_traffic_names[SIM_TRAFFIC_KINDS];

static inline bool sim_is_iommu_traffic(enum sim_traffic traffic)
{
	return traffic >= SIM_IOTLB_LOOKUP && traffic <= SIM_IOMMU_MEMORY_ACCESS;
}

/* Exact modulo 2^64. Whole seconds are handled first, as a quotient over 64 bits would trap. */
static inline u64 sim_amount(u64 per_second, u64 ns)
{
	return per_second * (ns / NSEC_PER_SEC) +
	       mul_u64_u64_div_u64(per_second, ns % NSEC_PER_SEC, NSEC_PER_SEC);
}

/* Bytes moved up to @now. Before the flow was set, the total stands still. */
static inline u64 sim_flow_total(const struct sim_flow *flow, u64 now)
{
	u64 on_ns = now - flow->since_ns;

	if (!flow->rate || now < flow->since_ns)
		return flow->earlier;
	if (flow->period_ns)
		on_ns = on_ns / flow->period_ns * flow->on_ns +
			min(on_ns % flow->period_ns, flow->on_ns);
	return flow->earlier + sim_amount(flow->rate, on_ns);
}

#endif
