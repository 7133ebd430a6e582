// SPDX-License-Identifier: GPL-2.0-only
/* Desktop Alder Lake: no IIO stack, cache slice or link that the model knows. */
#include "cpu/common.h"
#include "machine.h"
#include "mmio.h"

#define MCHBAR 0x48
#define MCHBAR_ENABLE BIT(0)

static const struct sim_box_type *const box_types[] = { NULL };

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info }, {} };

/* It has no PCIe capability, whose place the MCHBAR takes. */
static void fill_host_bridge(struct sim_function *function, const struct sim_socket *socket,
			     unsigned int stack)
{
	sim_config_set(function, PCI_CLASS_DEVICE, 2, PCI_CLASS_BRIDGE_HOST);
	sim_config_set(function, PCI_STATUS, 2, 0);
	sim_config_set(function, PCI_CAPABILITY_LIST, 1, 0);
	sim_config_set(function, MCHBAR, 8, sim_mmio_base(socket) | MCHBAR_ENABLE);
}

static const struct sim_uncore_function functions[] = {
	{ 0x4660, SIM_UNCORE_BUS_0, PCI_DEVFN(0, 0), fill_host_bridge }, {}
};

const struct sim_cpu_model sim_adl = {
	.model = 0x97,
	.channels = &sim_adl_imc,
	.box_types = box_types,
	.global_control = { .address = 0x2ff0 }, /* Linux writes it; it freezes nothing here */
	.facts = facts,
	.functions = functions,
};
