// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Haswell-EP/EX and Broadwell-EP/EX/DE. These CPUs have no IIO boxes. */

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

static const struct cpudb_ubox hsx_ubox = {
	.device = 0x2f1e,
	.node_id = 0x40,
	.node_map = 0x54,
};

static const struct cpudb_ubox bdx_ubox = {
	.device = 0x6f1e,
	.node_id = 0x40,
	.node_map = 0x54,
};

/* The cache slices */

#define OPCODE_MASK IN_FILTER1(CPUDB_BITS(31, 20))
#define NON_COHERENT CPUDB_BIT(30)
#define TID_MASK 0x3f
#define TID_IO 0x3e

/* The filter for an opcode, whether a core or a device sends it. */
#define OPCODE(code, more_bits) \
	.filter = IN_FILTER1((code) << 20 | (more_bits)), .filter_mask = OPCODE_MASK

/* The filter for an opcode that the cores also use. Only the thread id singles out the devices. */
#define IO_OPCODE(code) \
	.filter = IN_FILTER1((code) << 20) | TID_IO, .filter_mask = OPCODE_MASK | TID_MASK

static const struct cpudb_event cbo_events[] = {
	CBO_EVENTS(CHA_PCIRDCUR, 0, OPCODE(0x19e, 0)),
	CBO_EVENTS(CHA_ITOM, CHA_USE_TID, IO_OPCODE(0x1c8)),
	CBO_EVENTS(CHA_RFO, CHA_USE_TID, IO_OPCODE(0x180)),
	/* No document applies the thread id to these two, but without it they count the cores. */
	CBO_EVENTS(CHA_CRD, CHA_USE_TID, IO_OPCODE(0x181), .flags = PCMON_METRIC_UNVERIFIED),
	CBO_EVENTS(CHA_DRD, CHA_USE_TID, IO_OPCODE(0x182), .flags = PCMON_METRIC_UNVERIFIED),
	CBO_EVENTS(CHA_PRD, 0, OPCODE(0x187, NON_COHERENT)),
	CBO_EVENTS(CHA_WIL, 0, OPCODE(0x18f, NON_COHERENT)),
	{},
};

static const struct cpudb_constraint cbo_constraints[] = {
	{ CODE_ON_COUNTERS(0x09, 0x3) },
	{ CODE_ON_COUNTERS(CHA_INGRESS_OCCUPANCY, 0x1) },
	{ CODE_ON_COUNTERS(CHA_TOR_OCCUPANCY, 0x1) },
	{ CODE_ON_COUNTERS(0x3e, 0x1) },
	{},
};

static const struct cpudb_bit_field cbo_fields[] = {
	{ FILTER0_FIELD("tid", CPUDB_BITS(5, 0)), .enables = CHA_USE_TID },
	{ CONTROL_FIELD("tid_en", CHA_USE_TID) },
	{ FILTER0_FIELD("link", CPUDB_BITS(9, 6)) },
	{ FILTER0_FIELD("state", CPUDB_BITS(23, 17)) },
	{ FILTER1_FIELD("nid", CPUDB_BITS(15, 0)) },
	{ FILTER1_FIELD("opc", CPUDB_BITS(28, 20)) },
	{ FILTER1_FIELD("c6", CPUDB_BIT(29)) },
	{ FILTER1_FIELD("nc", CPUDB_BIT(30)) },
	{ FILTER1_FIELD("isoc", CPUDB_BIT(31)) },
	{},
};

static const struct cpudb_format cbo_format = {
	.fields = cbo_fields,
	.rules = cpudb_cbo_rules,
};

static const struct cpudb_box_type cbo = {
	.name = "cbo",
	.perf_pmu = "uncore_cbox",
	.scope = PCMON_SCOPE_BOX,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 1, .count = 8, .filters = { 5, 6 } },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = CHA_CLOCK_BEFORE_SPR,
	.clock_follows_cores = true,
	.raw_config = RAW_SELECT | CHA_USE_TID,
	.raw_filter = IN_FILTER1(CPUDB_BITS(31, 20) | CPUDB_BITS(15, 0)) | CPUDB_BITS(23, 17) |
		      CPUDB_BITS(9, 0),
	.format = &cbo_format,
	.constraints = cbo_constraints,
	.events = cbo_events,
};

static const struct cpudb_msr_range hsx_cbo_msrs[] = {
	{ .first = 0xe00, .step = 0x10, .count = 18 },
	{},
};

static const struct cpudb_msr_range bdx_cbo_msrs[] = {
	{ .first = 0xe00, .step = 0x10, .count = 24 },
	{},
};

/* The register CAPID5 has a bit for each slice. Its higher bits describe other things. */
#define CAPID5 0x98

