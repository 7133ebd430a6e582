// SPDX-License-Identifier: GPL-2.0-only
/*
 * The IIO and IRP events of each CPU model, and the kind of traffic that each counts. Where the
 * documentation is silent, the model assumes the following.
 *
 * Writes need the posted flow class, and reads need both other classes. A transaction is 256 bytes
 * of DMA or 64 of MMIO, and a request (0x8e) is 64 bytes. Occupancy, which is entries times IIO
 * cycles, needs counter 2 or 3 and the completion class, and from Sapphire Rapids the part mask
 * too. The IIO clock is 1 GHz on Skylake and 500 MHz later.
 *
 * Every 64 bytes of an inbound read are one insert into the completion buffer, as Intel's list says
 * of Granite Rapids. The flows completion_inserts and completion_occupancy add to what reads cause.
 *
 * Sapphire and Emerald Rapids count a device's reads of its peers only as requests. From Granite
 * Rapids, a peer's target is counted only if all parts are selected.
 *
 * Intel's lists drop 0xc1/0x40 (config reads) from Sapphire Rapids, and 0x84/0x80 (completions)
 * from Granite Rapids. Both still count, unless the choice config-reads says otherwise.
 */
#include "cpu/iio_events.h"
#include "cache_traffic.h"
#include "cpu/cpu_model.h"

#define COUNT_BYTES 4
#define WALK_BYTES 64 /* the IOMMU reads a cache line at a time */
#define REQUEST_BYTES 64 /* as measured for peer reads on a Xeon 8480+ */

/* clang-format off */

/* Each data event has a companion, with the next code, that counts transactions. */
#define PAYLOAD(code, umask, classes, traffic, transaction_bytes, needed, ...)		\
	{ code, umask, classes, traffic, COUNT_BYTES, .channels = needed, __VA_ARGS__ },	\
	{ (code) + 1, umask, classes, traffic, transaction_bytes, .channels = needed, __VA_ARGS__ }
#define DMA(code, umask, classes, traffic) PAYLOAD(code, umask, classes, traffic, SIM_DMA_BYTES, 0)
#define MMIO(code, umask, classes, traffic) PAYLOAD(code, umask, classes, traffic, SIM_MMIO_BYTES, 0)
#define IOMMU(code, umask, traffic) { code, umask, 0, traffic, 1 }

/* Its umask has a bit a part. From Sapphire Rapids on, Intel's list sets the part mask alike. */
#define OCCUPANCY(by)									\
	{ 0xd5, 0x00, SIM_COMPLETION, SIM_COMPLETION_OCCUPANCY, 1, .selector = by },	\
	{ 0xd5, 0x00, SIM_COMPLETION, SIM_OCCUPANCY, .selector = by }
#define INSERTS(umask)							\
	{ 0xc2, umask, SIM_COMPLETION, SIM_COMPLETION_INSERTS, 1 },	\
	{ 0xc2, umask, SIM_COMPLETION, SIM_INBOUND_READ, SIM_LINE_BYTES }

/* A config read that crosses a link, and its completion. */
#define CONFIG_READS { 0xc1, 0x40, SIM_READ, SIM_CONFIG_READ, 1 }
#define CONFIG_COMPLETIONS { 0x84, 0x80, SIM_READ, SIM_CONFIG_READ, 1 }

#define PEER_READ(code, traffic, needed)				\
	PAYLOAD(code, 0x08, SIM_READ, traffic, SIM_DMA_BYTES, needed,	\
		.choice = SIM_CHOICE_PEER_READS, .option = SIM_PEER_READS_AS_LISTED)

/* From Ice Lake on, event 0x8e counts a stack's requests by where they go. */
#define REQUESTS(umask, classes, traffic, ...) \
	{ 0x8e, umask, classes, traffic, REQUEST_BYTES, .selector = SIM_BY_REQUEST_PARTS, __VA_ARGS__ }
#define PEER_REQUESTS(umask, route)					\
	REQUESTS(umask, SIM_POSTED, SIM_PEER_SOURCE_WRITE,		\
		 .choice = SIM_CHOICE_PEER_ROUTE, .option = route),	\
	REQUESTS(umask, SIM_READ, SIM_PEER_SOURCE_READ,			\
		 .choice = SIM_CHOICE_PEER_ROUTE, .option = route)
#define REQUESTS_BY_TARGET				\
	REQUESTS(0x08, SIM_POSTED, SIM_INBOUND_WRITE),	\
	REQUESTS(0x08, SIM_READ, SIM_INBOUND_READ),	\
	PEER_REQUESTS(0x10, SIM_PEER_REMOTE),		\
	PEER_REQUESTS(0x20, SIM_PEER_LOCAL),		\
	PEER_REQUESTS(0x40, SIM_PEER_CONFINED)

/* The IOMMU's reads pass through a channel of their own, beyond the parts. */
#define IOMMU_CHANNEL(channel)								\
	{ 0x83, 0x04, SIM_READ, SIM_IOMMU_MEMORY_ACCESS, 1, .channels = BIT(channel),	\
	  .weight = WALK_BYTES / COUNT_BYTES },						\
	{ 0x84, 0x04, SIM_READ, SIM_IOMMU_MEMORY_ACCESS, 1, .channels = BIT(channel) }

