// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Sandy Bridge-EP and Ivy Bridge-EP/EX. These CPUs have no IIO boxes. */

#include "cha.h"
#include "cores.h"
#include "families.h"
#include "imc.h"
#include "mesh.h"
#include "pcu.h"
#include "power.h"
#include "ring.h"
#include "ubox.h"
#include "upi.h"

static const struct cpudb_ubox snb_ubox = {
	.device = 0x3ce0,
	.node_id = 0x40,
	.node_map = 0x54,
};

static const struct cpudb_ubox ivb_ubox = {
	.device = 0x0e1e,
	.node_id = 0x40,
	.node_map = 0x54,
};

/* The cache slices */

/* The opcode goes in the first filter on Sandy Bridge, and in the second on Ivy Bridge. */
#define SNB_OPCODE(code) .filter = (uint64_t)(code) << 23, .filter_mask = CPUDB_BITS(31, 23)
#define IVB_OPCODE(code) \
	.filter = IN_FILTER1((code) << 20), .filter_mask = IN_FILTER1(CPUDB_BITS(31, 20))

static const struct cpudb_event snb_cbo_events[] = {
	CBO_EVENTS(CHA_PCIEPRD, 0, SNB_OPCODE(0x195)),
	CBO_EVENTS(CHA_PCIERDCUR, 0, SNB_OPCODE(0x19e)),
	CBO_EVENTS(CHA_PCIENSRD, 0, SNB_OPCODE(0x1e4)),
	CBO_EVENTS(CHA_PCIEWILF, 0, SNB_OPCODE(0x194)),
	CBO_EVENTS(CHA_PCIEITOM, 0, SNB_OPCODE(0x19c)),
	CBO_EVENTS(CHA_PCIENSWR, 0, SNB_OPCODE(0x1e5)),
	CBO_EVENTS(CHA_PCIENSWRF, 0, SNB_OPCODE(0x1e6)),
	{},
};

static const struct cpudb_event ivb_cbo_events[] = {
	/* This opcode is documented only for Sandy Bridge. */
	CBO_EVENTS(CHA_PCIEPRD, 0, IVB_OPCODE(0x195), .flags = PCMON_METRIC_UNVERIFIED),
	CBO_EVENTS(CHA_PCIERDCUR, 0, IVB_OPCODE(0x19e)),
	CBO_EVENTS(CHA_PCIENSRD, 0, IVB_OPCODE(0x1e4)),
	CBO_EVENTS(CHA_PCIEWILF, 0, IVB_OPCODE(0x194)),
	CBO_EVENTS(CHA_PCIEITOM, 0, IVB_OPCODE(0x19c)),
	CBO_EVENTS(CHA_PCIENSWR, 0, IVB_OPCODE(0x1e5)),
	CBO_EVENTS(CHA_PCIENSWRF, 0, IVB_OPCODE(0x1e6)),
	{},
};

static const struct cpudb_constraint cbo_constraints[] = {
	{ CODE_ON_COUNTERS(0x02, 0x3) },
	{ CODE_ON_COUNTERS(0x03, 0x3), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x04, 0x3) },
	{ CODE_ON_COUNTERS(0x05, 0x3) },
	{ CODE_ON_COUNTERS(0x06, 0x3), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x07, 0x3) },
	{ CODE_ON_COUNTERS(0x11, 0x1) },
	{ CODE_ON_COUNTERS(0x12, 0x3) },
	{ CODE_ON_COUNTERS(0x13, 0x3) },
	{ CODE_ON_COUNTERS(0x14, 0x3), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(0x1b, 0xc) },
	{ CODE_ON_COUNTERS(0x1c, 0xc) },
	{ CODE_ON_COUNTERS(0x1d, 0xc) },
	{ CODE_ON_COUNTERS(0x1e, 0xc) },
	{ CODE_ON_COUNTERS(0x1f, 0xe) },
	{ CODE_ON_COUNTERS(0x21, 0x3) },
	{ CODE_ON_COUNTERS(0x31, 0x3) },
	{ CODE_ON_COUNTERS(0x32, 0x3) },
	{ CODE_ON_COUNTERS(0x33, 0x3) },
	{ CODE_ON_COUNTERS(0x34, 0x3) },
	{ CODE_ON_COUNTERS(0x35, 0x3) },
	{ CODE_ON_COUNTERS(0x36, 0x1) },
	{ CODE_ON_COUNTERS(0x37, 0x3) },
	{ CODE_ON_COUNTERS(0x39, 0x3) },
	{},
};

