// SPDX-License-Identifier: GPL-2.0-only
/* What the IIO's metrics mean. */

#include "iio.h"

#define BYTES(id, group, meaning) [IIO_##id] = { #id, group, "B", meaning, PCMON_SCOPE_PORT }
#define STACK_BYTES(id, meaning) \
	[IIO_##id##_whole] = { #id, "peer", "B", meaning, PCMON_SCOPE_STACK }
#define IOMMU(id, meaning) [IIO_##id] = { #id, "iommu", "events", meaning, PCMON_SCOPE_STACK }

const struct pcmon_metric pcmon_iio_metrics[] = {
	BYTES(inbound_write, "pcie", "the device writes memory: a disk read, a packet received"),
	BYTES(inbound_read, "pcie", "the device reads memory: a disk write, a packet sent"),
	BYTES(outbound_write, "pcie", "the CPU writes the device's registers or memory"),
	BYTES(outbound_read, "pcie", "the CPU reads the device's registers or memory"),
	BYTES(peer_source_write, "peer", "the device writes another device"),
	BYTES(peer_source_read, "peer", "the device reads another device"),
	BYTES(peer_target_write, "peer", "a device on another stack writes this one"),
	BYTES(peer_target_read, "peer", "a device on another stack reads this one"),
	STACK_BYTES(peer_target_write, "a device on another stack writes one on this stack"),
	STACK_BYTES(peer_target_read, "a device on another stack reads one on this stack"),
	IOMMU(iotlb_lookup, "translations looked up in the IOTLB, retries left out"),
	IOMMU(iotlb_hit, "translations found in the IOTLB"),
	IOMMU(iotlb_miss, "translations that the IOTLB lacked"),
	IOMMU(context_cache_hit, "IOTLB misses that found the device's context in its cache"),
	IOMMU(context_cache_miss, "IOTLB misses that had to fetch the device's context"),
	IOMMU(walk_cache_hit_256t, "page walks that a cached entry for 256 TiB shortened"),
	IOMMU(walk_cache_hit_512g, "page walks that a cached entry for 512 GiB shortened"),
	IOMMU(walk_cache_hit_1g, "page walks that a cached entry for 1 GiB shortened"),
	IOMMU(walk_cache_hit_2m, "page walks that a cached entry for 2 MiB shortened"),
	IOMMU(walk_cache_hit_4k, "page walks that a cached entry for 4 KiB shortened"),
	IOMMU(walk_cache_miss_l1, "page walks that missed the level 1 cache"),
	IOMMU(walk_cache_miss_l2, "page walks that missed the level 2 cache"),
	IOMMU(walk_cache_miss_l3, "page walks that missed the level 3 cache"),
	IOMMU(iommu_memory_access, "the IOMMU's own accesses to memory"),
};
