// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The metrics of CXL, and its boxes on each CPU family. The scales are PCM's. */

#include "cha.h"
#include "cxl.h"
#include "families.h"

static const struct cpudb_metric memory_read = {
	.name = "cxl_memory_read",
	.group = "cxl",
	.unit = "B",
	.description = "read from the memory of the port's CXL devices",
	.scope = PCMON_SCOPE_BOX,
};

static const struct cpudb_metric memory_write = {
	.name = "cxl_memory_write",
	.group = "cxl",
	.unit = "B",
	.description = "written to the memory of the port's CXL devices",
	.scope = PCMON_SCOPE_BOX,
};

static const struct cpudb_metric cache_to_host = {
	.name = "cxl_cache_to_host",
	.group = "cxl",
	.unit = "B",
	.description = "CXL.cache data that the port's devices sent",
	.scope = PCMON_SCOPE_BOX,
};

static const struct cpudb_metric cache_to_device = {
	.name = "cxl_cache_to_device",
	.group = "cxl",
	.unit = "B",
	.description = "CXL.cache data sent to the port's devices",
	.scope = PCMON_SCOPE_BOX,
};

static const struct cpudb_metric socket_memory_read = {
	.name = "cxl_memory_read",
	.group = "cxl",
	.unit = "B",
	.description = "requests to read CXL memory that missed the cache, at 64 bytes each",
	.scope = PCMON_SCOPE_SOCKET,
};

/* Event codes */
#define SENT 0x02
#define RECEIVED 0x41

#define CXL_BYTES(name, code, umask, bytes) \
	.metric = &(name), .config = SELECT(code, umask), .scale = (bytes)

#define CXL_BOX(type_name, pmu, clock_umask)                                        \
	.name = (type_name), .perf_pmu = (pmu), .scope = PCMON_SCOPE_BOX,           \
	.access = CPUDB_ACCESS_MMIO, .layout = { DISCOVERED_MMIO_LAYOUT },          \
	CONTROLS_FROM_SPR(SELECT(0x01, clock_umask)), .rate_bits = USUAL_RATE_BITS, \
	.raw_config = RAW_SELECT, .format = &cpudb_common_format, .on_some_sockets = true

/* A CXLCM has eight counters. The events of received packets, from code 0x40, need the last four. */
static const struct cpudb_box_type receiving_bank = {
	CXL_BOX("cxlcm", "uncore_cxlcm", 0x02),
	.events = cpudb_no_events,
	.bank = { .config = 0x40, .mask = 0x40, .first_counter = 4 },
};

#define CXLCM CXL_BOX("cxlcm", "uncore_cxlcm", 0x02), .second_bank = &receiving_bank
#define CXLDP CXL_BOX("cxldp", "uncore_cxldp", 0x01), .auxiliary = true

/* Sapphire Rapids and Emerald Rapids */

/* PCM takes one count for 32 bytes in one place, and for 64 in another. */
#define SPR_SENT(name, umask) CXL_BYTES(name, SENT, umask, 32), .flags = PCMON_METRIC_UNVERIFIED

/*
 * No port counts the reads, so the cache slices count each kind of request that can cause one. These
 * are more events than counters. PCM is the only source for which kinds to add up.
 */
#define READ_REQUESTS(group, umask, extension)                                   \
	.metric = &socket_memory_read, .counted_on = &cpudb_sapphire_rapids_cha, \
	.config = SELECT(CHA_TOR_INSERTS, umask) | (uint64_t)(extension) << 32,  \
	.group_id = CHA_GROUP_CXL_READS + (group), .scale = 64,                  \
	.flags = PCMON_METRIC_APPROXIMATE | PCMON_METRIC_UNVERIFIED
#define FROM_CORES 0x01
#define FROM_OTHER_SOCKETS 0x40

static const struct cpudb_event spr_events[] = {
	{ READ_REQUESTS(0, FROM_CORES, 0x10c80b82) },
	{ READ_REQUESTS(0, FROM_CORES, 0x10c80782) },
	{ READ_REQUESTS(0, FROM_CORES, 0x10c81782) },
	{ READ_REQUESTS(0, FROM_CORES, 0x10c88782) },
	{ READ_REQUESTS(1, FROM_CORES, 0x10ccc782) },
	{ READ_REQUESTS(1, FROM_CORES, 0x10c89782) },
	{ READ_REQUESTS(1, FROM_CORES, 0x10ccd782) },
	{ READ_REQUESTS(1, FROM_CORES, 0x10cccf82) },
	{ SPR_SENT(memory_write, 0x10) },
	{ SPR_SENT(cache_to_device, 0x04) },
	{},
};

static const struct cpudb_event emr_events[] = {
	{ READ_REQUESTS(0, FROM_CORES, 0x20c80682) },
	{ READ_REQUESTS(0, FROM_CORES, 0x20c81682) },
	{ READ_REQUESTS(0, FROM_CORES, 0x20c88682) },
	{ READ_REQUESTS(0, FROM_CORES, 0x20ccc682) },
	{ READ_REQUESTS(1, FROM_CORES, 0x20c89682) },
	{ READ_REQUESTS(1, FROM_CORES, 0x20ccd682) },
	{ READ_REQUESTS(1, FROM_OTHER_SOCKETS, 0x20e87e82) },
	{ READ_REQUESTS(1, FROM_OTHER_SOCKETS, 0x20e80682) },
	{ READ_REQUESTS(2, FROM_OTHER_SOCKETS, 0x20e80e82) },
	{ READ_REQUESTS(2, FROM_OTHER_SOCKETS, 0x20e81682) },
	{ READ_REQUESTS(2, FROM_OTHER_SOCKETS, 0x20e82682) },
	{ SPR_SENT(memory_write, 0x10) },
	{ SPR_SENT(cache_to_device, 0x04) },
	{},
};

const struct cpudb_box_type cpudb_sapphire_rapids_cxlcm = { CXLCM, .events = spr_events };
const struct cpudb_box_type cpudb_emerald_rapids_cxlcm = { CXLCM, .events = emr_events };
const struct cpudb_box_type cpudb_sapphire_rapids_cxldp = { CXLDP, .events = cpudb_no_events };

/* From Granite Rapids on */

/* Intel's lists lack the two events of CXL.cache on these CPUs. */
static const struct cpudb_event gnr_link_events[] = {
	{ CXL_BYTES(memory_read, RECEIVED, 0x10, 64) },
	{ CXL_BYTES(cache_to_host, RECEIVED, 0x04, 64), .flags = PCMON_METRIC_UNVERIFIED },
	{ CXL_BYTES(cache_to_device, SENT, 0x04, 64), .flags = PCMON_METRIC_UNVERIFIED },
	{},
};

static const struct cpudb_event gnr_data_path_events[] = {
	{ CXL_BYTES(memory_write, SENT, 0x20, 64) },
	{},
};

const struct cpudb_box_type cpudb_granite_rapids_cxlcm = { CXLCM, .events = gnr_link_events };
const struct cpudb_box_type cpudb_granite_rapids_cxldp = { CXLDP, .events = gnr_data_path_events };
