/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The boxes that join the uncore's ring or mesh to the rest. They have only raw events.
 *
 *	ha	a home agent, in front of a memory controller, up to Broadwell
 *	m2m	the same from Skylake on. Intel calls it B2CMI from Granite Rapids on
 *	m2pcie	in front of a stack's IRP
 *	m3upi	in front of a UPI link. Intel calls it B2UPI from Granite Rapids on
 *	mdf	a bridge between two dies' meshes, from Sapphire Rapids on
 *	b2hot	in front of a stack, from Granite Rapids on
 *	b2cxl	in front of a CXL port, from Granite Rapids on
 */
#ifndef CPUDB_MESH_H
#define CPUDB_MESH_H

#include "cpudb.h"

extern const struct cpudb_box_type cpudb_sandy_bridge_ha, cpudb_ivy_bridge_ha, cpudb_haswell_ha;

extern const struct cpudb_box_type cpudb_skylake_m2m, cpudb_ice_lake_m2m;
extern const struct cpudb_box_type cpudb_sapphire_rapids_m2m, cpudb_granite_rapids_m2m;

extern const struct cpudb_box_type cpudb_skylake_m2pcie, cpudb_ice_lake_m2pcie;
extern const struct cpudb_box_type cpudb_snow_ridge_m2pcie, cpudb_sapphire_rapids_m2pcie;

extern const struct cpudb_box_type cpudb_skylake_m3upi, cpudb_ice_lake_m3upi;
extern const struct cpudb_box_type cpudb_sapphire_rapids_m3upi, cpudb_granite_rapids_m3upi;

extern const struct cpudb_box_type cpudb_sapphire_rapids_mdf, cpudb_granite_rapids_mdf;
extern const struct cpudb_box_type cpudb_granite_rapids_b2hot, cpudb_granite_rapids_b2cxl;

#endif
