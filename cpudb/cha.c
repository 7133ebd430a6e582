// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The metrics of the cache slices, and the tables that the slices of several CPU families share. */

#include "cha.h"

#define REQUESTS(metric_name, metric_group, text)                                                  \
	.name = (metric_name), .group = (metric_group), .unit = "requests", .description = (text), \
	.scope = PCMON_SCOPE_SOCKET

/* An opcode has three metrics: all of its requests, those that hit, and those that miss. */
#define OUTCOMES(name, group, text)                                                \
	[CHA_ALL] = { REQUESTS(name, group, text) },                               \
	[CHA_HIT] = { REQUESTS(name "_hit", group, text ", and hits the cache") }, \
	[CHA_MISS] = { REQUESTS(name "_miss", group, text ", and misses the cache") }

/* pcmctl estimates bytes from the groups "ddio_read" and "ddio_write", at 64 bytes a request. */
const struct cpudb_metric cpudb_cha_metrics[][CHA_OUTCOMES] = {
	[CHA_PCIEPRD] = { OUTCOMES("pcieprd", "ddio_read",
				   "a device reads part of a line, uncached") },
	[CHA_PCIERDCUR] = { OUTCOMES("pcierdcur", "ddio_read", "a device reads a line") },
	[CHA_PCIENSRD] = { OUTCOMES("pciensrd", "ddio_read",
				    "a device reads a line without snooping") },
	[CHA_PCIEWILF] = { OUTCOMES("pciewilf", "ddio_write",
				    "a device writes a line without allocating it") },
	[CHA_PCIEITOM] = { OUTCOMES("pcieitom", "ddio_write",
				    "a device writes a line, allocating it") },
	[CHA_PCIENSWR] = { OUTCOMES("pcienswr", "ddio_write",
				    "a device writes part of a line without snooping") },
	[CHA_PCIENSWRF] = { OUTCOMES("pcienswrf", "ddio_write",
				     "a device writes a line without snooping") },
	[CHA_PCIRDCUR] = { OUTCOMES("pcirdcur", "ddio_read",
				    "a device reads a line, or part of one") },
	[CHA_ITOM] = { OUTCOMES("itom", "ddio_write", "a device writes a line") },
	[CHA_ITOMCACHENEAR] = { OUTCOMES("itomcachenear", "ddio_write",
					 "a device writes part of a line") },
	[CHA_RFO] = { OUTCOMES("rfo", "ddio_write", "a device writes part of a line") },
	[CHA_RFO_UNSUMMED] = { OUTCOMES("rfo", "ddio_other",
					"a device takes ownership of a line") },
	[CHA_CRD] = { OUTCOMES("crd", "ddio_other", "a device reads a line as code") },
	[CHA_DRD] = { OUTCOMES("drd", "ddio_other", "a device reads a line as data") },
	[CHA_PRD] = { OUTCOMES("prd", "ddio_other", "the CPU reads a device") },
	[CHA_UCRDF] = { OUTCOMES("ucrdf", "ddio_other",
				 "the CPU reads a device or uncached memory") },
	[CHA_WIL] = { OUTCOMES("wil", "ddio_other", "the CPU writes a device") },
	[CHA_WCIL] = { OUTCOMES("wcil", "ddio_other",
				"the CPU streams part of a line to a device or memory") },
	[CHA_WCILF] = { OUTCOMES("wcilf", "ddio_other",
				 "the CPU streams a line to a device or memory") },
};

const struct cpudb_metric cpudb_cache_read_latency_occupancy = {
	.name = "cache_read_latency_occupancy",
	.group = "latency",
	.unit = "entry-cycles",
	.description = "devices' reads in the cache's queues, summed over cha_clock's cycles",
	.scope = PCMON_SCOPE_SOCKET,
};

const struct cpudb_metric cpudb_cache_read_latency_inserts = {
	.name = "cache_read_latency_inserts",
	.group = "latency",
	.unit = "requests",
	.description = "devices' reads that entered the cache's queues",
	.scope = PCMON_SCOPE_SOCKET,
};

