// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The list of all CPU models that pcmon knows. No other file has a model number. */

#include "families.h"
#include "models.h"

const struct cpudb_cpuid cpudb_cpuids[] = {
	/* Servers */
	{ .family = 6, .number = 0x2d, .model = &cpudb_sandy_bridge_ep },
	{ .family = 6, .number = 0x3e, .model = &cpudb_ivy_bridge_ep },
	{ .family = 6, .number = 0x3f, .model = &cpudb_haswell_ep },
	{ .family = 6, .number = 0x4f, .model = &cpudb_broadwell_ep },
	{ .family = 6, .number = 0x56, .model = &cpudb_broadwell_de },
	{ .family = 6, .number = 0x55, .model = &cpudb_early_skylake_sp },
	{ .family = 6, .number = 0x55, .first_stepping = 2, .model = &cpudb_skylake_sp },
	{ .family = 6, .number = 0x6a, .model = &cpudb_ice_lake_sp },
	{ .family = 6, .number = 0x6c, .model = &cpudb_ice_lake_d },
	{ .family = 6, .number = 0x86, .model = &cpudb_snow_ridge },
	{ .family = 6, .number = 0x8f, .model = &cpudb_sapphire_rapids },
	{ .family = 6, .number = 0xcf, .model = &cpudb_emerald_rapids },
	{ .family = 6, .number = 0xad, .model = &cpudb_granite_rapids },
	{ .family = 6, .number = 0xae, .model = &cpudb_granite_rapids_d },
	{ .family = 6, .number = 0xaf, .model = &cpudb_sierra_forest },
	{ .family = 6, .number = 0xb6, .model = &cpudb_grand_ridge },
	{ .family = 6, .number = 0xdd, .model = &cpudb_clearwater_forest },

	/* Desktop and mobile CPUs that the module supports */
	{ .family = 6, .number = 0x97, .model = &cpudb_alder_lake },
	{ .family = 6, .number = 0x9a, .model = &cpudb_alder_lake },
	{ .family = 6, .number = 0xb7, .model = &cpudb_alder_lake },
	{ .family = 6, .number = 0xba, .model = &cpudb_alder_lake },
	{ .family = 6, .number = 0xbf, .model = &cpudb_alder_lake },

	/* Desktop and mobile CPUs of which only the cores are described */
	{ .family = 6, .number = 0x2a, .model = &cpudb_sandy_bridge_client },
	{ .family = 6, .number = 0x3a, .model = &cpudb_sandy_bridge_client },
	{ .family = 6, .number = 0x3c, .model = &cpudb_haswell_client },
	{ .family = 6, .number = 0x45, .model = &cpudb_haswell_client },
	{ .family = 6, .number = 0x46, .model = &cpudb_haswell_client },
	{ .family = 6, .number = 0x3d, .model = &cpudb_broadwell_client },
	{ .family = 6, .number = 0x47, .model = &cpudb_broadwell_client },
	{ .family = 6, .number = 0x4e, .model = &cpudb_skylake_client },
	{ .family = 6, .number = 0x5e, .model = &cpudb_skylake_client },
	{ .family = 6, .number = 0x8e, .model = &cpudb_skylake_client },
	{ .family = 6, .number = 0x9e, .model = &cpudb_skylake_client },
	{ .family = 6, .number = 0xa5, .model = &cpudb_skylake_client },
	{ .family = 6, .number = 0xa6, .model = &cpudb_skylake_client },
	{ .family = 6, .number = 0x7d, .model = &cpudb_ice_lake_client },
	{ .family = 6, .number = 0x7e, .model = &cpudb_ice_lake_client },
	{ .family = 6, .number = 0x8c, .model = &cpudb_ice_lake_client },
	{ .family = 6, .number = 0x8d, .model = &cpudb_ice_lake_client },
	{ .family = 6, .number = 0xa7, .model = &cpudb_ice_lake_client },
	{ .family = 6, .number = 0xbe, .model = &cpudb_alder_lake_n },
	{ .family = 6, .number = 0xaa, .model = &cpudb_meteor_lake },
	{ .family = 6, .number = 0xac, .model = &cpudb_meteor_lake },
	{ .family = 6, .number = 0xb5, .model = &cpudb_meteor_lake },
	{ .family = 6, .number = 0xbd, .model = &cpudb_lunar_lake },
	{ .family = 6, .number = 0xc5, .model = &cpudb_lunar_lake },
	{ .family = 6, .number = 0xc6, .model = &cpudb_lunar_lake },
	{ .family = 6, .number = 0xcc, .model = &cpudb_lunar_lake },
	{},
};

const struct cpudb_model *cpudb_find_model(unsigned int family, unsigned int number,
					   unsigned int stepping)
{
	const struct cpudb_cpuid *id, *best = NULL;

	for (id = cpudb_cpuids; id->model; id++) {
		if (id->family != family || id->number != number || id->first_stepping > stepping)
			continue;
		if (!best || id->first_stepping > best->first_stepping)
			best = id;
	}
	return best ? best->model : NULL;
}