#define EVERY_CPU_MODEL						\
	{ 0x01, 0x00, 0, SIM_CLOCK },				\
	CONFIG_READS,						\
	DMA(0x83, 0x01, SIM_POSTED, SIM_INBOUND_WRITE),		\
	DMA(0x83, 0x04, SIM_READ, SIM_INBOUND_READ),		\
	DMA(0x83, 0x02, SIM_POSTED, SIM_PEER_SOURCE_WRITE),	\
	MMIO(0xc0, 0x01, SIM_POSTED, SIM_OUTBOUND_WRITE)

#define PEER_TARGET(needed)								\
	PAYLOAD(0xc0, 0x02, SIM_POSTED, SIM_PEER_TARGET_WRITE, SIM_DMA_BYTES, needed),	\
	PEER_READ(0xc0, SIM_PEER_TARGET_READ, needed)

/* Intel's list says that Skylake's events for the CPU's requests include those of other stacks. */
#define PEER_AS_OUTBOUND(umask, classes, traffic)			\
	PAYLOAD(0xc0, umask, classes, traffic, SIM_DMA_BYTES, 0,	\
		.choice = SIM_CHOICE_OUTBOUND_PEERS, .option = SIM_PEERS_INCLUDED)

/* From Ice Lake on. Half the hits are on 4K pages, and a quarter each on 2M and 1G pages. */
#define IOTLB_AND_CONTEXT_CACHE				\
	IOMMU(0x40, 0x01, SIM_IOTLB_LOOKUP),		\
	{ 0x40, 0x04, 0, SIM_IOTLB_HIT, 2 },		\
	{ 0x40, 0x08, 0, SIM_IOTLB_HIT, 4 },		\
	{ 0x40, 0x10, 0, SIM_IOTLB_HIT, 4 },		\
	IOMMU(0x40, 0x20, SIM_IOTLB_MISS),		\
	IOMMU(0x40, 0x40, SIM_CONTEXT_CACHE_HIT),	\
	IOMMU(0x40, 0x40, SIM_CONTEXT_CACHE_MISS),	\
	IOMMU(0x40, 0x80, SIM_CONTEXT_CACHE_HIT)

#define FIVE_LEVEL_WALKS				\
	IOMMU(0x41, 0x02, SIM_WALK_CACHE_HIT_2M),	\
	IOMMU(0x41, 0x04, SIM_WALK_CACHE_HIT_1G),	\
	IOMMU(0x41, 0x08, SIM_WALK_CACHE_HIT_512G),	\
	IOMMU(0x41, 0x10, SIM_WALK_CACHE_HIT_256T),	\
	IOMMU(0x41, 0xc0, SIM_IOMMU_MEMORY_ACCESS)

const struct sim_event sim_skx_iio_events[] = {
	EVERY_CPU_MODEL,
	OCCUPANCY(SIM_BY_UMASK),
	INSERTS(0x03),
	MMIO(0xc0, 0x04, SIM_READ, SIM_OUTBOUND_READ),
	PEER_READ(0x83, SIM_PEER_SOURCE_READ, 0),
	PEER_TARGET(0),
	PEER_AS_OUTBOUND(0x01, SIM_POSTED, SIM_PEER_TARGET_WRITE),
	PEER_AS_OUTBOUND(0x04, SIM_READ, SIM_PEER_TARGET_READ),
	IOMMU(0x41, 0x01, SIM_IOTLB_HIT),
	IOMMU(0x41, 0x02, SIM_CONTEXT_CACHE_MISS),
	IOMMU(0x41, 0x04, SIM_WALK_CACHE_MISS_L1),
	IOMMU(0x41, 0x08, SIM_WALK_CACHE_MISS_L2),
	IOMMU(0x41, 0x10, SIM_WALK_CACHE_MISS_L3),
	IOMMU(0x41, 0x20, SIM_IOTLB_MISS),
	IOMMU_CHANNEL(4),
	{}
};

/*
 * A read's data is counted where its completion passes. So the CPU's reads show as completions from
 * the device (0x83/0x80), and 0xc0/0x04 follows the device's reads, as Intel's event list says.
 */
