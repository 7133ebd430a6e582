// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Sapphire Rapids, including the Xeon Max with its HBM, and Emerald Rapids. */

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

/* The PCI function with the capability registers. CAPID4 tells the kind of die. */
#define CAPID_DEVICE 0x325b
#define CAPID4 0x94
#define CAPID4_DIE_SHIFT 6
#define DIE_MCC 1 /* medium core count */
#define DIE_XCC 3 /* extreme core count */

static const struct cpudb_ubox ubox = {
	.device = 0x3250,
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
	{ IIO_BYTES(outbound_read, IIO_DATA_BY_DEVICE, 0x80, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_device_requests, .flags = PCMON_METRIC_CONTENDS },
	{ IIO_BYTES(peer_source_write, IIO_DATA_BY_DEVICE, 0x02, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_to_peers, .group_id = 1 },
	/*
	 * The peer reads are worked out as this event less the peer writes, so the two are counted
	 * together. The size of a request was measured on one machine, and only for reads.
	 */
	{ IIO_EVENT(peer_source_bytes, IIO_REQUESTS_BY_TARGET, 0x70, IIO_ALL_CLASSES), .scale = 64,
	  .group_id = 1, .flags = PCMON_METRIC_APPROXIMATE,
	  .detector = &cpudb_iio_requests_to_peers },
	{ IIO_BYTES(peer_target_write, IIO_DATA_BY_CPU, 0x02, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_from_peers },
	{ IIO_BYTES(peer_target_read, IIO_DATA_BY_CPU, 0x08, IIO_ALL_CLASSES),
	  .detector = &cpudb_iio_requests_from_peers },
	IIO_IOMMU_EVENTS_FROM_SPR(PCMON_METRIC_CONTENDS),
	/* From Sapphire Rapids on, this event needs the parts in the usual mask as well. */
	{ IIO_EVENT(completion_occupancy, IIO_COMPLETION_OCCUPANCY, 0x00, IIO_ALL_CLASSES),
	  .part_fields = IIO_PARTS_IN_UMASK | IIO_PARTS(1), .rate_bits = CPUDB_OCCUPANCY_RATE_BITS,
	  .detector = &cpudb_iio_device_requests },
	IIO_COMPLETION_LATENCY(0x04, IIO_ALL_CLASSES, IIO_PARTS_IN_UMASK | IIO_PARTS(1),
			       .detector = &cpudb_iio_device_requests),
	{ IIO_EVENT(iio_clock, IIO_CLOCK, 0x00, 0) },
	{},
};

static const struct cpudb_constraint iio_constraints[] = {
	IIO_CONSTRAINTS_FROM_ICX,
	/* Only Intel's event list has these two limits, but counter 0 works in either case. */
	{ CODE_ON_COUNTERS(0x40, 0x1), .unknown_to_perf = true },
	{ .config = SELECT(0x41, 0xc0),
	  .mask = CODE_MASK | UMASK_MASK,
	  .counters = 0x1,
	  .unknown_to_perf = true },
	{},
};

static const struct cpudb_box_type iio = {
	.name = "iio",
	.perf_pmu = "uncore_iio",
	.scope = PCMON_SCOPE_STACK,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 2, .count = 8 },
	.freeze = FREEZE_FROM_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = IIO_CLOCK,
	.parts = 0xff,
	.parts_shift = IIO_PARTS_SHIFT,
	.owner_bit = IIO_OWNER_BIT_FROM_ICX,
	.raw_config = RAW_SELECT | CPUDB_BITS(50, 32),
	.format = &cpudb_iio_format_from_icx,
	.constraints = iio_constraints,
	.events = iio_events,
};

static const struct cpudb_on_die dmi_devices[] = {
	{ .name = "chipset", .parts = CPUDB_BIT(7), .first_slot = 0x08, .behind_link = true },
	{},
};

/* The accelerators of one stack are spread over four root buses. */
static const struct cpudb_on_die xcc_accelerators[] = {
	{ .name = "DSA+IAA", .parts = 0x07, .last_bus = 3, .device = 0x0b25 },
	{ .name = "DSA+IAA", .parts = 0x07, .last_bus = 3, .device = 0x0cfe },
	{ .name = "QAT", .parts = CPUDB_BIT(4), .last_bus = 3, .device = 0x4940 },
	{ .name = "QAT", .parts = CPUDB_BIT(4), .last_bus = 3, .device = 0x4942 },
	{ .name = "QAT", .parts = CPUDB_BIT(4), .last_bus = 3, .device = 0x4944 },
	{ .name = "DLB", .parts = CPUDB_BIT(5), .last_bus = 3, .device = 0x2710 },
	{},
};

static const struct cpudb_on_die mcc_accelerators[] = {
	{ .name = "DSA+IAA", .parts = 0x07, .last_bus = 3, .device = 0x0b25 },
	{ .name = "DSA+IAA", .parts = 0x07, .last_bus = 3, .device = 0x0cfe },
	{ .name = "QAT", .parts = CPUDB_BIT(5), .last_bus = 3, .device = 0x4940 },
	{ .name = "QAT", .parts = CPUDB_BIT(5), .last_bus = 3, .device = 0x4942 },
	{ .name = "QAT", .parts = CPUDB_BIT(5), .last_bus = 3, .device = 0x4944 },
	{ .name = "DLB", .parts = CPUDB_BIT(4), .last_bus = 3, .device = 0x2710 },
	{},
};

/*
 * These two maps follow PCM. Intel's event list agrees with them only about the first port of a
 * PCIe stack.
 */
static const struct cpudb_port_map dmi = {
	.first_slot = 1,
	.ports = 7,
	.on_die = dmi_devices,
	.guessed_parts = 0xff,
};
static const struct cpudb_port_map pcie = { .first_slot = 1, .ports = 8, .guessed_parts = 0xfe };

static const struct cpudb_port_map xcc_idx = { .on_die = xcc_accelerators };
static const struct cpudb_port_map mcc_idx = { .on_die = mcc_accelerators };

static const struct cpudb_iio_stack spr_xcc_stacks[] = {
	{ .name = "DMI", .id = 0, .box = 1, .port_map = &dmi },
	{ .name = "PCIe0", .id = 1, .box = 2, .port_map = &pcie },
	{ .name = "PCIe1", .id = 2, .box = 4, .port_map = &pcie },
	{ .name = "PCIe2", .id = 3, .box = 6, .port_map = &pcie },
	{ .name = "PCIe3", .id = 4, .box = 7, .port_map = &pcie },
	{ .name = "PCIe4", .id = 5, .box = 9, .port_map = &pcie },
	{ .name = "IDX0", .id = 8, .box = 0, .port_map = &xcc_idx },
	{ .name = "IDX1", .id = 9, .box = 3, .port_map = &xcc_idx },
	{ .name = "IDX2", .id = 10, .box = 5, .port_map = &xcc_idx },
	{ .name = "IDX3", .id = 11, .box = 8, .port_map = &xcc_idx },
	{},
};

static const struct cpudb_iio_stack spr_mcc_stacks[] = {
	{ .name = "PCIe0", .id = 0, .box = 0, .port_map = &pcie, .unverified = true },
	{ .name = "PCIe1", .id = 1, .box = 1, .port_map = &pcie },
	{ .name = "PCIe2", .id = 2, .box = 2, .port_map = &pcie },
	{ .name = "DMI", .id = 3, .box = 10, .port_map = &dmi },
	{ .name = "PCIe3", .id = 4, .box = 4, .port_map = &pcie, .unverified = true },
	{ .name = "PCIe4", .id = 5, .box = 5, .port_map = &pcie },
	{ .name = "IDX0", .id = 8, .box = 3, .port_map = &mcc_idx },
	{},
};

static const struct cpudb_iio_stack emr_xcc_stacks[] = {
	{ .name = "DMI", .id = 0, .box = 7, .port_map = &dmi },
	{ .name = "PCIe0", .id = 1, .box = 1, .port_map = &pcie },
	{ .name = "PCIe1", .id = 2, .box = 2, .port_map = &pcie },
	{ .name = "PCIe2", .id = 3, .box = 3, .port_map = &pcie },
	{ .name = "PCIe3", .id = 4, .box = 8, .port_map = &pcie },
	{ .name = "PCIe4", .id = 5, .box = 6, .port_map = &pcie },
	{ .name = "IDX0", .id = 8, .box = 0, .port_map = &xcc_idx },
	{ .name = "IDX1", .id = 9, .box = 4, .port_map = &xcc_idx },
	{ .name = "IDX2", .id = 10, .box = 5, .port_map = &xcc_idx },
	{ .name = "IDX3", .id = 11, .box = 9, .port_map = &xcc_idx },
	{},
};

/* The dies differ so much that one die's table would name the wrong devices on another. */
static const struct cpudb_stacks_by_die spr_stacks = {
	.device = CAPID_DEVICE,
	.offset = CAPID4,
	.shift = CAPID4_DIE_SHIFT,
	.stacks[DIE_XCC] = spr_xcc_stacks,
	.stacks[DIE_MCC] = spr_mcc_stacks,
};

static const struct cpudb_stacks_by_die emr_stacks = {
	.device = CAPID_DEVICE,
	.offset = CAPID4,
	.shift = CAPID4_DIE_SHIFT,
	.stacks[DIE_XCC] = emr_xcc_stacks,
};

static const struct cpudb_msr_range iio_msrs[] = {
	{ .first = 0x3000, .step = 0x10, .count = 12 },
	{},
};

static const struct cpudb_msr_range to_host_msrs[] = {
	{ .first = 0x3800, .step = 0x10, .count = 12 },
	{},
};

static const struct cpudb_msr_range to_device_msrs[] = {
	{ .first = 0x3808, .step = 0x10, .count = 12 },
	{},
};

static const struct cpudb_free_running free_running = {
	.boxes = { [CPUDB_TO_HOST] = to_host_msrs, [CPUDB_TO_DEVICE] = to_device_msrs },
	.part_step = 1,
	IIO_FREE_RUNNING_FROM_ICX,
};

static const struct cpudb_box_probe spr_iio_probe = {
	.type = &iio,
	.method = CPUDB_PROBE_IIO_MSM,
	.ubox = &ubox,
	.iio.boxes = iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks_by_die = &spr_stacks,
	.iio.usual_ports = &pcie,
	.iio.config_reads = cpudb_iio_config_reads_from_icx,
};

static const struct cpudb_box_probe emr_iio_probe = {
	.type = &iio,
	.method = CPUDB_PROBE_IIO_MSM,
	.ubox = &ubox,
	.iio.boxes = iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks_by_die = &emr_stacks,
	.iio.usual_ports = &pcie,
	.iio.config_reads = cpudb_iio_config_reads_from_icx,
};

/* The stacks' ports to the mesh */

static const struct cpudb_box_type irp = {
	IRP_BOX,
	IRP_FROM_SPR,
	.layout = { IRP_LAYOUT, .counters = 2, .control = 2, .count = 8 },
	.events = cpudb_irp_events_from_spr,
};

static const struct cpudb_msr_range irp_msrs[] = {
	{ .first = 0x3400, .step = 0x10, .count = 12 },
	{},
};

static const struct cpudb_box_probe irp_probe = {
	.type = &irp,
	.method = CPUDB_PROBE_IRP,
	.irp_boxes = irp_msrs,
};

/* The cache slices */

/* The control bit that applies the filter's thread id. */
#define USE_TID CPUDB_BIT(16)

static const struct cpudb_event cha_events[] = {
	CHA_EVENTS_FROM_ICX,
	{ CHA_CORE_EVENT(CHA_WCIL, CHA_MISS, 0xc86ffe) },
	{ CHA_CORE_EVENT(CHA_WCILF, CHA_MISS, 0xc867fe) },
	CHA_LATENCY_AND_NUMA_FROM_ICX,
	{ CHA_MEAN_CLOCK, .config = CHA_CLOCK_FROM_SPR },
	{ .metric = &cpudb_uncore_clock,
	  .config = CHA_CLOCK_FROM_SPR,
	  .probed_divisor = CPUDB_DIVISOR_BOXES },
	{},
};

static const struct cpudb_bit_field cha_fields[] = {
	{ LONG_UMASK_FIELD(CPUDB_BITS(63, 32)) },
	{ CONTROL_FIELD("umask_ext", CPUDB_BITS(63, 32)) },
	{ FILTER0_FIELD("tid", CPUDB_BITS(9, 0)), .enables = USE_TID },
	{ CONTROL_FIELD("tid_en", USE_TID) },
	{},
};

static const struct cpudb_term_rule cha_rules[] = {
	{ .field = "tid", .config = USE_TID, .mask = USE_TID },
	{},
};

static const struct cpudb_format cha_format = {
	.fields = cha_fields,
	.rules = cha_rules,
};

const struct cpudb_box_type cpudb_sapphire_rapids_cha = {
	.name = "cha",
	.perf_pmu = "uncore_cha",
	.scope = PCMON_SCOPE_BOX,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 2, .count = 8, .filters = { 0x0e } },
	.freeze = FREEZE_FROM_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = CHA_CLOCK_FROM_SPR,
	.clock_follows_cores = true,
	.raw_config = RAW_SELECT | USE_TID | CPUDB_BITS(63, 32),
	.raw_filter = CPUDB_BITS(9, 0),
	.format = &cha_format,
	.constraints = cpudb_cha_constraints_from_icx,
	.events = cha_events,
};

static const struct cpudb_msr_range cha_msrs[] = {
	{ .first = 0x2000, .step = 0x10, .count = 128 },
	{},
};

/*
 * No single way to count the slices is enough. The MSR reads 0 on some Emerald Rapids, and the
 * discovery tables have the wrong number on some Sapphire Rapids.
 */
static const struct cpudb_box_probe cha_probe = {
	.type = &cpudb_sapphire_rapids_cha,
	.method = CPUDB_PROBE_CHA,
	.ubox = &ubox,
	.cha.boxes = cha_msrs,
	.cha.count_msr = 0x2ffe,
	.cha.count_mask = CPUDB_BITS(31, 0),
	.cha.capid_device = CAPID_DEVICE,
	.cha.capid_offset = 0x9c,
	.cha.capid_mask = CPUDB_BITS(63, 0),
	.cha.discovered = true,
};

/* The memory channels */

static const struct cpudb_event imc_events[] = {
	{ IMC_BYTES(memory_read, 0x05, 0xcf) },
	{ IMC_BYTES(memory_write, 0x05, 0xf0) },
	{ CAPACITY_WITHOUT_PMEM(IMC_CLOCK_FROM_SPR, 2) },
	{ DRAM_OCCUPANCY(0) },
	{ DRAM_OCCUPANCY(1) },
	{ DRAM_INSERTS(0, 0x01) },
	{ DRAM_INSERTS(1, 0x02) },
	/* A channel has two clocks, and no source says that the occupancy follows this one. */
	{ DRAM_EVENT(clock, IMC_CLOCK_FROM_SPR), .flags = PCMON_METRIC_UNVERIFIED },
	{ PMEM_READS },
	{ PMEM_WRITES },
	{ CAPACITY_BESIDE_PMEM(2) },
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
	.ubox = &ubox,
	.imc.discovered = true,
	.imc.bar_device = 0x3251,
	.imc.controller_device = 0x324a,
	.imc.channels = 2,
};

/* These are the events of memory_read and memory_write, so they take no counters of their own. */
static const struct cpudb_event hbm_events[] = {
	{ IMC_BYTES(hbm_read, 0x05, 0xcf), .flags = PCMON_METRIC_UNVERIFIED },
	{ IMC_BYTES(hbm_write, 0x05, 0xf0), .flags = PCMON_METRIC_UNVERIFIED },
	{},
};

/* PCM takes one count of an HBM channel for 32 bytes, and LIKWID for 64. This follows PCM. */
static const struct cpudb_box_type hbm = {
	.name = "hbm",
	.perf_pmu = "uncore_hbm",
	.scope = PCMON_SCOPE_CHANNEL,
	.access = CPUDB_ACCESS_MMIO,
	.layout = { IMC_MMIO_LAYOUT },
	.freeze = FREEZE_FROM_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = IMC_CLOCK_FROM_SPR,
	.raw_config = RAW_SELECT,
	.format = &cpudb_common_format,
	.events = hbm_events,
	.counts_as = &imc,
	.count_shift = 1,
	.unverified = true,
};

static const struct cpudb_box_probe hbm_probe = {
	.type = &hbm,
	.method = CPUDB_PROBE_HBM,
	.ubox = &ubox,
	.imc.bar_device = 0x3251,
	.imc.controller_device = 0x324a,
	.imc.channels = 2,
};

/* The links between sockets */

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
	.events = cpudb_upi_events,
};

