// SPDX-License-Identifier: GPL-2.0-only
/*
 * The IRP, R2PCIe, R3QPI and SBOX from Sandy Bridge to Broadwell. They count only their clocks.
 * Linux finds those in config space by id, so their places are the model's choice. Neither Linux nor
 * PCM has the registers of Sandy Bridge's IRP, so the model leaves it out.
 */
#include "block.h"
#include "cpu/common.h"
#include "cpu/ring_boxes.h"

#define BLOCK                                                             \
	.space = SIM_ACCESS_PCI, .box_control = 0xf4, .control_bytes = 4, \
	.controls = { 0xd8, 0xdc, 0xe0, 0xe4 }
#define ADJACENT_COUNTERS .counters = { 0xa0, 0xa8, 0xb0, 0xb8 }
#define PCI_BOX .box_control = &sim_box_control, .control = &sim_plain_control

static const struct sim_block ring_block = { BLOCK, ADJACENT_COUNTERS };
static const struct sim_block ivb_irp_block = { BLOCK, .in_io_hub = true,
						.counters = { 0xa0, 0xb0, 0xb8, 0xc0 } };
/* The model follows Linux. PCM has Broadwell's counters where Ivy Bridge's are. */
static const struct sim_block hsx_irp_block = { BLOCK, .in_io_hub = true, ADJACENT_COUNTERS };

/* Linux and PCM use four counters, although Intel's event lists name only the first two. */
#define IRP(id)                                                                        \
	PCI_BOX, .name = "irp", .counters = 4, .width = 48,                            \
		 .runs = SIM_RUNS({ PCI_DEVFN(5, 6), 1 }), .pci_ids = SIM_PCI_IDS(id), \
		 .events = sim_clock_event, .clock_hz = SIM_IRP_HZ

const struct sim_box_type sim_ivb_irp = { IRP(0x0e39), .block = &ivb_irp_block };
const struct sim_box_type sim_hsx_irp = { IRP(0x2f39), .block = &hsx_irp_block };
const struct sim_box_type sim_bdx_irp = { IRP(0x6f39), .block = &hsx_irp_block };

/* These are from Intel's event lists, and from Linux for the events that the lists lack. */
/* clang-format off */
static const struct sim_constraint snb_r2pcie_constraints[] = {
	{ 0x10, 0x3 }, { 0x11, 0x3 }, { 0x12, 0x1 }, { 0x23, 0x1 }, { 0x24, 0x3 }, { 0x25, 0x1 },
	{ 0x26, 0x3 }, { 0x32, 0x3 }, { 0x33, 0x3 }, { 0x34, 0x3 },
	{}
};

static const struct sim_constraint ivb_r2pcie_constraints[] = {
	{ 0x10, 0x3 }, { 0x11, 0x3 }, { 0x12, 0x1 }, { 0x13, 0x1 }, { 0x23, 0x1 }, { 0x24, 0x3 },
	{ 0x25, 0x1 }, { 0x26, 0x3 }, { 0x28, 0x3 }, { 0x32, 0x3 }, { 0x33, 0x3 }, { 0x34, 0x3 },
	{}
};

static const struct sim_constraint hsx_r2pcie_constraints[] = {
	{ 0x10, 0x3 }, { 0x11, 0x3 }, { 0x13, 0x1 }, { 0x23, 0x1 }, { 0x24, 0x1 }, { 0x25, 0x1 },
	{ 0x26, 0x3 }, { 0x27, 0x1 }, { 0x28, 0x3 }, { 0x29, 0x3 }, { 0x2a, 0x1 }, { 0x2b, 0x3 },
	{ 0x2c, 0x3 }, { 0x2d, 0x3 }, { 0x32, 0x3 }, { 0x33, 0x3 }, { 0x34, 0x3 }, { 0x35, 0x3 },
	{}
};

static const struct sim_constraint bdx_r2pcie_constraints[] = {
	{ 0x10, 0x3 }, { 0x11, 0x3 }, { 0x13, 0x1 }, { 0x23, 0x1 }, { 0x25, 0x1 }, { 0x26, 0x3 },
	{ 0x28, 0x3 }, { 0x2a, 0x1 }, { 0x2c, 0x3 }, { 0x2d, 0x3 }, { 0x32, 0x3 }, { 0x33, 0x3 },
	{}
};

static const struct sim_constraint snb_r3qpi_constraints[] = {
	{ 0x10, 0x3 }, { 0x11, 0x3 }, { 0x12, 0x3 }, { 0x13, 0x1 }, { 0x20, 0x3 }, { 0x21, 0x3 },
	{ 0x22, 0x3 }, { 0x23, 0x3 }, { 0x24, 0x3 }, { 0x25, 0x3 }, { 0x26, 0x3 }, { 0x28, 0x3 },
	{ 0x29, 0x3 }, { 0x2a, 0x3 }, { 0x2b, 0x3 }, { 0x2c, 0x3 }, { 0x2d, 0x3 }, { 0x2e, 0x3 },
	{ 0x2f, 0x3 }, { 0x30, 0x3 }, { 0x31, 0x3 }, { 0x32, 0x3 }, { 0x33, 0x3 }, { 0x34, 0x3 },
	{ 0x36, 0x3 }, { 0x37, 0x3 }, { 0x38, 0x3 }, { 0x39, 0x3 },
	{}
};

