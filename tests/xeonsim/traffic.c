// SPDX-License-Identifier: GPL-2.0-only
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/time64.h>

#include "traffic.h"

const char *const sim_traffic_names[SIM_TRAFFIC_KINDS] = {
	[SIM_INBOUND_WRITE] = "inbound_write",
	[SIM_INBOUND_READ] = "inbound_read",
	[SIM_OUTBOUND_WRITE] = "outbound_write",
	[SIM_OUTBOUND_READ] = "outbound_read",
	[SIM_PEER_SOURCE_WRITE] = "peer_source_write",
	[SIM_PEER_SOURCE_READ] = "peer_source_read",
	[SIM_PEER_TARGET_WRITE] = "peer_target_write",
	[SIM_PEER_TARGET_READ] = "peer_target_read",
	[SIM_COMPLETION_OCCUPANCY] = "completion_occupancy",
	[SIM_COMPLETION_INSERTS] = "completion_inserts",
	[SIM_CONFIG_READ] = "config_read",
	[SIM_IOTLB_LOOKUP] = "iotlb_lookup",
	[SIM_IOTLB_HIT] = "iotlb_hit",
	[SIM_IOTLB_MISS] = "iotlb_miss",
	[SIM_CONTEXT_CACHE_HIT] = "context_cache_hit",
	[SIM_CONTEXT_CACHE_MISS] = "context_cache_miss",
	[SIM_WALK_CACHE_HIT_4K] = "walk_cache_hit_4k",
	[SIM_WALK_CACHE_HIT_2M] = "walk_cache_hit_2m",
	[SIM_WALK_CACHE_HIT_1G] = "walk_cache_hit_1g",
	[SIM_WALK_CACHE_HIT_512G] = "walk_cache_hit_512g",
	[SIM_WALK_CACHE_HIT_256T] = "walk_cache_hit_256t",
	[SIM_WALK_CACHE_MISS_L1] = "walk_cache_miss_l1",
	[SIM_WALK_CACHE_MISS_L2] = "walk_cache_miss_l2",
	[SIM_WALK_CACHE_MISS_L3] = "walk_cache_miss_l3",
	[SIM_IOMMU_MEMORY_ACCESS] = "iommu_memory_access",
};

/* Exact modulo 2^64. Whole seconds are handled first, as a quotient over 64 bits would trap. */
u64 sim_amount(u64 per_second, u64 ns)
{
	return per_second * (ns / NSEC_PER_SEC) +
	       mul_u64_u64_div_u64(per_second, ns % NSEC_PER_SEC, NSEC_PER_SEC);
}

/* Bytes moved up to @now. Before the flow was set, the total stands still. */
u64 sim_flow_total(const struct sim_flow *flow, u64 now)
{
	u64 on_ns = now - flow->since_ns;

	if (!flow->rate || now < flow->since_ns)
		return flow->earlier;
	if (flow->period_ns)
		on_ns = on_ns / flow->period_ns * flow->on_ns +
			min(on_ns % flow->period_ns, flow->on_ns);
	return flow->earlier + sim_amount(flow->rate, on_ns);
}
