// SPDX-License-Identifier: GPL-2.0-only
/* Ice Lake-SP and Ice Lake-D. */

#include "hw/intel/cha.h"
#include "hw/intel/generations.h"
#include "hw/intel/iio.h"
#include "hw/intel/imc.h"
#include "hw/intel/power.h"
#include "hw/intel/upi.h"

static const struct pcmon_ubox ubox = {
	.device = 0x3450,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.buses_after = 1,
};

static const struct cpudb_constraint iio_constraints[] = {
	IIO_CONSTRAINTS_FROM_ICX,
	{},
};

static const struct cpudb_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_BY_DEVICE, 0x01, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_device_requests },
	{ IIO_BYTES(inbound_read, IIO_BY_DEVICE, 0x04, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_device_requests },
	{ IIO_BYTES(outbound_write, IIO_BY_CPU, 0x01, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_cpu_requests },
	/* The device's completions. Here 0xc0 with umask 0x04 would count inbound reads again. */
	{ IIO_BYTES(outbound_read, IIO_BY_DEVICE, 0x80, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_device_requests, .flags = PCMON_METRIC_CONTENDS },
	{ IIO_BYTES(peer_source_write, IIO_BY_DEVICE, 0x02, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_to_peers },
	{ IIO_BYTES(peer_source_read, IIO_BY_DEVICE, 0x08, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_to_peers },
	{ IIO_BYTES(peer_target_write, IIO_BY_CPU, 0x02, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_from_peers },
	{ IIO_BYTES(peer_target_read, IIO_BY_CPU, 0x08, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_from_peers },
	{ IIO_EVENT(iotlb_lookup, 0x40, 0x01, 0) },
	{ IIO_EVENT(iotlb_miss, 0x40, 0x20, 0) },
	{ IIO_EVENT(context_cache_hit, 0x40, 0x80, 0) },
	{ IIO_EVENT(walk_cache_hit_512g, 0x41, 0x10, 0) },
	{ IIO_EVENT(walk_cache_hit_1g, 0x41, 0x08, 0) },
	{ IIO_EVENT(walk_cache_hit_2m, 0x41, 0x04, 0) },
	{ IIO_EVENT(walk_cache_hit_4k, 0x41, 0x02, 0) },
	{ IIO_EVENT(iommu_memory_access, 0x41, 0x40, 0) },
	{ IIO_OCCUPANCY(IIO_COMPLETIONS, 0), .rate_bits = PCMON_OCCUPANCY_RATE_BITS,
	  .detector = &pcmon_iio_device_requests },
	{ IIO_CLOCK },
	{},
};

const struct cpudb_box_type pcmon_icx_iio = {
	IIO_BOX_FROM_ICX,
	.layout = { PCMON_MSR_LAYOUT(48, 8, 1) },
	PCMON_CONTROLS_BEFORE_SPR,
	.constraints = iio_constraints,
	.clock = PCMON_ENABLED(0x01),
	.events = iio_events,
};

static const struct cpudb_on_die dmi_devices[] = {
	{ "DMA", BIT(3), .first_slot = 1, .last_slot = 1 },
	{ IIO_CHIPSET(0, 0x09) },
	{},
};

static const struct cpudb_port_map dmi = { .on_die = dmi_devices };
static const struct cpudb_port_map pcie = { .first_slot = 2, .ports = 4 };

static const struct pcmon_iio_stack sp_stacks[] = {
	{ 0, "DMI", 5, &dmi },
	{ 1, "PCIe0", 0, &pcie },
	{ 2, "PCIe1", 1, &pcie },
	{ 3, "MCP", 2, &pcie },
	{ 4, "PCIe2", 3, &pcie },
	{ 5, "PCIe3", 4, &pcie },
	{},
};

/* Ice Lake-D has Snow Ridge's chipset, whose functions start at a lower slot. */
static const struct cpudb_on_die d_dmi_devices[] = {
	{ "DMA", BIT(3), .first_slot = 1, .last_slot = 1 },
	{ IIO_CHIPSET(0, 0x06) },
	{},
};

/* The bridges to its accelerators are in slots that root ports have on other stacks. */
static const struct cpudb_on_die d_accelerators[] = {
	{ "QAT", 0xff, .device = 0x18da },
	{ "NIS", 0xff, .device = 0x18d1 },
	{},
};

static const struct cpudb_port_map d_dmi = { .on_die = d_dmi_devices };
static const struct cpudb_port_map d_pcie = { .first_slot = 2,
					      .ports = 4,
					      .unplaced = d_accelerators };

static const struct pcmon_iio_stack d_stacks[] = {
	{ 0, "DMI", 2, &d_dmi },
	{ 1, "PCIe1", 5, &d_pcie },
	{ 2, "PCIe0", 1, &d_pcie },
	{ 3, "MCP", 0, &d_pcie },
	{ 4, "PCIe2", 3, &d_pcie },
	{ 5, "PCIe3", 4, &d_pcie },
	{},
};

static const struct pcmon_msr_run iio_units[] = { { 0xa50, 0x20, 3 }, { 0xae0, 0x20, 3 }, {} };

static const struct pcmon_iio_set sp_iios = {
	.set = { &pcmon_icx_iio, pcmon_iio_probe_mesh2iio },
	.units = iio_units,
	.ubox = &ubox,
	.stacks = sp_stacks,
};

static const struct pcmon_iio_set d_iios = {
	.set = { &pcmon_icx_iio, pcmon_iio_probe_mesh2iio },
	.units = iio_units,
	.ubox = &ubox,
	.stacks = d_stacks,
};

static const struct cpudb_event cha_events[] = {
	CHA_EVENTS_FROM_ICX,
	{},
};

const struct cpudb_box_type pcmon_icx_cha = {
	CHA_BOX("cha"),
	.layout = { PCMON_MSR_LAYOUT(48, 1, 8), .filters = { 5 } },
	CHA_CONTROLS_BEFORE_SPR,
	.raw_config = PCMON_RAW_SELECT | CHA_USE_TID | GENMASK_ULL(57, 32),
	.raw_filter = GENMASK(8, 0),
	.constraints = pcmon_cha_constraints,
	.events = cha_events,
};

static const struct pcmon_cha_set chas = {
	.set = { &pcmon_icx_cha, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0xe00, 0x0e, 18 }, { 0xf0a, 0x0e, 16 }, { 0xb60, 0x0e, 8 }),
	.ubox = &ubox,
	.count_msr = 0x702,
	.count_mask = 0x3f,
	.capid_device = 0x345b,
	.capid_offset = 0x9c,
	.capid_mask = U64_MAX,
};

static const struct cpudb_event imc_events[] = {
	{ IMC_BYTES(read, 0x04, 0x0f) },
	{ IMC_BYTES(write, 0x04, 0x30) },
	{},
};

static const struct cpudb_box_type imc = {
	IMC_MMIO_BOX,
	IMC_CONTROLS_BEFORE_SPR,
	.events = imc_events,
};

#define IMCS(count)                                                            \
	.set = { &imc, pcmon_imc_probe }, .ubox = &ubox, .bar_device = 0x3451, \
	.controller_device = 0x344a, .channels = (count)

static const struct pcmon_imc_set sp_imcs = { IMCS(2) };
static const struct pcmon_imc_set d_imcs = { IMCS(3) };

static const struct cpudb_box_type upi = {
	UPI_BOX_FROM_ICX,
	UPI_CONTROLS_BEFORE_SPR,
	.events = pcmon_upi_events,
};

static const struct pcmon_function_set upis = {
	.set = { &upi, pcmon_upi_probe },
	.ubox = &ubox,
	.places = PCMON_PLACES({ 0x3441, 2, 1 }, { 0x3441, 3, 1 }, { 0x3441, 4, 1 }),
};

#define COMMON &chas.set, &upis.set, PCMON_SERVER_POWER(pcmon_dram_energy_fixed_unit)

const struct cpudb_model pcmon_icx = {
	"Ice Lake-SP",
	{ &sp_iios.set, &sp_imcs.set, COMMON },
	PCMON_UNFREEZE_SKX,
};
const struct cpudb_model pcmon_icx_d = {
	"Ice Lake-D",
	{ &d_iios.set, &d_imcs.set, COMMON },
	PCMON_UNFREEZE_SKX,
};
