// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Ice Lake-SP and Ice Lake-D. */

#include "cha.h"
#include "cores.h"
#include "families.h"
#include "iio.h"
#include "imc.h"
#include "irp.h"
#include "mesh.h"
#include "pcu.h"
#include "power.h"
#include "ubox.h"
#include "upi.h"

static const struct cpudb_ubox ubox = {
	.device = 0x3450,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.buses_after = 1,
};

/* The IIO stacks */

static const struct cpudb_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_DATA_BY_DEVICE, 0x01, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_device_requests, IIO_TRACKED_TO_HOST },
	{ IIO_BYTES(inbound_read, IIO_DATA_BY_DEVICE, 0x04, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_device_requests, IIO_TRACKED_TO_DEVICE },
	{ IIO_BYTES(outbound_write, IIO_DATA_BY_CPU, 0x01, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_cpu_requests },
	/*
	 * This counts the device's completions. Skylake's event for outbound reads, 0xc0 with umask
	 * 0x04, would count the inbound reads a second time here.
	 */
	{ IIO_BYTES(outbound_read, IIO_DATA_BY_DEVICE, 0x80, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_device_requests, .flags = PCMON_METRIC_CONTENDS },
	{ IIO_BYTES(peer_source_write, IIO_DATA_BY_DEVICE, 0x02, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_to_peers },
	{ IIO_BYTES(peer_source_read, IIO_DATA_BY_DEVICE, 0x08, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_to_peers },
	{ IIO_BYTES(peer_target_write, IIO_DATA_BY_CPU, 0x02, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_from_peers },
	{ IIO_BYTES(peer_target_read, IIO_DATA_BY_CPU, 0x08, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_from_peers },
	{ IIO_EVENT(iotlb_lookup, 0x40, 0x01, 0) },
	{ IIO_EVENT(iotlb_miss, 0x40, 0x20, 0) },
	{ IIO_EVENT(context_cache_hit, 0x40, 0x80, 0) },
	{ IIO_EVENT(walk_cache_hit_512g, 0x41, 0x10, 0) },
	{ IIO_EVENT(walk_cache_hit_1g, 0x41, 0x08, 0) },
	{ IIO_EVENT(walk_cache_hit_2m, 0x41, 0x04, 0) },
	{ IIO_EVENT(walk_cache_hit_4k, 0x41, 0x02, 0) },
	{ IIO_EVENT(iommu_memory_access, 0x41, 0x40, 0) },
	{ IIO_EVENT(completion_occupancy, IIO_COMPLETION_OCCUPANCY, 0x00, IIO_COMPLETIONS),
	  .part_fields = IIO_PARTS_IN_UMASK, .rate_bits = CPUDB_OCCUPANCY_RATE_BITS,
	  .detector = &cpudb_iio_device_requests },
	IIO_COMPLETION_LATENCY(0x03, IIO_COMPLETIONS, IIO_PARTS_IN_UMASK,
			       .detector = &cpudb_iio_device_requests),
	{ IIO_EVENT(iio_clock, IIO_CLOCK, 0x00, 0) },
	{},
};

static const struct cpudb_constraint iio_constraints[] = {
	IIO_CONSTRAINTS_FROM_ICX,
	{},
};

const struct cpudb_box_type cpudb_ice_lake_iio = {
	.name = "iio",
	.perf_pmu = "uncore_iio",
	.scope = PCMON_SCOPE_STACK,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 8, .count = 1 },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = ENABLE_BEFORE_SPR | IIO_CLOCK,
	.parts = 0xff,
	.parts_shift = IIO_PARTS_SHIFT,
	.owner_bit = IIO_OWNER_BIT_FROM_ICX,
	.raw_config = RAW_SELECT | CPUDB_BITS(50, 32),
	.format = &cpudb_iio_format_from_icx,
	.constraints = iio_constraints,
	.events = iio_events,
};

static const struct cpudb_on_die sp_dmi_devices[] = {
	{ .name = "DMA", .parts = CPUDB_BIT(3), .first_slot = 1, .last_slot = 1 },
	{ .name = "chipset", .parts = CPUDB_BIT(0), .first_slot = 0x09, .behind_link = true },
	{},
};

static const struct cpudb_port_map sp_dmi = { .on_die = sp_dmi_devices };
static const struct cpudb_port_map sp_pcie = { .first_slot = 2, .ports = 4 };

static const struct cpudb_iio_stack sp_stacks[] = {
	{ .name = "DMI", .id = 0, .box = 5, .port_map = &sp_dmi },
	{ .name = "PCIe0", .id = 1, .box = 0, .port_map = &sp_pcie },
	{ .name = "PCIe1", .id = 2, .box = 1, .port_map = &sp_pcie },
	{ .name = "MCP", .id = 3, .box = 2, .port_map = &sp_pcie },
	{ .name = "PCIe2", .id = 4, .box = 3, .port_map = &sp_pcie },
	{ .name = "PCIe3", .id = 5, .box = 4, .port_map = &sp_pcie },
	{},
};

/* Ice Lake-D has Snow Ridge's chipset, whose functions start at a lower slot. */
static const struct cpudb_on_die d_dmi_devices[] = {
	{ .name = "DMA", .parts = CPUDB_BIT(3), .first_slot = 1, .last_slot = 1 },
	{ .name = "chipset", .parts = CPUDB_BIT(0), .first_slot = 0x06 },
	{},
};

/* The bridges to Ice Lake-D's accelerators are in slots that root ports have elsewhere. */
static const struct cpudb_on_die d_accelerators[] = {
	{ .name = "QAT", .parts = 0xff, .device = 0x18da },
	{ .name = "NIS", .parts = 0xff, .device = 0x18d1 },
	{},
};

static const struct cpudb_port_map d_dmi = { .on_die = d_dmi_devices };
static const struct cpudb_port_map d_pcie = {
	.first_slot = 2,
	.ports = 4,
	.unplaced = d_accelerators,
};

static const struct cpudb_iio_stack d_stacks[] = {
	{ .name = "DMI", .id = 0, .box = 2, .port_map = &d_dmi },
	{ .name = "PCIe1", .id = 1, .box = 5, .port_map = &d_pcie },
	{ .name = "PCIe0", .id = 2, .box = 1, .port_map = &d_pcie },
	{ .name = "MCP", .id = 3, .box = 0, .port_map = &d_pcie },
	{ .name = "PCIe2", .id = 4, .box = 3, .port_map = &d_pcie },
	{ .name = "PCIe3", .id = 5, .box = 4, .port_map = &d_pcie },
	{},
};

static const struct cpudb_msr_range iio_msrs[] = {
	{ .first = 0xa50, .step = 0x20, .count = 3 },
	{ .first = 0xae0, .step = 0x20, .count = 3 },
	{},
};

static const struct cpudb_msr_range to_host_msrs[] = {
	{ .first = 0xaa0, .step = 0x10, .count = 3 },
	{ .first = 0xb30, .step = 0x10, .count = 3 },
	{},
};

static const struct cpudb_free_running free_running = {
	.boxes = { [CPUDB_TO_HOST] = to_host_msrs },
	.part_step = 1,
	IIO_FREE_RUNNING_FROM_ICX,
};

static const struct cpudb_box_probe sp_iio_probe = {
	.type = &cpudb_ice_lake_iio,
	.method = CPUDB_PROBE_IIO_MESH2IIO,
	.ubox = &ubox,
	.iio.boxes = iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks = sp_stacks,
	.iio.usual_ports = &sp_pcie,
	.iio.config_reads = cpudb_iio_config_reads_from_icx,
};

static const struct cpudb_box_probe d_iio_probe = {
	.type = &cpudb_ice_lake_iio,
	.method = CPUDB_PROBE_IIO_MESH2IIO,
	.ubox = &ubox,
	.iio.boxes = iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks = d_stacks,
	.iio.usual_ports = &d_pcie,
	.iio.config_reads = cpudb_iio_config_reads_from_icx,
};

/* The stacks' ports to the mesh */

static const struct cpudb_box_type irp = {
	IRP_BOX,
	IRP_BEFORE_SPR,
	.layout = { IRP_LAYOUT, .counters = 2, .control = 3, .count = 1 },
	.events = cpudb_ice_lake_irp_events,
};

static const struct cpudb_msr_range irp_msrs[] = {
	{ .first = 0xa4a, .step = 0x20, .count = 3 },
	{ .first = 0xada, .step = 0x20, .count = 3 },
	{},
};

static const struct cpudb_box_probe irp_probe = {
	.type = &irp,
	.method = CPUDB_PROBE_IRP,
	.irp_boxes = irp_msrs,
};

/* The cache slices */

static const struct cpudb_event cha_events[] = {
	CHA_EVENTS_FROM_ICX,
	CHA_LATENCY_AND_NUMA_FROM_ICX,
	{ CHA_MEAN_CLOCK, .config = SELECT(0x00, 0x00) },
	{},
};

static const struct cpudb_bit_field cha_fields[] = {
	{ LONG_UMASK_FIELD(CPUDB_BITS(57, 32)) },
	{ CONTROL_FIELD("umask_ext", CPUDB_BITS(57, 32)) },
	{ FILTER0_FIELD("tid", CPUDB_BITS(8, 0)), .enables = CHA_USE_TID },
	{ CONTROL_FIELD("tid_en", CHA_USE_TID) },
	{},
};

static const struct cpudb_term_rule cha_rules[] = {
	{ .field = "tid", .config = CHA_USE_TID, .mask = CHA_USE_TID },
	{},
};

static const struct cpudb_format cha_format = {
	.fields = cha_fields,
	.rules = cha_rules,
};

const struct cpudb_box_type cpudb_ice_lake_cha = {
	.name = "cha",
	.perf_pmu = "uncore_cha",
	.scope = PCMON_SCOPE_BOX,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 1, .count = 8, .filters = { 5 } },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = CHA_CLOCK_BEFORE_SPR,
	.clock_follows_cores = true,
	.raw_config = RAW_SELECT | CHA_USE_TID | CPUDB_BITS(57, 32),
	.raw_filter = CPUDB_BITS(8, 0),
	.format = &cha_format,
	.constraints = cpudb_cha_constraints_from_icx,
	.events = cha_events,
};

static const struct cpudb_msr_range cha_msrs[] = {
	{ .first = 0xe00, .step = 0x0e, .count = 18 },
	{ .first = 0xf0a, .step = 0x0e, .count = 16 },
	{ .first = 0xb60, .step = 0x0e, .count = 8 },
	{},
};

static const struct cpudb_box_probe cha_probe = {
	.type = &cpudb_ice_lake_cha,
	.method = CPUDB_PROBE_CHA,
	.ubox = &ubox,
	.cha.boxes = cha_msrs,
	.cha.count_msr = 0x702,
	.cha.count_mask = 0x3f,
	.cha.capid_device = 0x345b,
	.cha.capid_offset = 0x9c,
	.cha.capid_mask = CPUDB_BITS(63, 0),
};

/* The memory channels */

static const struct cpudb_event imc_events[] = {
	{ IMC_BYTES(memory_read, 0x04, 0x0f) },
	{ IMC_BYTES(memory_write, 0x04, 0x30) },
	{ CAPACITY_WITHOUT_PMEM(SELECT(0x00, 0x00), 2) },
	{ DRAM_OCCUPANCY(0) },
	{ DRAM_OCCUPANCY(1) },
	{ DRAM_INSERTS(0, 0x01) },
	{ DRAM_INSERTS(1, 0x02) },
	{ DRAM_EVENT(clock, SELECT(0x00, 0x00)) },
	{ PMEM_READS },
	{ PMEM_WRITES },
	/* The fixed counter runs at half the DRAM's clock. */
	{ CAPACITY_BESIDE_PMEM(4) },
	{},
};

static const struct cpudb_box_type imc = {
	.name = "imc",
	.perf_pmu = "uncore_imc",
	.scope = PCMON_SCOPE_CHANNEL,
	.access = CPUDB_ACCESS_MMIO,
	.layout = { IMC_MMIO_LAYOUT },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = IMC_CLOCK_BEFORE_SPR,
	.raw_config = RAW_SELECT,
	.format = &cpudb_common_format,
	.events = imc_events,
	.second_bank = &cpudb_ice_lake_dclk,
};

static const struct cpudb_box_probe sp_imc_probe = {
	.type = &imc,
	.method = CPUDB_PROBE_IMC,
	.ubox = &ubox,
	.imc.bar_device = 0x3451,
	.imc.controller_device = 0x344a,
	.imc.channels = 2,
};

static const struct cpudb_box_probe d_imc_probe = {
	.type = &imc,
	.method = CPUDB_PROBE_IMC,
	.ubox = &ubox,
	.imc.bar_device = 0x3451,
	.imc.controller_device = 0x344a,
	.imc.channels = 3,
};

/* The links between sockets */

static const struct cpudb_box_type upi = {
	.name = "upi",
	.perf_pmu = "uncore_upi",
	.scope = PCMON_SCOPE_LINK,
	.access = CPUDB_ACCESS_PCI,
	.layout = { UPI_LAYOUT_FROM_ICX },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = ENABLE_BEFORE_SPR | UPI_CLOCK,
	.link_asleep = ENABLE_BEFORE_SPR | UPI_CYCLES_IN_L1,
	.raw_config = RAW_SELECT | UPI_LONG_UMASK_FROM_ICX,
	.format = &cpudb_upi_format_from_icx,
	.events = cpudb_upi_events,
};

static const struct cpudb_pci_location links[] = {
	{ .device = 0x3441, .slot = 2, .function = 1 },
	{ .device = 0x3441, .slot = 3, .function = 1 },
	{ .device = 0x3441, .slot = 4, .function = 1 },
	{},
};

/* The links are looked for on Ice Lake-D too. A CPU without these functions has no such boxes. */
static const struct cpudb_box_probe upi_probe = {
	.type = &upi,
	.method = CPUDB_PROBE_UPI,
	.ubox = &ubox,
	.pci.locations = links,
};

/* The mesh's other boxes */

static const struct cpudb_pci_location m2m_functions[] = {
	{ .device = 0x344a, .slot = 12, .function = 0 },
	{ .device = 0x344a, .slot = 13, .function = 0 },
	{ .device = 0x344a, .slot = 14, .function = 0 },
	{ .device = 0x344a, .slot = 15, .function = 0 },
	{},
};

static const struct cpudb_box_probe m2m_probe = {
	PCI_BOXES(cpudb_ice_lake_m2m, m2m_functions),
	.ubox = &ubox,
};

static const struct cpudb_msr_range m2pcie_msrs[] = {
	{ .first = 0xa40, .step = 0x20, .count = 3 },
	{ .first = 0xad0, .step = 0x20, .count = 3 },
	{},
};

static const struct cpudb_box_probe m2pcie_probe = {
	.type = &cpudb_ice_lake_m2pcie,
	.method = CPUDB_PROBE_MSR_BOXES,
	.msr_boxes = m2pcie_msrs,
};

static const struct cpudb_pci_location m3upi_functions[] = {
	{ .device = 0x3446, .slot = 5, .function = 1 },
	{ .device = 0x3446, .slot = 6, .function = 1 },
	{ .device = 0x3446, .slot = 7, .function = 1 },
	{},
};

static const struct cpudb_box_probe m3upi_probe = {
	PCI_BOXES(cpudb_ice_lake_m3upi, m3upi_functions),
	.ubox = &ubox,
};

/* The models */

const struct cpudb_model cpudb_ice_lake_sp = {
	.name = "Ice Lake-SP",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 5,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&sp_iio_probe,
		&sp_imc_probe,
		&cha_probe,
		&upi_probe,
		SERVER_POWER(cpudb_dram_energy_fixed_unit),
		&cpudb_pp0_energy,
		&cpudb_platform_energy_unverified,
		&irp_probe,
		&m2m_probe,
		&m2pcie_probe,
		&m3upi_probe,
		&cpudb_broadwell_ubox,
		&cpudb_haswell_pcu,
	},
	.unfreeze = { .msr = 0x700, .value = CPUDB_BIT(61) },
};

const struct cpudb_model cpudb_ice_lake_d = {
	.name = "Ice Lake-D",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 5,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&d_iio_probe,
		&d_imc_probe,
		&cha_probe,
		&upi_probe,
		SERVER_POWER(cpudb_dram_energy_fixed_unit),
		&cpudb_pp0_energy,
		&cpudb_platform_energy_unverified,
		&irp_probe,
		&m2m_probe,
		&m2pcie_probe,
		&m3upi_probe,
		&cpudb_broadwell_ubox,
		&cpudb_haswell_pcu,
	},
	.unfreeze = { .msr = 0x700, .value = CPUDB_BIT(61) },
};
