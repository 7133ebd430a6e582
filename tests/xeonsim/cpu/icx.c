// SPDX-License-Identifier: GPL-2.0-only
/* Ice Lake-SP and Ice Lake-D. */
#include "cha.h"
#include "cpu/common.h"
#include "cpu/iio_events.h"
#include "cpu/mesh.h"
#include "cpu/ubox_pcu.h"
#include "machine.h"

#define STACKS 6

/* The stacks' boxes lie in two MSR ranges of three boxes each. */
#define STACK_RUNS(first) SIM_RUNS({ (first), 3, 0x20 }, { (first) + 0x90, 3, 0x20 })

static const struct sim_box_type iio = { SIM_ICX_IIO, .runs = STACK_RUNS(0xa50) };
static const struct sim_box_type iio_clock = { SIM_IIO_CLOCK, .runs = STACK_RUNS(0xa55) };

static const struct sim_box_type iio_in = {
	SIM_IIO_IN,
	.runs = SIM_RUNS({ 0xaa0, 3, 0x10 }, { 0xb30, 3, 0x10 }),
};

static const struct sim_box_type irp = {
	SIM_SKX_IRP,
	.runs = STACK_RUNS(0xa4a),
	.control_offset = 3,
};

#define BOX_TYPES(m2m)                                                                    \
	SIM_BOX_TYPES(&iio, &iio_clock, &iio_in, &irp, &sim_icx_m2pcie, &xeonsim_icx_cha, \
		      &sim_bdx_ubox, &sim_hsx_uclk, &sim_skx_pcu, &sim_icx_m3upi, m2m)

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info },
					 { 0x702, sim_read_cache_slices },
					 {} };

static const struct sim_uncore_function functions[] = {
	{ 0x09a2, SIM_EACH_STACK, PCI_DEVFN(0, 0), sim_fill_sad_control },
	{ 0x3450, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 0), sim_fill_node_ids },
	{ 0x3451, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 1), sim_fill_memory_bars },
	{ 0x3458, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 0) },
	{ 0x345b, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 3), sim_fill_cache_slices },
	{}
};

#define BUILTINS                                                                 \
	{                                                                        \
		[SIM_CHIPSET] = { 0xa182, .slot = SIM_CHIPSET_SLOT, .part = 0 }, \
		[SIM_DMA_ENGINE] = { 0x0b00, .slot = 1, .part = 3 },             \
	}

/* By PMON id: PCIe0, PCIe1, MCP, PCIe2, PCIe3, DMI. */
static const struct sim_die icx_dies[] = {
	{ .name = "icx", .bus_ids = SIM_BUS_IDS(1, 2, 3, 4, 5, 0), .builtins = BUILTINS }, {}
};

/* By PMON id: MCP, PCIe0, DMI, PCIe2, PCIe3, PCIe1. */
static const struct sim_die icxd_dies[] = {
	{ .name = "icxd", .bus_ids = SIM_BUS_IDS(3, 2, 0, 4, 5, 1), .builtins = BUILTINS }, {}
};

#define SHARED                                                                               \
	.stacks = STACKS, .cache_slices = 40, .global_control = SIM_GLOBAL_CONTROL,          \
	.facts = facts, .functions = functions,                                              \
	.root_ports = {                                                                      \
		.count = 4, .first_slot = 2, .first_id = 0x347a, .lanes = 4, .generation = 4 \
	}

const struct sim_cpu_model sim_icx = { SHARED,
				       .model = 0x6a,
				       .box_types = BOX_TYPES(&sim_icx_m2m),
				       .channels = &sim_icx_imc,
				       .controllers = &sim_icx_imc_free,
				       .links = &sim_icx_upi,
				       .dies = icx_dies };
const struct sim_cpu_model sim_icxd = { SHARED,
					.model = 0x6c,
					.box_types = BOX_TYPES(&sim_icxd_m2m),
					.channels = &sim_icxd_imc,
					.controllers = &sim_icxd_imc_free,
					.links = &sim_icx_upi,
					.dies = icxd_dies };
