/* SPDX-License-Identifier: GPL-2.0-only */
/* What the IIO units of all generations have in common. */
#ifndef PCMON_IIO_H
#define PCMON_IIO_H

#include "discovery.h"

enum pcmon_iio_metric {
	IIO_inbound_write,
	IIO_inbound_read,
	IIO_outbound_write,
	IIO_outbound_read,
	IIO_peer_source_write,
	IIO_peer_source_read,
	IIO_peer_source_bytes, /* where the reads have no event of their own */
	IIO_peer_target_write,
	IIO_peer_target_read,
	IIO_peer_target_write_whole, /* where it cannot be split by port */
	IIO_peer_target_read_whole,
	IIO_iotlb_lookup,
	IIO_iotlb_hit,
	IIO_iotlb_miss,
	IIO_context_cache_hit,
	IIO_context_cache_miss,
	IIO_walk_cache_hit_256t,
	IIO_walk_cache_hit_512g,
	IIO_walk_cache_hit_1g,
	IIO_walk_cache_hit_2m,
	IIO_walk_cache_hit_4k,
	IIO_walk_cache_miss_l1,
	IIO_walk_cache_miss_l2,
	IIO_walk_cache_miss_l3,
	IIO_iommu_memory_access,
	IIO_completion_occupancy,
	IIO_iio_clock,
};

extern const struct cpudb_metric pcmon_iio_metrics[];

#define IIO_BY_DEVICE 0x83 /* data that a device asked to move */
#define IIO_BY_CPU 0xc0 /* data that the CPU, or another stack, asked to move */
#define IIO_REQUESTS_BY_DEVICE 0x84
#define IIO_REQUESTS_BY_CPU 0xc1
#define IIO_REQUESTS_BY_TARGET 0x8e /* a device's, by where they go; from Ice Lake on */

#define IIO_PARTS_SHIFT 36
#define IIO_PARTS(mask) ((u64)(mask) << IIO_PARTS_SHIFT)
#define IIO_ALL_CLASSES_SKX (7ULL << 44)
#define IIO_ALL_CLASSES (7ULL << 48)

#define IIO_EVENT(name, code, umask, masks) \
	.metric = &pcmon_iio_metrics[IIO_##name], .config = PCMON_SELECT(code, umask) | (masks)

/* Payload events count 4-byte words, and need all three flow classes. */
#define IIO_BYTES(name, code, umask, masks) IIO_EVENT(name, code, umask, masks), .scale = 4

/*
 * The detectors of on_demand.h. Those of peer traffic look at all inputs at once. The others look at
 * the inputs of the event that they stand for.
 */
extern const struct cpudb_event pcmon_iio_device_requests, pcmon_iio_cpu_requests;
extern const struct cpudb_event pcmon_iio_requests_to_peers, pcmon_iio_requests_from_peers;

#define IIO_CLOCK IIO_EVENT(iio_clock, 0x01, 0x00, 0)

/* Its umask selects parts; from Sapphire Rapids on, so must the usual mask. */
#define IIO_OCCUPANCY(classes, more_fields) \
	IIO_EVENT(completion_occupancy, 0xd5, 0x00, classes), .part_fields = BIT(8) | (more_fields)
#define IIO_COMPLETIONS_SKX (4ULL << 44)
#define IIO_COMPLETIONS (4ULL << 48)

/* clang-format off */
#define IIO_IOMMU_EVENTS_FROM_SPR \
	{ IIO_EVENT(iotlb_lookup, 0x40, 0x01, 0) }, \
	{ IIO_EVENT(iotlb_miss, 0x40, 0x20, 0) }, \
	{ IIO_EVENT(context_cache_hit, 0x40, 0x80, 0) }, \
	{ IIO_EVENT(walk_cache_hit_256t, 0x41, 0x10, 0) }, \
	{ IIO_EVENT(walk_cache_hit_512g, 0x41, 0x08, 0) }, \
	{ IIO_EVENT(walk_cache_hit_1g, 0x41, 0x04, 0) }, \
	{ IIO_EVENT(walk_cache_hit_2m, 0x41, 0x02, 0) }, \
	{ IIO_EVENT(iommu_memory_access, 0x41, 0xc0, 0) }

#define IIO_CONSTRAINTS_FROM_ICX \
	PCMON_EVENT_CONSTRAINT(0x02, 0x3), \
	PCMON_EVENT_CONSTRAINT(0x03, 0x3), \
	PCMON_EVENT_CONSTRAINT(IIO_BY_DEVICE, 0x3), \
	PCMON_EVENT_CONSTRAINT(0x88, 0xc), \
	PCMON_EVENT_CONSTRAINT(IIO_BY_CPU, 0xc), \
	PCMON_EVENT_CONSTRAINT(0xc5, 0xc), \
	PCMON_EVENT_CONSTRAINT(0xd5, 0xc)
/* clang-format on */

#define IIO_BOX(part_mask)                                                     \
	.name = "iio", .scope = PCMON_SCOPE_STACK, .access = CPUDB_ACCESS_MSR, \
	.parts = (part_mask), .parts_shift = IIO_PARTS_SHIFT

/* Eight inputs and the IOMMU's two leave the top of the 12-bit mask unused. */
#define IIO_BOX_FROM_ICX                                \
	IIO_BOX(0xff), .owner_bit = IIO_PARTS(BIT(11)), \
		       .raw_config = PCMON_RAW_SELECT | GENMASK_ULL(50, 32)
#define IIO_BOX_FROM_SPR \
	IIO_BOX_FROM_ICX, .layout = { PCMON_MSR_LAYOUT(48, 2, 8) }, PCMON_CONTROLS_FROM_SPR

/* Where the slots of a chipset's functions begin is up to the generation. */
#define IIO_CHIPSET(part, slot) .name = "chipset", .parts = BIT(part), .first_slot = (slot)

/* A stack: the number that the firmware's bus map has for it, and the unit that counts it. */
struct pcmon_iio_stack {
	u8 id;
	const char *name; /* NULL ends a table */
	u8 unit;
	const struct cpudb_port_map *port_map;
	bool unverified;
};

struct pcmon_iio_set {
	struct cpudb_box_probe set;
	const struct pcmon_msr_run *units;
	const struct pcmon_ubox *ubox;
	const struct pcmon_iio_stack *stacks; /* NULL if no source has the map */
	/* Optional: the table where it depends on the die, or NULL for a die that has none. */
	const struct pcmon_iio_stack *(*choose_stacks)(struct pcmon_socket *socket);
};

/* The probes, one for each way in which the firmware tells which bus a stack is on. */
int pcmon_iio_probe_bus_msr(struct pcmon_socket *socket, const struct cpudb_box_probe *set);
int pcmon_iio_probe_mesh2iio(struct pcmon_socket *socket, const struct cpudb_box_probe *set);
int pcmon_iio_probe_msm(struct pcmon_socket *socket, const struct cpudb_box_probe *set);

#endif
