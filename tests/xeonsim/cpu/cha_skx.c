// SPDX-License-Identifier: GPL-2.0-only
/* Skylake's CHA. The umask picks sources and outcomes, and filter 1 the opcodes and targets. */
#include <linux/bitfield.h>

#include "cha.h"
#include "cpu/common.h"

#define UMASK_CORES BIT_ULL(8)
#define UMASK_IO BIT_ULL(10)
#define UMASK_HIT BIT_ULL(12)
#define UMASK_MISS BIT_ULL(13)
#define TID_ENABLE BIT_ULL(19)

/* Filter 1. */
#define REMOTE BIT_ULL(0)
#define LOCAL BIT_ULL(1)
#define ALL_OPCODES BIT_ULL(3)
#define NEAR_OR_NOT GENMASK_ULL(5, 4)
#define OPCODE_A GENMASK_ULL(18, 9)
#define OPCODE_B GENMASK_ULL(28, 19)
#define C6 BIT_ULL(29)
#define NONCOHERENT BIT_ULL(30)
#define ISOCHRONOUS BIT_ULL(31)

static const struct sim_opcode opcodes[SIM_CACHE_REQUESTS] = {
	[SIM_PCIRDCUR] = { 0x21e },  [SIM_ITOM] = { 0x248 },	  [SIM_RFO] = { 0x200 },
	[SIM_CRD] = { 0x201 },	     [SIM_DRD] = { 0x202 },	  [SIM_PRD] = { 0x207, true },
	[SIM_WIL] = { 0x20f, true }, [SIM_CORE_ITOM] = { 0x248 }, [SIM_CORE_RFO] = { 0x200 },
	[SIM_CORE_CRD] = { 0x201 },  [SIM_CORE_DRD] = { 0x202 },
};

static struct sim_selection skx_select(const struct sim_box *box, u64 control)
{
	u64 filter = box->filters[1];
	bool admitted = (filter & (NEAR_OR_NOT | C6 | ISOCHRONOUS)) == NEAR_OR_NOT;

	return (struct sim_selection){
		.sources = sim_pair(control & UMASK_IO, control & UMASK_CORES),
		.outcomes = sim_pair(control & UMASK_HIT, control & UMASK_MISS),
		.memory = admitted,
		.mmio = admitted,
		.local = filter & LOCAL,
		.remote = filter & REMOTE,
		.any_opcode = filter & ALL_OPCODES,
		.noncoherent = filter & NONCOHERENT,
		.opcodes = { FIELD_GET(OPCODE_A, filter), FIELD_GET(OPCODE_B, filter) },
	};
}

static const struct sim_cha cha = {
	.opcodes = opcodes,
	.inbound_write = SIM_ITOM,
	.inbound_read = SIM_PCIRDCUR,
	.outbound_write = SIM_WIL,
	.outbound_read = SIM_PRD,
	.tid_enable = TID_ENABLE,
	.tid_mask = GENMASK(8, 0),
	.select = skx_select,
};

static const struct sim_control_layout control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(31, 24),
	.other = TID_ENABLE,
};

const struct sim_box_type xeonsim_skx_cha = {
	SIM_CHA_BOX,
	.name = "cha",
	.runs = SIM_RUNS({ 0xe00, 28, 0x10 }),
	.width = 48,
	.filters = 2,
	.filter_bits = { GENMASK_ULL(12, 0) | GENMASK_ULL(26, 17),
			 REMOTE | LOCAL | ALL_OPCODES | NEAR_OR_NOT | GENMASK_ULL(31, 9) },
	.control_offset = 1,
	.filter_offset = 5,
	.counter_offset = 8,
	.box_control = &sim_box_control,
	.control = &control,
	.events = SIM_CHA_EVENTS(0x00),
	.constraints = sim_cha_constraints,
	SIM_UNCORE_CLOCK,
	.cha = &cha,
};
