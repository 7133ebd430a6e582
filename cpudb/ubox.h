/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * A socket's UBOX handles interrupts and accesses to the CPU's own registers. It has two counters,
 * and a fixed one for the uncore's clock. A model lists its UBOX among its probes.
 */
#ifndef CPUDB_UBOX_H
#define CPUDB_UBOX_H

#include "box_probe.h"

/* Linux offers no fixed counter from Sapphire Rapids on, so there the cache slices count this. */
extern const struct cpudb_metric cpudb_uncore_clock;

extern const struct cpudb_box_probe cpudb_sandy_bridge_ubox, cpudb_ivy_bridge_ubox;
extern const struct cpudb_box_probe cpudb_haswell_ubox, cpudb_snow_ridge_ubox;
extern const struct cpudb_box_probe cpudb_broadwell_ubox; /* up to Ice Lake */
extern const struct cpudb_box_probe cpudb_sapphire_rapids_ubox, cpudb_granite_rapids_ubox;
extern const struct cpudb_box_probe cpudb_sierra_forest_ubox, cpudb_grand_ridge_ubox;

#endif
