// SPDX-License-Identifier: GPL-2.0-only
/*
 * Home agents, M2M, M2PCIe, M3UPI, MDF, B2HOT and B2CXL. Granite Rapids' B2CMI and B2UPI are
 * named m2m and m3upi, as in PCM. Where the documentation is silent, the model assumes the following.
 *
 * All of them run on the uncore's clock. Skylake's M2PCIe, which has no event list, counts it with
 * the event of later CPUs. The places of the home agents before Haswell, which Linux finds by id,
 * and of Sapphire Rapids' M2PCIe, which the discovery table tells, are the model's choice. So are the
 * places and the numbers of MDF, B2HOT and B2CXL boxes.
 */
#include "block.h"
#include "cache_traffic.h"
#include "channels.h"
#include "cpu/common.h"
#include "cpu/mesh.h"

#define MESH_BOX(box_name) .name = box_name, .counters = 4, SIM_UNCORE_CLOCK
#define EARLY_CONTROLS .width = 48, .box_control = &sim_box_control
#define SPR_CONTROLS .width = 48, .box_control = &sim_spr_box_control
#define SAME_IDS(count, id) .pci_ids = SIM_PCI_IDS([0 ...(count) - 1] = id)

/* One box in each of @count devices. */
#define IN_SLOTS(slot, function, count, id) \
	.runs = SIM_RUNS({ PCI_DEVFN(slot, function), count, PCI_DEVFN(1, 0) }), SAME_IDS(count, id)

#define THRESHOLD .threshold = GENMASK_ULL(31, 24)

#define EARLY_BLOCK                                                       \
	.space = SIM_ACCESS_PCI, .box_control = 0xf4, .control_bytes = 4, \
	.controls = { 0xd8, 0xdc, 0xe0, 0xe4 }, .counters = { 0xa0, 0xa8, 0xb0, 0xb8 }

static const struct sim_block ha_block = { EARLY_BLOCK };
static const struct sim_block skx_block = { EARLY_BLOCK, .stack = 3 };

/* Bit 16 resets the count of a queue's occupancy. */
static const struct sim_control_layout ivb_ha_control = { SIM_CONTROL_BITS, THRESHOLD,
							  .other = BIT_ULL(16) };

static const struct sim_constraint hsx_ha_constraints[] = {
	{ 0x61, 0x7 }, { 0x62, 0x7 }, { 0x64, 0x7 }, { 0x65, 0x7 }, {}
};

#define HA MESH_BOX("ha"), EARLY_CONTROLS, .block = &ha_block, .events = sim_clock_event
#define HSX_HA(count)                                                         \
	HA, .control = &sim_plain_control, .constraints = hsx_ha_constraints, \
	    .runs = SIM_RUNS({ PCI_DEVFN(18, 1), count, 4 })

const struct sim_box_type sim_snb_ha = { HA, IN_SLOTS(14, 1, 1, 0x3c46),
					 .control = &sim_plain_control };

const struct sim_box_type sim_ivb_ha = {
	HA,
	.control = &ivb_ha_control,
	.runs = SIM_RUNS({ PCI_DEVFN(14, 1), 1 }, { PCI_DEVFN(28, 1), 1 }),
	.pci_ids = SIM_PCI_IDS(0x0e30, 0x0e38),
};

const struct sim_box_type sim_hsx_ha = { HSX_HA(2), .pci_ids = SIM_PCI_IDS(0x2f30, 0x2f38) };
const struct sim_box_type sim_bdx_ha = { HSX_HA(2), .pci_ids = SIM_PCI_IDS(0x6f30, 0x6f38) };
const struct sim_box_type sim_bdx_de_ha = { HSX_HA(1), .pci_ids = SIM_PCI_IDS(0x6f30) };

static const struct sim_block skx_m2m_block = {
	.space = SIM_ACCESS_PCI,
	.stack = 2,
	.box_control = 0x258,
	.controls = { 0x228, 0x230, 0x238, 0x240 },
	.counters = { 0x200, 0x208, 0x210, 0x218 },
	.control_bytes = 8,
};

