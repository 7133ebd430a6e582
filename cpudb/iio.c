// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The metrics of the IIO boxes, and the tables that the IIO boxes of several CPU families share. */

#include "iio.h"

const struct cpudb_metric cpudb_inbound_write = {
	.name = "inbound_write",
	.group = "pcie",
	.unit = "B",
	.description = "the device writes memory: a disk read, a packet received",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_inbound_read = {
	.name = "inbound_read",
	.group = "pcie",
	.unit = "B",
	.description = "the device reads memory: a disk write, a packet sent",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_outbound_write = {
	.name = "outbound_write",
	.group = "pcie",
	.unit = "B",
	.description = "the CPU writes the device's registers or memory",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_outbound_read = {
	.name = "outbound_read",
	.group = "pcie",
	.unit = "B",
	.description = "the CPU reads the device's registers or memory",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_peer_source_write = {
	.name = "peer_source_write",
	.group = "peer",
	.unit = "B",
	.description = "the device writes another device",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_peer_source_read = {
	.name = "peer_source_read",
	.group = "peer",
	.unit = "B",
	.description = "the device reads another device",
	.scope = PCMON_SCOPE_PORT,
};

/* This replaces peer_source_read on CPUs that have no event for the reads alone. */
const struct cpudb_metric cpudb_peer_source_bytes = {
	.name = "peer_source_bytes",
	.group = "link",
	.unit = "B",
	.description = "the device reads or writes another device, at 64 bytes a request",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_peer_target_write = {
	.name = "peer_target_write",
	.group = "peer",
	.unit = "B",
	.description = "a device on another stack writes this one",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_peer_target_read = {
	.name = "peer_target_read",
	.group = "peer",
	.unit = "B",
	.description = "a device on another stack reads this one",
	.scope = PCMON_SCOPE_PORT,
};

/* The next two replace the two above on CPUs that cannot split this traffic by port. */
const struct cpudb_metric cpudb_stack_peer_target_write = {
	.name = "peer_target_write",
	.group = "peer",
	.unit = "B",
	.description = "a device on another stack writes one on this stack",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_stack_peer_target_read = {
	.name = "peer_target_read",
	.group = "peer",
	.unit = "B",
	.description = "a device on another stack reads one on this stack",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_iotlb_lookup = {
	.name = "iotlb_lookup",
	.group = "iommu",
	.unit = "events",
	.description = "translations looked up in the IOTLB, retries left out",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_iotlb_hit = {
	.name = "iotlb_hit",
	.group = "iommu",
	.unit = "events",
	.description = "translations found in the IOTLB",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_iotlb_miss = {
	.name = "iotlb_miss",
	.group = "iommu",
	.unit = "events",
	.description = "translations that the IOTLB lacked",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_context_cache_hit = {
	.name = "context_cache_hit",
	.group = "iommu",
	.unit = "events",
	.description = "IOTLB misses that found the device's context in its cache",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_context_cache_miss = {
	.name = "context_cache_miss",
	.group = "iommu",
	.unit = "events",
	.description = "IOTLB misses that had to fetch the device's context",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_hit_256t = {
	.name = "walk_cache_hit_256t",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that a cached entry for 256 TiB shortened",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_hit_512g = {
	.name = "walk_cache_hit_512g",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that a cached entry for 512 GiB shortened",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_hit_1g = {
	.name = "walk_cache_hit_1g",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that a cached entry for 1 GiB shortened",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_hit_2m = {
	.name = "walk_cache_hit_2m",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that a cached entry for 2 MiB shortened",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_hit_4k = {
	.name = "walk_cache_hit_4k",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that a cached entry for 4 KiB shortened",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_miss_l1 = {
	.name = "walk_cache_miss_l1",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that missed the level 1 cache",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_miss_l2 = {
	.name = "walk_cache_miss_l2",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that missed the level 2 cache",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_walk_cache_miss_l3 = {
	.name = "walk_cache_miss_l3",
	.group = "iommu",
	.unit = "events",
	.description = "page walks that missed the level 3 cache",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_iommu_memory_access = {
	.name = "iommu_memory_access",
	.group = "iommu",
	.unit = "events",
	.description = "the IOMMU's own accesses to memory",
	.scope = PCMON_SCOPE_STACK,
};

const struct cpudb_metric cpudb_completion_occupancy = {
	.name = "completion_occupancy",
	.group = "queue",
	.unit = "entry-cycles",
	.description = "entries in the completion buffer, summed over iio_clock's cycles",
	.scope = PCMON_SCOPE_PORT,
};

/* This is the same event, but it is always counted in the same time slices as the inserts. */
const struct cpudb_metric cpudb_completion_latency_occupancy = {
	.name = "completion_latency_occupancy",
	.group = "latency",
	.unit = "entry-cycles",
	.description = "completion_occupancy, counted together with the inserts",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_completion_latency_inserts = {
	.name = "completion_latency_inserts",
	.group = "latency",
	.unit = "requests",
	.description = "entries put into the completion buffer",
	.scope = PCMON_SCOPE_PORT,
};

const struct cpudb_metric cpudb_iio_clock = {
	.name = "iio_clock",
	.group = "queue",
	.unit = "cycles",
	.description = "the clock of the stack",
	.scope = PCMON_SCOPE_STACK,
};

/* Counts a device's memory writes and reads, and its completions of the CPU's reads. */
const struct cpudb_event cpudb_iio_device_requests = {
	.config = SELECT(IIO_REQUESTS_BY_DEVICE, 0x85) | IIO_ALL_CLASSES,
};

/* Counts the CPU's writes and reads. */
const struct cpudb_event cpudb_iio_cpu_requests = {
	.config = SELECT(IIO_REQUESTS_BY_CPU, 0x05) | IIO_ALL_CLASSES,
};

/*
 * Counts requests to the three kinds of peer: remote, local and confined. A public report from a
 * Xeon 8480+ says that only this event counts when a NIC reads from a GPU.
 */
const struct cpudb_event cpudb_iio_requests_to_peers = {
	.config = SELECT(IIO_REQUESTS_BY_TARGET, 0x70) | IIO_ALL_CLASSES | IIO_PARTS(0xff),
};

/* Counts the writes and reads that come from other stacks. */
const struct cpudb_event cpudb_iio_requests_from_peers = {
	.config = SELECT(IIO_REQUESTS_BY_CPU, 0x0a) | IIO_ALL_CLASSES | IIO_PARTS(0xff),
};

/*
 * Intel lists the first event only for Ice Lake. The second also counts the answers to MMIO reads,
 * which can hide those to config reads.
 */
const struct cpudb_event cpudb_iio_config_reads_from_icx[] = {
	{ .config = IIO_CONFIG_READS | IIO_ALL_CLASSES },
	{ .config = IIO_READ_COMPLETIONS | IIO_ALL_CLASSES },
	{},
};

/* The events for data and requests count nothing without both parts and flow classes. */
const struct cpudb_term_rule cpudb_iio_rules[] = {
	{ REQUIRED_FOR("ch_mask", IIO_DATA_BY_DEVICE, 0) },
	{ REQUIRED_FOR("fc_mask", IIO_DATA_BY_DEVICE, 0) },
	{ REQUIRED_FOR("ch_mask", IIO_REQUESTS_BY_DEVICE, 0) },
	{ REQUIRED_FOR("fc_mask", IIO_REQUESTS_BY_DEVICE, 0) },
	{ REQUIRED_FOR("ch_mask", IIO_DATA_BY_CPU, 0) },
	{ REQUIRED_FOR("fc_mask", IIO_DATA_BY_CPU, 0) },
	{ REQUIRED_FOR("ch_mask", IIO_REQUESTS_BY_CPU, 0) },
	{ REQUIRED_FOR("fc_mask", IIO_REQUESTS_BY_CPU, 0) },
	{},
};

static const struct cpudb_bit_field fields_from_icx[] = {
	{ CONTROL_FIELD("thresh", CPUDB_BITS(35, 24)) },
	{ CONTROL_FIELD("ch_mask", CPUDB_BITS(47, 36)) },
	{ CONTROL_FIELD("fc_mask", CPUDB_BITS(50, 48)) },
	{ CONTROL_FIELD("umask_ext", CPUDB_BITS(50, 32)) },
	{},
};

const struct cpudb_format cpudb_iio_format_from_icx = {
	.fields = fields_from_icx,
	.rules = cpudb_iio_rules,
	.match_events = { 0x02, 0x03 },
};