const struct cpudb_metric cpudb_cha_clock = {
	.name = "cha_clock",
	.group = "latency",
	.unit = "cycles",
	.description = "the mean clock of the cache's slices",
	.scope = PCMON_SCOPE_SOCKET,
};

const struct cpudb_metric cpudb_numa_read_local = {
	.name = "numa_read_local",
	.group = "numa",
	.unit = "B",
	.description = "the socket's devices read its own memory, at 64 bytes a request",
	.scope = PCMON_SCOPE_SOCKET,
};

const struct cpudb_metric cpudb_numa_read_remote = {
	.name = "numa_read_remote",
	.group = "numa",
	.unit = "B",
	.description = "the socket's devices read another socket's memory, at 64 bytes a request",
	.scope = PCMON_SCOPE_SOCKET,
};

const struct cpudb_metric cpudb_numa_write_local = {
	.name = "numa_write_local",
	.group = "numa",
	.unit = "B",
	.description = "the socket's devices write its own memory, at 64 bytes a request",
	.scope = PCMON_SCOPE_SOCKET,
};

const struct cpudb_metric cpudb_numa_write_remote = {
	.name = "numa_write_remote",
	.group = "numa",
	.unit = "B",
	.description = "the socket's devices write another socket's memory, at 64 bytes a request",
	.scope = PCMON_SCOPE_SOCKET,
};

/* Linux lacks these limits only on Snow Ridge. */
const struct cpudb_constraint cpudb_cha_constraints_from_icx[] = {
	{ CODE_ON_COUNTERS(CHA_INGRESS_OCCUPANCY, 0x1), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(CHA_TOR_OCCUPANCY, 0x1), .unknown_to_perf = true },
	{},
};

const struct cpudb_term_rule cpudb_cbo_rules[] = {
	{ .field = "tid", .config = CHA_USE_TID, .mask = CHA_USE_TID },
	{ REQUIRED_FOR("state", CHA_CACHE_LOOKUP, 0) },
	{ REQUIRED_FOR("nid", CHA_CACHE_LOOKUP, 0x40) },
	{ REQUIRED_FOR("opc", CHA_TOR_INSERTS, 0x01) },
	{ REQUIRED_FOR("nid", CHA_TOR_INSERTS, 0x40) },
	{ OPTIONAL_FOR("c6", CHA_TOR_INSERTS, 0x01) },
	{ OPTIONAL_FOR("nc", CHA_TOR_INSERTS, 0x01) },
	{ OPTIONAL_FOR("isoc", CHA_TOR_INSERTS, 0x01) },
	{ REQUIRED_FOR("opc", CHA_TOR_OCCUPANCY, 0x01) },
	{ REQUIRED_FOR("nid", CHA_TOR_OCCUPANCY, 0x40) },
	{ OPTIONAL_FOR("c6", CHA_TOR_OCCUPANCY, 0x01) },
	{ OPTIONAL_FOR("nc", CHA_TOR_OCCUPANCY, 0x01) },
	{ OPTIONAL_FOR("isoc", CHA_TOR_OCCUPANCY, 0x01) },
	{ REQUIRED_FOR("nid", 0x37, 0x40) },
	{ OPTIONAL_FOR("nid", 0x28, 0x40) },
	{ OPTIONAL_FOR("nid", 0x29, 0x40) },
	{ OPTIONAL_FOR("nid", 0x2a, 0x40) },
	{ OPTIONAL_FOR("nid", 0x32, 0x40) },
	{ OPTIONAL_FOR("nid", 0x33, 0x40) },
	{ OPTIONAL_FOR("nid", 0x33, 0x80) },
	{ OPTIONAL_FOR("link", 0x31, 0x10) },
	{ OPTIONAL_FOR("link", CHA_TOR_INSERTS, 0x01) },
	{},
};
