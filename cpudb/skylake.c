// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Skylake-SP, Cascade Lake and Cooper Lake, which share one model number. */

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
	.device = 0x2014,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.on_first_bus = true,
};

/* The IIO stacks */

/* The mask of flow classes is four bits lower than on later CPUs. */
#define ALL_CLASSES CPUDB_BITS(46, 44)
#define COMPLETIONS CPUDB_BIT(46)

/* Intel lists the IOMMU's events without masks, but they are known to count only with these. */
#define WITH_PART(part) (ALL_CLASSES | IIO_PARTS(CPUDB_BIT(part)))

/* These detectors play the same roles as those in iio.h. Each counts both writes and reads. */
static const struct cpudb_event device_requests = {
	.config = SELECT(IIO_REQUESTS_BY_DEVICE, 0x05) | ALL_CLASSES,
};

static const struct cpudb_event cpu_requests = {
	.config = SELECT(IIO_REQUESTS_BY_CPU, 0x05) | ALL_CLASSES,
};

static const struct cpudb_event requests_to_peers = {
	.config = SELECT(IIO_REQUESTS_BY_DEVICE, 0x0a) | ALL_CLASSES | IIO_PARTS(0xf),
};

static const struct cpudb_event requests_from_peers = {
	.config = SELECT(IIO_REQUESTS_BY_CPU, 0x0a) | ALL_CLASSES | IIO_PARTS(0xf),
};

static const struct cpudb_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_DATA_BY_DEVICE, 0x01, ALL_CLASSES),
	  .detector = &device_requests, IIO_TRACKED_TO_HOST },
	{ IIO_BYTES(inbound_read, IIO_DATA_BY_DEVICE, 0x04, ALL_CLASSES),
	  .detector = &device_requests, IIO_TRACKED_TO_DEVICE },
	{ IIO_BYTES(outbound_write, IIO_DATA_BY_CPU, 0x01, ALL_CLASSES), .detector = &cpu_requests,
	  .direction = CPUDB_TO_DEVICE, .flags = PCMON_METRIC_WITH_PEERS },
	{ IIO_BYTES(outbound_read, IIO_DATA_BY_CPU, 0x04, ALL_CLASSES), .detector = &cpu_requests,
	  .direction = CPUDB_TO_HOST, .flags = PCMON_METRIC_WITH_PEERS },
	{ IIO_BYTES(peer_source_write, IIO_DATA_BY_DEVICE, 0x02, ALL_CLASSES),
	  .detector = &requests_to_peers, .direction = CPUDB_TO_HOST },
	{ IIO_BYTES(peer_source_read, IIO_DATA_BY_DEVICE, 0x08, ALL_CLASSES),
	  .detector = &requests_to_peers, .direction = CPUDB_TO_DEVICE },
	{ IIO_BYTES(peer_target_write, IIO_DATA_BY_CPU, 0x02, ALL_CLASSES),
	  .detector = &requests_from_peers, .direction = CPUDB_TO_DEVICE },
	{ IIO_BYTES(peer_target_read, IIO_DATA_BY_CPU, 0x08, ALL_CLASSES),
	  .detector = &requests_from_peers, .direction = CPUDB_TO_HOST },
	{ IIO_EVENT(iotlb_hit, 0x41, 0x01, WITH_PART(0)) },
	{ IIO_EVENT(iotlb_miss, 0x41, 0x20, WITH_PART(0)) },
	{ IIO_EVENT(context_cache_miss, 0x41, 0x02, WITH_PART(2)) },
	{ IIO_EVENT(walk_cache_miss_l1, 0x41, 0x04, WITH_PART(2)) },
	{ IIO_EVENT(walk_cache_miss_l2, 0x41, 0x08, WITH_PART(2)) },
	{ IIO_EVENT(walk_cache_miss_l3, 0x41, 0x10, WITH_PART(0)) },
	{ IIO_EVENT(iommu_memory_access, 0x84, 0x04, WITH_PART(4)) },
	{ IIO_EVENT(completion_occupancy, IIO_COMPLETION_OCCUPANCY, 0x00, COMPLETIONS),
	  .part_fields = IIO_PARTS_IN_UMASK, .rate_bits = CPUDB_OCCUPANCY_RATE_BITS,
	  .detector = &device_requests },
	IIO_COMPLETION_LATENCY(0x03, COMPLETIONS, IIO_PARTS_IN_UMASK, .detector = &device_requests),
	{ IIO_EVENT(iio_clock, IIO_CLOCK, 0x00, 0) },
	{},
};