static const struct cpudb_bit_field snb_cbo_fields[] = {
	{ FILTER0_FIELD("tid", CPUDB_BITS(4, 0)), .enables = CHA_USE_TID },
	{ CONTROL_FIELD("tid_en", CHA_USE_TID) },
	{ FILTER0_FIELD("nid", CPUDB_BITS(17, 10)) },
	{ FILTER0_FIELD("state", CPUDB_BITS(22, 18)) },
	{ FILTER0_FIELD("opc", CPUDB_BITS(31, 23)) },
	{},
};

static const struct cpudb_bit_field ivb_cbo_fields[] = {
	{ FILTER0_FIELD("tid", CPUDB_BITS(4, 0)), .enables = CHA_USE_TID },
	{ CONTROL_FIELD("tid_en", CHA_USE_TID) },
	{ FILTER0_FIELD("link", CPUDB_BITS(8, 5)) },
	{ FILTER0_FIELD("state", CPUDB_BITS(22, 17)) },
	{ FILTER1_FIELD("nid", CPUDB_BITS(15, 0)) },
	{ FILTER1_FIELD("opc", CPUDB_BITS(28, 20)) },
	{ FILTER1_FIELD("c6", CPUDB_BIT(29)) },
	{ FILTER1_FIELD("nc", CPUDB_BIT(30)) },
	{ FILTER1_FIELD("isoc", CPUDB_BIT(31)) },
	{},
};

static const struct cpudb_format snb_cbo_format = {
	.fields = snb_cbo_fields,
	.rules = cpudb_cbo_rules,
};

static const struct cpudb_format ivb_cbo_format = {
	.fields = ivb_cbo_fields,
	.rules = cpudb_cbo_rules,
};

static const struct cpudb_box_type snb_cbo = {
	.name = "cbo",
	.perf_pmu = "uncore_cbox",
	.scope = PCMON_SCOPE_BOX,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 44, .control = 0x0c, .count = 0x12,
		    .filters = { 0x10 } },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = CHA_CLOCK_BEFORE_SPR,
	.clock_follows_cores = true,
	.raw_config = RAW_SELECT | CHA_USE_TID,
	.raw_filter = CPUDB_BITS(31, 10) | CPUDB_BITS(4, 0),
	.format = &snb_cbo_format,
	.constraints = cbo_constraints,
	.events = snb_cbo_events,
};

static const struct cpudb_box_type ivb_cbo = {
	.name = "cbo",
	.perf_pmu = "uncore_cbox",
	.scope = PCMON_SCOPE_BOX,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 44, .control = 0x0c, .count = 0x12,
		    .filters = { 0x10, 0x16 } },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = CHA_CLOCK_BEFORE_SPR,
	.clock_follows_cores = true,
	.raw_config = (RAW_SELECT | CHA_USE_TID) & ~INVERT_BIT,
	.raw_filter = IN_FILTER1(CPUDB_BITS(31, 20) | CPUDB_BITS(15, 0)) | CPUDB_BITS(22, 17) |
		      CPUDB_BITS(8, 0),
	.format = &ivb_cbo_format,
	.constraints = cbo_constraints,
	.events = ivb_cbo_events,
};

static const struct cpudb_msr_range snb_cbo_msrs[] = {
	{ .first = 0xd04, .step = 0x20, .count = 8 },
	{},
};

static const struct cpudb_msr_range ivb_cbo_msrs[] = {
	{ .first = 0xd04, .step = 0x20, .count = 15 },
	{},
};

static const struct cpudb_box_probe snb_cbo_probe = {
	.type = &snb_cbo,
	.method = CPUDB_PROBE_CHA,
	.cha.boxes = snb_cbo_msrs,
	.cha.by_cpuid = true,
};

