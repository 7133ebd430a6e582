// SPDX-License-Identifier: GPL-2.0-only
/*
 * The UBOX's fixed counter is a box of its own here, named uclk, which the UBOX's box control does
 * not freeze. From Sapphire Rapids on, only the discovery tables tell where a PCU is, so its address
 * is the model's choice. Each of Granite Rapids' tables has one.
 */
#include "cpu/common.h"
#include "cpu/ubox_pcu.h"

/* By Intel's event lists. */
#define EARLY_PCU_HZ 800000000
#define PCU_HZ 1000000000

#define SHORT_THRESHOLD .threshold = GENMASK_ULL(28, 24)
#define NINTH_BIT .ninth_bit = BIT_ULL(21)

static const struct sim_control_layout snb_ubox_control = { SIM_CONTROL_BITS, SHORT_THRESHOLD,
							    NINTH_BIT };
static const struct sim_control_layout ubox_control = { SIM_CONTROL_BITS, SHORT_THRESHOLD };

#define UBOX(address) .name = "ubox", .runs = SIM_RUNS({ address, 1 }), .counters = 2

/* After Haswell, Intel's event lists have the clock on the fixed counter alone. */
#define EARLY_UBOX(address) UBOX(address), .width = 44, .events = sim_clock_event, SIM_UNCORE_CLOCK
#define HSX_REGISTERS \
	.filters = 1, .filter_offset = 2, .counter_offset = 4, .control = &ubox_control

const struct sim_box_type sim_snb_ubox = { EARLY_UBOX(0xc10), .counter_offset = 6,
					   .control = &snb_ubox_control };
const struct sim_box_type sim_ivb_ubox = { EARLY_UBOX(0xc10), .counter_offset = 6,
					   .control = &ubox_control };
const struct sim_box_type sim_hsx_ubox = { EARLY_UBOX(0x705), HSX_REGISTERS };
const struct sim_box_type sim_bdx_ubox = { UBOX(0x705), .width = 48, HSX_REGISTERS };
const struct sim_box_type sim_snr_ubox = { UBOX(0x1f91), .width = 48, .counter_offset = 7,
					   .control = &sim_plain_control };

#define SPR_UBOX(address) UBOX(address), SIM_SPR_MSR_BOX, .control = &sim_spr_plain_control
#define GNR_UBOX(address) SPR_UBOX(address), .unit_type = SIM_UNIT_UBOX

const struct sim_box_type sim_spr_ubox = {
	SPR_UBOX(0x2fd0),
	.constraints = SIM_CONSTRAINTS({ 0x4c, 0x1 }, { 0x4d, 0x1 }, { 0x4e, 0x1 }, { 0x4f, 0x1 }),
};

const struct sim_box_type sim_gnr_ubox = { GNR_UBOX(0x3ff0) };
const struct sim_box_type sim_srf_ubox = { GNR_UBOX(0x3ff0), .starts_stopped = true };
const struct sim_box_type sim_grr_ubox = { GNR_UBOX(0x3f50) };

#define UCLK(address)                                                                 \
	.name = "uclk", .runs = SIM_RUNS({ address, 1 }), .counters = 1, .width = 48, \
	.control = &sim_plain_control, SIM_UNCORE_CLOCK, .fixed_hz = SIM_MESH_HZ

const struct sim_box_type sim_snb_uclk = { UCLK(0xc08), .counter_offset = 1 };
const struct sim_box_type sim_hsx_uclk = { UCLK(0x703), .counter_offset = 1 };
const struct sim_box_type sim_snr_uclk = { UCLK(0x1f93), .counter_offset = 1 };
const struct sim_box_type sim_spr_uclk = { UCLK(0x2fde), .counter_offset = 1 };
const struct sim_box_type sim_grr_uclk = { UCLK(0x3f5e), .counter_offset = 1 };
/* Here the counter comes before its control. */
const struct sim_box_type sim_gnr_uclk = { UCLK(0x3ffd), .control_offset = 1 };
const struct sim_box_type sim_srf_uclk = { UCLK(0x3ffd), .control_offset = 1,
					   .starts_stopped = true };

/* The umask's two high bits select a C-state, and bits 31:30 are that occupancy's edge and invert. */
#define OCCUPANCY_FIELDS                                                \
	SIM_CONTROL_BITS, SHORT_THRESHOLD, .lacks = GENMASK_ULL(13, 8), \
					   .unmodelled = GENMASK_ULL(31, 30)

static const struct sim_control_layout snb_pcu_control = { OCCUPANCY_FIELDS, NINTH_BIT };
static const struct sim_control_layout hsx_pcu_control = { OCCUPANCY_FIELDS };

#define PCU .name = "pcu", .counters = 4, .filters = 1
#define EARLY_PCU(address, controls, filter, counts)                                        \
	.runs = SIM_RUNS({ address, 1 }), PCU, .width = 48, .control_offset = controls,     \
	.filter_offset = filter, .counter_offset = counts, .box_control = &sim_box_control, \
	.events = sim_clock_event
#define HSX_PCU EARLY_PCU(0x710, 1, 5, 7)

const struct sim_box_type sim_snb_pcu = { EARLY_PCU(0xc24, 0x0c, 0x10, 0x12),
					  .control = &snb_pcu_control, .clock_hz = EARLY_PCU_HZ };
const struct sim_box_type sim_hsx_pcu = { HSX_PCU, .control = &hsx_pcu_control,
					  .clock_hz = EARLY_PCU_HZ };
const struct sim_box_type sim_bdx_pcu = { HSX_PCU, .control = &hsx_pcu_control, .clock_hz = PCU_HZ,
					  .constraints = SIM_CONSTRAINTS({ 0x80, 0xe }) };
const struct sim_box_type sim_skx_pcu = { HSX_PCU, .control = &sim_plain_control,
					  .clock_hz = PCU_HZ };
const struct sim_box_type sim_snr_pcu = { EARLY_PCU(0x1ef0, 1, 0xc, 8),
					  .control = &sim_plain_control, .clock_hz = PCU_HZ };

#define SPR_PCU(first, count)                                                                 \
	PCU, SIM_SPR_MSR_BOX, .runs = SIM_RUNS({ first, count, 0x10 }), .filter_offset = 0xe, \
			      .control = &sim_spr_plain_control, .events = sim_clock_event_1, \
			      .clock_hz = PCU_HZ, .unit_type = SIM_UNIT_PCU

const struct sim_box_type sim_spr_pcu = { SPR_PCU(0x2fc0, 1),
					  .constraints = SIM_CONSTRAINTS({ 0x06, 0x1 }) };
const struct sim_box_type sim_gnr_pcu = { SPR_PCU(0x3f70, 3) };
const struct sim_box_type sim_grr_pcu = { SPR_PCU(0x3f70, 1) };
