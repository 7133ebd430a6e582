// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/*
 * Granite Rapids, Granite Rapids-D, Sierra Forest, Clearwater Forest and Grand Ridge. These CPUs have
 * no UBOX function that tells which socket a PCI bus belongs to, so their probes name none.
 */

#include "cha.h"
#include "cores.h"
#include "cxl.h"
#include "families.h"
#include "iio.h"
#include "imc.h"
#include "irp.h"
#include "mesh.h"
#include "pcu.h"
#include "power.h"
#include "ubox.h"
#include "upi.h"

/* The IIO stacks */

/*
 * The detector of a device's accesses to memory. The earlier CPUs' detector, event 0x84, can use
 * only the two counters that the inbound bytes need here.
 */
static const struct cpudb_event memory_requests = {
	.config = SELECT(IIO_REQUESTS_BY_TARGET, 0x08) | IIO_ALL_CLASSES,
};

#define WHOLE_STACK (IIO_ALL_CLASSES | IIO_PARTS(0xff))

/* clang-format off */
/*
 * The event for outbound reads is the only candidate, although Intel describes it as counting the
 * completions of inbound reads.
 */
#define BYTE_EVENTS \
	{ IIO_BYTES(inbound_write, IIO_DATA_BY_DEVICE, 0x01, IIO_ALL_CLASSES), \
	  .detector = &memory_requests, IIO_TRACKED_TO_HOST }, \
	{ IIO_BYTES(inbound_read, IIO_DATA_BY_DEVICE, 0x04, IIO_ALL_CLASSES), \
	  .detector = &memory_requests, IIO_TRACKED_TO_DEVICE }, \
	{ IIO_BYTES(outbound_write, IIO_DATA_BY_CPU, 0x01, IIO_ALL_CLASSES), \
	  .detector = &cpudb_iio_cpu_requests }, \
	{ IIO_BYTES(outbound_read, IIO_DATA_BY_CPU, 0x04, IIO_ALL_CLASSES), \
	  .detector = &cpudb_iio_cpu_requests, .flags = PCMON_METRIC_UNVERIFIED }, \
	{ IIO_BYTES(peer_source_write, IIO_DATA_BY_DEVICE, 0x02, IIO_ALL_CLASSES), \
	  .detector = &cpudb_iio_requests_to_peers }

/* Intel names the first event an occupancy, but describes it as a count of allocations. */
#define QUEUE_EVENTS \
	{ IIO_EVENT(completion_occupancy, IIO_COMPLETION_OCCUPANCY, 0x00, IIO_ALL_CLASSES), \
	  .part_fields = IIO_PARTS_IN_UMASK | IIO_PARTS(1), .rate_bits = CPUDB_OCCUPANCY_RATE_BITS, \
	  .detector = &memory_requests, .flags = PCMON_METRIC_UNVERIFIED }, \
	IIO_COMPLETION_LATENCY(0x04, IIO_ALL_CLASSES, IIO_PARTS_IN_UMASK | IIO_PARTS(1), \
			       .detector = &memory_requests, .flags = PCMON_METRIC_UNVERIFIED), \
	{ IIO_EVENT(iio_clock, IIO_CLOCK, 0x00, 0) }
/* clang-format on */

