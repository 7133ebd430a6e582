/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * What the IIO boxes of all CPUs have in common. An IIO box counts the traffic of one stack. Each
 * input of the stack is a part, and an event selects the parts that it counts with a mask. "ICX" is
 * Ice Lake-SP, with which the masks became wider.
 */
#ifndef CPUDB_IIO_H
#define CPUDB_IIO_H

#include "rows.h"

extern const struct cpudb_metric cpudb_inbound_write;
extern const struct cpudb_metric cpudb_inbound_read;
extern const struct cpudb_metric cpudb_outbound_write;
extern const struct cpudb_metric cpudb_outbound_read;
extern const struct cpudb_metric cpudb_peer_source_write;
extern const struct cpudb_metric cpudb_peer_source_read;
extern const struct cpudb_metric cpudb_peer_source_bytes;
extern const struct cpudb_metric cpudb_peer_target_write;
extern const struct cpudb_metric cpudb_peer_target_read;
extern const struct cpudb_metric cpudb_stack_peer_target_write;
extern const struct cpudb_metric cpudb_stack_peer_target_read;
extern const struct cpudb_metric cpudb_iotlb_lookup;
extern const struct cpudb_metric cpudb_iotlb_hit;
extern const struct cpudb_metric cpudb_iotlb_miss;
extern const struct cpudb_metric cpudb_context_cache_hit;
extern const struct cpudb_metric cpudb_context_cache_miss;
extern const struct cpudb_metric cpudb_walk_cache_hit_256t;
extern const struct cpudb_metric cpudb_walk_cache_hit_512g;
extern const struct cpudb_metric cpudb_walk_cache_hit_1g;
extern const struct cpudb_metric cpudb_walk_cache_hit_2m;
extern const struct cpudb_metric cpudb_walk_cache_hit_4k;
extern const struct cpudb_metric cpudb_walk_cache_miss_l1;
extern const struct cpudb_metric cpudb_walk_cache_miss_l2;
extern const struct cpudb_metric cpudb_walk_cache_miss_l3;
extern const struct cpudb_metric cpudb_iommu_memory_access;
extern const struct cpudb_metric cpudb_completion_occupancy;
extern const struct cpudb_metric cpudb_completion_latency_occupancy;
extern const struct cpudb_metric cpudb_completion_latency_inserts;
extern const struct cpudb_metric cpudb_iio_clock;

/* Event codes */
#define IIO_CLOCK 0x01
#define IIO_DATA_BY_DEVICE 0x83 /* data that a device asked to move */
#define IIO_DATA_BY_CPU 0xc0 /* data that the CPU, or another stack, asked to move */
#define IIO_REQUESTS_BY_DEVICE 0x84
#define IIO_REQUESTS_BY_CPU 0xc1
#define IIO_REQUESTS_BY_TARGET 0x8e /* a device's requests by destination, from Ice Lake on */
#define IIO_COMPLETION_INSERTS 0xc2
#define IIO_COMPLETION_OCCUPANCY 0xd5

#define IIO_PARTS_SHIFT 36
#define IIO_PARTS(mask) ((uint64_t)(mask) << IIO_PARTS_SHIFT)

/* Eight parts and the IOMMU's two leave the top of the 12-bit mask unused. */
#define IIO_OWNER_BIT_FROM_ICX IIO_PARTS(CPUDB_BIT(11))

/* The mask of PCIe flow classes (posted, non-posted and completions), from Ice Lake on. */
#define IIO_ALL_CLASSES CPUDB_BITS(50, 48)
#define IIO_COMPLETIONS CPUDB_BIT(50)

/* A struct cpudb_event. The masks are those of the flow classes, and any fixed mask of parts. */
#define IIO_EVENT(name, code, umask, masks) \
	.metric = &cpudb_##name, .config = SELECT(code, umask) | (masks)

/* An event that counts payload does so in 4-byte words. It needs all three flow classes. */
#define IIO_BYTES(name, code, umask, masks) IIO_EVENT(name, code, umask, masks), .scale = 4

