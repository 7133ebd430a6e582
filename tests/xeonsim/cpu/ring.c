// SPDX-License-Identifier: GPL-2.0-only
/* Sandy Bridge-EP to Broadwell: one I/O hub a socket, which has no IIO counters. */
#include "cha.h"
#include "cpu/common.h"
#include "cpu/mesh.h"
#include "cpu/ring_boxes.h"
#include "cpu/ubox_pcu.h"
#include "machine.h"

#define UBOX_NODE_ID 0x40
#define UBOX_NODE_MAP 0x54 /* three bits a physical package */
#define CAPID4 0x94
#define CAPID4_LARGEST_DIE GENMASK(7, 6)
#define CAPID5 0x98
#define CAPID5_FEATURES GENMASK(31, 24)
#define SETS_A_SLICE 2048

static void fill_node_ids(struct sim_function *function, const struct sim_socket *socket,
			  unsigned int stack)
{
	const struct sim_socket *other;
	u32 map = 0;

	sim_for_each_socket(other)
		map |= other->node_id << 3 * other->id;
	sim_config_set(function, UBOX_NODE_ID, 4, socket->node_id);
	sim_config_set(function, UBOX_NODE_MAP, 4, map);
}

/* The slices in use are spread over the mask, although their MSRs are numbered without holes. */
static void fill_capabilities(struct sim_function *function, const struct sim_socket *socket,
			      unsigned int stack)
{
	unsigned int i, most = sim_machine.cpu_model->cache_slices;
	u32 slices = 0;

	for (i = 0; i < sim_machine.cache_slices; i++)
		slices |= BIT(most - 1 - i * most / sim_machine.cache_slices);
	sim_config_set(function, CAPID4, 4, CAPID4_LARGEST_DIE);
	sim_config_set(function, CAPID5, 4, CAPID5_FEATURES | slices);
}

static const struct sim_fact facts[] = { { 0xce, sim_read_platform_info }, {} };

#define FUNCTIONS(...) ((const struct sim_uncore_function[]){ __VA_ARGS__, {} })

#define GLOBAL_CONTROL(msr)                                                      \
	{                                                                        \
		.address = (msr), .freeze = BIT_ULL(31), .unfreeze = BIT_ULL(29) \
	}

/* The high byte of a PCI id names the CPU model. */
#define IO_HUB(ids)                                                \
	.stacks = 1, .sets_a_slice = SETS_A_SLICE, .facts = facts, \
	.root_ports = { .count = 3,                                \
			.first_slot = 1,                           \
			.first_id = (ids) | 0x02,                  \
			.lanes = 16,                               \
			.generation = 3 }

#define HSX_UNCORE(ids)                                                                      \
	IO_HUB(ids),                                                                         \
		.global_control = GLOBAL_CONTROL(0x700),                                     \
		.functions = FUNCTIONS(                                                      \
			{ (ids) | 0x1d, SIM_UNCORE_BUS_0, PCI_DEVFN(16, 0) },                \
			{ (ids) | 0x1e, SIM_UNCORE_BUS_0, PCI_DEVFN(16, 5), fill_node_ids }, \
			{ (ids) | 0x98, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 0) },                \
			{ (ids) | 0xc0, SIM_UNCORE_BUS_1, PCI_DEVFN(30, 3), fill_capabilities })

const struct sim_cpu_model sim_snb = {
	.model = 0x2d,
	.channels = &sim_snb_imc,
	.links = &sim_snb_qpi,
	IO_HUB(0x3c00),
	.cache_slices = 8,
	.box_types = SIM_BOX_TYPES(&xeonsim_snb_cbo, &sim_snb_ubox, &sim_snb_uclk, &sim_snb_pcu,
				   &sim_snb_ha, &sim_snb_r2pcie, &sim_snb_r3qpi),
	.functions = FUNCTIONS({ 0x3ce0, SIM_UNCORE_BUS_0, PCI_DEVFN(11, 0), fill_node_ids }),
};

const struct sim_cpu_model sim_ivb = {
	.model = 0x3e,
	.channels = &sim_ivb_imc,
	.links = &sim_ivb_qpi,
	IO_HUB(0x0e00),
	.cache_slices = 15,
	.box_types = SIM_BOX_TYPES(&xeonsim_ivb_cbo, &sim_ivb_ubox, &sim_snb_uclk, &sim_snb_pcu,
				   &sim_ivb_ha, &sim_ivb_irp, &sim_ivb_r2pcie, &sim_ivb_r3qpi),
	.global_control = GLOBAL_CONTROL(0xc00),
	.functions = FUNCTIONS({ 0x0e1e, SIM_UNCORE_BUS_0, PCI_DEVFN(11, 0), fill_node_ids }),
};

const struct sim_cpu_model sim_hsx = {
	.model = 0x3f,
	.channels = &sim_hsx_imc,
	.links = &sim_hsx_qpi,
	HSX_UNCORE(0x2f00),
	.cache_slices = 18,
	.box_types = SIM_BOX_TYPES(&xeonsim_hsx_cbo, &sim_hsx_ubox, &sim_hsx_uclk, &sim_hsx_pcu,
				   &sim_hsx_sbox, &sim_hsx_ha, &sim_hsx_irp, &sim_hsx_r2pcie,
				   &sim_hsx_r3qpi),
};

const struct sim_cpu_model sim_bdx = {
	.model = 0x4f,
	.channels = &sim_bdx_imc,
	.links = &sim_bdx_qpi,
	HSX_UNCORE(0x6f00),
	.cache_slices = 24,
	.box_types = SIM_BOX_TYPES(&xeonsim_hsx_cbo, &sim_bdx_ubox, &sim_hsx_uclk, &sim_bdx_pcu,
				   &sim_bdx_sbox, &sim_bdx_ha, &sim_bdx_irp, &sim_bdx_r2pcie,
				   &sim_bdx_r3qpi),
};

const struct sim_cpu_model sim_bdx_de = {
	.model = 0x56,
	.channels = &sim_bdx_de_imc,
	HSX_UNCORE(0x6f00),
	.cache_slices = 16,
	.box_types = SIM_BOX_TYPES(&xeonsim_hsx_cbo, &sim_bdx_ubox, &sim_hsx_uclk, &sim_bdx_pcu,
				   &sim_bdx_de_ha, &sim_bdx_irp, &sim_bdx_r2pcie),
};
