// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The UBOX of each CPU family. */

#include "rows.h"
#include "ubox.h"

const struct cpudb_metric cpudb_uncore_clock = {
	.name = "uncore_clock",
	.group = "uncore",
	.unit = "cycles",
	.description = "the clock of the socket's uncore",
	.scope = PCMON_SCOPE_SOCKET,
};

#define UBOX AUXILIARY_BOX("ubox", "uncore_ubox", CPUDB_ACCESS_MSR)
#define UBOX_LAYOUT(bits, control_offset, count_offset) \
	.layout = { .counters = 2,                      \
		    .width = (bits),                    \
		    .control = (control_offset),        \
		    .control_step = 1,                  \
		    .control_bytes = 8,                 \
		    .count = (count_offset),            \
		    .count_step = 1 }
#define UCLK(control_offset, count_offset) \
	FIXED_COUNTER("ubox", CPUDB_ACCESS_MSR, control_offset, 8, count_offset)

/* Before Sapphire Rapids there is no box control, and offsets are from the fixed counter's control. */

static const struct cpudb_event events[] = {
	{ .metric = &cpudb_uncore_clock, .config = CPUDB_FIXED_CONFIG },
	{},
};

static const struct cpudb_box_type uclk = { UCLK(0, 1) };

/* The threshold has five bits. */
#define SHORT_SELECT (RAW_SELECT & ~CPUDB_BITS(31, 29))

static const struct cpudb_bit_field fields[] = {
	{ CONTROL_FIELD("thresh", CPUDB_BITS(28, 24)) },
	{},
};

static const struct cpudb_format format = { .fields = fields, .match_events = { 0x41 } };

#define UBOX_BEFORE_SPR(config_bits)                                                       \
	UBOX, .enable = ENABLE_BEFORE_SPR, .raw_config = (config_bits), .format = &format, \
	      .events = events, .second_bank = &uclk

static const struct cpudb_box_type sandy_bridge = {
	UBOX_BEFORE_SPR(SHORT_SELECT),
	UBOX_LAYOUT(44, 0xc10 - 0xc08, 0xc16 - 0xc08),
};

static const struct cpudb_box_type ivy_bridge = {
	UBOX_BEFORE_SPR(SHORT_SELECT & ~INVERT_BIT),
	UBOX_LAYOUT(44, 0xc10 - 0xc08, 0xc16 - 0xc08),
};

static const struct cpudb_box_type haswell = {
	UBOX_BEFORE_SPR(SHORT_SELECT),
	UBOX_LAYOUT(44, 0x705 - 0x703, 0x709 - 0x703),
};

static const struct cpudb_box_type broadwell = {
	UBOX_BEFORE_SPR(SHORT_SELECT),
	UBOX_LAYOUT(48, 0x705 - 0x703, 0x709 - 0x703),
};

static const struct cpudb_box_type snow_ridge = {
	UBOX_BEFORE_SPR(SHORT_SELECT),
	UBOX_LAYOUT(48, 0x1f91 - 0x1f93, 0x1f98 - 0x1f93),
};

const struct cpudb_box_probe cpudb_sandy_bridge_ubox = { ONE_MSR_BOX(sandy_bridge, 0xc08) };
const struct cpudb_box_probe cpudb_ivy_bridge_ubox = { ONE_MSR_BOX(ivy_bridge, 0xc08) };
const struct cpudb_box_probe cpudb_haswell_ubox = { ONE_MSR_BOX(haswell, 0x703) };
const struct cpudb_box_probe cpudb_broadwell_ubox = { ONE_MSR_BOX(broadwell, 0x703) };
const struct cpudb_box_probe cpudb_snow_ridge_ubox = { ONE_MSR_BOX(snow_ridge, 0x1f93) };

/* From Sapphire Rapids on, the addresses are PCM's. */

#define UBOX_FROM_SPR                                                                     \
	UBOX, UBOX_LAYOUT(48, 2, 8), .freeze = FREEZE_FROM_SPR, .raw_config = RAW_SELECT, \
				     .format = &cpudb_common_format, .events = cpudb_no_events

static const struct cpudb_box_type uclk_count_above = { UCLK(0xe, 0xf), .freeze = FREEZE_FROM_SPR };
static const struct cpudb_box_type uclk_count_below = { UCLK(0xe, 0xd), .freeze = FREEZE_FROM_SPR };

/* The events with the codes 0x4c to 0x4f need counter 0. */
static const struct cpudb_constraint sapphire_rapids_constraints[] = {
	{ CODES_ON_COUNTERS(0x4c, 4, 0x1), .unknown_to_perf = true },
	{},
};

static const struct cpudb_box_type sapphire_rapids = {
	UBOX_FROM_SPR,
	.constraints = sapphire_rapids_constraints,
	.second_bank = &uclk_count_above,
};

static const struct cpudb_box_type granite_rapids = {
	UBOX_FROM_SPR,
	.second_bank = &uclk_count_below,
};

/*
 * Intel lists no clock event for this box, so the usual code is a guess. If it is wrong, a count of 0
 * is doubted until the box has counted something or has been reset.
 */
static const struct cpudb_box_type sierra_forest = {
	UBOX_FROM_SPR,
	.clock = SELECT(0x01, 0x00),
	.second_bank = &uclk_count_below,
	.starts_stopped = true,
};

const struct cpudb_box_probe cpudb_sapphire_rapids_ubox = { ONE_MSR_BOX(sapphire_rapids, 0x2fd0) };
const struct cpudb_box_probe cpudb_granite_rapids_ubox = { ONE_MSR_BOX(granite_rapids, 0x3ff0) };
const struct cpudb_box_probe cpudb_sierra_forest_ubox = { ONE_MSR_BOX(sierra_forest, 0x3ff0) };
const struct cpudb_box_probe cpudb_grand_ridge_ubox = { ONE_MSR_BOX(sapphire_rapids, 0x3f50) };
