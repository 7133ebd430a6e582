// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The home agents and the mesh's boxes of each CPU family. The family's file says where they are. */

#include "mesh.h"
#include "rows.h"

#define MESH_BOX(name, pmu, access) AUXILIARY_BOX(name, pmu, access), .events = cpudb_no_events
#define COMMON_FIELDS .raw_config = RAW_SELECT, .format = &cpudb_common_format

/* A layout in a PCI function, from the config offsets of its registers. */
#define PCI_LAYOUT(counter_count, box_control, first_control, step, first_count) \
	.layout = { .counters = (counter_count),                                 \
		    .width = 48,                                                 \
		    .box = (box_control),                                        \
		    .control = (first_control) - (box_control),                  \
		    .control_step = (step),                                      \
		    .control_bytes = (step),                                     \
		    .count = (first_count) - (box_control),                      \
		    .count_step = 8 }

/* The home agents */

static const struct cpudb_format ha_format = { .match_events = { 0x20 } };

#define HA                                                                        \
	MESH_BOX("ha", "uncore_ha", CPUDB_ACCESS_PCI), CONTROLS_BEFORE_SPR(0x00), \
		.format = &ha_format

const struct cpudb_box_type cpudb_sandy_bridge_ha = {
	HA,
	.layout = { PCI_LAYOUT_BEFORE_ICX },
	.raw_config = RAW_SELECT,
};

const struct cpudb_box_type cpudb_ivy_bridge_ha = {
	HA,
	.layout = { PCI_LAYOUT_BEFORE_ICX },
	.raw_config = RAW_SELECT & ~INVERT_BIT,
};

static const struct cpudb_constraint haswell_ha_constraints[] = {
	{ CODE_ON_COUNTERS(0x61, 0x7), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x62, 0x7), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x64, 0x7), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x65, 0x7), .unknown_to_perf = true },
	{},
};

const struct cpudb_box_type cpudb_haswell_ha = {
	HA,
	.layout = { PCI_LAYOUT_BEFORE_ICX },
	.raw_config = RAW_SELECT,
	.constraints = haswell_ha_constraints,
};

/* The mesh's ports to memory */

#define M2M(pmu) MESH_BOX("m2m", pmu, CPUDB_ACCESS_PCI)
#define M2M_LAYOUT_FROM_ICX PCI_LAYOUT(4, 0x438, 0x468, 8, 0x440)
#define M2M_PACKET_MATCH 0x4c

/* The control bits in which the umask continues. */
#define ICX_LONG_UMASK CPUDB_BITS(39, 32)
#define SPR_LONG_UMASK CPUDB_BITS(55, 32)

static const struct cpudb_bit_field ice_lake_m2m_fields[] = {
	{ LONG_UMASK_FIELD(ICX_LONG_UMASK) },
	{ CONTROL_FIELD("umask_ext", ICX_LONG_UMASK) },
	{},
};

static const struct cpudb_bit_field m2m_fields_from_spr[] = {
	{ LONG_UMASK_FIELD(SPR_LONG_UMASK) },
	{ CONTROL_FIELD("umask_ext", SPR_LONG_UMASK) },
	{},
};

static const struct cpudb_format skylake_m2m_format = { .match_events = { M2M_PACKET_MATCH } };

static const struct cpudb_format ice_lake_m2m_format = {
	.fields = ice_lake_m2m_fields,
	.match_events = { M2M_PACKET_MATCH },
};

static const struct cpudb_format m2m_format_from_spr = { .fields = m2m_fields_from_spr };

const struct cpudb_box_type cpudb_skylake_m2m = {
	M2M("uncore_m2m"),
	CONTROLS_BEFORE_SPR(0x00),
	PCI_LAYOUT(4, 0x258, 0x228, 8, 0x200),
	.raw_config = RAW_SELECT,
	.format = &skylake_m2m_format,
};

const struct cpudb_box_type cpudb_ice_lake_m2m = {
	M2M("uncore_m2m"),
	CONTROLS_BEFORE_SPR(0x00),
	M2M_LAYOUT_FROM_ICX,
	.raw_config = RAW_SELECT | ICX_LONG_UMASK,
	.lost_by_perf = ICX_LONG_UMASK,
	.format = &ice_lake_m2m_format,
};

const struct cpudb_box_type cpudb_sapphire_rapids_m2m = {
	M2M("uncore_m2m"),
	CONTROLS_FROM_SPR(0x01),
	M2M_LAYOUT_FROM_ICX,
	.raw_config = RAW_SELECT | SPR_LONG_UMASK,
	.format = &m2m_format_from_spr,
};

const struct cpudb_box_type cpudb_granite_rapids_m2m = {
	M2M("uncore_b2cmi"),
	CONTROLS_FROM_SPR(0x01),
	M2M_LAYOUT_FROM_ICX,
	.raw_config = RAW_SELECT | SPR_LONG_UMASK,
	.format = &m2m_format_from_spr,
};

/* The mesh's ports to the stacks */

#define M2PCIE(access) MESH_BOX("m2pcie", "uncore_m2pcie", access), COMMON_FIELDS

static const struct cpudb_constraint skylake_m2pcie_constraints[] = {
	{ CODE_ON_COUNTERS(0x23, 0x3) },
	{},
};