static const struct cpudb_event iio_events[] = {
	BYTE_EVENTS,
	{ IIO_BYTES(peer_source_read, IIO_DATA_BY_DEVICE, 0x08, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_to_peers },
	{ IIO_BYTES(stack_peer_target_write, IIO_DATA_BY_CPU, 0x02, WHOLE_STACK),
	  .detector = &cpudb_iio_requests_from_peers },
	{ IIO_BYTES(stack_peer_target_read, IIO_DATA_BY_CPU, 0x08, WHOLE_STACK),
	  .detector = &cpudb_iio_requests_from_peers },
	IIO_IOMMU_EVENTS_FROM_SPR(0),
	QUEUE_EVENTS,
	{},
};

/* Intel's list for Grand Ridge lacks the other events of peer traffic, and one of the IOMMU. */
static const struct cpudb_event grr_iio_events[] = {
	BYTE_EVENTS,
	{ IIO_EVENT(iotlb_lookup, 0x40, 0x01, 0) },
	{ IIO_EVENT(iotlb_miss, 0x40, 0x20, 0) },
	{ IIO_EVENT(context_cache_hit, 0x40, 0x80, 0) },
	{ IIO_EVENT(walk_cache_hit_256t, 0x41, 0x10, 0) },
	{ IIO_EVENT(walk_cache_hit_512g, 0x41, 0x08, 0) },
	{ IIO_EVENT(walk_cache_hit_1g, 0x41, 0x04, 0) },
	{ IIO_EVENT(iommu_memory_access, 0x41, 0xc0, 0) },
	QUEUE_EVENTS,
	{},
};

static const struct cpudb_constraint iio_constraints[] = {
	IIO_CONSTRAINTS_FROM_ICX,
	{ CODE_ON_COUNTERS(IIO_REQUESTS_BY_DEVICE, 0x3), .unknown_to_perf = true },
	{ CODE_ON_COUNTERS(IIO_REQUESTS_BY_CPU, 0xc), .unknown_to_perf = true },
	{},
};

#define IIO_BOX                                                                              \
	.name = "iio", .perf_pmu = "uncore_iio", .scope = PCMON_SCOPE_STACK,                 \
	.access = CPUDB_ACCESS_MSR,                                                          \
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 2, .count = 8 },              \
	.freeze = FREEZE_FROM_SPR, .rate_bits = USUAL_RATE_BITS, .clock = IIO_CLOCK,         \
	.parts = 0xff, .parts_shift = IIO_PARTS_SHIFT, .owner_bit = IIO_OWNER_BIT_FROM_ICX,  \
	.raw_config = RAW_SELECT | CPUDB_BITS(50, 32), .format = &cpudb_iio_format_from_icx, \
	.constraints = iio_constraints

static const struct cpudb_box_type iio = { IIO_BOX, .events = iio_events };
static const struct cpudb_box_type grr_iio = { IIO_BOX, .events = grr_iio_events };

static const struct cpudb_on_die accelerators[] = {
	{ .name = "DSA+IAA", .parts = CPUDB_BIT(0), .first_slot = 1, .last_slot = 2 },
	{ .name = "QAT", .parts = CPUDB_BIT(4), .first_bus = 1, .last_bus = 1 },
	{ .name = "DLB", .parts = CPUDB_BIT(5), .first_bus = 3, .last_bus = 3 },
	{},
};

static const struct cpudb_port_map pcie = { .first_slot = 2, .ports = 8 };
static const struct cpudb_port_map hc = { .on_die = accelerators };

static const struct cpudb_iio_stack stacks[] = {
	{ .name = "PCIe0", .id = 2, .box = 3, .port_map = &pcie },
	{ .name = "PCIe1", .id = 3, .box = 4, .port_map = &pcie },
	{ .name = "PCIe2", .id = 1, .box = 2, .port_map = &pcie },
	{ .name = "PCIe3", .id = 4, .box = 5, .port_map = &pcie },
	/* The next two stacks have two entries each. The second is for UPI lanes run as PCIe. */
	{ .name = "PCIe4", .id = 29, .box = 11, .port_map = &pcie, .unverified = true },
	{ .name = "PCIe4", .id = 29, .box = 13, .port_map = &pcie, .unverified = true },
	{ .name = "PCIe5", .id = 26, .box = 12, .port_map = &pcie, .unverified = true },
	{ .name = "PCIe5", .id = 26, .box = 10, .port_map = &pcie, .unverified = true },
	{ .name = "PCIe6", .id = 0, .box = 0, .port_map = &pcie },
	{ .name = "PCIe7", .id = 5, .box = 7, .port_map = &pcie },
	{ .name = "PCIe8", .id = 28, .box = 8, .port_map = &pcie },
	{ .name = "HC0", .id = 8, .box = 1, .port_map = &hc },
	{ .name = "HC1", .id = 12, .box = 6, .port_map = &hc },
	{ .name = "HC2", .id = 20, .box = 9, .port_map = &hc },
	{ .name = "HC3", .id = 16, .box = 14, .port_map = &hc },
	{},
};

static const struct cpudb_msr_range iio_msrs[] = {
	{ .first = 0x2900, .step = 0x10, .count = 16 },
	{},
};

/* Intel lists neither event for these CPUs, but gives the counters for both event codes. */
static const struct cpudb_event config_reads[] = {
	{ .config = IIO_CONFIG_READS | IIO_ALL_CLASSES, .counters = 0xc },
	{ .config = IIO_READ_COMPLETIONS | IIO_ALL_CLASSES, .counters = 0x3 },
	{},
};

static const struct cpudb_msr_range to_host_msrs[] = {
	{ .first = 0x360e, .step = 0x80, .count = 16 },
	{},
};