const struct sim_event sim_icx_iio_events[] = {
	EVERY_CPU_MODEL,
	OCCUPANCY(SIM_BY_UMASK),
	INSERTS(0x03),
	REQUESTS_BY_TARGET,
	MMIO(0x83, 0x80, SIM_READ, SIM_OUTBOUND_READ),
	CONFIG_COMPLETIONS,
	DMA(0xc0, 0x04, SIM_READ, SIM_INBOUND_READ),
	PEER_READ(0x83, SIM_PEER_SOURCE_READ, 0),
	PEER_TARGET(0),
	IOTLB_AND_CONTEXT_CACHE,
	IOMMU(0x40, 0x02, SIM_IOTLB_LOOKUP),
	IOMMU(0x41, 0x02, SIM_WALK_CACHE_HIT_4K),
	IOMMU(0x41, 0x04, SIM_WALK_CACHE_HIT_2M),
	IOMMU(0x41, 0x08, SIM_WALK_CACHE_HIT_1G),
	IOMMU(0x41, 0x10, SIM_WALK_CACHE_HIT_512G),
	IOMMU(0x41, 0x40, SIM_IOMMU_MEMORY_ACCESS),
	{ 0x41, 0x80, 0, SIM_IOMMU_MEMORY_ACCESS, 2 }, /* cycles with the page walker full */
	IOMMU_CHANNEL(8),
	{}
};

const struct sim_event sim_spr_iio_events[] = {
	EVERY_CPU_MODEL,
	OCCUPANCY(SIM_BY_BOTH_MASKS),
	INSERTS(0x04),
	REQUESTS_BY_TARGET,
	MMIO(0x83, 0x80, SIM_READ, SIM_OUTBOUND_READ),
	CONFIG_COMPLETIONS,
	MMIO(0xc0, 0x04, SIM_READ, SIM_OUTBOUND_READ),
	PEER_TARGET(0),
	IOTLB_AND_CONTEXT_CACHE,
	FIVE_LEVEL_WALKS,
	IOMMU_CHANNEL(8),
	{}
};

/* Intel's event list gives 0xc0/0x04 Ice Lake's meaning, but then has no event for a CPU's read. */
const struct sim_event sim_gnr_iio_events[] = {
	EVERY_CPU_MODEL,
	OCCUPANCY(SIM_BY_BOTH_MASKS),
	INSERTS(0x04),
	REQUESTS_BY_TARGET,
	MMIO(0xc0, 0x04, SIM_READ, SIM_OUTBOUND_READ),
	{ 0x84, 0x80, SIM_READ, SIM_OUTBOUND_READ, SIM_MMIO_BYTES },
	CONFIG_COMPLETIONS,
	PEER_READ(0x83, SIM_PEER_SOURCE_READ, 0),
	PEER_TARGET(SIM_ALL_PARTS),
	IOTLB_AND_CONTEXT_CACHE,
	IOMMU(0x40, 0x02, SIM_IOTLB_LOOKUP),
	FIVE_LEVEL_WALKS,
	{}
};

#define ICE_LAKE_CONSTRAINTS						\
	{ 0x02, 0x3 }, { 0x03, 0x3 }, { 0x83, 0x3 }, { 0x88, 0xc },	\
	{ 0xc0, 0xc }, { 0xc5, 0xc }, { 0xd5, 0xc }

const struct sim_constraint sim_icx_iio_constraints[] = { ICE_LAKE_CONSTRAINTS, {} };

const struct sim_constraint sim_spr_iio_constraints[] = {
	ICE_LAKE_CONSTRAINTS, { 0x40, 0x1 }, { 0x41, 0x1, .umask = 0xc0 }, {}
};

const struct sim_constraint sim_gnr_iio_constraints[] = {
	ICE_LAKE_CONSTRAINTS, { 0x84, 0x3 }, { 0xc1, 0xc }, {}
};

#define EVERY_IRP						\
	{ 0x01, 0x00, 0, SIM_CLOCK },				\
	{ 0x0f, 0x04, 0, SIM_OCCUPANCY },			\
	{ 0x11, 0x08, 0, SIM_INBOUND_WRITE, SIM_LINE_BYTES },	\
	{ 0x18, 0x00, 0, SIM_INBOUND_READ, SIM_LINE_BYTES }

const struct sim_event sim_skx_irp_events[] = {
	EVERY_IRP,
	{ 0x10, 0x10, 0, SIM_INBOUND_WRITE, SIM_LINE_BYTES },
	{}
};

/* Intel's lists drop event 0x10, the coherent operations, from Sapphire Rapids. */
const struct sim_event sim_spr_irp_events[] = { EVERY_IRP, {} };

/* clang-format on */

/* These go by which way the data moves, whoever asked for it. */
const struct sim_event sim_iio_in_events[] = { { .traffic = SIM_INBOUND_WRITE, .bytes = 32 },
					       { .traffic = SIM_OUTBOUND_READ, .bytes = 32 },
					       SIM_FREE_PEER(SIM_PEER_SOURCE_WRITE, 32),
					       SIM_FREE_PEER(SIM_PEER_TARGET_READ, 32),
					       {} };

/* Outbound, a count has no fixed size: it varies with the request. */
const struct sim_event sim_iio_out_events[] = {
	{ .traffic = SIM_INBOUND_READ, .bytes = SIM_DMA_BYTES },
	{ .traffic = SIM_OUTBOUND_WRITE, .bytes = SIM_MMIO_BYTES },
	SIM_FREE_PEER(SIM_PEER_SOURCE_READ, SIM_DMA_BYTES),
	SIM_FREE_PEER(SIM_PEER_TARGET_WRITE, SIM_DMA_BYTES),
	{}
};
