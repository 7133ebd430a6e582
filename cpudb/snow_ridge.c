// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/*
 * Snow Ridge. Its IIO boxes and cache slices are those of Ice Lake, at other addresses. Its memory
 * channels are not described, so pcmon does not count them.
 */

#include "cores.h"
#include "families.h"
#include "iio.h"
#include "irp.h"
#include "mesh.h"
#include "pcu.h"
#include "power.h"
#include "rows.h"
#include "ubox.h"

static const struct cpudb_ubox ubox = {
	.device = 0x3460,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.buses_after = 1,
};

/* The IIO stacks */

static const struct cpudb_on_die dmi_devices[] = {
	{ .name = "DMA", .parts = CPUDB_BIT(0), .first_slot = 1, .last_slot = 1 },
	{ .name = "chipset", .parts = CPUDB_BIT(4), .first_slot = 0x06 },
	{},
};

/* Each accelerator has a stack to itself, and is on its root bus or behind a bridge there. */
static const struct cpudb_on_die dlb_devices[] = {
	{ .name = "DLB", .parts = CPUDB_BIT(4), .device = 0x270b },
	{ .name = "DLB", .parts = CPUDB_BIT(4), .bridge = true },
	{},
};

static const struct cpudb_on_die nis_devices[] = {
	{ .name = "NIS", .parts = CPUDB_BIT(4), .device = 0x18d1 },
	{ .name = "NIS", .parts = CPUDB_BIT(4), .bridge = true },
	{},
};

static const struct cpudb_on_die qat_devices[] = {
	{ .name = "QAT", .parts = CPUDB_BIT(4), .device = 0x18da },
	{ .name = "QAT", .parts = CPUDB_BIT(4), .bridge = true },
	{},
};

static const struct cpudb_port_map dmi = { .on_die = dmi_devices };
static const struct cpudb_port_map pcie = { .first_slot = 4, .ports = 4, .first_part = 4 };
static const struct cpudb_port_map dlb = { .on_die = dlb_devices };
static const struct cpudb_port_map nis = { .on_die = nis_devices };
static const struct cpudb_port_map qat = { .on_die = qat_devices };

static const struct cpudb_iio_stack stacks[] = {
	{ .name = "DMI", .id = 0, .box = 1, .port_map = &dmi },
	{ .name = "PCIe", .id = 1, .box = 4, .port_map = &pcie },
	{ .name = "DLB", .id = 2, .box = 3, .port_map = &dlb },
	{ .name = "NIS", .id = 3, .box = 2, .port_map = &nis },
	{ .name = "QAT", .id = 4, .box = 0, .port_map = &qat },
	{},
};

static const struct cpudb_msr_range iio_msrs[] = {
	{ .first = 0x1e00, .step = 0x10, .count = 5 },
	{},
};

static const struct cpudb_msr_range to_host_msrs[] = {
	{ .first = 0x1f00, .step = 0x10, .count = 5 },
	{},
};

static const struct cpudb_free_running free_running = {
	.boxes = { [CPUDB_TO_HOST] = to_host_msrs },
	.part_step = 1,
	IIO_FREE_RUNNING_FROM_ICX,
};

static const struct cpudb_box_probe iio_probe = {
	.type = &cpudb_ice_lake_iio,
	.method = CPUDB_PROBE_IIO_MESH2IIO,
	.ubox = &ubox,
	.iio.boxes = iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks = stacks,
	.iio.usual_ports = &pcie,
	.iio.config_reads = cpudb_iio_config_reads_from_icx,
};

/* The stacks' ports to the mesh */

static const struct cpudb_box_type irp = {
	IRP_BOX,
	IRP_BEFORE_SPR,
	.layout = { IRP_LAYOUT, .counters = 2, .control = 8, .count = 1 },
	.events = cpudb_ice_lake_irp_events,
};

static const struct cpudb_msr_range irp_msrs[] = {
	{ .first = 0x1ea0, .step = 0x10, .count = 5 },
	{},
};

static const struct cpudb_box_probe irp_probe = {
	.type = &irp,
	.method = CPUDB_PROBE_IRP,
	.irp_boxes = irp_msrs,
};

/* The cache slices */

static const struct cpudb_msr_range cha_msrs[] = {
	{ .first = 0x1c00, .step = 0x10, .count = 6 },
	{},
};

static const struct cpudb_box_probe cha_probe = {
	.type = &cpudb_ice_lake_cha,
	.method = CPUDB_PROBE_CHA,
	.cha.boxes = cha_msrs,
	.cha.try_all = true,
};

/* The mesh's other boxes */

static const struct cpudb_pci_location m2m_functions[] = {
	{ .device = 0x344a, .slot = 12, .function = 0 },
	{},
};

static const struct cpudb_box_probe m2m_probe = {
	PCI_BOXES(cpudb_ice_lake_m2m, m2m_functions),
	.ubox = &ubox,
};

static const struct cpudb_msr_range m2pcie_msrs[] = {
	{ .first = 0x1e50, .step = 0x10, .count = 5 },
	{},
};

static const struct cpudb_box_probe m2pcie_probe = {
	.type = &cpudb_snow_ridge_m2pcie,
	.method = CPUDB_PROBE_MSR_BOXES,
	.msr_boxes = m2pcie_msrs,
};

/* The model */

const struct cpudb_model cpudb_snow_ridge = {
	.name = "Snow Ridge",
	.core = {
		.cache_events = cpudb_architectural_cache,
		.idle_states = ALL_IDLE_STATES,
	},
	.probes = {
		&iio_probe,
		&cha_probe,
		&cpudb_package_energy,
		&cpudb_thermal_headroom,
		&irp_probe,
		&m2m_probe,
		&m2pcie_probe,
		&cpudb_snow_ridge_ubox,
		&cpudb_snow_ridge_pcu,
	},
};