/* The links are found by their location, since the discovery tables are wrong on some CPUs. */
static const struct cpudb_pci_location links[] = {
	{ .device = 0x3241, .slot = 1, .function = 1 },
	{ .device = 0x3241, .slot = 2, .function = 1 },
	{ .device = 0x3241, .slot = 3, .function = 1 },
	{ .device = 0x3241, .slot = 4, .function = 1 },
	{},
};

static const struct cpudb_box_probe upi_probe = {
	.type = &upi,
	.method = CPUDB_PROBE_UPI,
	.ubox = &ubox,
	.pci.locations = links,
};

/* The mesh's other boxes, the PCU and the CXL ports */

static const struct cpudb_pci_location m2m_functions[] = {
	{ .device = 0x324a, .slot = 12, .function = 0 },
	{ .device = 0x324a, .slot = 13, .function = 0 },
	{ .device = 0x324a, .slot = 14, .function = 0 },
	{ .device = 0x324a, .slot = 15, .function = 0 },
	{},
};

static const struct cpudb_box_probe m2m_probe = {
	PCI_BOXES(cpudb_sapphire_rapids_m2m, m2m_functions),
	.ubox = &ubox,
};

static const struct cpudb_pci_location m3upi_functions[] = {
	{ .device = 0x3246, .slot = 5, .function = 1 },
	{ .device = 0x3246, .slot = 6, .function = 1 },
	{ .device = 0x3246, .slot = 7, .function = 1 },
	{ .device = 0x3246, .slot = 8, .function = 1 },
	{},
};