static const struct cpudb_box_probe hsx_cbo_probe = {
	.type = &cbo,
	.method = CPUDB_PROBE_CHA,
	.ubox = &hsx_ubox,
	.cha.boxes = hsx_cbo_msrs,
	.cha.capid_device = 0x2fc0,
	.cha.capid_offset = CAPID5,
	.cha.capid_mask = CPUDB_BITS(17, 0),
	.cha.by_cpuid = true,
};

static const struct cpudb_box_probe bdx_cbo_probe = {
	.type = &cbo,
	.method = CPUDB_PROBE_CHA,
	.ubox = &bdx_ubox,
	.cha.boxes = bdx_cbo_msrs,
	.cha.capid_device = 0x6fc0,
	.cha.capid_offset = CAPID5,
	.cha.capid_mask = CPUDB_BITS(23, 0),
	.cha.by_cpuid = true,
};

/* The memory channels */

static const struct cpudb_pci_location hsx_channels[] = {
	{ .device = 0x2fb0, .slot = 20, .function = 0 },
	{ .device = 0x2fb1, .slot = 20, .function = 1 },
	{ .device = 0x2fb4, .slot = 21, .function = 0 },
	{ .device = 0x2fb5, .slot = 21, .function = 1 },
	{ .device = 0x2fd0, .slot = 23, .function = 0 },
	{ .device = 0x2fd1, .slot = 23, .function = 1 },
	{ .device = 0x2fd4, .slot = 24, .function = 0 },
	{ .device = 0x2fd5, .slot = 24, .function = 1 },
	{},
};

static const struct cpudb_pci_location bdx_channels[] = {
	{ .device = 0x6fb0, .slot = 20, .function = 0 },
	{ .device = 0x6fb1, .slot = 20, .function = 1 },
	{ .device = 0x6fb4, .slot = 21, .function = 0 },
	{ .device = 0x6fb5, .slot = 21, .function = 1 },
	{ .device = 0x6fd0, .slot = 23, .function = 0 },
	{ .device = 0x6fd1, .slot = 23, .function = 1 },
	{ .device = 0x6fd4, .slot = 24, .function = 0 },
	{ .device = 0x6fd5, .slot = 24, .function = 1 },
	{},
};

static const struct cpudb_box_probe hsx_imc_probe = {
	.type = &cpudb_pci_imc,
	.method = CPUDB_PROBE_PCI_FUNCTIONS,
	.ubox = &hsx_ubox,
	.pci.locations = hsx_channels,
	.pci.may_be_absent = true,
};

static const struct cpudb_box_probe bdx_imc_probe = {
	.type = &cpudb_pci_imc,
	.method = CPUDB_PROBE_PCI_FUNCTIONS,
	.ubox = &bdx_ubox,
	.pci.locations = bdx_channels,
	.pci.may_be_absent = true,
};

/* The links between sockets */

