/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * Each CXL port has two boxes: the CXLCM of its link layer, and the CXLDP of its data path. They
 * count CXL.mem and CXL.cache. CXL.io is PCIe, which the IIO boxes count.
 */
#ifndef CPUDB_CXL_H
#define CPUDB_CXL_H

#include "cpudb.h"

extern const struct cpudb_box_type cpudb_sapphire_rapids_cxlcm, cpudb_emerald_rapids_cxlcm;
extern const struct cpudb_box_type cpudb_sapphire_rapids_cxldp;
extern const struct cpudb_box_type cpudb_granite_rapids_cxlcm, cpudb_granite_rapids_cxldp;

#endif