static const struct cpudb_constraint iio_constraints[] = {
	{ CODE_ON_COUNTERS(IIO_DATA_BY_DEVICE, 0x3) },
	{ CODE_ON_COUNTERS(IIO_DATA_BY_CPU, 0xc) },
	{ CODE_ON_COUNTERS(0x88, 0xc) },
	{ CODE_ON_COUNTERS(0x95, 0xc) },
	{ CODE_ON_COUNTERS(0xc5, 0xc) },
	{ CODE_ON_COUNTERS(0xd4, 0xc) },
	{ CODE_ON_COUNTERS(IIO_COMPLETION_OCCUPANCY, 0xc) },
	{},
};

static const struct cpudb_bit_field iio_fields[] = {
	{ CONTROL_FIELD("thresh", CPUDB_BITS(35, 24)) },
	{ CONTROL_FIELD("ch_mask", CPUDB_BITS(43, 36)) },
	{ CONTROL_FIELD("fc_mask", CPUDB_BITS(46, 44)) },
	{},
};

static const struct cpudb_format iio_format = {
	.fields = iio_fields,
	.rules = cpudb_iio_rules,
	.match_events = { 0x02, 0x03, 0x21 },
};

static const struct cpudb_box_type iio = {
	.name = "iio",
	.perf_pmu = "uncore_iio",
	.scope = PCMON_SCOPE_STACK,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 8, .count = 1 },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = ENABLE_BEFORE_SPR | IIO_CLOCK,
	.parts = 0x0f, /* the next two parts count the accesses of the IOMMU itself */
	.parts_shift = IIO_PARTS_SHIFT,
	.owner_bit = IIO_PARTS(CPUDB_BIT(7)),
	.raw_config = RAW_SELECT | CPUDB_BITS(46, 32),
	.format = &iio_format,
	.constraints = iio_constraints,
	.events = iio_events,
};

static const struct cpudb_on_die dmi_devices[] = {
	{ .name = "DMA", .first_slot = 4, .last_slot = 4 },
	{ .name = "chipset", .parts = CPUDB_BIT(0), .first_slot = 0x11, .behind_link = true },
	{},
};

static const struct cpudb_port_map dmi = { .ports = 4, .on_die = dmi_devices };
static const struct cpudb_port_map pcie = { .ports = 4 };

static const struct cpudb_iio_stack stacks[] = {
	{ .name = "DMI", .id = 0, .box = 0, .port_map = &dmi },
	{ .name = "PCIe0", .id = 1, .box = 1, .port_map = &pcie },
	{ .name = "PCIe1", .id = 2, .box = 2, .port_map = &pcie },
	{ .name = "PCIe2", .id = 3, .box = 3, .port_map = &pcie },
	{ .name = "MCP0", .id = 4, .box = 4, .port_map = &pcie },
	{ .name = "MCP1", .id = 5, .box = 5, .port_map = &pcie },
	{},
};

static const struct cpudb_msr_range iio_msrs[] = {
	{ .first = 0xa40, .step = 0x20, .count = 6 },
	{},
};

static const struct cpudb_event config_reads[] = {
	{ .config = IIO_CONFIG_READS | ALL_CLASSES },
	{},
};

static const struct cpudb_msr_range to_host_msrs[] = {
	{ .first = 0xb00, .step = 0x10, .count = 6 },
	{},
};

static const struct cpudb_msr_range to_device_msrs[] = {
	{ .first = 0xb04, .step = 0x10, .count = 6 },
	{},
};

/* The unit is 4 bytes in both directions. Towards the device it proved wrong on later CPUs. */
static const struct cpudb_free_running free_running = {
	.boxes = { [CPUDB_TO_HOST] = to_host_msrs, [CPUDB_TO_DEVICE] = to_device_msrs },
	.part_step = 1,
	.bytes = { [CPUDB_TO_HOST] = 4 },
	.width = 36,
	.rate_bits = 32, /* a Gen3 x16 link moves under 16 bytes a nanosecond */
	.replace_detectors = true,
};

static const struct cpudb_box_probe iio_probe = {
	.type = &iio,
	.method = CPUDB_PROBE_IIO_BUS_MSR,
	.ubox = &ubox,
	.iio.boxes = iio_msrs,
	.iio.free_running = &free_running,
	.iio.stacks = stacks,
	.iio.usual_ports = &pcie,
	.iio.config_reads = config_reads,
};

