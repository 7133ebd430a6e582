/* SPDX-License-Identifier: GPL-2.0-only */
/* A package's energy, idle states and temperature: read-only MSRs, each a box of its own. */
#ifndef PCMON_POWER_H
#define PCMON_POWER_H

#include "hw/inventory.h"
#include "hw/access.h"

struct pcmon_msr_set {
	struct cpudb_box_probe set;
	u32 msr;
};

extern const struct pcmon_msr_set pcmon_package_energy, pcmon_pp0_energy, pcmon_pp1_energy;
extern const struct pcmon_msr_set pcmon_dram_energy, pcmon_dram_energy_unverified;
extern const struct pcmon_msr_set pcmon_dram_energy_fixed_unit; /* whatever the unit's MSR says */
extern const struct pcmon_msr_set pcmon_package_c2, pcmon_package_c3, pcmon_package_c6;
extern const struct pcmon_msr_set pcmon_package_c7, pcmon_package_c8, pcmon_package_c10;
extern const struct pcmon_msr_set pcmon_thermal_headroom;

#define PCMON_SERVER_POWER(dram)                                             \
	&pcmon_package_energy.set, &(dram).set, &pcmon_thermal_headroom.set, \
		&pcmon_package_c2.set, &pcmon_package_c6.set

#endif
