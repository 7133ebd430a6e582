// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of pcm-sensor-server's figures: PCM's name for each, and the metric that supplies it.
 */
#include "measures.h"
#include "model/frame.h"

#define MEASURE(where, how, name, from) \
	.group = GROUP_##where, .kind = KIND_##how, .key = (name), .metric = (from)

/* clang-format off */
#define JOULES(name, from) { MEASURE(UNCORE, AMOUNT, name " Joules Consumed", from), .decimals = 6 }
/*
 * A C-state has two figures, and the raw one must follow the other. Dashboards divide it by the
 * same CPUs' Invariant TSC. PCM's subtracts ten states from 100% to get the eleventh, so a state
 * that the CPU lacks must be 0. @rest is the share that remains after all the deeper states, so it
 * has a value only if those are counted.
 */
#define STATE(where, from, n, rest)                                                            \
	{ MEASURE(where, MEAN, "CStateResidency", #from #n), .index = #n, .zero_with = (rest), \
	  .decimals = 6 },                                                                     \
	{ MEASURE(where, AMOUNT, "RawCStateResidency", #from #n), .index = #n,                 \
	  .zero_with = (rest), .weight = "ticks", .not_in_json = true }
#define STATES(where, from, rest)                                                              \
	STATE(where, from, 0, rest), STATE(where, from, 1, rest), STATE(where, from, 2, rest), \
	STATE(where, from, 3, rest), STATE(where, from, 4, rest), STATE(where, from, 5, rest), \
	STATE(where, from, 6, rest), STATE(where, from, 7, rest), STATE(where, from, 8, rest), \
	STATE(where, from, 9, rest), STATE(where, from, 10, rest)
#define LINK(name, bytes, share)                                   \
	{ MEASURE(LINK, AMOUNT, name " Traffic On Link", bytes) }, \
	{ MEASURE(LINK, UTILISATION, "Utilization " name " Traffic On Link", share), .decimals = 6 }
/* If only an opcode's misses are counted, they serve as its total, as in PCM. */
#define OPCODE(name, from) { MEASURE(PCIE, TOTAL, "PCIe " name, from), .otherwise = from "_miss" }

const struct sensor_measure sensor_measures[] = {
	{ MEASURE(CORE, AMOUNT, "Instructions Retired Any", "instructions") },
	{ MEASURE(CORE, AMOUNT, "Clock Unhalted Thread", "active_cycles") },
	{ MEASURE(CORE, AMOUNT, "Clock Unhalted Ref", "reference_cycles") },
	{ MEASURE(CORE, AMOUNT, "L3 Cache Misses", "l3_misses") },
	{ MEASURE(CORE, AMOUNT, "L3 Cache Hits", "l3_hits") },
	{ MEASURE(CORE, AMOUNT, "L2 Cache Misses", "l2_misses") },
	{ MEASURE(CORE, AMOUNT, "L2 Cache Hits", "l2_hits") },
	{ MEASURE(CORE, AMOUNT, "Invariant TSC", "ticks") },
	{ MEASURE(CORE, MEAN, "Core Frequency", "cfreq"), .weight = "reference_cycles", .scale = 1e9,
	  .not_in_prometheus = true },

	{ MEASURE(CORE_ENERGY, LEVEL, "Thermal Headroom", "thermal_headroom"),
	  .otherwise = HEADROOM_METRIC },
	STATES(CORE_ENERGY, core_c, "core_c1"),

	{ MEASURE(UNCORE, AMOUNT, "DRAM Writes", "memory_write") },
	{ MEASURE(UNCORE, AMOUNT, "DRAM Reads", "memory_read") },
	{ MEASURE(UNCORE, PERSISTENT, "Persistent Memory Writes", "memory_write") },
	{ MEASURE(UNCORE, PERSISTENT, "Persistent Memory Reads", "memory_read") },
	JOULES("Package", "package_energy"), JOULES("PP0", "pp0_energy"),
	JOULES("PP1", "pp1_energy"), JOULES("DRAM", "dram_energy"),
	STATES(UNCORE, package_c, "package_c0"),

	LINK("Incoming Data", "upi_data_in", "upi_in_utilisation"),
	LINK("Outgoing Data And Non-Data", "upi_traffic_out", "upi_out_utilisation"),

	{ MEASURE(PCIE, TOTAL, "PCIe Read Bytes", "ddio_read") },
	{ MEASURE(PCIE, TOTAL, "PCIe Write Bytes", "ddio_write") },
	OPCODE("PCIRdCur", "pcirdcur"), OPCODE("RFO", "rfo"), OPCODE("CRd", "crd"),
	OPCODE("DRd", "drd"), OPCODE("ItoM", "itom"), OPCODE("ItoMCacheNear", "itomcachenear"),
	OPCODE("PRd", "prd"), OPCODE("UCRdF", "ucrdf"), OPCODE("WiL", "wil"),
	OPCODE("WCiL", "wcil"), OPCODE("WCiLF", "wcilf"),
	OPCODE("PCIeRdCur", "pcierdcur"), OPCODE("PCIeNSRd", "pciensrd"),
	OPCODE("PCIeWiLF", "pciewilf"), OPCODE("PCIeItoM", "pcieitom"),
	OPCODE("PCIeNSWr", "pcienswr"), OPCODE("PCIeNSWrF", "pcienswrf"),
};
/* clang-format on */

const size_t sensor_measure_count = ARRAY_SIZE(sensor_measures);