static const struct cpudb_box_probe ivb_cbo_probe = {
	.type = &ivb_cbo,
	.method = CPUDB_PROBE_CHA,
	.cha.boxes = ivb_cbo_msrs,
	.cha.by_cpuid = true,
};

/* The memory channels */

static const struct cpudb_pci_location snb_channels[] = {
	{ .device = 0x3cb0, .slot = 16, .function = 0 },
	{ .device = 0x3cb1, .slot = 16, .function = 1 },
	{ .device = 0x3cb4, .slot = 16, .function = 4 },
	{ .device = 0x3cb5, .slot = 16, .function = 5 },
	{},
};

static const struct cpudb_pci_location ivb_channels[] = {
	{ .device = 0x0eb4, .slot = 16, .function = 4 },
	{ .device = 0x0eb5, .slot = 16, .function = 5 },
	{ .device = 0x0eb0, .slot = 16, .function = 0 },
	{ .device = 0x0eb1, .slot = 16, .function = 1 },
	{ .device = 0x0ef4, .slot = 30, .function = 4 },
	{ .device = 0x0ef5, .slot = 30, .function = 5 },
	{ .device = 0x0ef0, .slot = 30, .function = 0 },
	{ .device = 0x0ef1, .slot = 30, .function = 1 },
	{},
};

static const struct cpudb_box_probe snb_imc_probe = {
	.type = &cpudb_pci_imc,
	.method = CPUDB_PROBE_PCI_FUNCTIONS,
	.ubox = &snb_ubox,
	.pci.locations = snb_channels,
};

static const struct cpudb_box_probe ivb_imc_probe = {
	.type = &cpudb_pci_imc,
	.method = CPUDB_PROBE_PCI_FUNCTIONS,
	.ubox = &ivb_ubox,
	.pci.locations = ivb_channels,
	.pci.may_be_absent = true,
};

/* The links between sockets */

static const struct cpudb_event qpi_events[] = {
	{ LINK_EVENT(upi_data_in, 0x02 | QPI_NINTH_BIT, 0x08), .scale = 8, .group_id = 1 },
	{ LINK_EVENT(upi_data_in, 0x03 | QPI_NINTH_BIT, 0x04), .scale = 8, .group_id = 1 },
	{ LINK_EVENT(upi_traffic_out, 0x00, 0x06), .scale = 8 },
	/* One cycle carries eight transfers of two bytes. */
	{ LINK_CAPACITY(QPI_CLOCK), .scale = 16 },
	{},
};

static const struct cpudb_box_type qpi = {
	.name = "qpi",
	.perf_pmu = "uncore_qpi",
	.scope = PCMON_SCOPE_LINK,
	.access = CPUDB_ACCESS_PCI,
	.layout = { PCI_LAYOUT_BEFORE_ICX },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = ENABLE_BEFORE_SPR | QPI_CLOCK,
	.link_asleep = ENABLE_BEFORE_SPR | QPI_CYCLES_IN_L1,
	.raw_config = RAW_SELECT | QPI_NINTH_BIT,
	.format = &cpudb_qpi_format,
	.events = qpi_events,
};

static const struct cpudb_pci_location snb_links[] = {
	{ .device = 0x3c41, .slot = 8, .function = 2 },
	{ .device = 0x3c42, .slot = 9, .function = 2 },
	{},
};

static const struct cpudb_pci_location ivb_links[] = {
	{ .device = 0x0e32, .slot = 8, .function = 2 },
	{ .device = 0x0e33, .slot = 9, .function = 2 },
	{ .device = 0x0e3a, .slot = 24, .function = 2 },
	{},
};

static const struct cpudb_box_probe snb_qpi_probe = {
	.type = &qpi,
	.method = CPUDB_PROBE_QPI,
	.ubox = &snb_ubox,
	.pci.locations = snb_links,
};

static const struct cpudb_box_probe ivb_qpi_probe = {
	.type = &qpi,
	.method = CPUDB_PROBE_QPI,
	.ubox = &ivb_ubox,
	.pci.locations = ivb_links,
};

