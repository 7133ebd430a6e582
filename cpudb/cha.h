/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * What the boxes of the last-level cache have in common. Each slice of the cache has one box, which
 * is called a CBo up to Broadwell and a CHA from Skylake on. pcmon counts the requests that enter
 * the slice's request queue (the TOR), by their opcode and by whether they hit the cache.
 */
#ifndef CPUDB_CHA_H
#define CPUDB_CHA_H

#include "rows.h"

/*
 * The kinds of request, named after Intel's opcodes. They are numbered from 1 because each number
 * is also the group_id that keeps the opcode's hits and misses in the same time slices.
 */
enum cpudb_cha_opcode {
	CHA_PCIEPRD = 1,
	CHA_PCIERDCUR,
	CHA_PCIENSRD,
	CHA_PCIEWILF,
	CHA_PCIEITOM,
	CHA_PCIENSWR,
	CHA_PCIENSWRF,
	CHA_PCIRDCUR,
	CHA_ITOM,
	CHA_ITOMCACHENEAR,
	CHA_RFO,
	CHA_RFO_UNSUMMED, /* RFO on CPUs where partial writes have an opcode of their own */
	CHA_CRD,
	CHA_DRD,
	CHA_PRD,
	CHA_UCRDF,
	CHA_WIL,
	CHA_WCIL,
	CHA_WCILF,
};

enum cpudb_cha_outcome {
	CHA_ALL,
	CHA_HIT,
	CHA_MISS,
	CHA_OUTCOMES,
};

/* The first index is an enum cpudb_cha_opcode. */
extern const struct cpudb_metric cpudb_cha_metrics[][CHA_OUTCOMES];

extern const struct cpudb_metric cpudb_cache_read_latency_occupancy;
extern const struct cpudb_metric cpudb_cache_read_latency_inserts;
extern const struct cpudb_metric cpudb_cha_clock;
extern const struct cpudb_metric cpudb_numa_read_local, cpudb_numa_read_remote;
extern const struct cpudb_metric cpudb_numa_write_local, cpudb_numa_write_remote;

/* The group_id of each other group of events. These follow the opcodes' numbers. */
enum cpudb_cha_group {
	CHA_GROUP_READ_LATENCY = 0x80,
	CHA_GROUP_NUMA_READS,
	CHA_GROUP_NUMA_WRITES,
	CHA_GROUP_CXL_READS, /* the first of several, so this must come last */
};

/* Event codes */
#define CHA_INGRESS_OCCUPANCY 0x11
#define CHA_CACHE_LOOKUP 0x34
#define CHA_TOR_INSERTS 0x35
#define CHA_TOR_OCCUPANCY 0x36

/* The clock is event 0 before Sapphire Rapids, so its control is the enable bit alone. */
#define CHA_CLOCK_BEFORE_SPR ENABLE_BEFORE_SPR
#define CHA_CLOCK_FROM_SPR SELECT(0x01, 0x00)

/* The control bit that applies the filter's thread id, before Sapphire Rapids. */
#define CHA_USE_TID CPUDB_BIT(19)

/* A struct cpudb_event that counts one opcode's requests with one outcome. */
#define CHA_EVENT(opcode, outcome, umask, more_config)                       \
	.metric = &cpudb_cha_metrics[opcode][outcome], .group_id = (opcode), \
	.config = SELECT(CHA_TOR_INSERTS, umask) | (more_config)

/* From Ice Lake on, an extension of the umask selects the opcode and the outcome. */
#define CHA_IO_EVENT(opcode, outcome, extension) \
	CHA_EVENT(opcode, outcome, 0x04, (uint64_t)(extension) << 32)
#define CHA_CORE_EVENT(opcode, outcome, extension) \
	CHA_EVENT(opcode, outcome, 0x01, (uint64_t)(extension) << 32)

#define CHA_FROM_IO(code, extension) (SELECT(code, 0x04) | (uint64_t)(extension) << 32)

