// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The ring's boxes of each CPU family. The family's file says where those in PCI functions are. */

#include "ring.h"
#include "rows.h"

#define RING_BOX(name, access, clock_event)                                            \
	AUXILIARY_BOX(name, "uncore_" name, access), CONTROLS_BEFORE_SPR(clock_event), \
		.events = cpudb_no_events, .format = &cpudb_common_format

/* A layout in a PCI function. The first control and the first counter are at the usual offsets. */
#define RING_LAYOUT(counter_count, bits, step)   \
	.layout = { .counters = (counter_count), \
		    .width = (bits),             \
		    .box = 0xf4,                 \
		    .control = 0xd8 - 0xf4,      \
		    .control_step = 4,           \
		    .control_bytes = 4,          \
		    .count = 0xa0 - 0xf4,        \
		    .count_step = (step) }

/* The ports to PCIe */

#define R2PCIE(bits) RING_BOX("r2pcie", CPUDB_ACCESS_PCI, 0x01), RING_LAYOUT(4, bits, 8)

/* For 0x23 and 0x25, Linux allows two counters and Intel's lists one. */
static const struct cpudb_constraint sandy_bridge_r2pcie_constraints[] = {
	{ CODES_ON_COUNTERS(0x10, 2, 0x3) },
	{ CODE_ON_COUNTERS(0x12, 0x1) },
	{ CODE_ON_COUNTERS(0x13, 0x1), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x23, 0x1), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x24, 0x3) },
	{ CODE_ON_COUNTERS(0x25, 0x1), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x26, 0x3) },
	{ CODE_ON_COUNTERS(0x28, 0x3), .unknown_to_perf = true },
	{ CODES_ON_COUNTERS(0x32, 2, 0x3) },
	{ CODE_ON_COUNTERS(0x34, 0x3) },
	{},
};

const struct cpudb_box_type cpudb_sandy_bridge_r2pcie = {
	R2PCIE(44),
	.raw_config = RAW_SELECT,
	.constraints = sandy_bridge_r2pcie_constraints,
};

const struct cpudb_box_type cpudb_ivy_bridge_r2pcie = {
	R2PCIE(44),
	.raw_config = RAW_SELECT & ~INVERT_BIT,
	.constraints = sandy_bridge_r2pcie_constraints,
};

static const struct cpudb_constraint haswell_r2pcie_constraints[] = {
	{ CODES_ON_COUNTERS(0x10, 2, 0x3) },
	{ CODE_ON_COUNTERS(0x13, 0x1) },
	{ CODE_ON_COUNTERS(0x23, 0x1) },
	{ CODES_ON_COUNTERS(0x24, 2, 0x1) },
	{ CODE_ON_COUNTERS(0x26, 0x3) },
	{ CODE_ON_COUNTERS(0x27, 0x1) },
	{ CODES_ON_COUNTERS(0x28, 2, 0x3) },
	{ CODE_ON_COUNTERS(0x2a, 0x1) },
	{ CODE_ON_COUNTERS(0x2b, 0x3) },
	{ CODES_ON_COUNTERS(0x2c, 2, 0x3) },
	{ CODES_ON_COUNTERS(0x32, 2, 0x3) },
	{ CODES_ON_COUNTERS(0x34, 2, 0x3) },
	{},
};

const struct cpudb_box_type cpudb_haswell_r2pcie = {
	R2PCIE(48),
	.raw_config = RAW_SELECT,
	.constraints = haswell_r2pcie_constraints,
};

static const struct cpudb_constraint broadwell_r2pcie_constraints[] = {
	{ CODES_ON_COUNTERS(0x10, 2, 0x3) },
	{ CODE_ON_COUNTERS(0x13, 0x1) },
	{ CODE_ON_COUNTERS(0x23, 0x1) },
	{ CODE_ON_COUNTERS(0x25, 0x1) },
	{ CODE_ON_COUNTERS(0x26, 0x3) },
	{ CODE_ON_COUNTERS(0x28, 0x3) },
	{ CODE_ON_COUNTERS(0x2a, 0x1), .unknown_to_perf = true },
	{ CODES_ON_COUNTERS(0x2c, 2, 0x3) },
	{ CODES_ON_COUNTERS(0x32, 2, 0x3), .unknown_to_perf = true },
	{},
};

const struct cpudb_box_type cpudb_broadwell_r2pcie = {
	R2PCIE(48),
	.raw_config = RAW_SELECT,
	.constraints = broadwell_r2pcie_constraints,
};

