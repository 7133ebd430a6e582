// SPDX-License-Identifier: GPL-2.0-only
/* Sapphire Rapids and Emerald Rapids. */
#include "cha.h"
#include "cpu/common.h"
#include "cpu/iio_events.h"
#include "cpu/mesh.h"
#include "cpu/ubox_pcu.h"
#include "hbm.h"
#include "machine.h"

#define STACKS 12
#define STACK_RUNS(first) SIM_RUNS({ (first), STACKS, 0x10 })
#define XCC 3
#define MCC 1
#define NONE SIM_UNWIRED

static const struct sim_box_type iio = {
	SIM_SPR_IIO,
	.runs = STACK_RUNS(0x3000),
	.events = sim_spr_iio_events,
	.constraints = sim_spr_iio_constraints,
};

static const struct sim_box_type iio_clock = { SIM_IIO_CLOCK, .runs = STACK_RUNS(0x340e) };
static const struct sim_box_type iio_in = { SIM_IIO_IN, .runs = STACK_RUNS(0x3800) };
static const struct sim_box_type iio_out = { SIM_IIO_OUT, .runs = STACK_RUNS(0x3808) };
static const struct sim_box_type irp = { SIM_SPR_IRP, .counters = 2, .runs = STACK_RUNS(0x3400) };

#define BOX_TYPES(m3upi)                                                                         \
	SIM_BOX_TYPES(&iio, &iio_clock, &iio_in, &iio_out, &irp, &xeonsim_spr_cha,               \
		      &sim_spr_m2pcie, &sim_spr_ubox, &sim_spr_uclk, &sim_spr_pcu, &sim_spr_mdf, \
		      &sim_spr_m2m, m3upi, &sim_spr_cxlcm, &sim_spr_cxldp, &sim_spr_hbm)

static const struct sim_listing listings[] = { { &iio, SIM_UNIT_IIO, sim_stack_is_listed },
					       { &xeonsim_spr_cha, SIM_UNIT_CHA },
					       { &irp, SIM_UNIT_IRP, sim_stack_is_listed },
					       { &sim_spr_m2pcie, SIM_UNIT_M2PCIE,
						 sim_stack_is_listed },
					       {} };

static const struct sim_discovery discovery = { .tables = 1, .listings = listings };

static u64 read_cache_slices(const struct sim_socket *socket)
{
	if (sim_machine.cpu_model == &sim_emr && sim_die()->type == XCC)
		return sim_read_no_cache_slices(socket);
	return sim_read_cache_slices(socket);
}

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info },
					 { 0x2ffe, read_cache_slices },
					 {} };

static void fill_capabilities(struct sim_function *function, const struct sim_socket *socket,
			      unsigned int stack)
{
	sim_fill_die_type(function);
	sim_fill_cache_slices(function, socket, stack);
}

static const struct sim_uncore_function functions[] = {
	{ 0x09a2, SIM_EACH_STACK, PCI_DEVFN(0, 0), sim_fill_sad_control },
	{ 0x3250, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 0), sim_fill_node_ids },
	{ 0x3251, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 1), sim_fill_memory_bars },
	{ 0x09a6, SIM_UNCORE_BUS_0, PCI_DEVFN(3, 0), sim_fill_bus_map },
	{ 0x3258, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 0) },
	{ 0x325b, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 3), fill_capabilities },
	{}
};

#define BUILTINS(qat_part, dlb_part)                                             \
	{                                                                        \
		[SIM_CHIPSET] = { 0x1ba2, .slot = SIM_CHIPSET_SLOT, .part = 7 }, \
		[SIM_DSA] = { 0x0b25, .slot = 1, .further_parts = 2 },           \
		[SIM_IAA] = { 0x0cfe, .slot = 2, .further_parts = 2 },           \
		[SIM_QAT] = { 0x4940, .bus = 1, .part = qat_part },              \
		[SIM_DLB] = { 0x2710, .bus = 3, .part = dlb_part },              \
	}

static const struct sim_die spr_dies[] = {
	{ "xcc", XCC, SIM_BUS_IDS(8, 0, 1, 9, 2, 10, 3, 4, 11, 5, NONE, NONE), BUILTINS(4, 5) },
	{ "mcc", MCC, SIM_BUS_IDS(0, 1, 2, 8, 4, 5, NONE, NONE, NONE, NONE, 3, NONE),
	  BUILTINS(5, 4) },
	{}
};

static const struct sim_die emr_dies[] = {
	{ "xcc", XCC, SIM_BUS_IDS(8, 1, 2, 3, 9, 10, 5, 0, 4, 11, NONE, NONE), BUILTINS(4, 5) },
	/* No known CPU has this wiring. It is invented, to make any other die's table wrong. */
	{ "mcc", MCC, SIM_BUS_IDS(5, 4, 1, 2, 8, 3, 0, NONE, NONE, NONE, NONE, NONE) },
	{}
};

/* A x4 port takes two parts, which leaves the Gen5 ports on the odd devices. */
#define SHARED                                                                               \
	.stacks = STACKS, .facts = facts, .functions = functions, .discovery = &discovery,   \
	.global_control = { .address = 0x2ff0, .freeze = BIT_ULL(0) },                       \
	.root_ports = {                                                                      \
		.count = 8, .first_slot = 1, .first_id = 0x352a, .lanes = 2, .generation = 5 \
	}

const struct sim_cpu_model sim_spr = { SHARED,
				       .model = 0x8f,
				       .box_types = BOX_TYPES(&sim_spr_m3upi),
				       .channels = &sim_spr_imc,
				       .controllers = &sim_spr_imc_free,
				       .links = &sim_spr_upi,
				       .cxl_requests = sim_spr_cxl_requests,
				       .cache_slices = 60,
				       .dies = spr_dies };
const struct sim_cpu_model sim_emr = { SHARED,
				       .model = 0xcf,
				       .box_types = BOX_TYPES(&sim_emr_m3upi),
				       .channels = &sim_spr_imc,
				       .controllers = &sim_spr_imc_free,
				       .links = &sim_emr_upi,
				       .cxl_requests = sim_emr_cxl_requests,
				       .cache_slices = 64,
				       .dies = emr_dies };
