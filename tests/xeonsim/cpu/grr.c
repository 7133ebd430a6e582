// SPDX-License-Identifier: GPL-2.0-only
/*
 * Grand Ridge: Granite Rapids' boxes on three stacks, which tell their ids as Snow Ridge's do.
 *
 * PCM knows the parts of the chipset, the DLB and the two ports that lead to the NIS and to QAT. No
 * source gives those of the DSA and of the PCIe ports. The model numbers these ports like the
 * other two.
 */
#include "block.h"
#include "cha.h"
#include "cpu/common.h"
#include "cpu/iio_events.h"
#include "cpu/mesh.h"
#include "cpu/ubox_pcu.h"
#include "machine.h"

#define STACKS 3

static const struct sim_box_type iio = { SIM_GNR_IIO(STACKS) };
static const struct sim_box_type iio_clock = { SIM_GNR_IIO_CLOCK(STACKS) };
static const struct sim_box_type iio_in = { SIM_GNR_IIO_IN(STACKS) };
static const struct sim_box_type iio_out = { SIM_GNR_IIO_OUT(STACKS) };
static const struct sim_box_type irp = { SIM_GNR_IRP(STACKS) };

static const struct sim_listing listings[] = { { &iio, SIM_UNIT_IIO, sim_stack_is_listed },
					       { &xeonsim_gnr_cha, SIM_UNIT_CHA },
					       { &irp, SIM_UNIT_IRP, sim_stack_is_listed },
					       {} };

static const struct sim_discovery discovery = { .tables = 1, .listings = listings };

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info },
					 { 0x3fed, sim_read_cache_slices },
					 {} };

/* No source gives it an MSM. The discovery table's device still needs a function 0. */
static const struct sim_uncore_function functions[] = {
	{ 0x09a2, SIM_EACH_STACK, PCI_DEVFN(0, 0), sim_fill_sad_control },
	{ SIM_NAMELESS_ID, SIM_UNCORE_BUS_0, PCI_DEVFN(3, 0) },
	{}
};

static const struct sim_die dies[] = {
	{
		.name = "grr",
		.bus_ids = SIM_BUS_IDS(2, 1, 0), /* NIS and QAT; DLB; chipset, DSA and PCIe */
		.builtins = {
			[SIM_CHIPSET] = { SIM_NAMELESS_ID, .slot = SIM_CHIPSET_SLOT, .part = 7 },
			[SIM_DSA] = { 0x0b25, .slot = 1, .part = 6 },
			[SIM_DLB] = { 0x2714, .bus = 1, .part = 0 },
		},
	},
	{}
};

const struct sim_cpu_model sim_grr = {
	.model = 0xb6,
	.stacks = STACKS,
	.cache_slices = 6,
	.box_types = SIM_BOX_TYPES(&iio, &iio_clock, &iio_in, &iio_out, &irp, &xeonsim_gnr_cha,
				   &sim_grr_ubox, &sim_grr_uclk, &sim_grr_pcu, &sim_grr_b2cmi),
	.channels = &sim_grr_imc,
	.global_control = SIM_GNR_GLOBAL_CONTROL,
	.facts = facts,
	.root_ports = { .count = 4,
			.first_slot = 4,
			.first_id = 0x5788,
			.lanes = 4,
			.generation = 4 },
	.functions = functions,
	.dies = dies,
	.discovery = &discovery,
};