/* The stacks' ports to the mesh */

static const struct cpudb_box_type irp = {
	IRP_BOX,
	IRP_BEFORE_SPR,
	.layout = { IRP_LAYOUT, .counters = 2, .control = 3, .count = 1 },
	.events = cpudb_skylake_irp_events,
};

static const struct cpudb_msr_range irp_msrs[] = {
	{ .first = 0xa58, .step = 0x20, .count = 6 },
	{},
};

static const struct cpudb_box_probe irp_probe = {
	.type = &irp,
	.method = CPUDB_PROBE_IRP,
	.irp_boxes = irp_msrs,
};

/* The cache slices */

/* A umask must name both who sent the request and its outcome. */
#define FROM_CORES 0x01
#define FROM_IO 0x04
#define HITS 0x10
#define MISSES 0x20

/* Bits of the second filter */
#define REMOTE 0x31 /* each of these two with both near and far memory */
#define LOCAL 0x32
#define NON_COHERENT CPUDB_BIT(30)
#define OR_OPCODE(code) ((code) << 19) /* a second opcode that matches too */

#define MATCH(code, bits) \
	.filter = IN_FILTER1((code) << 9 | (bits)), .filter_mask = IN_FILTER1(CPUDB_BITS(31, 0))
#define OPCODE(code, more_bits) MATCH(code, LOCAL | REMOTE | (more_bits))
#define ALL_FROM_IO(code) SELECT(code, FROM_IO | HITS | MISSES)

/*
 * Intel uses the filter's local and remote bits only for the cores' requests. The two need
 * different filters, so they cannot be counted in the same time slices.
 */
#define NUMA_EVENT(name, code, target)                                                             \
	.metric = &cpudb_numa_##name, .config = ALL_FROM_IO(CHA_TOR_INSERTS), MATCH(code, target), \
	.scale = 64, .flags = PCMON_METRIC_APPROXIMATE | PCMON_METRIC_UNVERIFIED

static const struct cpudb_event cha_events[] = {
	{ CHA_EVENT(CHA_PCIRDCUR, CHA_HIT, FROM_IO | HITS, 0), OPCODE(0x21e, 0) },
	{ CHA_EVENT(CHA_PCIRDCUR, CHA_MISS, FROM_IO | MISSES, 0), OPCODE(0x21e, 0) },
	{ CHA_EVENT(CHA_ITOM, CHA_HIT, FROM_IO | HITS, 0), OPCODE(0x248, 0) },
	{ CHA_EVENT(CHA_ITOM, CHA_MISS, FROM_IO | MISSES, 0), OPCODE(0x248, 0) },
	{ CHA_EVENT(CHA_RFO, CHA_HIT, FROM_IO | HITS, 0), OPCODE(0x200, 0) },
	{ CHA_EVENT(CHA_RFO, CHA_MISS, FROM_IO | MISSES, 0), OPCODE(0x200, 0) },
	{ CHA_EVENT(CHA_CRD, CHA_HIT, FROM_IO | HITS, 0), OPCODE(0x201, 0) },
	{ CHA_EVENT(CHA_CRD, CHA_MISS, FROM_IO | MISSES, 0), OPCODE(0x201, 0) },
	{ CHA_EVENT(CHA_DRD, CHA_HIT, FROM_IO | HITS, 0), OPCODE(0x202, 0) },
	{ CHA_EVENT(CHA_DRD, CHA_MISS, FROM_IO | MISSES, 0), OPCODE(0x202, 0) },
	{ CHA_EVENT(CHA_PRD, CHA_HIT, FROM_CORES | HITS, 0), OPCODE(0x207, NON_COHERENT) },
	{ CHA_EVENT(CHA_PRD, CHA_MISS, FROM_CORES | MISSES, 0), OPCODE(0x207, NON_COHERENT) },
	{ CHA_EVENT(CHA_WIL, CHA_HIT, FROM_CORES | HITS, 0), OPCODE(0x20f, NON_COHERENT) },
	{ CHA_EVENT(CHA_WIL, CHA_MISS, FROM_CORES | MISSES, 0), OPCODE(0x20f, NON_COHERENT) },
	{ CHA_READ_OCCUPANCY, .config = ALL_FROM_IO(CHA_TOR_OCCUPANCY), OPCODE(0x21e, 0) },
	{ CHA_READ_INSERTS, .config = ALL_FROM_IO(CHA_TOR_INSERTS), OPCODE(0x21e, 0) },
	{ NUMA_EVENT(read_local, 0x21e, LOCAL) },
	{ NUMA_EVENT(read_remote, 0x21e, REMOTE) },
	{ NUMA_EVENT(write_local, 0x248, LOCAL | OR_OPCODE(0x200)) },
	{ NUMA_EVENT(write_remote, 0x248, REMOTE | OR_OPCODE(0x200)) },
	{ CHA_MEAN_CLOCK, .config = SELECT(0x00, 0x00) },
	{},
};

