// SPDX-License-Identifier: GPL-2.0-only
/* What the IIO's metrics mean. */

#include "hw/intel/iio.h"

#define BYTES(name, group, meaning)                         \
	{                                                   \
		name, group, "B", meaning, PCMON_SCOPE_PORT \
	}
#define STACK_BYTES(name, meaning)                            \
	{                                                     \
		name, "peer", "B", meaning, PCMON_SCOPE_STACK \
	}
#define IOMMU(name, meaning)                                        \
	{                                                           \
		name, "iommu", "events", meaning, PCMON_SCOPE_STACK \
	}

const struct cpudb_metric pcmon_iio_metrics[] = {
	[IIO_inbound_write] = BYTES("inbound_write", "pcie",
				    "the device writes memory: a disk read, a packet received"),
	[IIO_inbound_read] = BYTES("inbound_read", "pcie",
				   "the device reads memory: a disk write, a packet sent"),
	[IIO_outbound_write] =
		BYTES("outbound_write", "pcie", "the CPU writes the device's registers or memory"),
	[IIO_outbound_read] =
		BYTES("outbound_read", "pcie", "the CPU reads the device's registers or memory"),
	[IIO_peer_source_write] =
		BYTES("peer_source_write", "peer", "the device writes another device"),
	[IIO_peer_source_read] =
		BYTES("peer_source_read", "peer", "the device reads another device"),
	[IIO_peer_source_bytes] =
		BYTES("peer_source_bytes", "link",
		      "the device reads or writes another device, at 64 bytes a request"),
	[IIO_peer_target_write] =
		BYTES("peer_target_write", "peer", "a device on another stack writes this one"),
	[IIO_peer_target_read] =
		BYTES("peer_target_read", "peer", "a device on another stack reads this one"),
	[IIO_peer_target_write_whole] = STACK_BYTES(
		"peer_target_write", "a device on another stack writes one on this stack"),
	[IIO_peer_target_read_whole] = STACK_BYTES(
		"peer_target_read", "a device on another stack reads one on this stack"),
	[IIO_iotlb_lookup] =
		IOMMU("iotlb_lookup", "translations looked up in the IOTLB, retries left out"),
	[IIO_iotlb_hit] = IOMMU("iotlb_hit", "translations found in the IOTLB"),
	[IIO_iotlb_miss] = IOMMU("iotlb_miss", "translations that the IOTLB lacked"),
	[IIO_context_cache_hit] = IOMMU(
		"context_cache_hit", "IOTLB misses that found the device's context in its cache"),
	[IIO_context_cache_miss] =
		IOMMU("context_cache_miss", "IOTLB misses that had to fetch the device's context"),
	[IIO_walk_cache_hit_256t] = IOMMU("walk_cache_hit_256t",
					  "page walks that a cached entry for 256 TiB shortened"),
	[IIO_walk_cache_hit_512g] = IOMMU("walk_cache_hit_512g",
					  "page walks that a cached entry for 512 GiB shortened"),
	[IIO_walk_cache_hit_1g] =
		IOMMU("walk_cache_hit_1g", "page walks that a cached entry for 1 GiB shortened"),
	[IIO_walk_cache_hit_2m] =
		IOMMU("walk_cache_hit_2m", "page walks that a cached entry for 2 MiB shortened"),
	[IIO_walk_cache_hit_4k] =
		IOMMU("walk_cache_hit_4k", "page walks that a cached entry for 4 KiB shortened"),
	[IIO_walk_cache_miss_l1] =
		IOMMU("walk_cache_miss_l1", "page walks that missed the level 1 cache"),
	[IIO_walk_cache_miss_l2] =
		IOMMU("walk_cache_miss_l2", "page walks that missed the level 2 cache"),
	[IIO_walk_cache_miss_l3] =
		IOMMU("walk_cache_miss_l3", "page walks that missed the level 3 cache"),
	[IIO_iommu_memory_access] =
		IOMMU("iommu_memory_access", "the IOMMU's own accesses to memory"),
	[IIO_completion_occupancy] = { "completion_occupancy", "queue", "entry-cycles",
				       "entries in the completion buffer, summed over iio_clock's cycles",
				       PCMON_SCOPE_PORT },
	[IIO_iio_clock] = { "iio_clock", "queue", "cycles", "the clock of the stack",
			    PCMON_SCOPE_STACK },
};

#define ALL_INPUTS (IIO_ALL_CLASSES | IIO_PARTS(0xff))

/* Memory writes, memory reads, and completions of the CPU's reads. */
const struct cpudb_event pcmon_iio_device_requests = {
	.config = PCMON_SELECT(IIO_REQUESTS_BY_DEVICE, 0x85) | IIO_ALL_CLASSES,
};

/* Writes and reads. */
const struct cpudb_event pcmon_iio_cpu_requests = {
	.config = PCMON_SELECT(IIO_REQUESTS_BY_CPU, 0x05) | IIO_ALL_CLASSES,
};

/* Remote, local and confined peers. On a Xeon 8480+, no other event saw a NIC read a GPU. */
const struct cpudb_event pcmon_iio_requests_to_peers = {
	.config = PCMON_SELECT(IIO_REQUESTS_BY_TARGET, 0x70) | ALL_INPUTS,
};

/* Writes and reads. */
const struct cpudb_event pcmon_iio_requests_from_peers = {
	.config = PCMON_SELECT(IIO_REQUESTS_BY_CPU, 0x0a) | ALL_INPUTS,
};
