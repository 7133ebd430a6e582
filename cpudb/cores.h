/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* The cache events of each kind of core, which the models in the family files choose from. */
#ifndef CPUDB_CORES_H
#define CPUDB_CORES_H

#include "cpudb.h"

#define ALL_IDLE_STATES (CPUDB_CORE_C3 | CPUDB_CORE_C6 | CPUDB_CORE_C7)

extern const struct cpudb_cache_event cpudb_architectural_cache[CPUDB_CACHE_EVENTS];
extern const struct cpudb_cache_event cpudb_sandy_bridge_cache[CPUDB_CACHE_EVENTS];
extern const struct cpudb_cache_event cpudb_haswell_cache[CPUDB_CACHE_EVENTS];
extern const struct cpudb_cache_event cpudb_broadwell_cache[CPUDB_CACHE_EVENTS];
extern const struct cpudb_cache_event cpudb_skylake_cache[CPUDB_CACHE_EVENTS];
extern const struct cpudb_cache_event cpudb_alder_lake_cache[CPUDB_CACHE_EVENTS];
extern const struct cpudb_cache_event cpudb_crestmont_cache[CPUDB_CACHE_EVENTS];

#endif
