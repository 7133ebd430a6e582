// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The metrics of the memory channels, and the box type that all servers before Skylake share. */

#include "imc.h"

const struct cpudb_metric cpudb_memory_read = {
	.name = "memory_read",
	.group = "memory",
	.unit = "B",
	.description = "read from DRAM or HBM, by cores and devices alike",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_memory_write = {
	.name = "memory_write",
	.group = "memory",
	.unit = "B",
	.description = "written to DRAM or HBM, by cores and devices alike",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_memory_capacity = {
	.name = "memory_capacity",
	.group = "memory",
	.unit = "B",
	.description = "what the DRAM channel could move at its clock",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_memory_latency_occupancy = {
	.name = "memory_latency_occupancy",
	.group = "latency",
	.unit = "entry-cycles",
	.description = "reads in the DRAM channel's queues, summed over memory_clock's cycles",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_memory_latency_inserts = {
	.name = "memory_latency_inserts",
	.group = "latency",
	.unit = "requests",
	.description = "reads that entered the DRAM channel's queues",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_memory_clock = {
	.name = "memory_clock",
	.group = "latency",
	.unit = "cycles",
	.description = "the clock of the DRAM channel",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_hbm_read = {
	.name = "hbm_read",
	.group = "memory",
	.unit = "B",
	.description = "the part of memory_read that is read from HBM",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_hbm_write = {
	.name = "hbm_write",
	.group = "memory",
	.unit = "B",
	.description = "the part of memory_write that is written to HBM",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_pmem_read = {
	.name = "pmem_read",
	.group = "memory",
	.unit = "B",
	.description = "read from Optane persistent memory",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_metric cpudb_pmem_write = {
	.name = "pmem_write",
	.group = "memory",
	.unit = "B",
	.description = "written to Optane persistent memory",
	.scope = PCMON_SCOPE_CHANNEL,
};

const struct cpudb_box_type cpudb_dclk_in_pci = {
	FIXED_COUNTER("imc", CPUDB_ACCESS_PCI, 0xf0 - 0xf4, 4, 0xd0 - 0xf4),
	.freeze = FREEZE_BEFORE_SPR,
};

const struct cpudb_box_type cpudb_ice_lake_dclk = {
	FIXED_COUNTER("imc", CPUDB_ACCESS_MMIO, 0x54, 4, 0x38),
	.freeze = FREEZE_BEFORE_SPR,
};

const struct cpudb_box_type cpudb_dclk_from_spr = {
	FIXED_COUNTER("imc", CPUDB_ACCESS_MMIO, 0x54, 4, 0x38),
	.freeze = FREEZE_FROM_SPR,
};

static const struct cpudb_event pci_events[] = {
	{ IMC_BYTES(memory_read, 0x04, 0x03) },
	{ IMC_BYTES(memory_write, 0x04, 0x0c) },
	{},
};

const struct cpudb_box_type cpudb_pci_imc = {
	.name = "imc",
	.perf_pmu = "uncore_imc",
	.scope = PCMON_SCOPE_CHANNEL,
	.access = CPUDB_ACCESS_PCI,
	.layout = { PCI_LAYOUT_BEFORE_ICX },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = IMC_CLOCK_BEFORE_SPR,
	.raw_config = RAW_SELECT,
	.format = &cpudb_common_format,
	.events = pci_events,
	.second_bank = &cpudb_dclk_in_pci,
};
