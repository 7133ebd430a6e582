// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The PCU of each CPU family. */

#include "pcu.h"
#include "rows.h"

#define PCU AUXILIARY_BOX("pcu", "uncore_pcu", CPUDB_ACCESS_MSR), .events = cpudb_no_events

/* Before Sapphire Rapids, the umask has only the two bits that choose an idle state of the cores. */
#define PCU_SELECT (RAW_SELECT & ~(CPUDB_BITS(13, 8) | CPUDB_BIT(29)))

static const struct cpudb_bit_field fields[] = {
	{ CONTROL_FIELD("occ_sel", CPUDB_BITS(15, 14)) },
	{ CONTROL_FIELD("thresh", CPUDB_BITS(28, 24)) },
	{ CONTROL_FIELD("occ_invert", CPUDB_BIT(30)) },
	{ CONTROL_FIELD("occ_edge", CPUDB_BIT(31)) },
	{ FILTER0_FIELD("band0", CPUDB_BITS(7, 0)) },
	{ FILTER0_FIELD("band1", CPUDB_BITS(15, 8)) },
	{ FILTER0_FIELD("band2", CPUDB_BITS(23, 16)) },
	{ FILTER0_FIELD("band3", CPUDB_BITS(31, 24)) },
	{},
};

/* These events count the cycles at or above their band's frequency, which is in steps of 100 MHz. */
static const struct cpudb_term_rule rules[] = {
	{ REQUIRED_FOR("band0", 0x0b, 0) },
	{ REQUIRED_FOR("band1", 0x0c, 0) },
	{ REQUIRED_FOR("band2", 0x0d, 0) },
	{ REQUIRED_FOR("band3", 0x0e, 0) },
	{},
};

static const struct cpudb_format format = {
	.fields = fields,
	.rules = rules,
	.separate_filters = true,
};

#define PCU_BEFORE_SPR(control_offset, count_offset, filter_offset)                      \
	PCU, CONTROLS_BEFORE_SPR(0x00),                                                  \
		.format = &format, .raw_filter = CPUDB_BITS(31, 0),                      \
		.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = (control_offset), \
			    .count = (count_offset), .filters = { (filter_offset) } }

/* From Haswell on, Linux takes the wrong bits of the filter for every band but the first. */
#define PCU_FROM_HSX(count_offset, filter_offset)                                 \
	PCU_BEFORE_SPR(1, count_offset, filter_offset), .raw_config = PCU_SELECT, \
							.filter_lost_by_perf = CPUDB_BITS(31, 8)

static const struct cpudb_box_type sandy_bridge = {
	PCU_BEFORE_SPR(0x0c, 0x12, 0x10),
	.raw_config = PCU_SELECT,
};

static const struct cpudb_box_type ivy_bridge = {
	PCU_BEFORE_SPR(0x0c, 0x12, 0x10),
	.raw_config = PCU_SELECT & ~INVERT_BIT,
};

static const struct cpudb_box_type haswell = {
	PCU_FROM_HSX(7, 5),
};

/* Counter 0 cannot count an occupancy, whose code has bit 7. */
static const struct cpudb_constraint broadwell_constraints[] = {
	{ .config = 0x80, .mask = 0x80, .counters = 0xe },
	{},
};

static const struct cpudb_box_type broadwell = {
	PCU_FROM_HSX(7, 5),
	.constraints = broadwell_constraints,
};

static const struct cpudb_box_type snow_ridge = {
	PCU_FROM_HSX(8, 0x0c),
};

const struct cpudb_box_probe cpudb_sandy_bridge_pcu = { ONE_MSR_BOX(sandy_bridge, 0xc24) };
const struct cpudb_box_probe cpudb_ivy_bridge_pcu = { ONE_MSR_BOX(ivy_bridge, 0xc24) };
const struct cpudb_box_probe cpudb_haswell_pcu = { ONE_MSR_BOX(haswell, 0x710) };
const struct cpudb_box_probe cpudb_broadwell_pcu = { ONE_MSR_BOX(broadwell, 0x710) };
const struct cpudb_box_probe cpudb_snow_ridge_pcu = { ONE_MSR_BOX(snow_ridge, 0x1ef0) };

static const struct cpudb_constraint constraints_from_spr[] = {
	{ CODE_ON_COUNTERS(0x06, 0x1), .unknown_to_perf = true },
	{},
};

const struct cpudb_box_type cpudb_pcu_from_spr = {
	PCU,
	CONTROLS_FROM_SPR(0x01),
	.layout = { MSR_LAYOUT_FROM_SPR },
	.raw_config = RAW_SELECT,
	.format = &cpudb_common_format,
	.constraints = constraints_from_spr,
};
