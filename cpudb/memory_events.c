// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The memory controllers' events for ranks, partial writes and near memory, on each CPU. */

#include "families.h"
#include "memory_events.h"
#include "rows.h"

/* The event codes of rank 0. The other ranks follow. */
#define RANK_READS 0xb0
#define RANK_WRITES 0xb8

/* UNC_M_TAGCHK */
static const struct cpudb_tag_checks channel_tag_checks = {
	.box_type = "imc",
	.hits = SELECT(0xd3, 0x01),
	.clean_misses = SELECT(0xd3, 0x02),
	.dirty_misses = SELECT(0xd3, 0x04),
};

/* UNC_B2CMI_TAG_HIT and UNC_B2CMI_TAG_MISS */
static const struct cpudb_tag_checks bridge_tag_checks = {
	.box_type = "m2m",
	.hits = SELECT(0x1f, 0x0f),
	.clean_misses = SELECT(0x4b, 0x05),
	.dirty_misses = SELECT(0x4b, 0x0a),
};

#define WITH_RANKS(umask) .underfill_reads = SELECT(0x04, 0x02), .all_banks = (umask)
#define ICE_LAKE .underfill_reads = SELECT(0x04, 0x0c), .tag_checks = &channel_tag_checks

static const struct cpudb_memory_events models[] = {
	{ .model = &cpudb_sandy_bridge_ep, .underfill_reads = SELECT(0x04, 0x02) },
	{ .model = &cpudb_ivy_bridge_ep, WITH_RANKS(0xff) },
	{ .model = &cpudb_haswell_ep, WITH_RANKS(0x10) },
	{ .model = &cpudb_broadwell_ep, WITH_RANKS(0x10) },
	{ .model = &cpudb_broadwell_de, WITH_RANKS(0x10) },
	{ .model = &cpudb_early_skylake_sp, WITH_RANKS(0x10) },
	{
		.model = &cpudb_skylake_sp,
		WITH_RANKS(0x10),
		.tag_checks = &channel_tag_checks,
		.read_hits = SELECT(0x2c, 0x03),
		.controller_channels = 3,
	},
	{ .model = &cpudb_ice_lake_sp, ICE_LAKE },
	{ .model = &cpudb_ice_lake_d, ICE_LAKE },
	{ .model = &cpudb_snow_ridge, ICE_LAKE },
	{ .model = &cpudb_sapphire_rapids, .underfill_reads = SELECT(0x05, 0xcc) },
	{ .model = &cpudb_emerald_rapids, .underfill_reads = SELECT(0x05, 0xcc) },
	{ .model = &cpudb_granite_rapids, .tag_checks = &bridge_tag_checks },
	{ .model = &cpudb_granite_rapids_d, .tag_checks = &bridge_tag_checks },
	{ .model = &cpudb_sierra_forest, .tag_checks = &bridge_tag_checks },
	{ .model = &cpudb_clearwater_forest, .tag_checks = &bridge_tag_checks },
	{},
};

const struct cpudb_memory_events *cpudb_find_memory_events(const struct cpudb_model *model)
{
	const struct cpudb_memory_events *events = models;

	while (events->model && events->model != model)
		events++;
	return events;
}

uint64_t cpudb_rank_event(const struct cpudb_memory_events *events, unsigned int rank, bool writes)
{
	return SELECT((writes ? RANK_WRITES : RANK_READS) + rank, events->all_banks);
}