static const struct sim_block m2m_block = {
	.space = SIM_ACCESS_PCI,
	.box_control = 0x438,
	.controls = { 0x468, 0x470, 0x478, 0x480 },
	.counters = { 0x440, 0x448, 0x450, 0x458 },
	.control_bytes = 8,
};

/* The low byte of the umask's extension selects channels. It is matched as flow classes are. */
#define M2M_FIELDS THRESHOLD, .classes = GENMASK_ULL(39, 32)

static const struct sim_control_layout icx_m2m_control = { SIM_CONTROL_BITS, M2M_FIELDS };
static const struct sim_control_layout spr_m2m_control = { M2M_FIELDS,
							   .unmodelled = GENMASK_ULL(55, 40) };

/* The model counts these only if the control selects all of the controller's channels. */
#define PMEM(event_code, bits, all_channels, direction)                       \
	{                                                                     \
		.code = event_code, .umask = bits, .classes = all_channels,   \
		.bytes = SIM_LINE_BYTES, .flow = SIM_MEMORY_PMEM_##direction, \
		.end = SIM_EVENT_CYCLE                                        \
	}

static const struct sim_event skx_m2m_events[] = { { .code = 0x00, .traffic = SIM_CLOCK },
						   PMEM(0x37, 0x08, 0x00, READ),
						   PMEM(0x38, 0x20, 0x00, WRITE),
						   {} };
static const struct sim_event icx_m2m_events[] = { { .code = 0x00, .traffic = SIM_CLOCK },
						   PMEM(0x37, 0x20, 0x07, READ),
						   PMEM(0x38, 0x80, 0x1c, WRITE),
						   {} };
static const struct sim_event spr_m2m_events[] = { { .code = 0x01, .traffic = SIM_CLOCK },
						   PMEM(0x24, 0x20, 0x03, READ),
						   PMEM(0x25, 0x80, 0x18, WRITE),
						   {} };

#define M2M MESH_BOX("m2m"), .seen = sim_channel_seen
#define ICX_M2M(count)                                                                      \
	M2M, EARLY_CONTROLS, IN_SLOTS(SIM_M2M_SLOT, 0, count, 0x344a), .block = &m2m_block, \
								       .control = &icx_m2m_control
#define SPR_M2M M2M, SPR_CONTROLS, .block = &m2m_block, .control = &spr_m2m_control

const struct sim_box_type sim_skx_m2m = {
	M2M,
	EARLY_CONTROLS,
	IN_SLOTS(8, 0, 2, 0x2066),
	.block = &skx_m2m_block,
	.control = &sim_plain_control,
	.events = skx_m2m_events,
};

const struct sim_box_type sim_icx_m2m = { ICX_M2M(4), .events = icx_m2m_events };
const struct sim_box_type sim_icxd_m2m = { ICX_M2M(2), .events = icx_m2m_events };
const struct sim_box_type sim_snr_m2m = { ICX_M2M(1), .events = sim_clock_event };
const struct sim_box_type sim_spr_m2m = { SPR_M2M, IN_SLOTS(SIM_M2M_SLOT, 0, 4, 0x324a),
					  .events = spr_m2m_events, .unit_type = SIM_UNIT_M2M };

/* Each channel has one, by which PCM counts the channels. They are functions 1 to 7 of two devices. */
#define B2CMI(in_first, in_second)                                   \
	SPR_M2M, SAME_IDS((in_first) + (in_second), 0x324a),         \
		.runs = SIM_RUNS({ PCI_DEVFN(5, 1), in_first, 1 },   \
				 { PCI_DEVFN(6, 1), in_second, 1 }), \
		.events = sim_clock_event_1, .unit_type = SIM_UNIT_B2CMI

const struct sim_box_type sim_gnr_b2cmi = { B2CMI(7, 5) };
const struct sim_box_type sim_gnrd_b2cmi = { B2CMI(4, 0) };
const struct sim_box_type sim_srf_b2cmi = { B2CMI(7, 1) };
const struct sim_box_type sim_grr_b2cmi = { B2CMI(2, 0) };

/* The extended umask is legal, but selects none of the model's events. */
static const struct sim_control_layout spr_control = { THRESHOLD,
						       .unmodelled = GENMASK_ULL(55, 32) };

