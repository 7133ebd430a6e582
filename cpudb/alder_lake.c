// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Alder Lake and Raptor Lake, which are desktop and mobile CPUs. pcmon counts memory and power. */

#include "cores.h"
#include "families.h"
#include "imc.h"
#include "power.h"

/* The offsets from MCHBAR of the first memory controller's two counters. */
#define READS 0xd858
#define WRITES 0xd8a0

/* The counters run free, so an event only names its counter. The configs just have to differ. */
static const struct cpudb_event imc_events[] = {
	{ .metric = &cpudb_memory_read, .config = 1, .counters = CPUDB_BIT(0), .scale = 64 },
	{ .metric = &cpudb_memory_write, .config = 2, .counters = CPUDB_BIT(1), .scale = 64 },
	{},
};

static const struct cpudb_box_type imc = {
	.name = "imc",
	.scope = PCMON_SCOPE_CHANNEL,
	.access = CPUDB_ACCESS_MMIO,
	.layout = { .counters = 2, .width = 64, .count_step = WRITES - READS },
	.rate_bits = USUAL_RATE_BITS,
	.events = imc_events,
};

static const struct cpudb_box_probe imc_probe = {
	.type = &imc,
	.method = CPUDB_PROBE_MCHBAR,
	.mchbar.first = READS,
	.mchbar.step = 0x10000,
	.mchbar.controllers = 2,
};

const struct cpudb_model cpudb_alder_lake = {
	.name = "Alder Lake or Raptor Lake",
	.core = {
		.cache_events = cpudb_alder_lake_cache,
		.efficient_cache_events = cpudb_alder_lake_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6 | CPUDB_CORE_C7,
	},
	.probes = {
		&imc_probe,
		&cpudb_package_energy,
		&cpudb_pp0_energy,
		&cpudb_pp1_energy,
		&cpudb_dram_energy,
		&cpudb_platform_energy,
		&cpudb_thermal_headroom,
		&cpudb_package_c2,
		&cpudb_package_c3,
		&cpudb_package_c6,
		&cpudb_package_c8,
		&cpudb_package_c10,
	},
};
