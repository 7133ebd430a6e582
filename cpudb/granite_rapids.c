// SPDX-License-Identifier: GPL-2.0-only
/* Granite Rapids, Granite Rapids-D and Sierra Forest. No UBOX tells a bus's socket here. */

#include "hw/intel/cha.h"
#include "hw/intel/generations.h"
#include "hw/intel/iio.h"
#include "hw/intel/imc.h"
#include "hw/intel/power.h"
#include "hw/intel/upi.h"

static const struct cpudb_constraint iio_constraints[] = {
	IIO_CONSTRAINTS_FROM_ICX,
	PCMON_EVENT_CONSTRAINT(0x84, 0x3),
	PCMON_EVENT_CONSTRAINT(0xc1, 0xc),
	{},
};

#define ALL_PARTS (IIO_ALL_CLASSES | IIO_PARTS(0xff))

/* Here event 0x84 would need the counters of the inbound bytes. */
static const struct cpudb_event memory_requests = {
	.config = PCMON_SELECT(IIO_REQUESTS_BY_TARGET, 0x08) | IIO_ALL_CLASSES,
};

static const struct cpudb_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_BY_DEVICE, 0x01, IIO_ALL_CLASSES),
	  .detector = &memory_requests },
	{ IIO_BYTES(inbound_read, IIO_BY_DEVICE, 0x04, IIO_ALL_CLASSES),
	  .detector = &memory_requests },
	{ IIO_BYTES(outbound_write, IIO_BY_CPU, 0x01, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_cpu_requests },
	/* The only candidate, though Intel's text says that it counts inbound reads' completions. */
	{ IIO_BYTES(outbound_read, IIO_BY_CPU, 0x04, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_cpu_requests, .flags = PCMON_METRIC_UNVERIFIED },
	{ IIO_BYTES(peer_source_write, IIO_BY_DEVICE, 0x02, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_to_peers },
	{ IIO_BYTES(peer_source_read, IIO_BY_DEVICE, 0x08, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_to_peers },
	{ IIO_BYTES(peer_target_write_whole, IIO_BY_CPU, 0x02, ALL_PARTS),
	  .detector = &pcmon_iio_requests_from_peers },
	{ IIO_BYTES(peer_target_read_whole, IIO_BY_CPU, 0x08, ALL_PARTS),
	  .detector = &pcmon_iio_requests_from_peers },
	IIO_IOMMU_EVENTS_FROM_SPR,
	/* Intel names it an occupancy, but describes it as a count of allocations. */
	{ IIO_OCCUPANCY(IIO_ALL_CLASSES, IIO_PARTS(1)), .rate_bits = PCMON_OCCUPANCY_RATE_BITS,
	  .detector = &memory_requests, .flags = PCMON_METRIC_UNVERIFIED },
	{ IIO_CLOCK },
	{},
};

static const struct cpudb_box_type iio = {
	IIO_BOX_FROM_SPR,
	.constraints = iio_constraints,
	.clock = PCMON_SELECT(0x01, 0x00),
	.events = iio_events,
};

static const struct cpudb_on_die accelerators[] = {
	{ "DSA+IAA", BIT(0), .first_slot = 1, .last_slot = 2 },
	{ "QAT", BIT(4), .first_bus = 1, .last_bus = 1 },
	{ "DLB", BIT(5), .first_bus = 3, .last_bus = 3 },
	{},
};

static const struct cpudb_port_map pcie = { .first_slot = 2, .ports = 8 };
static const struct cpudb_port_map hc = { .on_die = accelerators };

static const struct pcmon_iio_stack stacks[] = {
	{ 2, "PCIe0", 3, &pcie },
	{ 3, "PCIe1", 4, &pcie },
	{ 1, "PCIe2", 2, &pcie },
	{ 4, "PCIe3", 5, &pcie },
	/* The second unit of each pair is for UPI lanes that run as PCIe. */
	{ 29, "PCIe4", 11, &pcie, .unverified = true },
	{ 29, "PCIe4", 13, &pcie, .unverified = true },
	{ 26, "PCIe5", 12, &pcie, .unverified = true },
	{ 26, "PCIe5", 10, &pcie, .unverified = true },
	{ 0, "PCIe6", 0, &pcie },
	{ 5, "PCIe7", 7, &pcie },
	{ 28, "PCIe8", 8, &pcie },
	{ 8, "HC0", 1, &hc },
	{ 12, "HC1", 6, &hc },
	{ 20, "HC2", 9, &hc },
	{ 16, "HC3", 14, &hc },
	{},
};

static const struct pcmon_msr_run iio_units[] = { { 0x2900, 0x10, 16 }, {} };

static const struct pcmon_iio_set iios = {
	.set = { &iio, pcmon_iio_probe_msm },
	.units = iio_units,
	.stacks = stacks,
};

static const struct pcmon_iio_set d_iios = {
	.set = { &iio, pcmon_iio_probe_msm },
	.units = iio_units,
};

static const struct pcmon_cha_set chas = {
	.set = { &pcmon_spr_cha, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0x2000, 0x10, 144 }), /* up to the IIO's */
	.count_msr = 0x3fed,
	.count_mask = 0x1ff,
	.discovered = true,
};

/* A channel has two halves, with an event code each. */
static const struct cpudb_event imc_events[] = {
	{ IMC_BYTES(read, 0x05, 0xcf), .group_id = 1 },
	{ IMC_BYTES(read, 0x06, 0xcf), .group_id = 1 },
	{ IMC_BYTES(write, 0x05, 0xf0), .group_id = 2 },
	{ IMC_BYTES(write, 0x06, 0xf0), .group_id = 2 },
	{},
};

static const struct cpudb_box_type imc = {
	IMC_MMIO_BOX,
	IMC_CONTROLS_FROM_SPR,
	.events = imc_events,
};

static const struct pcmon_imc_set imcs = {
	.set = { &imc, pcmon_imc_probe },
	.discovered = true,
	.channel_device = 0x324a,
};

static const struct cpudb_event upi_events[] = {
	{ UPI_DATA_IN },
	{ UPI_TRAFFIC_OUT },
	{ UPI_CAPACITY, .flags = PCMON_METRIC_UNVERIFIED }, /* the clock's ratio is taken over */
	{},
};

static const struct cpudb_box_type upi = {
	UPI_BOX_FROM_ICX,
	UPI_CONTROLS_FROM_SPR,
	.events = upi_events,
};

static const struct pcmon_function_set upis = {
	.set = { &upi, pcmon_upi_probe },
	.places = PCMON_PLACES({ 0x3241, 16, 1 }, { 0x3241, 17, 1 }, { 0x3241, 18, 1 },
			       { 0x3241, 19, 1 }, { 0x3241, 20, 1 }, { 0x3241, 21, 1 }),
};

#define COMMON &chas.set, &imcs.set, PCMON_SERVER_POWER(pcmon_dram_energy_unverified)

#define UNFREEZE .unfreeze = { .find_msrs = pcmon_discover_global_controls, .value = 0 }

const struct cpudb_model pcmon_gnr = {
	"Granite Rapids",
	{ &iios.set, COMMON, &upis.set },
	UNFREEZE,
};

const struct cpudb_model pcmon_gnr_d = {
	"Granite Rapids-D",
	{ &d_iios.set, COMMON },
	UNFREEZE,
};

const struct cpudb_model pcmon_srf = {
	"Sierra Forest",
	{ &iios.set, COMMON, &upis.set },
	UNFREEZE,
};
