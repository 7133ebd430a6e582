// SPDX-License-Identifier: GPL-2.0-only
/* Skylake-SP, Cascade Lake and Cooper Lake. */

#include "hw/intel/cha.h"
#include "hw/intel/generations.h"
#include "hw/intel/iio.h"
#include "hw/intel/imc.h"
#include "hw/intel/power.h"
#include "hw/intel/upi.h"

static const struct pcmon_ubox ubox = {
	.device = 0x2014,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.leads = true,
};

static const struct cpudb_constraint iio_constraints[] = {
	PCMON_EVENT_CONSTRAINT(IIO_BY_DEVICE, 0x3), PCMON_EVENT_CONSTRAINT(IIO_BY_CPU, 0xc),
	PCMON_EVENT_CONSTRAINT(0x88, 0xc),	    PCMON_EVENT_CONSTRAINT(0x95, 0xc),
	PCMON_EVENT_CONSTRAINT(0xc5, 0xc),	    PCMON_EVENT_CONSTRAINT(0xd4, 0xc),
	PCMON_EVENT_CONSTRAINT(0xd5, 0xc),	    {},
};

/* Intel lists the IOMMU's events without masks, but only these are known to have counted. */
#define WITH_PART(part) (IIO_ALL_CLASSES_SKX | IIO_PARTS(BIT(part)))

/* The detectors, as in iio.h. Each counts both writes and reads. */
#define REQUESTS_OF(code, umask, parts) \
	.config = PCMON_SELECT(code, umask) | IIO_ALL_CLASSES_SKX | IIO_PARTS(parts)

static const struct cpudb_event device_requests = { REQUESTS_OF(IIO_REQUESTS_BY_DEVICE, 0x05, 0) };
static const struct cpudb_event cpu_requests = { REQUESTS_OF(IIO_REQUESTS_BY_CPU, 0x05, 0) };
static const struct cpudb_event requests_to_peers = { REQUESTS_OF(IIO_REQUESTS_BY_DEVICE, 0x0a,
								  0xf) };
static const struct cpudb_event requests_from_peers = { REQUESTS_OF(IIO_REQUESTS_BY_CPU, 0x0a,
								    0xf) };

static const struct cpudb_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_BY_DEVICE, 0x01, IIO_ALL_CLASSES_SKX),
	  .detector = &device_requests, .direction = PCMON_TO_HOST },
	{ IIO_BYTES(inbound_read, IIO_BY_DEVICE, 0x04, IIO_ALL_CLASSES_SKX),
	  .detector = &device_requests, .direction = PCMON_TO_DEVICE },
	{ IIO_BYTES(outbound_write, IIO_BY_CPU, 0x01, IIO_ALL_CLASSES_SKX),
	  .detector = &cpu_requests, .direction = PCMON_TO_DEVICE,
	  .flags = PCMON_METRIC_WITH_PEERS },
	{ IIO_BYTES(outbound_read, IIO_BY_CPU, 0x04, IIO_ALL_CLASSES_SKX),
	  .detector = &cpu_requests, .direction = PCMON_TO_HOST, .flags = PCMON_METRIC_WITH_PEERS },
	{ IIO_BYTES(peer_source_write, IIO_BY_DEVICE, 0x02, IIO_ALL_CLASSES_SKX),
	  .detector = &requests_to_peers, .direction = PCMON_TO_HOST },
	{ IIO_BYTES(peer_source_read, IIO_BY_DEVICE, 0x08, IIO_ALL_CLASSES_SKX),
	  .detector = &requests_to_peers, .direction = PCMON_TO_DEVICE },
	{ IIO_BYTES(peer_target_write, IIO_BY_CPU, 0x02, IIO_ALL_CLASSES_SKX),
	  .detector = &requests_from_peers, .direction = PCMON_TO_DEVICE },
	{ IIO_BYTES(peer_target_read, IIO_BY_CPU, 0x08, IIO_ALL_CLASSES_SKX),
	  .detector = &requests_from_peers, .direction = PCMON_TO_HOST },
	{ IIO_EVENT(iotlb_hit, 0x41, 0x01, WITH_PART(0)) },
	{ IIO_EVENT(iotlb_miss, 0x41, 0x20, WITH_PART(0)) },
	{ IIO_EVENT(context_cache_miss, 0x41, 0x02, WITH_PART(2)) },
	{ IIO_EVENT(walk_cache_miss_l1, 0x41, 0x04, WITH_PART(2)) },
	{ IIO_EVENT(walk_cache_miss_l2, 0x41, 0x08, WITH_PART(2)) },
	{ IIO_EVENT(walk_cache_miss_l3, 0x41, 0x10, WITH_PART(0)) },
	{ IIO_EVENT(iommu_memory_access, 0x84, 0x04, WITH_PART(4)) },
	{ IIO_OCCUPANCY(IIO_COMPLETIONS_SKX, 0), .rate_bits = PCMON_OCCUPANCY_RATE_BITS,
	  .detector = &device_requests },
	{ IIO_CLOCK },
	{},
};