static const struct cpudb_box_probe m3upi_probe = {
	PCI_BOXES(cpudb_sapphire_rapids_m3upi, m3upi_functions),
	.ubox = &ubox,
};

static const struct cpudb_box_probe m2pcie_probe = {
	DISCOVERED_BOXES(cpudb_sapphire_rapids_m2pcie, CPUDB_UNIT_M2PCIE),
	.ubox = &ubox,
};

static const struct cpudb_box_probe mdf_probe = {
	DISCOVERED_BOXES(cpudb_sapphire_rapids_mdf, CPUDB_UNIT_MDF),
	.ubox = &ubox,
};

static const struct cpudb_box_probe pcu_probe = {
	DISCOVERED_BOXES(cpudb_pcu_from_spr, CPUDB_UNIT_PCU),
	.ubox = &ubox,
};

static const struct cpudb_box_probe spr_cxlcm_probe = {
	DISCOVERED_BOXES(cpudb_sapphire_rapids_cxlcm, CPUDB_UNIT_CXLCM),
	.ubox = &ubox,
};

static const struct cpudb_box_probe emr_cxlcm_probe = {
	DISCOVERED_BOXES(cpudb_emerald_rapids_cxlcm, CPUDB_UNIT_CXLCM),
	.ubox = &ubox,
};

