// SPDX-License-Identifier: GPL-2.0-only
/* Haswell-EP/EX and Broadwell-EP/EX/DE. They have no IIO counters. */

#include "hw/intel/cha.h"
#include "hw/intel/generations.h"
#include "hw/intel/imc.h"
#include "hw/intel/power.h"
#include "hw/intel/upi.h"

#define OPCODE_MASK CHA_FILTER1(GENMASK(31, 20))
#define NON_COHERENT BIT(30)
#define TID_MASK 0x3f
#define TID_IO 0x3e

#define ANY_HW_EVENT(name, code, bits)                                      \
	CBO_REQUESTS(name, 0, .filter = CHA_FILTER1((code) << 20 | (bits)), \
		     .filter_mask = OPCODE_MASK)

/* The cores use these opcodes too, and only the thread id tells a device from them. */
#define FROM_IO(name, code, ...)                                                      \
	CBO_REQUESTS(name, CHA_USE_TID, .filter = CHA_FILTER1((code) << 20) | TID_IO, \
		     .filter_mask = OPCODE_MASK | TID_MASK, __VA_ARGS__)

static const struct cpudb_event cbo_events[] = {
	ANY_HW_EVENT(pcirdcur, 0x19e, 0),
	FROM_IO(itom, 0x1c8),
	FROM_IO(rfo, 0x180),
	/* No source applies the thread id to these two, but without it they count the cores. */
	FROM_IO(crd, 0x181, .flags = PCMON_METRIC_UNVERIFIED),
	FROM_IO(drd, 0x182, .flags = PCMON_METRIC_UNVERIFIED),
	ANY_HW_EVENT(prd, 0x187, NON_COHERENT),
	ANY_HW_EVENT(wil, 0x18f, NON_COHERENT),
	{},
};

static const struct cpudb_constraint cbo_constraints[] = {
	PCMON_EVENT_CONSTRAINT(0x09, 0x3),
	PCMON_EVENT_CONSTRAINT(CHA_INGRESS_OCCUPANCY, 0x1),
	PCMON_EVENT_CONSTRAINT(CHA_TOR_OCCUPANCY, 0x1),
	PCMON_EVENT_CONSTRAINT(0x3e, 0x1),
	{},
};

static const struct cpudb_box_type cbo = {
	CHA_BOX("cbo"),
	.layout = { PCMON_MSR_LAYOUT(48, 1, 8), .filters = { 5, 6 } },
	CHA_CONTROLS_BEFORE_SPR,
	.raw_config = PCMON_RAW_SELECT | CHA_USE_TID,
	.raw_filter =
		CHA_FILTER1(GENMASK(31, 20) | GENMASK(15, 0)) | GENMASK(23, 17) | GENMASK(9, 0),
	.constraints = cbo_constraints,
	.events = cbo_events,
};

static const struct pcmon_ubox hsx_ubox = { .device = 0x2f1e, .node_id = 0x40, .node_map = 0x54 };
static const struct pcmon_ubox bdx_ubox = { .device = 0x6f1e, .node_id = 0x40, .node_map = 0x54 };

/* CAPID5 has a bit for each slice, and other capabilities above those. */
#define CBOS(socket_ubox, device, most)                                               \
	.set = { &cbo, pcmon_cha_probe }, .boxes = PCMON_RUNS({ 0xe00, 0x10, most }), \
	.ubox = &(socket_ubox), .capid_device = (device), .capid_offset = 0x98,       \
	.capid_mask = GENMASK((most)-1, 0), .by_cpuid = true

static const struct pcmon_cha_set hsx_cbos = { CBOS(hsx_ubox, 0x2fc0, 18) };
static const struct pcmon_cha_set bdx_cbos = { CBOS(bdx_ubox, 0x6fc0, 24) };

/* The events for incoming data are wrong by half or more on these CPUs, so it is not offered. */
static const struct cpudb_event qpi_events[] = {
	{ UPI_BYTES(traffic_out, 0x00, 0x06, 8, 1) },
	{ LINK_CAPACITY(0x14, 8, 1) }, /* four transfers of two bytes a cycle */
	{},
};

static const struct cpudb_box_type qpi = { QPI_BOX, .events = qpi_events };

/* The two differ only in the high byte of each id. */
#define CHANNELS(high)                                                                             \
	PCMON_PLACES({ (high) | 0xb0, 20, 0 }, { (high) | 0xb1, 20, 1 }, { (high) | 0xb4, 21, 0 }, \
		     { (high) | 0xb5, 21, 1 }, { (high) | 0xd0, 23, 0 }, { (high) | 0xd1, 23, 1 }, \
		     { (high) | 0xd4, 24, 0 }, { (high) | 0xd5, 24, 1 })
#define LINKS(high) \
	PCMON_PLACES({ (high) | 0x32, 8, 2 }, { (high) | 0x33, 9, 2 }, { (high) | 0x3a, 10, 2 })

static const struct pcmon_function_set hsx_imcs = {
	.set = { &pcmon_pci_imc, pcmon_functions_probe },
	.ubox = &hsx_ubox,
	.places = CHANNELS(0x2f00),
	.may_be_absent = true,
};

static const struct pcmon_function_set hsx_qpis = {
	.set = { &qpi, pcmon_qpi_probe },
	.ubox = &hsx_ubox,
	.places = LINKS(0x2f00),
};

static const struct pcmon_function_set bdx_imcs = {
	.set = { &pcmon_pci_imc, pcmon_functions_probe },
	.ubox = &bdx_ubox,
	.places = CHANNELS(0x6f00),
	.may_be_absent = true,
};

static const struct pcmon_function_set bdx_qpis = {
	.set = { &qpi, pcmon_qpi_probe },
	.ubox = &bdx_ubox,
	.places = LINKS(0x6f00),
};

#define POWER PCMON_SERVER_POWER(pcmon_dram_energy_fixed_unit), &pcmon_package_c3.set

#define UNFREEZE .unfreeze = { 0x700, BIT_ULL(29) }

const struct cpudb_model pcmon_hsx = {
	"Haswell-EP or -EX",
	{ &hsx_cbos.set, &hsx_imcs.set, &hsx_qpis.set, POWER, &pcmon_package_c7.set },
	UNFREEZE,
};

const struct cpudb_model pcmon_bdx = {
	"Broadwell-EP or -EX",
	{ &bdx_cbos.set, &bdx_imcs.set, &bdx_qpis.set, POWER },
	UNFREEZE,
};

const struct cpudb_model pcmon_bdx_de = { "Broadwell-DE", { &bdx_cbos.set, &bdx_imcs.set, POWER } };