/* Later CPUs count the data towards a device in steps of no fixed size. */
static const struct cpudb_free_running free_running = {
	.first_msr = { [PCMON_TO_HOST] = 0xb00, [PCMON_TO_DEVICE] = 0xb04 },
	.unit_step = 0x10,
	.width = 36,
	.most_counts_a_ns = 4, /* a Gen3 x16 link moves under 16 bytes a nanosecond */
};

static const struct cpudb_box_type iio = {
	IIO_BOX(0x0f), /* the next two parts are the IOMMU's own accesses */
	.owner_bit = IIO_PARTS(BIT(7)),
	.layout = { PCMON_MSR_LAYOUT(48, 8, 1) },
	PCMON_CONTROLS_BEFORE_SPR,
	.raw_config = PCMON_RAW_SELECT | GENMASK_ULL(46, 32),
	.constraints = iio_constraints,
	.clock = PCMON_ENABLED(0x01),
	.events = iio_events,
	.free_running = &free_running,
};

static const struct cpudb_on_die dmi_devices[] = {
	{ "DMA", .first_slot = 4, .last_slot = 4 },
	{ IIO_CHIPSET(0, 0x11) },
	{},
};

static const struct cpudb_port_map dmi = { .ports = 4, .on_die = dmi_devices };
static const struct cpudb_port_map pcie = { .ports = 4 };

static const struct pcmon_iio_stack stacks[] = {
	{ 0, "DMI", 0, &dmi },
	{ 1, "PCIe0", 1, &pcie },
	{ 2, "PCIe1", 2, &pcie },
	{ 3, "PCIe2", 3, &pcie },
	{ 4, "MCP0", 4, &pcie },
	{ 5, "MCP1", 5, &pcie },
	{},
};

static const struct pcmon_iio_set iios = {
	.set = { &iio, pcmon_iio_probe_bus_msr },
	.units = PCMON_RUNS({ 0xa40, 0x20, 6 }),
	.ubox = &ubox,
	.stacks = stacks,
};

/* A umask needs a source and an outcome. */
#define CORES 0x01
#define IO 0x04
#define HIT 0x10
#define MISS 0x20
#define ANY_TARGET 0x33 /* local and remote, near and far memory */
#define NON_COHERENT BIT(30)

#define OPCODE(code, bits)                                        \
	.filter = CHA_FILTER1((code) << 9 | ANY_TARGET | (bits)), \
	.filter_mask = CHA_FILTER1(U32_MAX)
#define REQUESTS(name, hw_event, code, bits)                                        \
	{ CHA_EVENT(name, CHA_HIT, (hw_event) | HIT, 0), OPCODE(code, bits) },      \
	{                                                                           \
		CHA_EVENT(name, CHA_MISS, (hw_event) | MISS, 0), OPCODE(code, bits) \
	}