/* More members of the two events of inbound bytes. */
#define IIO_TRACKED_TO_HOST .direction = CPUDB_TO_HOST, .tracked = true
#define IIO_TRACKED_TO_DEVICE .direction = CPUDB_TO_DEVICE, .tracked = true

/*
 * Members of a struct cpudb_free_running from Ice Lake on. The limit allows for a Gen5 x16 link
 * even if a count is only 4 bytes. Towards the device, a count varies with the request's size.
 */
#define IIO_FREE_RUNNING_FROM_ICX .bytes = { [CPUDB_TO_HOST] = 32 }, .width = 48, .rate_bits = 35

/* The occupancy event takes its mask of parts in the umask, which begins at this bit. */
#define IIO_PARTS_IN_UMASK CPUDB_BIT(8)

/* clang-format off */
/*
 * The two events for the time in the completion buffer. The occupancy takes its mask of parts in
 * @fields. The remaining arguments are further members of both events.
 */
#define IIO_COMPLETION_LATENCY(inserts_umask, classes, fields, ...) \
	{ IIO_EVENT(completion_latency_occupancy, IIO_COMPLETION_OCCUPANCY, 0x00, classes), \
	  .part_fields = (fields), .rate_bits = CPUDB_OCCUPANCY_RATE_BITS, .group_id = 2, \
	  __VA_ARGS__ }, \
	{ IIO_EVENT(completion_latency_inserts, IIO_COMPLETION_INSERTS, inserts_umask, classes), \
	  .group_id = 2, __VA_ARGS__ }

/* On some CPUs, four of these need a counter of the inbound bytes. The argument is their flags. */
#define IIO_IOMMU_EVENTS_FROM_SPR(limited) \
	{ IIO_EVENT(iotlb_lookup, 0x40, 0x01, 0), .flags = (limited) }, \
	{ IIO_EVENT(iotlb_miss, 0x40, 0x20, 0), .flags = (limited) }, \
	{ IIO_EVENT(context_cache_hit, 0x40, 0x80, 0), .flags = (limited) }, \
	{ IIO_EVENT(walk_cache_hit_256t, 0x41, 0x10, 0) }, \
	{ IIO_EVENT(walk_cache_hit_512g, 0x41, 0x08, 0) }, \
	{ IIO_EVENT(walk_cache_hit_1g, 0x41, 0x04, 0) }, \
	{ IIO_EVENT(walk_cache_hit_2m, 0x41, 0x02, 0) }, \
	{ IIO_EVENT(iommu_memory_access, 0x41, 0xc0, 0), .flags = (limited) }

#define IIO_CONSTRAINTS_FROM_ICX \
	{ CODE_ON_COUNTERS(0x02, 0x3) }, \
	{ CODE_ON_COUNTERS(0x03, 0x3) }, \
	{ CODE_ON_COUNTERS(IIO_DATA_BY_DEVICE, 0x3) }, \
	{ CODE_ON_COUNTERS(0x88, 0xc), .unknown_to_perf = true }, \
	{ CODE_ON_COUNTERS(IIO_DATA_BY_CPU, 0xc) }, \
	{ CODE_ON_COUNTERS(0xc5, 0xc), .unknown_to_perf = true }, \
	{ CODE_ON_COUNTERS(IIO_COMPLETION_OCCUPANCY, 0xc) }
/* clang-format on */

/*
 * The detectors from Ice Lake on. The first two watch the parts of the event that they belong to.
 * The two for peer traffic watch all parts at once.
 */
extern const struct cpudb_event cpudb_iio_device_requests, cpudb_iio_cpu_requests;
extern const struct cpudb_event cpudb_iio_requests_to_peers, cpudb_iio_requests_from_peers;

/* The CPU's config reads, and a device's completions of any of the CPU's reads. */
#define IIO_CONFIG_READS SELECT(IIO_REQUESTS_BY_CPU, 0x40)
#define IIO_READ_COMPLETIONS SELECT(IIO_REQUESTS_BY_DEVICE, 0x80)

extern const struct cpudb_event cpudb_iio_config_reads_from_icx[];

extern const struct cpudb_term_rule cpudb_iio_rules[];
extern const struct cpudb_format cpudb_iio_format_from_icx;

#endif