static const struct cpudb_box_probe cxldp_probe = {
	DISCOVERED_BOXES(cpudb_sapphire_rapids_cxldp, CPUDB_UNIT_CXLDP),
	.ubox = &ubox,
};

/* The models */

const struct cpudb_model cpudb_sapphire_rapids = {
	.name = "Sapphire Rapids",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&spr_iio_probe,
		&cha_probe,
		&imc_probe,
		&upi_probe,
		SERVER_POWER(cpudb_dram_energy),
		&cpudb_pp0_energy,
		&cpudb_platform_energy_in_joules,
		&hbm_probe,
		&irp_probe,
		&m2m_probe,
		&m3upi_probe,
		&cpudb_sapphire_rapids_ubox,
		&m2pcie_probe,
		&pcu_probe,
		&spr_cxlcm_probe,
		&cxldp_probe,
		&mdf_probe,
	},
	.unfreeze = { .msr = 0x2ff0, .value = 0 },
};

const struct cpudb_model cpudb_emerald_rapids = {
	.name = "Emerald Rapids",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 6,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&emr_iio_probe,
		&cha_probe,
		&imc_probe,
		&upi_probe,
		SERVER_POWER(cpudb_dram_energy),
		&cpudb_pp0_energy,
		&cpudb_platform_energy_in_joules,
		&irp_probe,
		&m2m_probe,
		&m3upi_probe,
		&cpudb_sapphire_rapids_ubox,
		&m2pcie_probe,
		&pcu_probe,
		&emr_cxlcm_probe,
		&cxldp_probe,
		&mdf_probe,
	},
	.unfreeze = { .msr = 0x2ff0, .value = 0 },
};
