// SPDX-License-Identifier: GPL-2.0-only
/* Sapphire Rapids and Emerald Rapids. */

#include <linux/bitfield.h>

#include "hw/intel/cha.h"
#include "hw/intel/generations.h"
#include "hw/intel/iio.h"
#include "hw/intel/imc.h"
#include "hw/intel/power.h"
#include "hw/intel/upi.h"

#define CAPID_DEVICE 0x325b
#define CAPID4 0x94
#define CAPID4_DIE GENMASK(7, 6)
#define DIE_MCC 1
#define DIE_XCC 3

static const struct pcmon_ubox ubox = {
	.device = 0x3250,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.buses_after = 1,
};

static const struct cpudb_constraint iio_constraints[] = {
	IIO_CONSTRAINTS_FROM_ICX,
	/* Only Intel's event list has these two limits, but counter 0 is right either way. */
	PCMON_EVENT_CONSTRAINT(0x40, 0x1),
	{ PCMON_SELECT(0x41, 0xc0), 0xffff, 0x1 },
	{},
};

static const struct cpudb_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_BY_DEVICE, 0x01, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_device_requests },
	{ IIO_BYTES(inbound_read, IIO_BY_DEVICE, 0x04, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_device_requests },
	{ IIO_BYTES(outbound_write, IIO_BY_CPU, 0x01, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_cpu_requests },
	{ IIO_BYTES(outbound_read, IIO_BY_DEVICE, 0x80, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_device_requests, .flags = PCMON_METRIC_CONTENDS },
	{ IIO_BYTES(peer_source_write, IIO_BY_DEVICE, 0x02, IIO_ALL_CLASSES), .group_id = 1,
	  .detector = &pcmon_iio_requests_to_peers },
	/*
	 * The reads are this less the writes, so the two are counted together. The size of a request
	 * was measured on one machine, and only for reads.
	 */
	{ IIO_EVENT(peer_source_bytes, IIO_REQUESTS_BY_TARGET, 0x70, IIO_ALL_CLASSES), .scale = 64,
	  .group_id = 1, .flags = PCMON_METRIC_APPROXIMATE,
	  .detector = &pcmon_iio_requests_to_peers },
	{ IIO_BYTES(peer_target_write, IIO_BY_CPU, 0x02, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_from_peers },
	{ IIO_BYTES(peer_target_read, IIO_BY_CPU, 0x08, IIO_ALL_CLASSES),
	  .detector = &pcmon_iio_requests_from_peers },
	IIO_IOMMU_EVENTS_FROM_SPR,
	{ IIO_OCCUPANCY(IIO_ALL_CLASSES, IIO_PARTS(1)), .rate_bits = PCMON_OCCUPANCY_RATE_BITS,
	  .detector = &pcmon_iio_device_requests },
	{ IIO_CLOCK },
	{},
};

static const struct cpudb_box_type iio = {
	IIO_BOX_FROM_SPR,
	.constraints = iio_constraints,
	.clock = PCMON_SELECT(0x01, 0x00),
	.events = iio_events,
};

static const struct cpudb_on_die dmi_devices[] = { { IIO_CHIPSET(7, 0x08) }, {} };

/* They are spread over four root buses. */
#define ACCELERATORS(qat_part, dlb_part)                                               \
	.on_die = (const struct cpudb_on_die[])                                        \
	{                                                                              \
		{ "DSA+IAA", 0x07, .last_bus = 3, .device = 0x0b25 },                  \
			{ "DSA+IAA", 0x07, .last_bus = 3, .device = 0x0cfe },          \
			{ "QAT", BIT(qat_part), .last_bus = 3, .device = 0x4940 },     \
			{ "QAT", BIT(qat_part), .last_bus = 3, .device = 0x4942 },     \
			{ "QAT", BIT(qat_part), .last_bus = 3, .device = 0x4944 },     \
			{ "DLB", BIT(dlb_part), .last_bus = 3, .device = 0x2710 }, {}, \
	}

/* These inputs are PCM's. Intel's event list agrees only about the first port of a PCIe stack. */
static const struct cpudb_port_map dmi = {
	.first_slot = 1,
	.ports = 7,
	.on_die = dmi_devices,
	.guessed_parts = 0xff,
};
static const struct cpudb_port_map pcie = { .first_slot = 1, .ports = 8, .guessed_parts = 0xfe };
static const struct cpudb_port_map xcc_idx = { ACCELERATORS(4, 5) };
static const struct cpudb_port_map mcc_idx = { ACCELERATORS(5, 4) };

static const struct pcmon_iio_stack spr_xcc_stacks[] = {
	{ 0, "DMI", 1, &dmi },
	{ 1, "PCIe0", 2, &pcie },
	{ 2, "PCIe1", 4, &pcie },
	{ 3, "PCIe2", 6, &pcie },
	{ 4, "PCIe3", 7, &pcie },
	{ 5, "PCIe4", 9, &pcie },
	{ 8, "IDX0", 0, &xcc_idx },
	{ 9, "IDX1", 3, &xcc_idx },
	{ 10, "IDX2", 5, &xcc_idx },
	{ 11, "IDX3", 8, &xcc_idx },
	{},
};

static const struct pcmon_iio_stack spr_mcc_stacks[] = {
	{ 0, "PCIe0", 0, &pcie, .unverified = true },
	{ 1, "PCIe1", 1, &pcie },
	{ 2, "PCIe2", 2, &pcie },
	{ 3, "DMI", 10, &dmi },
	{ 4, "PCIe3", 4, &pcie, .unverified = true },
	{ 5, "PCIe4", 5, &pcie },
	{ 8, "IDX0", 3, &mcc_idx },
	{},
};

static const struct pcmon_iio_stack emr_xcc_stacks[] = {
	{ 0, "DMI", 7, &dmi },
	{ 1, "PCIe0", 1, &pcie },
	{ 2, "PCIe1", 2, &pcie },
	{ 3, "PCIe2", 3, &pcie },
	{ 4, "PCIe3", 8, &pcie },
	{ 5, "PCIe4", 6, &pcie },
	{ 8, "IDX0", 0, &xcc_idx },
	{ 9, "IDX1", 4, &xcc_idx },
	{ 10, "IDX2", 5, &xcc_idx },
	{ 11, "IDX3", 9, &xcc_idx },
	{},
};

static int die_of(struct pcmon_socket *socket)
{
	u32 capid;

	return pcmon_read_function(&ubox, socket->package, CAPID_DEVICE, CAPID4, &capid) ?:
		       FIELD_GET(CAPID4_DIE, capid);
}

/* The dies differ so much that another's table would name the wrong devices. */
static const struct pcmon_iio_stack *spr_stacks(struct pcmon_socket *socket)
{
	int die = die_of(socket);

	return die == DIE_XCC ? spr_xcc_stacks : die == DIE_MCC ? spr_mcc_stacks : NULL;
}

static const struct pcmon_iio_stack *emr_stacks(struct pcmon_socket *socket)
{
	return die_of(socket) == DIE_XCC ? emr_xcc_stacks : NULL;
}

static const struct pcmon_msr_run iio_units[] = { { 0x3000, 0x10, 12 }, {} };

static const struct pcmon_iio_set spr_iios = {
	.set = { &iio, pcmon_iio_probe_msm },
	.units = iio_units,
	.ubox = &ubox,
	.choose_stacks = spr_stacks,
};

static const struct pcmon_iio_set emr_iios = {
	.set = { &iio, pcmon_iio_probe_msm },
	.units = iio_units,
	.ubox = &ubox,
	.choose_stacks = emr_stacks,
};

static const struct cpudb_event cha_events[] = {
	CHA_EVENTS_FROM_ICX,
	{ CHA_CORE_MISSES(wcil, 0xc86ffe) },
	{ CHA_CORE_MISSES(wcilf, 0xc867fe) },
	{},
};

const struct cpudb_box_type pcmon_spr_cha = {
	CHA_BOX("cha"),
	.layout = { PCMON_MSR_LAYOUT(48, 2, 8), .filters = { 0x0e } },
	CHA_CONTROLS_FROM_SPR,
	.raw_config =
		PCMON_RAW_SELECT | BIT(16) | GENMASK_ULL(63, 32), /* bit 16 applies the filter */
	.raw_filter = GENMASK(9, 0),
	.constraints = pcmon_cha_constraints,
	.events = cha_events,
};

/* The MSR reads 0 on some Emerald Rapids, and the table's count is wrong on some Sapphire Rapids. */
static const struct pcmon_cha_set chas = {
	.set = { &pcmon_spr_cha, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0x2000, 0x10, 128 }),
	.ubox = &ubox,
	.count_msr = 0x2ffe,
	.count_mask = U32_MAX,
	.capid_device = CAPID_DEVICE,
	.capid_offset = 0x9c,
	.capid_mask = U64_MAX,
	.discovered = true,
};

static const struct cpudb_event imc_events[] = {
	{ IMC_BYTES(read, 0x05, 0xcf) },
	{ IMC_BYTES(write, 0x05, 0xf0) },
	{},
};

static const struct cpudb_box_type imc = {
	IMC_MMIO_BOX,
	IMC_CONTROLS_FROM_SPR,
	.events = imc_events,
};

static const struct pcmon_imc_set imcs = {
	.set = { &imc, pcmon_imc_probe },
	.ubox = &ubox,
	.discovered = true,
	.bar_device = 0x3251,
	.controller_device = 0x324a,
	.channels = 2,
};

/* A Xeon Max's memory. PCM takes a count for 32 bytes, and LIKWID for 64. */
static const struct cpudb_box_type hbm = {
	.name = "hbm",
	.scope = PCMON_SCOPE_CHANNEL,
	IMC_MMIO_REGISTERS,
	IMC_CONTROLS_FROM_SPR,
	.counts_as = &imc,
	.count_shift = 1,
	.unverified = true,
};

static const struct pcmon_imc_set hbms = {
	.set = { &hbm, pcmon_hbm_probe },
	.ubox = &ubox,
	.bar_device = 0x3251,
	.controller_device = 0x324a,
	.channels = 2,
};

static const struct cpudb_box_type upi = {
	UPI_BOX_FROM_ICX,
	UPI_CONTROLS_FROM_SPR,
	.events = pcmon_upi_events,
};

/* The discovery table's entries for these are wrong on some parts. */
static const struct pcmon_function_set upis = {
	.set = { &upi, pcmon_upi_probe },
	.ubox = &ubox,
	.places = PCMON_PLACES({ 0x3241, 1, 1 }, { 0x3241, 2, 1 }, { 0x3241, 3, 1 },
			       { 0x3241, 4, 1 }),
};

#define COMMON &chas.set, &imcs.set, &upis.set, PCMON_SERVER_POWER(pcmon_dram_energy)

#define UNFREEZE .unfreeze = { 0x2ff0, 0 }

const struct cpudb_model pcmon_spr = {
	"Sapphire Rapids",
	{ &spr_iios.set, COMMON, &hbms.set },
	UNFREEZE,
};
const struct cpudb_model pcmon_emr = {
	"Emerald Rapids",
	{ &emr_iios.set, COMMON },
	UNFREEZE,
};
