// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The events for where memory requests come from, and for how long misses take, on each CPU. */

#include "families.h"
#include "request_events.h"
#include "rows.h"

/* UNC_H_REQUESTS. On Sandy Bridge it does not tell the sockets apart. */
static const struct cpudb_home_requests at_home_agents = {
	.box_type = "ha",
	.all = SELECT(0x01, 0x0f),
	.local = SELECT(0x01, 0x05),
};

/* UNC_CHA_REQUESTS */
static const struct cpudb_home_requests at_slices = {
	.box_type = "cha",
	.all = SELECT(0x50, 0x0f),
	.local = SELECT(0x50, 0x05),
};

/* TOR_INSERTS and TOR_OCCUPANCY */
#define TOR_EVENTS(umask, extension)                                  \
	.inserts = SELECT(0x35, umask) | (uint64_t)(extension) << 32, \
	.occupancy = SELECT(0x36, umask) | (uint64_t)(extension) << 32

static const struct cpudb_read_misses haswell_misses = {
	.box_type = "cbo",
	TOR_EVENTS(0x03, 0),
	.filter = IN_FILTER1(0x182 << 20),
	.filter_mask = IN_FILTER1(CPUDB_BITS(31, 20)),
};

static const struct cpudb_read_misses skylake_misses = {
	.box_type = "cha",
	TOR_EVENTS(0x21, 0),
	.filter = IN_FILTER1(0x40433),
	.filter_mask = IN_FILTER1(CPUDB_BITS(31, 9) | 0x3b),
};

static const struct cpudb_read_misses ice_lake_misses = {
	.box_type = "cha",
	TOR_EVENTS(0x01, 0xc817fe),
};

static const struct cpudb_read_misses snow_ridge_misses = {
	.box_type = "cha",
	TOR_EVENTS(0x01, 0xc827fe),
};

#define HASWELL .home_requests = &at_home_agents, .read_misses = &haswell_misses
#define SKYLAKE .home_requests = &at_slices, .read_misses = &skylake_misses
#define ICE_LAKE .home_requests = &at_slices, .read_misses = &ice_lake_misses

static const struct cpudb_request_events models[] = {
	{ .model = &cpudb_ivy_bridge_ep, .home_requests = &at_home_agents },
	{ .model = &cpudb_haswell_ep, HASWELL },
	{ .model = &cpudb_broadwell_ep, HASWELL },
	{ .model = &cpudb_broadwell_de, HASWELL },
	{ .model = &cpudb_early_skylake_sp, SKYLAKE },
	{ .model = &cpudb_skylake_sp, SKYLAKE },
	{ .model = &cpudb_ice_lake_sp, ICE_LAKE },
	{ .model = &cpudb_ice_lake_d, ICE_LAKE },
	{ .model = &cpudb_snow_ridge, .read_misses = &snow_ridge_misses },
	{ .model = &cpudb_sapphire_rapids, ICE_LAKE },
	{ .model = &cpudb_emerald_rapids, .home_requests = &at_slices },
	{ .model = &cpudb_granite_rapids, .home_requests = &at_slices },
	{ .model = &cpudb_granite_rapids_d, .home_requests = &at_slices },
	{ .model = &cpudb_sierra_forest, .home_requests = &at_slices },
	{ .model = &cpudb_clearwater_forest, .home_requests = &at_slices },
	{ .model = &cpudb_grand_ridge, .home_requests = &at_slices },
	{},
};

const struct cpudb_request_events *cpudb_find_request_events(const struct cpudb_model *model)
{
	const struct cpudb_request_events *events = models;

	while (events->model && events->model != model)
		events++;
	return events;
}