const struct cpudb_box_type cpudb_skylake_m2pcie = {
	M2PCIE(CPUDB_ACCESS_PCI),
	CONTROLS_BEFORE_SPR(0x01),
	.layout = { PCI_LAYOUT_BEFORE_ICX },
	.constraints = skylake_m2pcie_constraints,
};

/* Linux knows all of these limits on Ice Lake, two on Sapphire Rapids, and none on Snow Ridge. */
static const struct cpudb_constraint m2pcie_constraints[] = {
	{ CODE_ON_COUNTERS(0x14, 0x3), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x23, 0x3), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x2d, 0x3), .unknown_to_perf = true },
	{},
};

const struct cpudb_box_type cpudb_ice_lake_m2pcie = {
	M2PCIE(CPUDB_ACCESS_MSR),
	CONTROLS_BEFORE_SPR(0x01),
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 6, .count = 1 },
	.constraints = m2pcie_constraints,
};

const struct cpudb_box_type cpudb_snow_ridge_m2pcie = {
	M2PCIE(CPUDB_ACCESS_MSR),
	CONTROLS_BEFORE_SPR(0x01),
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 8, .count = 1 },
	.constraints = m2pcie_constraints,
};

const struct cpudb_box_type cpudb_sapphire_rapids_m2pcie = {
	M2PCIE(CPUDB_ACCESS_MSR),
	CONTROLS_FROM_SPR(0x01),
	.layout = { MSR_LAYOUT_FROM_SPR },
	.constraints = m2pcie_constraints,
};

const struct cpudb_box_type cpudb_granite_rapids_b2hot = {
	MESH_BOX("b2hot", "uncore_b2hot", CPUDB_ACCESS_MSR),
	CONTROLS_FROM_SPR(SELECT(0x01, 0x01)),
	COMMON_FIELDS,
	.layout = { MSR_LAYOUT_FROM_SPR },
};

const struct cpudb_box_type cpudb_granite_rapids_b2cxl = {
	MESH_BOX("b2cxl", "uncore_b2cxl", CPUDB_ACCESS_MMIO),
	CONTROLS_FROM_SPR(0x01),
	COMMON_FIELDS,
	.layout = { DISCOVERED_MMIO_LAYOUT },
	.on_some_sockets = true,
};

/* The mesh's ports to the links */

#define M3UPI(pmu) MESH_BOX("m3upi", pmu, CPUDB_ACCESS_PCI), COMMON_FIELDS

static const struct cpudb_constraint skylake_m3upi_constraints[] = {
	{ CODE_ON_COUNTERS(0x1c, 0x1), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x1d, 0x1) },
	{ CODE_ON_COUNTERS(0x1e, 0x1) },
	{ CODE_ON_COUNTERS(0x3c, 0x1), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x8e, 0x1), .unknown_to_perf = true },
	{},
};

const struct cpudb_box_type cpudb_skylake_m3upi = {
	M3UPI("uncore_m3upi"),
	CONTROLS_BEFORE_SPR(0x01),
	PCI_LAYOUT(3, 0xf4, 0xd8, 4, 0xa0),
	.constraints = skylake_m3upi_constraints,
};

static const struct cpudb_constraint ice_lake_m3upi_constraints[] = {
	{ CODE_ON_COUNTERS(0x1c, 0x1) },
	{ CODE_ON_COUNTERS(0x1d, 0x1) },
	{ CODE_ON_COUNTERS(0x1e, 0x1) },
	{ CODE_ON_COUNTERS(0x1f, 0x1) },
	{ CODE_ON_COUNTERS(0x40, 0x7) },
	{ CODE_ON_COUNTERS(0x4e, 0x7) },
	{ CODE_ON_COUNTERS(0x4f, 0x7) },
	{ CODE_ON_COUNTERS(0x50, 0x7) },
	{},
};

const struct cpudb_box_type cpudb_ice_lake_m3upi = {
	M3UPI("uncore_m3upi"),
	CONTROLS_BEFORE_SPR(0x01),
	PCI_LAYOUT(4, 0xa0, 0xd8, 4, 0xa8),
	.constraints = ice_lake_m3upi_constraints,
};

/* PCM puts the four controls 4 bytes apart and Linux 8, so only the first counter is used. */
const struct cpudb_box_type cpudb_sapphire_rapids_m3upi = {
	M3UPI("uncore_m3upi"),
	CONTROLS_FROM_SPR(0x01),
	PCI_LAYOUT(1, 0xa0, 0xd8, 4, 0xa8),
	.listed_with_links = true,
};

const struct cpudb_box_type cpudb_granite_rapids_m3upi = {
	M3UPI("uncore_b2upi"),
	CONTROLS_FROM_SPR(0x01),
	PCI_LAYOUT(4, 0x408, 0x430, 8, 0x410),
};

/* The bridges between dies */

#define MDF(pmu) \
	MESH_BOX("mdf", pmu, CPUDB_ACCESS_MSR), COMMON_FIELDS, .layout = { MSR_LAYOUT_FROM_SPR }

/* Intel lists no clock event for this one. */
const struct cpudb_box_type cpudb_sapphire_rapids_mdf = {
	MDF("uncore_mdf"),
	.freeze = FREEZE_FROM_SPR,
};

const struct cpudb_box_type cpudb_granite_rapids_mdf = {
	MDF("uncore_mdf_sbo"),
	CONTROLS_FROM_SPR(0x01),
};
