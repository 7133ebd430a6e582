// SPDX-License-Identifier: GPL-2.0-only
/* Granite Rapids, Granite Rapids-D and Sierra Forest. */
#include "cha.h"
#include "cpu/common.h"
#include "cpu/iio_events.h"
#include "cpu/mesh.h"
#include "cpu/ubox_pcu.h"
#include "machine.h"

#define STACKS 16
#define STACK_RUNS(first, stride) SIM_RUNS({ (first), STACKS, (stride) })
#define GLOBAL_CONTROL 0x3fe0 /* the model's choice: only the discovery table tells it */
#define OTHER_GLOBAL_CONTROLS 0x3fc0
#define NONE SIM_UNWIRED

static const struct sim_box_type iio = {
	SIM_SPR_IIO,
	.runs = STACK_RUNS(0x2900, 0x10),
	.events = sim_gnr_iio_events,
	.constraints = sim_gnr_iio_constraints,
};

static const struct sim_box_type iio_clock = { SIM_IIO_CLOCK, .runs = STACK_RUNS(0x290e, 0x10) };
static const struct sim_box_type iio_in = { SIM_IIO_IN, .runs = STACK_RUNS(0x360e, 0x80),
					    .counter_stride = 0x10 };
static const struct sim_box_type iio_out = { SIM_IIO_OUT, .runs = STACK_RUNS(0x2e0e, 0x80),
					     .counter_stride = 0x10 };

/* Intel's event list gives it four counters, of which PCM uses two. */
static const struct sim_box_type irp = { SIM_SPR_IRP, .counters = 4,
					 .runs = STACK_RUNS(0x2a00, 0x10) };

#define BOX_TYPES(...)                                                                           \
	SIM_BOX_TYPES(&iio, &iio_clock, &iio_in, &iio_out, &irp, &xeonsim_gnr_cha, &sim_gnr_pcu, \
		      __VA_ARGS__, &sim_gnr_cxlcm, &sim_gnr_cxldp)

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

#define SHARED                                                                               \
	.stacks = STACKS, .cache_slices = 128, .facts = facts, .functions = functions,       \
	.discovery = &discovery, .further_buses_have_ids = true,                             \
	.global_control = { .address = GLOBAL_CONTROL,                                       \
			    .other_addresses = OTHER_GLOBAL_CONTROLS,                        \
			    .freeze = BIT_ULL(0) },                                          \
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

const struct sim_cpu_model sim_srf = {
	SHARED,
	.model = 0xaf,
	.box_types = BOX_TYPES(&sim_srf_ubox, &sim_srf_uclk, &sim_srf_b2cmi, &sim_srf_b2upi),
	.channels = &sim_srf_imc,
	.links = &sim_srf_upi,
	.dies = gnr_dies,
};