/* The home agents */

static const struct cpudb_pci_location snb_home_agents[] = {
	{ .device = 0x3c46, .anywhere = true },
	{},
};

static const struct cpudb_pci_location ivb_home_agents[] = {
	{ .device = 0x0e30, .anywhere = true },
	{ .device = 0x0e38, .anywhere = true },
	{},
};

static const struct cpudb_box_probe snb_ha_probe = {
	PCI_BOXES(cpudb_sandy_bridge_ha, snb_home_agents),
	.ubox = &snb_ubox,
};

static const struct cpudb_box_probe ivb_ha_probe = {
	PCI_BOXES(cpudb_ivy_bridge_ha, ivb_home_agents),
	.ubox = &ivb_ubox,
};

/* The ring's other boxes */

static const struct cpudb_box_probe snb_r2pcie_probe = {
	ONE_PCI_BOX(cpudb_sandy_bridge_r2pcie, 0x3c43),
	.ubox = &snb_ubox,
};

static const struct cpudb_pci_location snb_r3qpi_functions[] = {
	{ .device = 0x3c44, .anywhere = true },
	{ .device = 0x3c45, .anywhere = true },
	{},
};

static const struct cpudb_box_probe snb_r3qpi_probe = {
	PCI_BOXES(cpudb_sandy_bridge_r3qpi, snb_r3qpi_functions),
	.ubox = &snb_ubox,
};

static const struct cpudb_box_probe ivb_r2pcie_probe = {
	ONE_PCI_BOX(cpudb_ivy_bridge_r2pcie, 0x0e34),
	.ubox = &ivb_ubox,
};

static const struct cpudb_box_probe ivb_irp_probe = {
	ONE_PCI_BOX(cpudb_ivy_bridge_irp, 0x0e39),
	.ubox = &ivb_ubox,
};

static const struct cpudb_pci_location ivb_r3qpi_functions[] = {
	{ .device = 0x0e36, .anywhere = true },
	{ .device = 0x0e37, .anywhere = true },
	{ .device = 0x0e3e, .anywhere = true },
	{},
};

static const struct cpudb_box_probe ivb_r3qpi_probe = {
	PCI_BOXES(cpudb_ivy_bridge_r3qpi, ivb_r3qpi_functions),
	.ubox = &ivb_ubox,
};

/* The models */

const struct cpudb_model cpudb_sandy_bridge_ep = {
	.name = "Sandy Bridge-EP",
	.core = {
		.cache_events = cpudb_sandy_bridge_cache,
		.highest_ipc = 4,
		.idle_states = ALL_IDLE_STATES,
	},
	.probes = {
		&snb_cbo_probe,
		&snb_imc_probe,
		&snb_qpi_probe,
		SERVER_POWER(cpudb_dram_energy),
		&cpudb_pp0_energy,
		&cpudb_package_c3,
		&cpudb_package_c7,
		&snb_ha_probe,
		&cpudb_sandy_bridge_ubox,
		&cpudb_sandy_bridge_pcu,
		&snb_r2pcie_probe,
		&snb_r3qpi_probe,
	},
};

const struct cpudb_model cpudb_ivy_bridge_ep = {
	.name = "Ivy Bridge-EP or -EX",
	.core = {
		.cache_events = cpudb_sandy_bridge_cache,
		.highest_ipc = 4,
		.idle_states = ALL_IDLE_STATES,
	},
	.probes = {
		&ivb_cbo_probe,
		&ivb_imc_probe,
		&ivb_qpi_probe,
		SERVER_POWER(cpudb_dram_energy),
		&cpudb_pp0_energy,
		&cpudb_package_c3,
		&cpudb_package_c7,
		&ivb_ha_probe,
		&cpudb_ivy_bridge_ubox,
		&cpudb_ivy_bridge_pcu,
		&ivb_r2pcie_probe,
		&ivb_irp_probe,
		&ivb_r3qpi_probe,
	},
	.unfreeze = { .msr = 0xc00, .value = CPUDB_BIT(29) },
};