static const struct cpudb_msr_range to_device_msrs[] = {
	{ .first = 0x2e0e, .step = 0x80, .count = 16 },
	{},
};

static const struct cpudb_free_running free_running = {
	.boxes = { [CPUDB_TO_HOST] = to_host_msrs, [CPUDB_TO_DEVICE] = to_device_msrs },
	.part_step = 0x10,
	IIO_FREE_RUNNING_FROM_ICX,
};

static const struct cpudb_box_probe iio_probe = {
	.type = &iio,
	.method = CPUDB_PROBE_IIO_MSM,
	.iio.boxes = iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks = stacks,
	.iio.usual_ports = &pcie,
	.iio.config_reads = config_reads,
};

/* The stacks of Granite Rapids-D and Clearwater Forest are not documented, and have to be measured. */
static const struct cpudb_box_probe unmapped_iio_probe = {
	.type = &iio,
	.method = CPUDB_PROBE_IIO_MSM,
	.iio.boxes = iio_msrs,
	.iio.usual_ports = &pcie,
	.iio.config_reads = config_reads,
	.iio.free_running = &free_running,
};

/* No source gives the slots or the parts of Grand Ridge's root ports, nor the part of its DSA. */
static const struct cpudb_on_die grr_chipset_devices[] = {
	{ .name = "DSA", .first_slot = 1, .last_slot = 1 },
	{ .name = "chipset", .parts = CPUDB_BIT(7), .first_slot = 0x09 },
	{},
};

/* The DLB is behind a bridge, or on one of the next root buses. */
static const struct cpudb_on_die grr_dlb_devices[] = {
	{ .name = "DLB", .parts = CPUDB_BIT(0), .last_bus = 3, .device = 0x2714 },
	{ .name = "DLB", .parts = CPUDB_BIT(0), .bridge = true },
	{},
};

static const struct cpudb_on_die grr_network_devices[] = {
	{ .name = "NIS", .parts = CPUDB_BIT(0), .first_slot = 4, .last_slot = 4 },
	{ .name = "QAT", .parts = CPUDB_BIT(1), .first_slot = 5, .last_slot = 5 },
	{},
};

static const struct cpudb_port_map grr_pcie = {
	.first_slot = 2,
	.ports = 7,
	.on_die = grr_chipset_devices,
	.guessed_parts = 0x7f,
};
static const struct cpudb_port_map grr_dlb = { .on_die = grr_dlb_devices };
static const struct cpudb_port_map grr_network = { .on_die = grr_network_devices };

static const struct cpudb_iio_stack grr_stacks[] = {
	{ .name = "PCIe", .id = 0, .box = 2, .port_map = &grr_pcie },
	{ .name = "DLB", .id = 1, .box = 1, .port_map = &grr_dlb },
	{ .name = "NIS+QAT", .id = 2, .box = 0, .port_map = &grr_network },
	{},
};

static const struct cpudb_msr_range grr_iio_msrs[] = {
	{ .first = 0x2900, .step = 0x10, .count = 3 },
	{},
};

static const struct cpudb_box_probe grr_iio_probe = {
	.type = &grr_iio,
	.method = CPUDB_PROBE_IIO_MESH2IIO,
	.iio.boxes = grr_iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks = grr_stacks,
	.iio.usual_ports = &pcie,
	.iio.config_reads = config_reads,
};

/* The stacks' ports to the mesh */

/* Intel's event list gives an IRP four counters here, although PCM uses only two. */
static const struct cpudb_box_type irp = {
	IRP_BOX,
	IRP_FROM_SPR,
	.layout = { IRP_LAYOUT, .counters = 4, .control = 2, .count = 8 },
	.events = cpudb_irp_events_from_spr,
};

static const struct cpudb_msr_range irp_msrs[] = {
	{ .first = 0x2a00, .step = 0x10, .count = 16 },
	{},
};

static const struct cpudb_box_probe irp_probe = {
	.type = &irp,
	.method = CPUDB_PROBE_IRP,
	.irp_boxes = irp_msrs,
};

static const struct cpudb_msr_range grr_irp_msrs[] = {
	{ .first = 0x2a00, .step = 0x10, .count = 3 },
	{},
};

static const struct cpudb_box_probe grr_irp_probe = {
	.type = &irp,
	.method = CPUDB_PROBE_IRP,
	.irp_boxes = grr_irp_msrs,
};

/* The cache slices */

/* This range ends where the MSRs of the IIO boxes begin. */
static const struct cpudb_msr_range cha_msrs[] = {
	{ .first = 0x2000, .step = 0x10, .count = 144 },
	{},
};

