// SPDX-License-Identifier: GPL-2.0-only
/* Snow Ridge. Its boxes are Ice Lake's, at other addresses. */

#include "hw/intel/cha.h"
#include "hw/intel/generations.h"
#include "hw/intel/iio.h"
#include "hw/intel/power.h"

static const struct pcmon_ubox ubox = {
	.device = 0x3460,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.buses_after = 1,
};

static const struct cpudb_on_die dmi_devices[] = {
	{ "DMA", BIT(0), .first_slot = 1, .last_slot = 1 },
	{ IIO_CHIPSET(4, 0x06) },
	{},
};

/* Each has a stack to itself, and is on its root bus or behind a bridge there. */
#define ACCELERATOR(title, id)                                                        \
	.on_die = (const struct cpudb_on_die[])                                       \
	{                                                                             \
		{ title, BIT(4), .device = (id) }, { title, BIT(4), .bridge = true }, \
		{                                                                     \
		}                                                                     \
	}

static const struct cpudb_port_map dmi = { .on_die = dmi_devices };
static const struct cpudb_port_map pcie = { .first_slot = 4, .ports = 4, .first_part = 4 };
static const struct cpudb_port_map dlb = { ACCELERATOR("DLB", 0x270b) };
static const struct cpudb_port_map nis = { ACCELERATOR("NIS", 0x18d1) };
static const struct cpudb_port_map qat = { ACCELERATOR("QAT", 0x18da) };

static const struct pcmon_iio_stack stacks[] = {
	{ 0, "DMI", 1, &dmi }, { 1, "PCIe", 4, &pcie }, { 2, "DLB", 3, &dlb },
	{ 3, "NIS", 2, &nis }, { 4, "QAT", 0, &qat },	{},
};

static const struct pcmon_iio_set iios = {
	.set = { &pcmon_icx_iio, pcmon_iio_probe_mesh2iio },
	.units = PCMON_RUNS({ 0x1e00, 0x10, 5 }),
	.ubox = &ubox,
	.stacks = stacks,
};

static const struct pcmon_cha_set chas = {
	.set = { &pcmon_icx_cha, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0x1c00, 0x10, 6 }),
	.try_all = true,
};

const struct cpudb_model pcmon_snr = { "Snow Ridge",
				       { &iios.set, &chas.set, &pcmon_package_energy.set,
					 &pcmon_thermal_headroom.set } };