static const struct cpudb_event cha_events[] = {
	REQUESTS(pcirdcur, IO, 0x21e, 0),
	REQUESTS(itom, IO, 0x248, 0),
	REQUESTS(rfo, IO, 0x200, 0),
	REQUESTS(crd, IO, 0x201, 0),
	REQUESTS(drd, IO, 0x202, 0),
	REQUESTS(prd, CORES, 0x207, NON_COHERENT),
	REQUESTS(wil, CORES, 0x20f, NON_COHERENT),
	{},
};

static const struct cpudb_constraint cha_constraints[] = {
	PCMON_EVENT_CONSTRAINT(CHA_INGRESS_OCCUPANCY, 0x1),
	PCMON_EVENT_CONSTRAINT(CHA_TOR_OCCUPANCY, 0x1),
	PCMON_EVENT_CONSTRAINT(0x3b, 0x1),
	{},
};

static const struct cpudb_box_type cha = {
	CHA_BOX("cha"),
	.layout = { PCMON_MSR_LAYOUT(48, 1, 8), .filters = { 5, 6 } },
	CHA_CONTROLS_BEFORE_SPR,
	.raw_config = PCMON_RAW_SELECT | CHA_USE_TID,
	.raw_filter = CHA_FILTER1(GENMASK(31, 9) | 0x3b) | GENMASK(26, 17) | GENMASK(12, 0),
	.constraints = cha_constraints,
	.events = cha_events,
};

static const struct pcmon_cha_set chas = {
	.set = { &cha, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0xe00, 0x10, 28 }),
	.ubox = &ubox,
	.count_msr = 0x702,
	.count_mask = 0x3f,
	.capid_device = 0x2083,
	.capid_offset = 0x9c,
	.capid_mask = GENMASK(27, 0),
};

static const struct pcmon_function_set imcs = {
	.set = { &pcmon_pci_imc, pcmon_functions_probe },
	.ubox = &ubox,
	.places = PCMON_PLACES({ 0x2042, 10, 2 }, { 0x2046, 10, 6 }, { 0x204a, 11, 2 },
			       { 0x2042, 12, 2 }, { 0x2046, 12, 6 }, { 0x204a, 13, 2 }),
};

#define UPI                                             \
	UPI_BOX(0x378, 0x318), UPI_CONTROLS_BEFORE_SPR, \
		.raw_config = PCMON_RAW_SELECT | GENMASK_ULL(43, 32) | GENMASK_ULL(55, 45)

static const struct cpudb_box_type upi = { UPI, .events = pcmon_upi_events };
static const struct cpudb_box_type early_upi = { UPI, .events = pcmon_upi_events_but_data_in };

/* The last three are Cooper Lake's. */
static const struct pcmon_place links[] = { { 0x2058, 14, 0 },
					    { 0x2058, 15, 0 },
					    { 0x2058, 16, 0 },
					    { 0x2058, 14, 4 },
					    { 0x2058, 15, 4 },
					    { 0x2058, 16, 4 },
					    {} };

static const struct pcmon_function_set upis = { { &upi, pcmon_upi_probe }, &ubox, links };
static const struct pcmon_function_set early_upis = { { &early_upi, pcmon_upi_probe },
						      &ubox,
						      links };

#define COMMON &iios.set, &chas.set, &imcs.set, PCMON_SERVER_POWER(pcmon_dram_energy_fixed_unit)

/* Its count of incoming data is wrong. */
static const struct cpudb_model early_skx = {
	"Skylake-SP",
	{ COMMON, &early_upis.set },
	PCMON_UNFREEZE_SKX,
};

const struct cpudb_model pcmon_skx = {
	"Skylake-SP, Cascade Lake or Cooper Lake",
	{ COMMON, &upis.set },
	PCMON_UNFREEZE_SKX,
	.uncore_on_each_die = true,
	.first_stepping = 2,
	.early = &early_skx,
};