/* The events for incoming data are wrong by half or more on these CPUs, so they are left out. */
static const struct cpudb_event qpi_events[] = {
	{ LINK_EVENT(upi_traffic_out, 0x00, 0x06), .scale = 8 },
	/* One cycle carries four transfers of two bytes. */
	{ LINK_CAPACITY(QPI_CLOCK), .scale = 8 },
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

static const struct cpudb_pci_location hsx_links[] = {
	{ .device = 0x2f32, .slot = 8, .function = 2 },
	{ .device = 0x2f33, .slot = 9, .function = 2 },
	{ .device = 0x2f3a, .slot = 10, .function = 2 },
	{},
};

static const struct cpudb_pci_location bdx_links[] = {
	{ .device = 0x6f32, .slot = 8, .function = 2 },
	{ .device = 0x6f33, .slot = 9, .function = 2 },
	{ .device = 0x6f3a, .slot = 10, .function = 2 },
	{},
};

static const struct cpudb_box_probe hsx_qpi_probe = {
	.type = &qpi,
	.method = CPUDB_PROBE_QPI,
	.ubox = &hsx_ubox,
	.pci.locations = hsx_links,
};

static const struct cpudb_box_probe bdx_qpi_probe = {
	.type = &qpi,
	.method = CPUDB_PROBE_QPI,
	.ubox = &bdx_ubox,
	.pci.locations = bdx_links,
};

/* The home agents */

static const struct cpudb_pci_location hsx_home_agents[] = {
	{ .device = 0x2f30, .anywhere = true },
	{ .device = 0x2f38, .anywhere = true },
	{},
};

static const struct cpudb_pci_location bdx_home_agents[] = {
	{ .device = 0x6f30, .anywhere = true },
	{ .device = 0x6f38, .anywhere = true },
	{},
};

static const struct cpudb_box_probe hsx_ha_probe = {
	PCI_BOXES(cpudb_haswell_ha, hsx_home_agents),
	.ubox = &hsx_ubox,
};

static const struct cpudb_box_probe bdx_ha_probe = {
	PCI_BOXES(cpudb_haswell_ha, bdx_home_agents),
	.ubox = &bdx_ubox,
};

/* The ring's other boxes */

static const struct cpudb_box_probe hsx_r2pcie_probe = {
	ONE_PCI_BOX(cpudb_haswell_r2pcie, 0x2f34),
	.ubox = &hsx_ubox,
};

static const struct cpudb_box_probe hsx_irp_probe = {
	ONE_PCI_BOX(cpudb_haswell_irp, 0x2f39),
	.ubox = &hsx_ubox,
};

static const struct cpudb_pci_location hsx_r3qpi_functions[] = {
	{ .device = 0x2f36, .anywhere = true },
	{ .device = 0x2f37, .anywhere = true },
	{ .device = 0x2f3e, .anywhere = true },
	{},
};

static const struct cpudb_box_probe hsx_r3qpi_probe = {
	PCI_BOXES(cpudb_haswell_r3qpi, hsx_r3qpi_functions),
	.ubox = &hsx_ubox,
};

static const struct cpudb_box_probe bdx_r2pcie_probe = {
	ONE_PCI_BOX(cpudb_broadwell_r2pcie, 0x6f34),
	.ubox = &bdx_ubox,
};

static const struct cpudb_box_probe bdx_irp_probe = {
	ONE_PCI_BOX(cpudb_broadwell_irp, 0x6f39),
	.ubox = &bdx_ubox,
};

static const struct cpudb_pci_location bdx_r3qpi_functions[] = {
	{ .device = 0x6f36, .anywhere = true },
	{ .device = 0x6f37, .anywhere = true },
	{ .device = 0x6f3e, .anywhere = true },
	{},
};

static const struct cpudb_box_probe bdx_r3qpi_probe = {
	PCI_BOXES(cpudb_broadwell_r3qpi, bdx_r3qpi_functions),
	.ubox = &bdx_ubox,
};

/* The models */

const struct cpudb_model cpudb_haswell_ep = {
	.name = "Haswell-EP or -EX",
	.core = {
		.cache_events = cpudb_haswell_cache,
		.highest_ipc = 4,
		.idle_states = ALL_IDLE_STATES,
	},
	.probes = {
		&hsx_cbo_probe,
		&hsx_imc_probe,
		&hsx_qpi_probe,
		SERVER_POWER(cpudb_dram_energy_fixed_unit),
		&cpudb_pp0_energy,
		&cpudb_package_c3,
		&cpudb_package_c7,
		&hsx_ha_probe,
		&cpudb_haswell_ubox,
		&cpudb_haswell_pcu,
		&hsx_r2pcie_probe,
		&hsx_irp_probe,
		&hsx_r3qpi_probe,
		&cpudb_haswell_sbox,
	},
	.unfreeze = { .msr = 0x700, .value = CPUDB_BIT(29) },
};

const struct cpudb_model cpudb_broadwell_ep = {
	.name = "Broadwell-EP or -EX",
	.core = {
		.cache_events = cpudb_broadwell_cache,
		.highest_ipc = 4,
		.idle_states = CPUDB_CORE_C3 | CPUDB_CORE_C6,
	},
	.probes = {
		&bdx_cbo_probe,
		&bdx_imc_probe,
		&bdx_qpi_probe,
		SERVER_POWER(cpudb_dram_energy_fixed_unit),
		&cpudb_pp0_energy,
		&cpudb_package_c3,
		&bdx_ha_probe,
		&cpudb_broadwell_ubox,
		&cpudb_broadwell_pcu,
		&bdx_r2pcie_probe,
		&bdx_irp_probe,
		&bdx_r3qpi_probe,
		&cpudb_broadwell_sbox,
	},
	.unfreeze = { .msr = 0x700, .value = CPUDB_BIT(29) },
};

const struct cpudb_model cpudb_broadwell_de = {
	.name = "Broadwell-DE",
	.core = {
		.cache_events = cpudb_broadwell_cache,
		.highest_ipc = 4,
		.idle_states = CPUDB_CORE_C3 | CPUDB_CORE_C6,
	},
	.probes = {
		&bdx_cbo_probe,
		&bdx_imc_probe,
		SERVER_POWER(cpudb_dram_energy_fixed_unit),
		&cpudb_pp0_energy,
		&cpudb_package_c3,
		&bdx_ha_probe,
		&cpudb_broadwell_ubox,
		&cpudb_broadwell_pcu,
		&bdx_r2pcie_probe,
		&bdx_irp_probe,
	},
};
