// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Which core events give the cache figures of pcmctl's cpu view, on each kind of core. */

#include "cores.h"
#include "rows.h"

/* Every Intel core has these two events. The L3 hits are the references less the misses. */
#define LLC_MISSES SELECT(0x2e, 0x41)
#define LLC_REFERENCES SELECT(0x2e, 0x4f)

/* Retired loads. The umask says which cache they hit or missed. */
#define LOADS(umask) SELECT(0xd1, umask)

/* These latencies, in cycles, are guesses. They are Intel PCM's, so that the figures compare. */
#define L3_LATENCY 35
#define SNOOPED_L3_LATENCY 74

const struct cpudb_cache_event cpudb_architectural_cache[CPUDB_CACHE_EVENTS] = {
	{ .config = LLC_MISSES, .l3_misses = 1, .l3_hits = -1 },
	{ .config = LLC_REFERENCES, .l3_hits = 1 },
};

/* Up to Haswell the events for retired loads also count on the sibling thread, so none is used. */
const struct cpudb_cache_event cpudb_sandy_bridge_cache[CPUDB_CACHE_EVENTS] = {
	{ .config = LLC_MISSES, .l3_misses = 1, .l3_hits = -1 },
	{ .config = LLC_REFERENCES, .l3_hits = 1, .l2_misses = 1 },
};

/* Event 0x24 counts requests to L2: first those that miss, then all of them. */
const struct cpudb_cache_event cpudb_haswell_cache[CPUDB_CACHE_EVENTS] = {
	{ .config = LLC_MISSES, .l3_misses = 1, .l3_hits = -1 },
	{ .config = LLC_REFERENCES, .l3_hits = 1, .l2_misses = 1 },
	{ .config = SELECT(0x24, 0x3f), .l2_hits = -1 },
	{ .config = SELECT(0x24, 0xff), .l2_hits = 1, .l2_lookups = 1 },
};

/* Event 0xd2 counts L3 hits: first those that need no snoop, then those that need one. */
const struct cpudb_cache_event cpudb_broadwell_cache[CPUDB_CACHE_EVENTS] = {
	{ .config = LLC_MISSES, .l3_misses = 1, .l2_misses = 1, .l2_lookups = 1 },
	{ .config = SELECT(0xd2, 0x08),
	  .l3_hits = 1,
	  .l2_misses = 1,
	  .l2_lookups = 1,
	  .l2_stall_cycles = L3_LATENCY },
	{ .config = SELECT(0xd2, 0x07),
	  .l3_hits = 1,
	  .l2_misses = 1,
	  .l2_lookups = 1,
	  .l2_stall_cycles = SNOOPED_L3_LATENCY },
	{ .config = LOADS(0x02), .l2_hits = 1, .l2_lookups = 1 },
};

const struct cpudb_cache_event cpudb_skylake_cache[CPUDB_CACHE_EVENTS] = {
	{ .config = LOADS(0x20), .l3_misses = 1 },
	{ .config = LOADS(0x04), .l3_hits = 1 },
	{ .config = LOADS(0x10), .l2_misses = 1, .l2_lookups = 1 },
	{ .config = LOADS(0x02), .l2_hits = 1, .l2_lookups = 1 },
};

const struct cpudb_cache_event cpudb_alder_lake_cache[CPUDB_CACHE_EVENTS] = {
	{ .config = LLC_MISSES, .l3_misses = 1, .l3_hits = -1 },
	{ .config = LLC_REFERENCES, .l3_hits = 1 },
	{ .config = LOADS(0x10), .l2_misses = 1, .l2_lookups = 1 },
	{ .config = LOADS(0x02), .l2_hits = 1, .l2_lookups = 1 },
};

/* Crestmont is the core of Sierra Forest, and the efficient core of Meteor Lake. */
const struct cpudb_cache_event cpudb_crestmont_cache[CPUDB_CACHE_EVENTS] = {
	{ .config = LLC_MISSES, .l3_misses = 1, .l3_hits = -1 },
	{ .config = LLC_REFERENCES, .l3_hits = 1 },
	{ .config = LOADS(0x80), .l2_misses = 1, .l2_lookups = 1 },
	{ .config = LOADS(0x02), .l2_hits = 1, .l2_lookups = 1 },
};