static const struct sim_constraint m2pcie_constraints[] = {
	{ 0x14, 0x3 }, { 0x23, 0x3 }, { 0x2d, 0x3 }, {}
};

#define M2PCIE MESH_BOX("m2pcie"), .events = sim_clock_event_1
#define ICX_M2PCIE                                                                  \
	M2PCIE, EARLY_CONTROLS, .counter_offset = 1, .control = &sim_plain_control, \
				.constraints = m2pcie_constraints

const struct sim_box_type sim_skx_m2pcie = {
	M2PCIE,
	EARLY_CONTROLS,
	SAME_IDS(4, 0x2088),
	.runs = SIM_RUNS({ PCI_DEVFN(21, 1), 3, PCI_DEVFN(1, 0) }, { PCI_DEVFN(21, 5), 1 }),
	.block = &skx_block,
	.control = &sim_plain_control,
	.constraints = SIM_CONSTRAINTS({ 0x23, 0x3 }),
};

const struct sim_box_type sim_icx_m2pcie = {
	ICX_M2PCIE,
	.control_offset = 6,
	.runs = SIM_RUNS({ 0xa40, 3, 0x20 }, { 0xad0, 3, 0x20 }),
};

const struct sim_box_type sim_snr_m2pcie = { ICX_M2PCIE, .control_offset = 8,
					     .runs = SIM_RUNS({ 0x1e50, 5, 0x10 }) };

const struct sim_box_type sim_spr_m2pcie = {
	M2PCIE,
	SIM_SPR_MSR_BOX,
	.runs = SIM_RUNS({ 0x3200, 12, 0x10 }),
	.control = &spr_control,
	.constraints = m2pcie_constraints,
};

#define M3UPI_BLOCK \
	.space = SIM_ACCESS_PCI, .box_control = 0xa0, .counters = { 0xa8, 0xb0, 0xb8, 0xc0 }

static const struct sim_block icx_m3upi_block = { M3UPI_BLOCK, .control_bytes = 4,
						  .controls = { 0xd8, 0xdc, 0xe0, 0xe4 } };

/* The model follows Linux. PCM has these controls four bytes apart, as on Ice Lake. */
static const struct sim_block spr_m3upi_block = { M3UPI_BLOCK, .control_bytes = 8,
						  .controls = { 0xd8, 0xe0, 0xe8, 0xf0 } };

static const struct sim_block b2upi_block = {
	.space = SIM_ACCESS_PCI,
	.box_control = 0x408,
	.controls = { 0x430, 0x438, 0x440, 0x448 },
	.counters = { 0x410, 0x418, 0x420, 0x428 },
	.control_bytes = 8,
};

/* clang-format off */
static const struct sim_constraint icx_m3upi_constraints[] = {
	{ 0x1c, 0x1 }, { 0x1d, 0x1 }, { 0x1e, 0x1 }, { 0x1f, 0x1 },
	{ 0x40, 0x7 }, { 0x4e, 0x7 }, { 0x4f, 0x7 }, { 0x50, 0x7 },
	{}
};

/* Linux knows only those of Ice Lake. The others are in Intel's event list. */
static const struct sim_constraint spr_m3upi_constraints[] = {
	{ 0x1c, 0x1 }, { 0x1d, 0x1 }, { 0x1e, 0x1 }, { 0x1f, 0x1 },
	{ 0x40, 0x7 }, { 0x4e, 0x7 }, { 0x4f, 0x7 }, { 0x50, 0x7 },
	{ 0x21, 0x1 }, { 0x30, 0x1 }, { 0x35, 0x1 }, { 0x43, 0x1 }, { 0x47, 0x1 }, { 0x48, 0x1 },
	{ 0x49, 0x1 }, { 0x4a, 0x1 }, { 0x4b, 0x1 }, { 0x4c, 0x1 }, { 0x4d, 0x1 }, { 0x51, 0x1 },
	{ 0x52, 0x1 }, { 0x53, 0x1 }, { 0x54, 0x1 }, { 0x55, 0x1 }, { 0x56, 0x1 }, { 0x57, 0x1 },
	{ 0x58, 0x1 }, { 0x59, 0x1 }, { 0x5a, 0x1 }, { 0x5b, 0x1 }, { 0x5c, 0x1 }, { 0x5d, 0x1 },
	{ 0x5e, 0x1 }, { 0x5f, 0x1 }, { 0x60, 0x1 }, { 0x61, 0x1 }, { 0x7d, 0x1 }, { 0x7e, 0x1 },
	{}
};
/* clang-format on */