static const struct sim_constraint hsx_r3qpi_constraints[] = {
	{ 0x10, 0x3 }, { 0x11, 0x3 }, { 0x12, 0x3 }, { 0x13, 0x1 }, { 0x14, 0x3 }, { 0x15, 0x3 },
	{ 0x1f, 0x3 }, { 0x20, 0x3 }, { 0x21, 0x3 }, { 0x22, 0x3 }, { 0x23, 0x3 }, { 0x25, 0x3 },
	{ 0x26, 0x3 }, { 0x28, 0x3 }, { 0x29, 0x3 }, { 0x2a, 0x1 }, { 0x2b, 0x1 }, { 0x2c, 0x3 },
	{ 0x2d, 0x3 }, { 0x2e, 0x3 }, { 0x2f, 0x3 }, { 0x31, 0x3 }, { 0x32, 0x3 }, { 0x33, 0x3 },
	{ 0x34, 0x3 }, { 0x36, 0x3 }, { 0x37, 0x3 }, { 0x38, 0x3 }, { 0x39, 0x3 },
	{}
};

static const struct sim_constraint bdx_r3qpi_constraints[] = {
	{ 0x10, 0x3 }, { 0x11, 0x3 }, { 0x13, 0x1 }, { 0x14, 0x3 }, { 0x15, 0x3 }, { 0x1f, 0x3 },
	{ 0x20, 0x3 }, { 0x21, 0x3 }, { 0x22, 0x3 }, { 0x23, 0x3 }, { 0x25, 0x3 }, { 0x26, 0x3 },
	{ 0x28, 0x3 }, { 0x29, 0x3 }, { 0x2a, 0x1 }, { 0x2b, 0x1 }, { 0x2c, 0x3 }, { 0x2d, 0x3 },
	{ 0x2e, 0x3 }, { 0x2f, 0x3 }, { 0x33, 0x3 }, { 0x34, 0x3 }, { 0x36, 0x3 }, { 0x37, 0x3 },
	{ 0x38, 0x3 }, { 0x39, 0x3 },
	{}
};
/* clang-format on */

#define RING_STOP PCI_BOX, SIM_UNCORE_CLOCK, .block = &ring_block, .events = sim_clock_event_1
#define R2PCIE(slot, id)                                                                         \
	RING_STOP, .name = "r2pcie", .counters = 4, .runs = SIM_RUNS({ PCI_DEVFN(slot, 1), 1 }), \
		   .pci_ids = SIM_PCI_IDS(id)

const struct sim_box_type sim_snb_r2pcie = { R2PCIE(19, 0x3c43), .width = 44,
					     .constraints = snb_r2pcie_constraints };
const struct sim_box_type sim_ivb_r2pcie = { R2PCIE(19, 0x0e34), .width = 44,
					     .constraints = ivb_r2pcie_constraints };
const struct sim_box_type sim_hsx_r2pcie = { R2PCIE(16, 0x2f34), .width = 48,
					     .constraints = hsx_r2pcie_constraints };
const struct sim_box_type sim_bdx_r2pcie = { R2PCIE(16, 0x6f34), .width = 48,
					     .constraints = bdx_r2pcie_constraints };

#define R3QPI RING_STOP, .name = "r3qpi", .counters = 3
#define SNB_R3QPI                                                         \
	R3QPI, .width = 44, .runs = SIM_RUNS({ PCI_DEVFN(19, 5), 2, 1 }), \
	       .constraints = snb_r3qpi_constraints
#define HSX_R3QPI R3QPI, .runs = SIM_RUNS({ PCI_DEVFN(11, 1), 2, 1 }, { PCI_DEVFN(11, 5), 1 })

const struct sim_box_type sim_snb_r3qpi = { SNB_R3QPI, .pci_ids = SIM_PCI_IDS(0x3c44, 0x3c45) };
/* Linux knows the id of a third box, 0x0e3e, but has room for only two. */
const struct sim_box_type sim_ivb_r3qpi = { SNB_R3QPI, .pci_ids = SIM_PCI_IDS(0x0e36, 0x0e37) };

const struct sim_box_type sim_hsx_r3qpi = {
	HSX_R3QPI,
	.width = 44,
	.pci_ids = SIM_PCI_IDS(0x2f36, 0x2f37, 0x2f3e),
	.constraints = hsx_r3qpi_constraints,
};

const struct sim_box_type sim_bdx_r3qpi = {
	HSX_R3QPI,
	.width = 48,
	.pci_ids = SIM_PCI_IDS(0x6f36, 0x6f37, 0x6f3e),
	.constraints = bdx_r3qpi_constraints,
};

/* Bit 19 enables a filter by thread. */
static const struct sim_control_layout sbox_control = {
	SIM_CONTROL_BITS,
	.threshold = GENMASK_ULL(31, 24),
	.unmodelled = BIT_ULL(19),
};

#define SBOX                                                                                     \
	.name = "sbox", .runs = SIM_RUNS({ 0x720, 4, 0xa }), .counters = 4, .control_offset = 1, \
	.counter_offset = 6, .box_control = &sim_box_control, .control = &sbox_control,          \
	.events = sim_clock_event, SIM_UNCORE_CLOCK

const struct sim_box_type sim_hsx_sbox = { SBOX, .width = 44 };
const struct sim_box_type sim_bdx_sbox = { SBOX, .width = 48 };
