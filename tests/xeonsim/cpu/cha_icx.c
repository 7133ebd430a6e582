// SPDX-License-Identifier: GPL-2.0-only
/* The CHA from Ice Lake on. Each control has its own opcode, in the extended umask. */
#include <linux/bitfield.h>

#include "cha.h"
#include "cpu/common.h"

#define UMASK_CORES BIT_ULL(8)
#define UMASK_IO BIT_ULL(10)
#define ICX_TID_ENABLE BIT_ULL(19)
#define SPR_TID_ENABLE BIT_ULL(16)
#define TID GENMASK_ULL(9, 0)

/* The extended umask, as Intel's event list for Ice Lake takes it apart. */
#define HIT BIT_ULL(32)
#define MISS BIT_ULL(33)
#define DDR BIT_ULL(34)
#define MMIO BIT_ULL(38)
#define LOCAL BIT_ULL(39)
#define REMOTE BIT_ULL(40)
#define MATCH_OPCODE BIT_ULL(41)
#define OPCODE GENMASK_ULL(53, 43)
#define NEAR_OR_NOT GENMASK_ULL(55, 54)
#define NONCOHERENT BIT_ULL(56)
#define ISOCHRONOUS BIT_ULL(57)
#define SPR_CXL_TARGETS GENMASK_ULL(61, 60) /* accelerators and memory expanders */

static const struct sim_opcode opcodes[SIM_CACHE_REQUESTS] = {
	[SIM_PCIRDCUR] = { 0x11e }, [SIM_ITOM] = { 0x188 },	[SIM_ITOMCACHENEAR] = { 0x1a8 },
	[SIM_RFO] = { 0x100 },	    [SIM_UCRDF] = { 0x10e },	[SIM_WIL] = { 0x10f },
	[SIM_WCIL] = { 0x10d },	    [SIM_WCILF] = { 0x10c },	[SIM_CORE_RFO] = { 0x100 },
	[SIM_CORE_CRD] = { 0x101 }, [SIM_CORE_DRD] = { 0x102 }, [SIM_CORE_ITOM] = { 0x188 },
};

static struct sim_selection icx_select(const struct sim_box *box, u64 control)
{
	bool admitted = (control & (NEAR_OR_NOT | ISOCHRONOUS)) == NEAR_OR_NOT;

	return (struct sim_selection){
		.sources = sim_pair(control & UMASK_IO, control & UMASK_CORES),
		.outcomes = sim_pair(control & HIT, control & MISS),
		.memory = admitted && control & DDR,
		.mmio = admitted && control & MMIO,
		.local = control & LOCAL,
		.remote = control & REMOTE,
		.any_opcode = !(control & MATCH_OPCODE),
		.noncoherent = control & NONCOHERENT,
		.opcodes = { FIELD_GET(OPCODE, control) },
	};
}

#define DECODER(enable, cxl)                                                                   \
	{                                                                                      \
		.opcodes = opcodes, .inbound_write = SIM_ITOM, .inbound_read = SIM_PCIRDCUR,   \
		.outbound_write = SIM_WIL, .outbound_read = SIM_UCRDF, .tid_enable = (enable), \
		.tid_mask = TID, .cxl_targets = (cxl), .select = icx_select,                   \
	}

static const struct sim_cha icx_cha = DECODER(ICX_TID_ENABLE, 0);
static const struct sim_cha spr_cha = DECODER(SPR_TID_ENABLE, SPR_CXL_TARGETS);

static const struct sim_control_layout icx_control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(31, 24),
	.other = ICX_TID_ENABLE | GENMASK_ULL(57, 32),
};

/* There is no enable bit. */
static const struct sim_control_layout spr_control = {
	.reset = BIT_ULL(17),
	.overflow = BIT_ULL(20),
	.threshold = GENMASK_ULL(31, 24),
	.other = SPR_TID_ENABLE | GENMASK_ULL(63, 32),
};

#define CHA                                                                         \
	SIM_CHA_BOX, .name = "cha", .width = 48, .counter_offset = 8, .filters = 1, \
		     .filter_bits = { TID }, .constraints = sim_cha_constraints, SIM_UNCORE_CLOCK

#define ICX_CHA                                                                        \
	CHA, .control_offset = 1, .filter_offset = 5, .box_control = &sim_box_control, \
	     .control = &icx_control, .events = SIM_CHA_EVENTS(0x00), .cha = &icx_cha

#define SPR_CHA                                                             \
	CHA, .status_offset = 1, .control_offset = 2, .filter_offset = 0xe, \
	     .box_control = &sim_spr_box_control, .control = &spr_control,  \
	     .events = SIM_CHA_EVENTS(0x01), .cha = &spr_cha

const struct sim_box_type xeonsim_icx_cha = {
	ICX_CHA,
	.runs = SIM_RUNS({ 0xe00, 18, 0xe }, { 0xf0a, 16, 0xe }, { 0xb60, 6, 0xe }),
};

const struct sim_box_type xeonsim_snr_cha = { ICX_CHA, .runs = SIM_RUNS({ 0x1c00, 6, 0x10 }) };
const struct sim_box_type xeonsim_spr_cha = { SPR_CHA, .runs = SIM_RUNS({ 0x2000, 64, 0x10 }) };
const struct sim_box_type xeonsim_gnr_cha = { SPR_CHA, .runs = SIM_RUNS({ 0x2000, 128, 0x10 }) };