#define M3UPI MESH_BOX("m3upi"), .events = sim_clock_event_1
#define SPR_M3UPI                                                   \
	M3UPI, SPR_CONTROLS, IN_SLOTS(5, 1, 4, 0x3246),             \
		.block = &spr_m3upi_block, .control = &spr_control, \
		.constraints = spr_m3upi_constraints, .unit_type = SIM_UNIT_M3UPI
#define B2UPI(count)                                                  \
	M3UPI, SPR_CONTROLS, IN_SLOTS(24, 0, count, SIM_NAMELESS_ID), \
		.block = &b2upi_block, .control = &spr_control, .unit_type = SIM_UNIT_B2UPI

const struct sim_box_type sim_skx_m3upi = {
	.name = "m3upi",
	.counters = 3,
	SIM_UNCORE_CLOCK,
	EARLY_CONTROLS,
	.runs = SIM_RUNS({ PCI_DEVFN(18, 1), 2, 1 }, { PCI_DEVFN(18, 5), 1 }),
	.pci_ids = SIM_PCI_IDS(0x204d, 0x204e, 0x204d),
	.block = &skx_block,
	.control = &sim_plain_control,
	.events = sim_clock_event_1,
	.constraints = SIM_CONSTRAINTS({ 0x1c, 0x1 }, { 0x1d, 0x1 }, { 0x1e, 0x1 }, { 0x3c, 0x1 },
				       { 0x8e, 0x1 }),
};

const struct sim_box_type sim_icx_m3upi = {
	M3UPI,
	EARLY_CONTROLS,
	IN_SLOTS(5, 1, 3, 0x3446),
	.block = &icx_m3upi_block,
	.control = &sim_plain_control,
	.constraints = icx_m3upi_constraints,
};

const struct sim_box_type sim_spr_m3upi = { SPR_M3UPI, .mislisted = true };
const struct sim_box_type sim_emr_m3upi = { SPR_M3UPI };
const struct sim_box_type sim_gnr_b2upi = { B2UPI(6) };
const struct sim_box_type sim_srf_b2upi = { B2UPI(4) };

#define MDF(count) MESH_BOX("mdf"), SIM_SPR_MSR_BOX, .runs = SIM_RUNS({ 0x2800, count, 0x10 })

/* Intel's event list gives it no clock event. */
const struct sim_box_type sim_spr_mdf = { MDF(6), .control = &spr_control,
					  .unit_type = SIM_UNIT_MDF };
const struct sim_box_type sim_gnr_mdf = { MDF(5), .control = &sim_spr_plain_control,
					  .events = sim_clock_event_1,
					  .unit_type = SIM_UNIT_GNR_MDF };

const struct sim_box_type sim_gnr_b2hot = {
	MESH_BOX("b2hot"),
	SIM_SPR_MSR_BOX,
	.runs = SIM_RUNS({ 0x2b00, 3, 0x10 }),
	.control = &sim_spr_plain_control,
	.events = SIM_EVENTS({ .code = 0x01, .umask = 0x01, .traffic = SIM_CLOCK }),
	.unit_type = SIM_UNIT_B2HOT,
};

static const struct sim_block b2cxl_block = {
	.space = SIM_ACCESS_MMIO,
	.controls = { 0x40, 0x48, 0x50, 0x58 },
	.counters = { 0x08, 0x10, 0x18, 0x20 },
	.control_bytes = 8,
};

const struct sim_box_type sim_gnr_b2cxl = {
	MESH_BOX("b2cxl"),
	SPR_CONTROLS,
	.runs = SIM_RUNS({ 0x680400, 2, 0x8000 }),
	.block = &b2cxl_block,
	.control = &spr_control,
	.events = sim_clock_event_1,
	.unit_type = SIM_UNIT_B2CXL,
};