static const struct cpudb_constraint cha_constraints[] = {
	{ CODE_ON_COUNTERS(CHA_INGRESS_OCCUPANCY, 0x1) },
	{ CODE_ON_COUNTERS(CHA_TOR_OCCUPANCY, 0x1) },
	{ CODE_ON_COUNTERS(0x3b, 0x1), .unknown_to_perf = true },
	{},
};

static const struct cpudb_bit_field cha_fields[] = {
	{ FILTER0_FIELD("tid", CPUDB_BITS(8, 0)), .enables = CHA_USE_TID },
	{ CONTROL_FIELD("tid_en", CHA_USE_TID) },
	{ FILTER0_FIELD("link", CPUDB_BITS(12, 9)) },
	{ FILTER0_FIELD("state", CPUDB_BITS(26, 17)) },
	{ FILTER1_FIELD("rem", CPUDB_BIT(0)) },
	{ FILTER1_FIELD("loc", CPUDB_BIT(1)) },
	{ FILTER1_FIELD("all_op", CPUDB_BIT(3)) },
	{ FILTER1_FIELD("nm", CPUDB_BIT(4)) },
	{ FILTER1_FIELD("not_nm", CPUDB_BIT(5)) },
	{ FILTER1_FIELD("opc", CPUDB_BITS(18, 9)) },
	{ FILTER1_FIELD("opc1", CPUDB_BITS(28, 19)) },
	{ FILTER1_FIELD("c6", CPUDB_BIT(29)) },
	{ FILTER1_FIELD("nc", CPUDB_BIT(30)) },
	{ FILTER1_FIELD("isoc", CPUDB_BIT(31)) },
	{},
};

