/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* The power control unit (PCU) counts idle states and limits on frequency. It has only raw events. */
#ifndef CPUDB_PCU_H
#define CPUDB_PCU_H

#include "box_probe.h"

extern const struct cpudb_box_probe cpudb_sandy_bridge_pcu, cpudb_ivy_bridge_pcu;
extern const struct cpudb_box_probe cpudb_haswell_pcu; /* also from Skylake to Ice Lake */
extern const struct cpudb_box_probe cpudb_broadwell_pcu, cpudb_snow_ridge_pcu;

/* From Sapphire Rapids on, the discovery tables locate it. */
extern const struct cpudb_box_type cpudb_pcu_from_spr;

#endif
