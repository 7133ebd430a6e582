// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of pcm-sensor-server's figures: PCM's name for each, and the metric that supplies it.
 */
#include "measures.h"
#include "views/pcm.h"

#define MEASURE(where, how, name, from) \
	.group = GROUP_##where, .kind = KIND_##how, .key = (name), .metric = (from)

/* clang-format off */
#define JOULES(name, from) MEASURE(UNCORE, AMOUNT, name " Joules Consumed", from), .decimals = 6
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
#define INCOMING "Incoming Data Traffic On Link"
#define OUTGOING "Outgoing Data And Non-Data Traffic On Link"
#define SLOTS(name, from)                                                         \
	{ MEASURE(CORE, MEAN, name, from), .weight = "pipeline_slots", .scale = 100, \
	  .not_in_prometheus = true }
#define BYTES(where, name, from, hardware) \
	{ MEASURE(where, AMOUNT, name, from), .zero_with = "memory_read", .zero_without = (hardware) }
#define NEAR_MEMORY(how, name, from) \
	MEASURE(UNCORE, how, "NM " name, from), .zero_with = "memory_read", .zero_without = HARDWARE_FAR_MEMORY
#define NEAR_HIT_RATE                                                                      \
	NEAR_MEMORY(MEAN, "HitRate", NEAR_HIT_SHARE_METRIC), .weight = NEAR_LOOKUPS_METRIC, \
	.scale = 100, .decimals = 6, .zero_if_idle = true
#define DIE_CLOCK(n)                                                                          \
	{ MEASURE(UNCORE, MEAN, "Uncore Frequency Die " #n, DIE_CLOCK_METRIC(n)), .scale = 1e9, \
	  .not_in_prometheus = true }
#define REQUEST_SHARE(name, from)                                                                 \
	{ MEASURE(UNCORE, MEAN, name " Memory Request Ratio", from), .weight = HOME_REQUESTS_METRIC, \
	  .scale = 100, .not_in_prometheus = true }
#define KIBIBYTES 0x1p-10
#define MEBIBYTES 0x1p-20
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
	{ MEASURE(CORE, LEVEL, "L3 Cache Occupancy", OCCUPANCY_METRIC), .scale = KIBIBYTES },
	{ MEASURE(CORE, AMOUNT, "Invariant TSC", "ticks") },
	{ MEASURE(CORE, AMOUNT, "SMI Count", SMI_METRIC) },
	{ MEASURE(CORE, MEAN, "Core Frequency", "cfreq"), .weight = "reference_cycles", .scale = 1e9,
	  .not_in_prometheus = true },
	SLOTS("Frontend Bound", "frontend_bound"),
	SLOTS("Bad Speculation", "bad_speculation"),
	SLOTS("Backend Bound", "backend_bound"),
	SLOTS("Retiring", "retiring"),
	SLOTS("Fetch Latency Bound", "fetch_latency_bound"),
	SLOTS("Fetch Bandwidth Bound", "fetch_bandwidth_bound"),
	SLOTS("Branch Misprediction Bound", "branch_mispredicts"),
	SLOTS("Machine Clears Bound", "machine_clears"),
	SLOTS("Memory Bound", "memory_bound"),
	SLOTS("Core Bound", "core_bound"),
	SLOTS("Heavy Operations Bound", "heavy_operations"),
	SLOTS("Light Operations Bound", "light_operations"),

	{ MEASURE(CORE_ENERGY, LEVEL, "Thermal Headroom", "thermal_headroom"),
	  .otherwise = HEADROOM_METRIC, .least_of_sockets = true },
	STATES(CORE_ENERGY, core_c, "core_c1"),

	{ MEASURE(CORE_BANDWIDTH, AMOUNT, "Local Memory Bandwidth", LOCAL_TRAFFIC_METRIC), .scale = MEBIBYTES },
	{ MEASURE(CORE_BANDWIDTH, AMOUNT, "Remote Memory Bandwidth", REMOTE_TRAFFIC_METRIC), .scale = MEBIBYTES },

	{ MEASURE(UNCORE, AMOUNT, "DRAM Writes", "memory_write"), .less = "hbm_write" },
	{ MEASURE(UNCORE, AMOUNT, "DRAM Reads", "memory_read"), .less = "hbm_read" },
	{ NEAR_HIT_RATE, .not_in_prometheus = true },
	{ NEAR_MEMORY(AMOUNT, "Hits", NEAR_HITS_METRIC) },
	{ NEAR_MEMORY(AMOUNT, "Misses", NEAR_MISSES_METRIC) },
	/* A miss swaps two lines between the near and the far memory. */
	{ NEAR_MEMORY(AMOUNT, "Miss Bw", NEAR_MISSES_METRIC), .scale = 2 * 64 },
	{ NEAR_HIT_RATE, .not_in_json = true },
	BYTES(UNCORE, "Persistent Memory Writes", "pmem_write", HARDWARE_NVDIMMS),
	BYTES(UNCORE, "Persistent Memory Reads", "pmem_read", HARDWARE_NVDIMMS),
	BYTES(UNCORE, "Embedded DRAM Writes", "hbm_write", 0),
	BYTES(UNCORE, "Embedded DRAM Reads", "hbm_read", 0),
	{ JOULES("Package", "package_energy") },
	{ JOULES("PP0", "pp0_energy") },
	{ JOULES("PP1", "pp1_energy"), .zero_with = "package_energy", .zero_without = HARDWARE_GRAPHICS },
	{ JOULES("DRAM", "dram_energy") },
	DIE_CLOCK(0), DIE_CLOCK(1), DIE_CLOCK(2), DIE_CLOCK(3),
	DIE_CLOCK(4), DIE_CLOCK(5), DIE_CLOCK(6), DIE_CLOCK(7),
	REQUEST_SHARE("Local", LOCAL_SHARE_METRIC), REQUEST_SHARE("Remote", REMOTE_SHARE_METRIC),
	STATES(UNCORE, package_c, "package_c0"),

	BYTES(CXL, "CXL Write Cache", "cxl_cache_to_device", HARDWARE_CXL),
	BYTES(CXL, "CXL Write Mem", "cxl_memory_write", HARDWARE_CXL),
	{ MEASURE(LINK, AMOUNT, INCOMING, "upi_data_in") },
	{ MEASURE(LINK, AMOUNT, OUTGOING, "upi_traffic_out") },
	{ MEASURE(LINK, UTILISATION, "Utilization " INCOMING, "upi_in_utilisation"), .decimals = 6 },
	{ MEASURE(LINK, UTILISATION, "Utilization " OUTGOING, "upi_out_utilisation"), .decimals = 6 },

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

void sensor_add_name(struct text *text, const char *key)
{
	for (; *key && *key != '('; key++)
		text_char(text, (char)(*key == ' ' || *key == '-' ? '_' : *key));
}
