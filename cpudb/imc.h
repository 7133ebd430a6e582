/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* What the memory controllers (iMCs) of all CPUs have in common. Each channel is one box. */
#ifndef CPUDB_IMC_H
#define CPUDB_IMC_H

#include "rows.h"

extern const struct cpudb_metric cpudb_memory_read, cpudb_memory_write, cpudb_memory_capacity;
extern const struct cpudb_metric cpudb_memory_latency_occupancy, cpudb_memory_latency_inserts;
extern const struct cpudb_metric cpudb_memory_clock;
extern const struct cpudb_metric cpudb_hbm_read, cpudb_hbm_write, cpudb_pmem_read, cpudb_pmem_write;

/* A struct cpudb_event that counts reads or writes of 64-byte lines. */
#define IMC_BYTES(name, code, umask) \
	.metric = &cpudb_##name, .config = SELECT(code, umask), .scale = 64

/* The two events of Optane modules, which share the channels from Cascade Lake to Emerald Rapids. */
#define PMEM_BYTES(name, code) \
	IMC_BYTES(name, code, 0x00), .own_type_only = true, .needs_nvdimms = true
#define PMEM_READS PMEM_BYTES(pmem_read, 0xe3)
#define PMEM_WRITES PMEM_BYTES(pmem_write, 0xe7)

/* A struct cpudb_event that is not counted on HBM channels, whose width and clock are not known. */
#define DRAM_EVENT(name, select) \
	.metric = &cpudb_memory_##name, .config = (select), .own_type_only = true

/*
 * A channel moves 8 bytes a transfer. No source has checked the transfers in a cycle, or says that
 * the clock of a channel without memory stops.
 */
#define DRAM_CAPACITY(clock, transfers, more_flags)            \
	DRAM_EVENT(capacity, clock), .scale = 8 * (transfers), \
				     .flags = PCMON_METRIC_UNVERIFIED | (more_flags)

/*
 * The bytes of DRAM and of persistent memory take all four counters, so the capacity then comes from
 * the fixed counter. Other machines leave that alone, since it is read like a further box.
 */
#define CAPACITY_WITHOUT_PMEM(clock, transfers) \
	DRAM_CAPACITY(clock, transfers, 0), .without_nvdimms = true
#define CAPACITY_BESIDE_PMEM(transfers) \
	DRAM_CAPACITY(CPUDB_FIXED_CONFIG, transfers, 0), .needs_nvdimms = true

/*
 * A channel has up to four read queues. The two events of queue n are counted together, and fit
 * beside the bytes. Groups 1 and 2 are left to the bytes.
 */
#define DRAM_OCCUPANCY(n)                                        \
	DRAM_EVENT(latency_occupancy, SELECT(0x80 + (n), 0x00)), \
		.group_id = 3 + (n), .rate_bits = CPUDB_OCCUPANCY_RATE_BITS
#define DRAM_INSERTS(n, umask) DRAM_EVENT(latency_inserts, SELECT(0x10, umask)), .group_id = 3 + (n)

/* The clock is event 0 before Sapphire Rapids, so its control is the enable bit alone. */
#define IMC_CLOCK_BEFORE_SPR ENABLE_BEFORE_SPR
#define IMC_CLOCK_FROM_SPR SELECT(0x01, 0x01)

/* From Ice Lake on, a server's channels have their registers in MMIO. */
#define IMC_MMIO_LAYOUT                                                                     \
	.counters = 4, .width = 48, .control = 0x40, .control_step = 4, .control_bytes = 4, \
	.count = 0x08, .count_step = 8

/* From Sandy Bridge to Broadwell, each channel is a PCI function of this type. */
extern const struct cpudb_box_type cpudb_pci_imc;

/* A channel's fixed counter, which counts the DRAM's clock. */
extern const struct cpudb_box_type cpudb_dclk_in_pci, cpudb_ice_lake_dclk, cpudb_dclk_from_spr;

#endif