static const struct cpudb_box_probe cha_probe = {
	.type = &cpudb_sapphire_rapids_cha,
	.method = CPUDB_PROBE_CHA,
	.cha.boxes = cha_msrs,
	.cha.count_msr = 0x3fed,
	.cha.count_mask = 0x1ff,
	.cha.discovered = true,
};

/* The memory channels */

/* A channel has two halves, and each half has an event code of its own. */
static const struct cpudb_event imc_events[] = {
	{ IMC_BYTES(memory_read, 0x05, 0xcf), .group_id = 1 },
	{ IMC_BYTES(memory_read, 0x06, 0xcf), .group_id = 1 },
	{ IMC_BYTES(memory_write, 0x05, 0xf0), .group_id = 2 },
	{ IMC_BYTES(memory_write, 0x06, 0xf0), .group_id = 2 },
	/* The bytes need all four counters. The clock is a quarter of the data rate. */
	{ DRAM_CAPACITY(IMC_CLOCK_FROM_SPR, 4, PCMON_METRIC_CONTENDS) },
	{ DRAM_OCCUPANCY(0) },
	{ DRAM_OCCUPANCY(1) },
	{ DRAM_OCCUPANCY(2) },
	{ DRAM_OCCUPANCY(3) },
	{ DRAM_INSERTS(0, 0x10) },
	{ DRAM_INSERTS(1, 0x20) },
	{ DRAM_INSERTS(2, 0x40) },
	{ DRAM_INSERTS(3, 0x80) },
	/* A channel has two clocks, and no source says that the occupancy follows this one. */
	{ DRAM_EVENT(clock, IMC_CLOCK_FROM_SPR), .flags = PCMON_METRIC_UNVERIFIED },
	{},
};

static const struct cpudb_box_type imc = {
	.name = "imc",
	.perf_pmu = "uncore_imc",
	.scope = PCMON_SCOPE_CHANNEL,
	.access = CPUDB_ACCESS_MMIO,
	.layout = { IMC_MMIO_LAYOUT },
	.freeze = FREEZE_FROM_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = IMC_CLOCK_FROM_SPR,
	.raw_config = RAW_SELECT,
	.format = &cpudb_common_format,
	.events = imc_events,
	.second_bank = &cpudb_dclk_from_spr,
};

static const struct cpudb_box_probe imc_probe = {
	.type = &imc,
	.method = CPUDB_PROBE_IMC,
	.imc.discovered = true,
	.imc.channel_device = 0x324a,
};

/* The links between sockets */

static const struct cpudb_event upi_events[] = {
	{ UPI_DATA_IN },
	{ UPI_TRAFFIC_OUT },
	/* The bytes that one cycle carries are assumed to be the same as on earlier CPUs. */
	{ UPI_CAPACITY, .flags = PCMON_METRIC_UNVERIFIED },
	{},
};

static const struct cpudb_box_type upi = {
	.name = "upi",
	.perf_pmu = "uncore_upi",
	.scope = PCMON_SCOPE_LINK,
	.access = CPUDB_ACCESS_PCI,
	.layout = { UPI_LAYOUT_FROM_ICX },
	.freeze = FREEZE_FROM_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = UPI_CLOCK,
	.link_asleep = UPI_CYCLES_IN_L1,
	.raw_config = RAW_SELECT | UPI_LONG_UMASK_FROM_ICX,
	.format = &cpudb_upi_format_from_icx,
	.events = upi_events,
};

static const struct cpudb_pci_location links[] = {
	{ .device = 0x3241, .slot = 16, .function = 1 },
	{ .device = 0x3241, .slot = 17, .function = 1 },
	{ .device = 0x3241, .slot = 18, .function = 1 },
	{ .device = 0x3241, .slot = 19, .function = 1 },
	{ .device = 0x3241, .slot = 20, .function = 1 },
	{ .device = 0x3241, .slot = 21, .function = 1 },
	{},
};

static const struct cpudb_box_probe upi_probe = {
	.type = &upi,
	.method = CPUDB_PROBE_UPI,
	.pci.locations = links,
};

/* The mesh's other boxes, the PCUs and the CXL ports */

static const struct cpudb_box_probe m2m_probe = {
	DISCOVERED_BOXES(cpudb_granite_rapids_m2m, CPUDB_UNIT_B2CMI),
};

static const struct cpudb_box_probe m3upi_probe = {
	DISCOVERED_BOXES(cpudb_granite_rapids_m3upi, CPUDB_UNIT_B2UPI),
};