/* The members of the events for the latency of devices' reads, but for their configs. */
#define CHA_READ_OCCUPANCY                                                                 \
	.metric = &cpudb_cache_read_latency_occupancy, .group_id = CHA_GROUP_READ_LATENCY, \
	.rate_bits = CPUDB_OCCUPANCY_RATE_BITS
#define CHA_READ_INSERTS \
	.metric = &cpudb_cache_read_latency_inserts, .group_id = CHA_GROUP_READ_LATENCY
#define CHA_MEAN_CLOCK .metric = &cpudb_cha_clock, .probed_divisor = CPUDB_DIVISOR_BOXES

/* A struct cpudb_event that counts devices' requests by the socket that has the memory. */
#define CHA_NUMA_EVENT(name, group, extension)                                           \
	.metric = &cpudb_numa_##name, .config = CHA_FROM_IO(CHA_TOR_INSERTS, extension), \
	.group_id = CHA_GROUP_NUMA_##group, .scale = 64, .flags = PCMON_METRIC_APPROXIMATE

/* clang-format off */
#define CHA_EVENTS_FROM_ICX \
	{ CHA_IO_EVENT(CHA_PCIRDCUR, CHA_HIT, 0xc8f3fd) }, \
	{ CHA_IO_EVENT(CHA_PCIRDCUR, CHA_MISS, 0xc8f3fe) }, \
	{ CHA_IO_EVENT(CHA_ITOM, CHA_HIT, 0xcc43fd) }, \
	{ CHA_IO_EVENT(CHA_ITOM, CHA_MISS, 0xcc43fe) }, \
	{ CHA_IO_EVENT(CHA_ITOMCACHENEAR, CHA_HIT, 0xcd43fd) }, \
	{ CHA_IO_EVENT(CHA_ITOMCACHENEAR, CHA_MISS, 0xcd43fe) }, \
	{ CHA_IO_EVENT(CHA_RFO_UNSUMMED, CHA_HIT, 0xc803fd) }, \
	{ CHA_IO_EVENT(CHA_RFO_UNSUMMED, CHA_MISS, 0xc803fe) }, \
	{ CHA_CORE_EVENT(CHA_UCRDF, CHA_MISS, 0xc877de) }, \
	{ CHA_CORE_EVENT(CHA_WIL, CHA_MISS, 0xc87fde) }

#define CHA_LATENCY_AND_NUMA_FROM_ICX \
	{ CHA_READ_OCCUPANCY, .config = CHA_FROM_IO(CHA_TOR_OCCUPANCY, 0xc8f3ff) }, \
	{ CHA_READ_INSERTS, .config = CHA_FROM_IO(CHA_TOR_INSERTS, 0xc8f3ff) }, \
	{ CHA_NUMA_EVENT(read_local, READS, 0xc8f2ff) }, \
	{ CHA_NUMA_EVENT(read_remote, READS, 0xc8f37f) }, \
	{ CHA_NUMA_EVENT(write_local, WRITES, 0xcc42ff) }, \
	{ CHA_NUMA_EVENT(write_local, WRITES, 0xcd42ff) }, \
	{ CHA_NUMA_EVENT(write_remote, WRITES, 0xcc437f) }, \
	{ CHA_NUMA_EVENT(write_remote, WRITES, 0xcd437f) }

/*
 * The two events of an opcode on a CBo, which can count all requests or the misses, but not the
 * hits. The remaining arguments are further members of both events.
 */
#define CBO_EVENTS(opcode, more_config, ...) \
	{ CHA_EVENT(opcode, CHA_ALL, 0x01, more_config), __VA_ARGS__ }, \
	{ CHA_EVENT(opcode, CHA_MISS, 0x03, more_config), __VA_ARGS__ }
/* clang-format on */

extern const struct cpudb_constraint cpudb_cha_constraints_from_icx[];
extern const struct cpudb_term_rule cpudb_cbo_rules[];

#endif