static const struct cpudb_term_rule cha_rules[] = {
	{ .field = "tid", .config = CHA_USE_TID, .mask = CHA_USE_TID },
	{ REQUIRED_FOR("state", CHA_CACHE_LOOKUP, 0) },
	{ OPTIONAL_FOR("rem", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("loc", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("all_op", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("nm", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("not_nm", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("opc", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("opc1", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("c6", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("nc", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("isoc", CHA_TOR_INSERTS, 0) },
	{ OPTIONAL_FOR("rem", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("loc", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("all_op", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("nm", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("not_nm", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("opc", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("opc1", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("c6", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("nc", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("isoc", CHA_TOR_OCCUPANCY, 0) },
	{ OPTIONAL_FOR("tid", 0x38, 0) },
	{ OPTIONAL_FOR("link", 0x38, 0) },
	{ OPTIONAL_FOR("link", 0x3b, 0) },
	{},
};

static const struct cpudb_format cha_format = {
	.fields = cha_fields,
	.rules = cha_rules,
	.filters_queue = true,
};

static const struct cpudb_box_type cha = {
	.name = "cha",
	.perf_pmu = "uncore_cha",
	.scope = PCMON_SCOPE_BOX,
	.access = CPUDB_ACCESS_MSR,
	.layout = { FOUR_MSR_COUNTERS, .width = 48, .control = 1, .count = 8, .filters = { 5, 6 } },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = CHA_CLOCK_BEFORE_SPR,
	.clock_follows_cores = true,
	.raw_config = RAW_SELECT | CHA_USE_TID,
	.raw_filter = IN_FILTER1(CPUDB_BITS(31, 9) | 0x3b) | CPUDB_BITS(26, 17) | CPUDB_BITS(12, 0),
	.format = &cha_format,
	.constraints = cha_constraints,
	.events = cha_events,
};

static const struct cpudb_msr_range cha_msrs[] = {
	{ .first = 0xe00, .step = 0x10, .count = 28 },
	{},
};

static const struct cpudb_box_probe cha_probe = {
	.type = &cha,
	.method = CPUDB_PROBE_CHA,
	.ubox = &ubox,
	.cha.boxes = cha_msrs,
	.cha.count_msr = 0x702,
	.cha.count_mask = 0x3f,
	.cha.capid_device = 0x2083,
	.cha.capid_offset = 0x9c,
	.cha.capid_mask = CPUDB_BITS(27, 0),
};

/* The memory channels */

static const struct cpudb_event imc_events[] = {
	{ IMC_BYTES(memory_read, 0x04, 0x03) },
	{ IMC_BYTES(memory_write, 0x04, 0x0c) },
	{ CAPACITY_WITHOUT_PMEM(SELECT(0x00, 0x00), 2) },
	{ DRAM_OCCUPANCY(0) },
	{ DRAM_INSERTS(0, 0x00) },
	{ DRAM_EVENT(clock, SELECT(0x00, 0x00)) },
	{ PMEM_READS },
	{ PMEM_WRITES },
	{ CAPACITY_BESIDE_PMEM(2) },
	{},
};

static const struct cpudb_box_type imc = {
	.name = "imc",
	.perf_pmu = "uncore_imc",
	.scope = PCMON_SCOPE_CHANNEL,
	.access = CPUDB_ACCESS_PCI,
	.layout = { PCI_LAYOUT_BEFORE_ICX },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = IMC_CLOCK_BEFORE_SPR,
	.raw_config = RAW_SELECT,
	.format = &cpudb_common_format,
	.events = imc_events,
	.second_bank = &cpudb_dclk_in_pci,
};

static const struct cpudb_pci_location channels[] = {
	{ .device = 0x2042, .slot = 10, .function = 2 },
	{ .device = 0x2046, .slot = 10, .function = 6 },
	{ .device = 0x204a, .slot = 11, .function = 2 },
	{ .device = 0x2042, .slot = 12, .function = 2 },
	{ .device = 0x2046, .slot = 12, .function = 6 },
	{ .device = 0x204a, .slot = 13, .function = 2 },
	{},
};

static const struct cpudb_box_probe imc_probe = {
	.type = &imc,
	.method = CPUDB_PROBE_PCI_FUNCTIONS,
	.ubox = &ubox,
	.pci.locations = channels,
};

/* The links between sockets */

#define UPI_LAYOUT                                                                             \
	.counters = 4, .width = 48, .box = 0x378, .control = 0x350 - 0x378, .control_step = 8, \
	.control_bytes = 8, .count = 0x318 - 0x378, .count_step = 8

/* The control bits in which the umask continues. */
#define UPI_LONG_UMASK (CPUDB_BITS(43, 32) | CPUDB_BITS(55, 45))

static const struct cpudb_bit_field upi_fields[] = {
	{ LONG_UMASK_FIELD(UPI_LONG_UMASK) },
	{ CONTROL_FIELD("umask_ext", UPI_LONG_UMASK) },
	{},
};

static const struct cpudb_format upi_format = { .fields = upi_fields };

static const struct cpudb_box_type upi = {
	.name = "upi",
	.perf_pmu = "uncore_upi",
	.scope = PCMON_SCOPE_LINK,
	.access = CPUDB_ACCESS_PCI,
	.layout = { UPI_LAYOUT },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = ENABLE_BEFORE_SPR | UPI_CLOCK,
	.link_asleep = ENABLE_BEFORE_SPR | UPI_CYCLES_IN_L1,
	.raw_config = RAW_SELECT | UPI_LONG_UMASK,
	.format = &upi_format,
	.events = cpudb_upi_events,
};

/* The first two steppings count incoming data wrongly, so their links lack that metric. */
static const struct cpudb_event early_upi_events[] = {
	{ UPI_TRAFFIC_OUT },
	{ UPI_CAPACITY },
	{},
};

static const struct cpudb_box_type early_upi = {
	.name = "upi",
	.perf_pmu = "uncore_upi",
	.scope = PCMON_SCOPE_LINK,
	.access = CPUDB_ACCESS_PCI,
	.layout = { UPI_LAYOUT },
	.enable = ENABLE_BEFORE_SPR,
	.freeze = FREEZE_BEFORE_SPR,
	.rate_bits = USUAL_RATE_BITS,
	.clock = ENABLE_BEFORE_SPR | UPI_CLOCK,
	.link_asleep = ENABLE_BEFORE_SPR | UPI_CYCLES_IN_L1,
	.raw_config = RAW_SELECT | UPI_LONG_UMASK,
	.format = &upi_format,
	.events = early_upi_events,
};

/* Only Cooper Lake has the last three links. */
static const struct cpudb_pci_location links[] = {
	{ .device = 0x2058, .slot = 14, .function = 0 },
	{ .device = 0x2058, .slot = 15, .function = 0 },
	{ .device = 0x2058, .slot = 16, .function = 0 },
	{ .device = 0x2058, .slot = 14, .function = 4 },
	{ .device = 0x2058, .slot = 15, .function = 4 },
	{ .device = 0x2058, .slot = 16, .function = 4 },
	{},
};

static const struct cpudb_box_probe upi_probe = {
	.type = &upi,
	.method = CPUDB_PROBE_UPI,
	.ubox = &ubox,
	.pci.locations = links,
};

static const struct cpudb_box_probe early_upi_probe = {
	.type = &early_upi,
	.method = CPUDB_PROBE_UPI,
	.ubox = &ubox,
	.pci.locations = links,
};

/* The mesh's other boxes */

static const struct cpudb_pci_location m2m_functions[] = {
	{ .device = 0x2066, .slot = 8, .function = 0 },
	{ .device = 0x2066, .slot = 9, .function = 0 },
	{},
};

static const struct cpudb_box_probe m2m_probe = {
	PCI_BOXES(cpudb_skylake_m2m, m2m_functions),
	.ubox = &ubox,
};

static const struct cpudb_pci_location m2pcie_functions[] = {
	{ .device = 0x2088, .slot = 21, .function = 1 },
	{ .device = 0x2088, .slot = 22, .function = 1 },
	{ .device = 0x2088, .slot = 23, .function = 1 },
	{ .device = 0x2088, .slot = 21, .function = 5 },
	{},
};

static const struct cpudb_box_probe m2pcie_probe = {
	PCI_BOXES(cpudb_skylake_m2pcie, m2pcie_functions),
	.ubox = &ubox,
};

/* The last four are Cooper Lake's. Their places are PCM's, and their ids are inferred. */
static const struct cpudb_pci_location m3upi_functions[] = {
	{ .device = 0x204d, .slot = 18, .function = 1 },
	{ .device = 0x204e, .slot = 18, .function = 2 },
	{ .device = 0x204d, .slot = 18, .function = 5 },
	{ .device = 0x204d, .slot = 19, .function = 1 },
	{ .device = 0x204e, .slot = 19, .function = 2 },
	{ .device = 0x204d, .slot = 20, .function = 1 },
	{ .device = 0x204e, .slot = 20, .function = 2 },
	{},
};

static const struct cpudb_box_probe m3upi_probe = {
	PCI_BOXES(cpudb_skylake_m3upi, m3upi_functions),
	.ubox = &ubox,
};

/* The models */

const struct cpudb_model cpudb_early_skylake_sp = {
	.name = "Skylake-SP",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 4,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&iio_probe,
		&cha_probe,
		&imc_probe,
		SERVER_POWER(cpudb_dram_energy_fixed_unit),
		&cpudb_pp0_energy,
		&cpudb_platform_energy_unverified,
		&early_upi_probe,
		&irp_probe,
		&m2m_probe,
		&m2pcie_probe,
		&m3upi_probe,
		&cpudb_broadwell_ubox,
		&cpudb_haswell_pcu,
	},
	.unfreeze = { .msr = 0x700, .value = CPUDB_BIT(61) },
};

const struct cpudb_model cpudb_skylake_sp = {
	.name = "Skylake-SP, Cascade Lake or Cooper Lake",
	.core = {
		.cache_events = cpudb_skylake_cache,
		.highest_ipc = 4,
		.idle_states = CPUDB_CORE_C6,
	},
	.probes = {
		&iio_probe,
		&cha_probe,
		&imc_probe,
		SERVER_POWER(cpudb_dram_energy_fixed_unit),
		&cpudb_pp0_energy,
		&cpudb_platform_energy_unverified,
		&upi_probe,
		&irp_probe,
		&m2m_probe,
		&m2pcie_probe,
		&m3upi_probe,
		&cpudb_broadwell_ubox,
		&cpudb_haswell_pcu,
	},
	.unfreeze = { .msr = 0x700, .value = CPUDB_BIT(61) },
	.uncore_on_each_die = true, /* Cascade Lake-AP has two dies */
};
