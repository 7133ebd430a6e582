/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* What the file of each CPU family defines: its models, and the box types that later ones reuse. */
#ifndef CPUDB_FAMILIES_H
#define CPUDB_FAMILIES_H

#include "cpudb.h"

/* sandy_bridge.c */
extern const struct cpudb_model cpudb_sandy_bridge_ep, cpudb_ivy_bridge_ep;

/* haswell.c */
extern const struct cpudb_model cpudb_haswell_ep, cpudb_broadwell_ep, cpudb_broadwell_de;

/* skylake.c */
extern const struct cpudb_model cpudb_early_skylake_sp, cpudb_skylake_sp;

/* ice_lake.c */
extern const struct cpudb_model cpudb_ice_lake_sp, cpudb_ice_lake_d;
extern const struct cpudb_box_type cpudb_ice_lake_iio, cpudb_ice_lake_cha;

/* snow_ridge.c */
extern const struct cpudb_model cpudb_snow_ridge;

/* sapphire_rapids.c */
extern const struct cpudb_model cpudb_sapphire_rapids, cpudb_emerald_rapids;
extern const struct cpudb_box_type cpudb_sapphire_rapids_cha;

/* granite_rapids.c */
extern const struct cpudb_model cpudb_granite_rapids, cpudb_granite_rapids_d, cpudb_sierra_forest;
extern const struct cpudb_model cpudb_clearwater_forest, cpudb_grand_ridge;

/* alder_lake.c */
extern const struct cpudb_model cpudb_alder_lake;

/* core_only.c */
extern const struct cpudb_model cpudb_sandy_bridge_client, cpudb_haswell_client;
extern const struct cpudb_model cpudb_broadwell_client, cpudb_skylake_client, cpudb_ice_lake_client;
extern const struct cpudb_model cpudb_alder_lake_n, cpudb_meteor_lake, cpudb_lunar_lake;

#endif