/* The IRPs. Linux uses four counters, but Intel's lists allow every event only on the first two. */

#define IRP(counter_count, step)                                                       \
	RING_BOX("irp", CPUDB_ACCESS_PCI, 0x00), RING_LAYOUT(counter_count, 48, step), \
		.perf_counters = 4

const struct cpudb_box_type cpudb_ivy_bridge_irp = {
	IRP(2, 0x10),
	.raw_config = RAW_SELECT & ~INVERT_BIT,
};

const struct cpudb_box_type cpudb_haswell_irp = {
	IRP(2, 8),
	.raw_config = RAW_SELECT,
};

/* PCM puts the second counter at 0xb0 and Linux at 0xa8, so only the first is used. */
const struct cpudb_box_type cpudb_broadwell_irp = {
	IRP(1, 8),
	.raw_config = RAW_SELECT,
};

/* The ports to the links. Every event from code 0x10 on needs one of the first two counters. */

#define R3QPI(bits) RING_BOX("r3qpi", CPUDB_ACCESS_PCI, 0x01), RING_LAYOUT(3, bits, 8)

static const struct cpudb_constraint sandy_bridge_r3qpi_constraints[] = {
	{ CODE_ON_COUNTERS(0x13, 0x1) },
	{ CODES_ON_COUNTERS(0x10, 16, 0x3) },
	{ CODES_ON_COUNTERS(0x20, 32, 0x3) },
	{},
};

const struct cpudb_box_type cpudb_sandy_bridge_r3qpi = {
	R3QPI(44),
	.raw_config = RAW_SELECT,
	.constraints = sandy_bridge_r3qpi_constraints,
};

const struct cpudb_box_type cpudb_ivy_bridge_r3qpi = {
	R3QPI(44),
	.raw_config = RAW_SELECT & ~INVERT_BIT,
	.constraints = sandy_bridge_r3qpi_constraints,
};

static const struct cpudb_constraint haswell_r3qpi_constraints[] = {
	{ CODE_ON_COUNTERS(0x01, 0x3) },
	{ CODE_ON_COUNTERS(0x13, 0x1) },
	{ CODES_ON_COUNTERS(0x2a, 2, 0x1), .unknown_to_perf = true },
	{ CODES_ON_COUNTERS(0x10, 16, 0x3) },
	{ CODES_ON_COUNTERS(0x20, 32, 0x3) },
	{},
};

const struct cpudb_box_type cpudb_haswell_r3qpi = {
	R3QPI(44),
	.raw_config = RAW_SELECT,
	.constraints = haswell_r3qpi_constraints,
};

static const struct cpudb_constraint broadwell_r3qpi_constraints[] = {
	{ CODE_ON_COUNTERS(0x13, 0x1) },
	{ CODES_ON_COUNTERS(0x2a, 2, 0x1), .unknown_to_perf = true },
	{ CODES_ON_COUNTERS(0x10, 16, 0x3) },
	{ CODES_ON_COUNTERS(0x20, 32, 0x3) },
	{},
};

const struct cpudb_box_type cpudb_broadwell_r3qpi = {
	R3QPI(48),
	.raw_config = RAW_SELECT,
	.constraints = broadwell_r3qpi_constraints,
};

/* The bridges between the rings. Smaller dies lack some or all of them. */

#define SBOX(bits)                                \
	RING_BOX("sbox", CPUDB_ACCESS_MSR, 0x00), \
		.raw_config = RAW_SELECT,         \
		.layout = { FOUR_MSR_COUNTERS, .width = (bits), .control = 1, .count = 6 }

static const struct cpudb_box_type haswell_sbox = { SBOX(44) };
static const struct cpudb_box_type broadwell_sbox = { SBOX(48) };

static const struct cpudb_msr_range sbox_msrs[] = {
	{ .first = 0x720, .step = 0x0a, .count = 4 },
	{},
};

const struct cpudb_box_probe cpudb_haswell_sbox = {
	.type = &haswell_sbox,
	.method = CPUDB_PROBE_MSR_BOXES,
	.msr_boxes = sbox_msrs,
};

const struct cpudb_box_probe cpudb_broadwell_sbox = {
	.type = &broadwell_sbox,
	.method = CPUDB_PROBE_MSR_BOXES,
	.msr_boxes = sbox_msrs,
};
