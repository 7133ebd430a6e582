// SPDX-License-Identifier: GPL-2.0-only
/* The CBo of Sandy Bridge-EP to Broadwell. The opcode is in a filter that its counters share. */
#include <linux/bitfield.h>

#include "cha.h"
#include "cpu/common.h"
#include "machine.h"

#define UMASK_OPCODE BIT_ULL(8)
#define UMASK_MISS BIT_ULL(9)
#define UMASK_ALL BIT_ULL(11)
#define UMASK_LOCAL BIT_ULL(13)
#define UMASK_NODE BIT_ULL(14)
#define UMASK_REMOTE BIT_ULL(15)
#define TID_ENABLE BIT_ULL(19)

#define SNB_TID GENMASK_ULL(4, 0)
#define SNB_NODES GENMASK_ULL(17, 10)
#define SNB_OPCODE GENMASK_ULL(31, 23)
#define HSX_TID GENMASK_ULL(5, 0)

/* Filter 1, from Ivy Bridge on. */
#define NODES GENMASK_ULL(15, 0)
#define OPCODE GENMASK_ULL(28, 20)
#define C6 BIT_ULL(29)
#define NONCOHERENT BIT_ULL(30)
#define ISOCHRONOUS BIT_ULL(31)
#define FILTER_1_BITS (NODES | GENMASK_ULL(31, 20))

#define CORE_OPCODES(mmio_is_noncoherent)                                                   \
	[SIM_CORE_RFO] = { 0x180 }, [SIM_CORE_CRD] = { 0x181 }, [SIM_CORE_DRD] = { 0x182 }, \
	[SIM_CORE_ITOM] = { 0x1c8 }, [SIM_PRD] = { 0x187, mmio_is_noncoherent },            \
	[SIM_WIL] = { 0x18f, mmio_is_noncoherent }

#define PCIE_OPCODES                                                                         \
	[SIM_PCIEWILF] = { 0x194 }, [SIM_PCIEPRD] = { 0x195 }, [SIM_PCIEITOM] = { 0x19c },   \
	[SIM_PCIERDCUR] = { 0x19e }, [SIM_PCIENSRD] = { 0x1e4 }, [SIM_PCIENSWR] = { 0x1e5 }, \
	[SIM_PCIENSWRF] = { 0x1e6 }

static const struct sim_opcode snb_opcodes[SIM_CACHE_REQUESTS] = {
	PCIE_OPCODES,
	CORE_OPCODES(false),
};

static const struct sim_opcode ivb_opcodes[SIM_CACHE_REQUESTS] = {
	PCIE_OPCODES,
	CORE_OPCODES(true),
};

/* Devices share most opcodes with the cores. Only the thread id tells them apart. */
static const struct sim_opcode hsx_opcodes[SIM_CACHE_REQUESTS] = {
	[SIM_PCIRDCUR] = { 0x19e }, [SIM_ITOM] = { 0x1c8 }, [SIM_RFO] = { 0x180 },
	[SIM_CRD] = { 0x181 },	    [SIM_DRD] = { 0x182 },  CORE_OPCODES(true),
};

static struct sim_selection select_by_umask(const struct sim_box *box, u64 control, u16 opcode,
					    u32 nodes)
{
	u32 own_node = BIT(box->socket->node_id);

	if (!(control & UMASK_NODE))
		nodes = U32_MAX;
	return (struct sim_selection){
		.sources = control & (UMASK_OPCODE | UMASK_ALL) ?
				   BIT(SIM_FROM_DEVICE) | BIT(SIM_FROM_CORE) :
				   0,
		.outcomes = BIT(SIM_MISS) | (control & UMASK_MISS ? 0 : BIT(SIM_HIT)),
		.memory = true,
		.mmio = true,
		.local = !(control & UMASK_REMOTE) && nodes & own_node,
		.remote = !(control & UMASK_LOCAL) && nodes & ~own_node,
		.any_opcode = !(control & UMASK_OPCODE),
		.opcodes = { opcode },
	};
}

static struct sim_selection snb_select(const struct sim_box *box, u64 control)
{
	return select_by_umask(box, control, FIELD_GET(SNB_OPCODE, box->filters[0]),
			       FIELD_GET(SNB_NODES, box->filters[0]));
}

static struct sim_selection ivb_select(const struct sim_box *box, u64 control)
{
	u64 filter = box->filters[1];
	u16 opcode = filter & (C6 | ISOCHRONOUS) ? 0 : FIELD_GET(OPCODE, filter);
	struct sim_selection selection =
		select_by_umask(box, control, opcode, FIELD_GET(NODES, filter));

	selection.noncoherent = filter & NONCOHERENT;
	return selection;
}

#define RING_CHA(write, read)                                                        \
	.inbound_write = (write), .inbound_read = (read), .outbound_write = SIM_WIL, \
	.outbound_read = SIM_PRD, .tid_enable = TID_ENABLE

static const struct sim_cha snb_cha = {
	RING_CHA(SIM_PCIEITOM, SIM_PCIERDCUR),
	.opcodes = snb_opcodes,
	.tid_mask = SNB_TID,
	.select = snb_select,
};

static const struct sim_cha ivb_cha = {
	RING_CHA(SIM_PCIEITOM, SIM_PCIERDCUR),
	.opcodes = ivb_opcodes,
	.tid_mask = SNB_TID,
	.select = ivb_select,
};

static const struct sim_cha hsx_cha = {
	RING_CHA(SIM_ITOM, SIM_PCIRDCUR),
	.opcodes = hsx_opcodes,
	.tid_mask = HSX_TID,
	.device_tid = 0x3e,
	.select = ivb_select,
};

static const struct sim_control_layout control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(31, 24),
	.other = TID_ENABLE,
};

static const struct sim_constraint snb_constraints[] = {
	{ 0x11, 0x1 }, { 0x34, 0x3 }, { SIM_TOR_INSERTS, 0x3 }, { SIM_TOR_OCCUPANCY, 0x1 }, {}
};

#define CBO                                                                               \
	SIM_CHA_BOX, .name = "cbo", .box_control = &sim_box_control, .control = &control, \
		     .events = SIM_CHA_EVENTS(0x00), SIM_UNCORE_CLOCK

#define SNB_REGISTERS(most)                                                             \
	.runs = SIM_RUNS({ 0xd04, (most), 0x20 }), .width = 44, .control_offset = 0x0c, \
	.filter_offset = 0x10, .counter_offset = 0x12, .constraints = snb_constraints

const struct sim_box_type xeonsim_snb_cbo = {
	CBO,
	SNB_REGISTERS(8),
	.filters = 1,
	.filter_bits = { SNB_TID | GENMASK_ULL(31, 10) },
	.cha = &snb_cha,
};

const struct sim_box_type xeonsim_ivb_cbo = {
	CBO,
	SNB_REGISTERS(15),
	.filters = 2,
	.filter_gap = 5,
	.filter_bits = { GENMASK_ULL(8, 0) | GENMASK_ULL(22, 17), FILTER_1_BITS },
	.cha = &ivb_cha,
};

/* Broadwell's too. */
const struct sim_box_type xeonsim_hsx_cbo = {
	CBO,
	.runs = SIM_RUNS({ 0xe00, 24, 0x10 }),
	.width = 48,
	.control_offset = 1,
	.filter_offset = 5,
	.counter_offset = 8,
	.constraints = sim_cha_constraints,
	.filters = 2,
	.filter_bits = { GENMASK_ULL(9, 0) | GENMASK_ULL(23, 17), FILTER_1_BITS },
	.cha = &hsx_cha,
};