static const struct cpudb_box_probe mdf_probe = {
	DISCOVERED_BOXES(cpudb_granite_rapids_mdf, CPUDB_UNIT_MDF_SBO),
};

static const struct cpudb_box_probe b2hot_probe = {
	DISCOVERED_BOXES(cpudb_granite_rapids_b2hot, CPUDB_UNIT_B2HOT),
};

static const struct cpudb_box_probe b2cxl_probe = {
	DISCOVERED_BOXES(cpudb_granite_rapids_b2cxl, CPUDB_UNIT_B2CXL),
};

static const struct cpudb_box_probe pcu_probe = {
	DISCOVERED_BOXES(cpudb_pcu_from_spr, CPUDB_UNIT_PCU),
};

static const struct cpudb_box_probe cxlcm_probe = {
	DISCOVERED_BOXES(cpudb_granite_rapids_cxlcm, CPUDB_UNIT_CXLCM),
};

static const struct cpudb_box_probe cxldp_probe = {
	DISCOVERED_BOXES(cpudb_granite_rapids_cxldp, CPUDB_UNIT_CXLDP),
};

/* The models */

const struct cpudb_model cpudb_granite_rapids = {
	.name = "Granite Rapids",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&iio_probe,
		&cha_probe,
		&imc_probe,
		SERVER_POWER(cpudb_dram_energy_unverified),
		&cpudb_platform_energy_in_joules,
		&upi_probe,
		&irp_probe,
		&m2m_probe,
		&m3upi_probe,
		&cpudb_granite_rapids_ubox,
		&pcu_probe,
		&cxlcm_probe,
		&cxldp_probe,
		&mdf_probe,
		&b2hot_probe,
		&b2cxl_probe,
	},
	.unfreeze = { .discovered = true, .value = 0 },
};

const struct cpudb_model cpudb_granite_rapids_d = {
	.name = "Granite Rapids-D",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&unmapped_iio_probe,
		&cha_probe,
		&imc_probe,
		SERVER_POWER(cpudb_dram_energy_unverified),
		&irp_probe,
		&m2m_probe,
		&cpudb_granite_rapids_ubox,
		&pcu_probe,
		&cxlcm_probe,
		&cxldp_probe,
		&mdf_probe,
		&b2hot_probe,
		&b2cxl_probe,
	},
	.unfreeze = { .discovered = true, .value = 0 },
};

const struct cpudb_model cpudb_sierra_forest = {
	.name = "Sierra Forest",
	.core = {
		.cache_events = cpudb_crestmont_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&iio_probe,
		&cha_probe,
		&imc_probe,
		SERVER_POWER(cpudb_dram_energy_unverified),
		&cpudb_platform_energy_in_joules,
		&upi_probe,
		&irp_probe,
		&m2m_probe,
		&m3upi_probe,
		&cpudb_sierra_forest_ubox,
		&pcu_probe,
		&cxlcm_probe,
		&cxldp_probe,
		&mdf_probe,
		&b2hot_probe,
		&b2cxl_probe,
	},
	.unfreeze = { .discovered = true, .value = 0 },
};

const struct cpudb_model cpudb_clearwater_forest = {
	.name = "Clearwater Forest",
	.core = {
		.cache_events = cpudb_crestmont_cache,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&unmapped_iio_probe,
		&cha_probe,
		&imc_probe,
		SERVER_POWER(cpudb_dram_energy_unverified),
		&upi_probe,
		&irp_probe,
		&m2m_probe,
		&m3upi_probe,
		&cpudb_sierra_forest_ubox,
		&pcu_probe,
		&cxlcm_probe,
		&cxldp_probe,
		&mdf_probe,
		&b2hot_probe,
		&b2cxl_probe,
	},
	.unfreeze = { .discovered = true, .value = 0 },
};

/* Grand Ridge has no links, no CXL and no idle states of the package. */
const struct cpudb_model cpudb_grand_ridge = {
	.name = "Grand Ridge",
	.core = {
		.cache_events = cpudb_crestmont_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&grr_iio_probe,
		&cha_probe,
		&imc_probe,
		&cpudb_package_energy,
		&cpudb_dram_energy_unverified,
		&cpudb_platform_energy_unverified,
		&cpudb_thermal_headroom,
		&grr_irp_probe,
		&m2m_probe,
		&cpudb_grand_ridge_ubox,
		&pcu_probe,
	},
	.unfreeze = { .discovered = true, .value = 0 },
};
