// SPDX-License-Identifier: GPL-2.0-only
/* Desktop Alder Lake: no IIO stack, cache slice or link that the model knows. */
#include "cpu/common.h"
#include "machine.h"

static const struct sim_box_type *const box_types[] = { NULL };

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info }, {} };

static const struct sim_uncore_function functions[] = {
	{ 0x4660, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 0) },
	{}
};

const struct sim_generation sim_adl = {
	.model = 0x97,
	.box_types = box_types,
	.global_control = { .address = 0x2ff0 }, /* Linux writes it; it freezes nothing here */
	.facts = facts,
	.functions = functions,
};
