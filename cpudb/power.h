/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * A package's energy, idle states and temperature. Each of these is a read-only MSR, which pcmon
 * treats as a box with one counter. A model lists those that it has among its probes.
 */
#ifndef CPUDB_POWER_H
#define CPUDB_POWER_H

#include "box_probe.h"

extern const struct cpudb_box_probe cpudb_package_energy, cpudb_pp0_energy, cpudb_pp1_energy;

/*
 * A model takes one of these three. The first counts in the unit that the CPU states. The second
 * does too, on CPUs for which that is a guess. The third has a fixed unit, whatever the CPU states.
 */
extern const struct cpudb_box_probe cpudb_dram_energy;
extern const struct cpudb_box_probe cpudb_dram_energy_unverified;
extern const struct cpudb_box_probe cpudb_dram_energy_fixed_unit;

/* The platform's energy has the same three cases. In the third, a count is a joule. */
extern const struct cpudb_box_probe cpudb_platform_energy;
extern const struct cpudb_box_probe cpudb_platform_energy_unverified;
extern const struct cpudb_box_probe cpudb_platform_energy_in_joules;

extern const struct cpudb_box_probe cpudb_package_c2, cpudb_package_c3, cpudb_package_c6;
extern const struct cpudb_box_probe cpudb_package_c7, cpudb_package_c8, cpudb_package_c10;
extern const struct cpudb_box_probe cpudb_thermal_headroom;

/* The probes that all servers but Snow Ridge and Grand Ridge have, with one of the three for DRAM. */
#define SERVER_POWER(dram_energy)                                                          \
	&cpudb_package_energy, &(dram_energy), &cpudb_thermal_headroom, &cpudb_package_c2, \
		&cpudb_package_c6

#endif
