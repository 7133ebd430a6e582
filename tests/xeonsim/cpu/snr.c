// SPDX-License-Identifier: GPL-2.0-only
/* Snow Ridge: Ice Lake's boxes at other addresses. */
#include "cha.h"
#include "cpu/common.h"
#include "cpu/iio_events.h"
#include "cpu/mesh.h"
#include "cpu/ubox_pcu.h"
#include "machine.h"

#define STACKS 5
#define STACK_RUNS(first) SIM_RUNS({ (first), STACKS, 0x10 })

static const struct sim_box_type iio = { SIM_ICX_IIO, .runs = STACK_RUNS(0x1e00) };
static const struct sim_box_type iio_clock = { SIM_IIO_CLOCK, .runs = STACK_RUNS(0x1eac) };
static const struct sim_box_type iio_in = { SIM_IIO_IN, .runs = STACK_RUNS(0x1f00) };

static const struct sim_box_type irp = {
	SIM_SKX_IRP,
	.runs = STACK_RUNS(0x1ea0),
	.control_offset = 8,
};

static const struct sim_box_type *const box_types[] = {
	&iio,	       &iio_clock,    &iio_in,	    &sim_snr_m2pcie, &irp, &xeonsim_snr_cha,
	&sim_snr_ubox, &sim_snr_uclk, &sim_snr_pcu, &sim_snr_m2m,    NULL,
};

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info }, {} };

static const struct sim_uncore_function functions[] = {
	{ 0x09a2, SIM_EACH_STACK, PCI_DEVFN(0, 0), sim_fill_sad_control },
	{ 0x3460, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 0), sim_fill_node_ids },
	{}
};

static const struct sim_die dies[] = {
	{
		.name = "snr",
		.bus_ids = SIM_BUS_IDS(4, 0, 3, 2, 1), /* QAT, DMI, NIS, DLB, PCIe */
		.builtins = {
			[SIM_CHIPSET] = { 0x18b3, .slot = SIM_CHIPSET_SLOT, .part = 4 },
			[SIM_DMA_ENGINE] = { 0x0b00, .slot = 1, .part = 0 },
			[SIM_QAT] = { 0x18da, .slot = 1, .part = 4 },
			[SIM_DLB] = { 0x270b, .slot = 1, .part = 4 },
			[SIM_NIS] = { 0x18d1, .slot = 1, .part = 4 },
		},
	},
	{}
};

const struct sim_cpu_model sim_snr = {
	.model = 0x86,
	.stacks = STACKS,
	.cache_slices = 6,
	.box_types = box_types,
	.facts = facts,
	.root_ports = { .count = 4,
			.first_slot = 4,
			.first_part = 4,
			.first_id = 0x334a,
			.lanes = 4,
			.generation = 3 },
	.functions = functions,
	.dies = dies,
};
