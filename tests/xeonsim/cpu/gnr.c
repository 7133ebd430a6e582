// SPDX-License-Identifier: GPL-2.0-only
/* Granite Rapids, Granite Rapids-D, Sierra Forest and Clearwater Forest. */
#include "cha.h"
#include "cpu/common.h"
#include "cpu/iio_events.h"
#include "cpu/mesh.h"
#include "cpu/ubox_pcu.h"
#include "machine.h"

#define STACKS 16
#define NONE SIM_UNWIRED

static const struct sim_box_type iio = { SIM_GNR_IIO(STACKS) };
static const struct sim_box_type iio_clock = { SIM_GNR_IIO_CLOCK(STACKS) };
static const struct sim_box_type iio_in = { SIM_GNR_IIO_IN(STACKS) };
static const struct sim_box_type iio_out = { SIM_GNR_IIO_OUT(STACKS) };
static const struct sim_box_type irp = { SIM_GNR_IRP(STACKS) };

#define BOX_TYPES(...)                                                                           \
	SIM_BOX_TYPES(&iio, &iio_clock, &iio_in, &iio_out, &irp, &xeonsim_gnr_cha, &sim_gnr_pcu, \
		      &sim_gnr_mdf, &sim_gnr_b2hot, __VA_ARGS__, &sim_gnr_b2cxl, &sim_gnr_cxlcm, \
		      &sim_gnr_cxldp)

static const struct sim_listing listings[] = { { &iio, SIM_UNIT_IIO, sim_stack_is_listed },
					       { &xeonsim_gnr_cha, SIM_UNIT_CHA },
					       { &irp, SIM_UNIT_IRP, sim_stack_is_listed },
					       {} };

static const struct sim_discovery discovery = { .tables = 3, .listings = listings };

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info },
					 { 0x3fed, sim_read_cache_slices },
					 {} };

static const struct sim_uncore_function functions[] = {
	{ 0x09a2, SIM_EACH_STACK, PCI_DEVFN(0, 0), sim_fill_sad_control },
	{ 0x09a6, SIM_UNCORE_BUS_0, PCI_DEVFN(3, 0), sim_fill_bus_map },
	{}
};

static const struct sim_die gnr_dies[] = {
	{
		.name = "gnr",
		/* CPU buses 26 and 29 each have two units, of which a machine uses one. */
		.bus_ids = SIM_BUS_IDS(0, 8, 1, 2, 3, 4, 12, 5, 28, 20, 26, 29, 26, 29, 16, NONE),
		.builtins = {
			[SIM_DSA] = { 0x0b25, .slot = 1, .part = 0 },
			[SIM_IAA] = { 0x0cfe, .slot = 2, .part = 0 },
			[SIM_QAT] = { 0x4944, .bus = 1, .part = 4 },
			[SIM_DLB] = { 0x2714, .bus = 3, .part = 5 },
		},
	},
	{}
};

/* No known CPU has this wiring. It is invented, to make Granite Rapids' table wrong. */
static const struct sim_die gnrd_dies[] = { { .name = "gnrd",
					      .bus_ids = SIM_BUS_IDS(8, 2, 3, 4, 5, 0, 1, NONE,
								     NONE, NONE, NONE, NONE, NONE,
								     NONE, NONE, NONE) },
					    {} };

/* This wiring is invented too. No unit has the CPU bus that it has on Sierra Forest. */
static const struct sim_die cwf_dies[] = { { .name = "cwf",
					     .bus_ids = SIM_BUS_IDS(5, 2, 3, 8, 0, 1, 28, 4, NONE,
								    NONE, NONE, NONE, NONE, NONE,
								    NONE, NONE) },
					   {} };

#define SHARED                                                                               \
	.stacks = STACKS, .cache_slices = 128, .facts = facts, .functions = functions,       \
	.discovery = &discovery, .further_buses_have_ids = true,                             \
	.global_control = SIM_GNR_GLOBAL_CONTROL,                                            \
	.root_ports = {                                                                      \
		.count = 8, .first_slot = 2, .first_id = 0x0db0, .lanes = 2, .generation = 5 \
	}

const struct sim_cpu_model sim_gnr = {
	SHARED,
	.model = 0xad,
	.box_types = BOX_TYPES(&sim_gnr_ubox, &sim_gnr_uclk, &sim_gnr_b2cmi, &sim_gnr_b2upi),
	.channels = &sim_gnr_imc,
	.links = &sim_gnr_upi,
	.dies = gnr_dies,
};

const struct sim_cpu_model sim_gnrd = {
	SHARED,
	.model = 0xae,
	.box_types = BOX_TYPES(&sim_gnr_ubox, &sim_gnr_uclk, &sim_gnrd_b2cmi),
	.channels = &sim_gnrd_imc,
	.dies = gnrd_dies,
};

#define FOREST                                                   \
	SHARED, .channels = &sim_srf_imc, .links = &sim_srf_upi, \
		.box_types =                                     \
			BOX_TYPES(&sim_srf_ubox, &sim_srf_uclk, &sim_srf_b2cmi, &sim_srf_b2upi)

const struct sim_cpu_model sim_srf = { FOREST, .model = 0xaf, .dies = gnr_dies };
const struct sim_cpu_model sim_cwf = { FOREST, .model = 0xdd, .dies = cwf_dies };
