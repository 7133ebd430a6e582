// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/*
 * The desktop and mobile CPUs of which only the cores are described. pcmctl's cpu view works on
 * them. They have no probes, so the module reports them as unknown.
 */

#include "cores.h"
#include "families.h"

const struct cpudb_model cpudb_sandy_bridge_client = {
	.name = "Sandy Bridge or Ivy Bridge",
	.core = {
		.cache_events = cpudb_sandy_bridge_cache,
		.highest_ipc = 4,
		.idle_states = ALL_IDLE_STATES,
	},
};

const struct cpudb_model cpudb_haswell_client = {
	.name = "Haswell",
	.core = {
		.cache_events = cpudb_haswell_cache,
		.highest_ipc = 4,
		.idle_states = ALL_IDLE_STATES,
	},
};

const struct cpudb_model cpudb_broadwell_client = {
	.name = "Broadwell",
	.core = {
		.cache_events = cpudb_broadwell_cache,
		.highest_ipc = 4,
		.idle_states = ALL_IDLE_STATES,
	},
};

const struct cpudb_model cpudb_skylake_client = {
	.name = "Skylake to Comet Lake",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 4,
		.idle_states = ALL_IDLE_STATES,
	},
};

const struct cpudb_model cpudb_ice_lake_client = {
	.name = "Ice Lake, Tiger Lake or Rocket Lake",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 5,
		.idle_states = CPUDB_CORE_C6 | CPUDB_CORE_C7,
	},
};

const struct cpudb_model cpudb_alder_lake_n = {
	.name = "Alder Lake-N",
	.core = {
		.cache_events = cpudb_alder_lake_cache,
		.efficient_cache_events = cpudb_alder_lake_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6 | CPUDB_CORE_C7,
	},
};

/* This includes the one Arrow Lake model that has Meteor Lake's cores. */
const struct cpudb_model cpudb_meteor_lake = {
	.name = "Meteor Lake",
	.core = {
		.cache_events = cpudb_alder_lake_cache,
		.efficient_cache_events = cpudb_crestmont_cache,
		.highest_ipc = 6,
		.idle_states = ALL_IDLE_STATES,
	},
};

const struct cpudb_model cpudb_lunar_lake = {
	.name = "Lunar Lake, Arrow Lake or Panther Lake",
	.core = {
		.cache_events = cpudb_alder_lake_cache,
		.efficient_cache_events = cpudb_crestmont_cache,
		.highest_ipc = 12,
		.idle_states = ALL_IDLE_STATES,
	},
};
