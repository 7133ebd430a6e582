// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The metrics of the IRP boxes, and their events on each CPU family. */

#include "irp.h"

static const struct cpudb_metric write_latency_occupancy = {
	.name = "write_latency_occupancy",
	.group = "latency",
	.unit = "entry-cycles",
	.description = "lines that devices are writing, summed over irp_clock's cycles",
	.scope = PCMON_SCOPE_STACK,
};

static const struct cpudb_metric write_latency_inserts = {
	.name = "write_latency_inserts",
	.group = "latency",
	.unit = "requests",
	.description = "lines that devices began to write",
	.scope = PCMON_SCOPE_STACK,
};

static const struct cpudb_metric irp_clock = {
	.name = "irp_clock",
	.group = "latency",
	.unit = "cycles",
	.description = "the clock of the stack's port to the mesh",
	.scope = PCMON_SCOPE_STACK,
};

#define OCCUPANCY                                                                        \
	.metric = &write_latency_occupancy, .config = SELECT(0x0f, 0x04), .group_id = 1, \
	.rate_bits = CPUDB_OCCUPANCY_RATE_BITS
#define INSERTS(code, umask) \
	.metric = &write_latency_inserts, .config = SELECT(code, umask), .group_id = 1
#define CLOCK .metric = &irp_clock, .config = IRP_CLOCK

/*
 * The inserts are the requests to own a whole line or part of one. "Understanding the Host Network"
 * (SIGCOMM 2024) measured Cascade Lake's write latency this way.
 */
const struct cpudb_event cpudb_skylake_irp_events[] = {
	{ OCCUPANCY },
	{ INSERTS(0x10, 0x18) },
	{ CLOCK },
	{},
};

/* From Ice Lake on, no source says that IRP n belongs to IIO box n. */
const struct cpudb_event cpudb_ice_lake_irp_events[] = {
	{ OCCUPANCY, .flags = PCMON_METRIC_UNVERIFIED },
	{ INSERTS(0x10, 0x18), .flags = PCMON_METRIC_UNVERIFIED },
	{ CLOCK },
	{},
};

/* Intel no longer lists event 0x10, so the writes on the fast path stand in for the inserts. */
const struct cpudb_event cpudb_irp_events_from_spr[] = {
	{ OCCUPANCY, .flags = PCMON_METRIC_UNVERIFIED },
	{ INSERTS(0x11, 0x08), .flags = PCMON_METRIC_UNVERIFIED },
	{ CLOCK },
	{},
};
