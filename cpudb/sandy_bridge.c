// SPDX-License-Identifier: GPL-2.0-only
/* Sandy Bridge-EP and Ivy Bridge-EP/EX. They have no IIO counters. */

#include "hw/intel/cha.h"
#include "hw/intel/generations.h"
#include "hw/intel/imc.h"
#include "hw/intel/power.h"
#include "hw/intel/upi.h"

/* The opcode is in the first filter on Sandy Bridge, and in the second on Ivy Bridge. */
#define SNB(name, code) \
	CBO_REQUESTS(name, 0, .filter = (u64)(code) << 23, .filter_mask = GENMASK_ULL(31, 23))
#define IVB(name, code, ...)                                       \
	CBO_REQUESTS(name, 0, .filter = CHA_FILTER1((code) << 20), \
		     .filter_mask = CHA_FILTER1(GENMASK(31, 20)), __VA_ARGS__)

static const struct cpudb_event snb_cbo_events[] = {
	SNB(pcieprd, 0x195),  SNB(pcierdcur, 0x19e), SNB(pciensrd, 0x1e4),  SNB(pciewilf, 0x194),
	SNB(pcieitom, 0x19c), SNB(pcienswr, 0x1e5),  SNB(pcienswrf, 0x1e6), {},
};

static const struct cpudb_event ivb_cbo_events[] = {
	IVB(pcieprd, 0x195, .flags = PCMON_METRIC_UNVERIFIED), /* known for Sandy Bridge only */
	IVB(pcierdcur, 0x19e),
	IVB(pciensrd, 0x1e4),
	IVB(pciewilf, 0x194),
	IVB(pcieitom, 0x19c),
	IVB(pcienswr, 0x1e5),
	IVB(pcienswrf, 0x1e6),
	{},
};

static const struct cpudb_constraint cbo_constraints[] = {
	PCMON_EVENT_CONSTRAINT(0x02, 0x3),
	PCMON_EVENT_CONSTRAINT(0x03, 0x3),
	PCMON_EVENT_CONSTRAINT(0x04, 0x3),
	PCMON_EVENT_CONSTRAINT(0x05, 0x3),
	PCMON_EVENT_CONSTRAINT(0x06, 0x3),
	PCMON_EVENT_CONSTRAINT(0x07, 0x3),
	PCMON_EVENT_CONSTRAINT(0x11, 0x1),
	PCMON_EVENT_CONSTRAINT(0x12, 0x3),
	PCMON_EVENT_CONSTRAINT(0x13, 0x3),
	PCMON_EVENT_CONSTRAINT(0x14, 0x3),
	PCMON_EVENT_CONSTRAINT(0x1b, 0xc),
	PCMON_EVENT_CONSTRAINT(0x1c, 0xc),
	PCMON_EVENT_CONSTRAINT(0x1d, 0xc),
	PCMON_EVENT_CONSTRAINT(0x1e, 0xc),
	PCMON_EVENT_CONSTRAINT(0x1f, 0xe),
	PCMON_EVENT_CONSTRAINT(0x21, 0x3),
	PCMON_EVENT_CONSTRAINT(0x31, 0x3),
	PCMON_EVENT_CONSTRAINT(0x32, 0x3),
	PCMON_EVENT_CONSTRAINT(0x33, 0x3),
	PCMON_EVENT_CONSTRAINT(0x34, 0x3),
	PCMON_EVENT_CONSTRAINT(0x35, 0x3),
	PCMON_EVENT_CONSTRAINT(0x36, 0x1),
	PCMON_EVENT_CONSTRAINT(0x37, 0x3),
	PCMON_EVENT_CONSTRAINT(0x39, 0x3),
	{},
};

static const struct cpudb_box_type snb_cbo = {
	CHA_BOX("cbo"),
	.layout = { PCMON_MSR_LAYOUT(44, 0x0c, 0x12), .filters = { 0x10 } },
	CHA_CONTROLS_BEFORE_SPR,
	.raw_config = PCMON_RAW_SELECT | CHA_USE_TID,
	.raw_filter = GENMASK(31, 10) | GENMASK(4, 0),
	.constraints = cbo_constraints,
	.events = snb_cbo_events,
};

static const struct cpudb_box_type ivb_cbo = {
	CHA_BOX("cbo"),
	.layout = { PCMON_MSR_LAYOUT(44, 0x0c, 0x12), .filters = { 0x10, 0x16 } },
	CHA_CONTROLS_BEFORE_SPR,
	.raw_config = (PCMON_RAW_SELECT | CHA_USE_TID) & ~BIT(23), /* no invert */
	.raw_filter =
		CHA_FILTER1(GENMASK(31, 20) | GENMASK(15, 0)) | GENMASK(22, 17) | GENMASK(8, 0),
	.constraints = cbo_constraints,
	.events = ivb_cbo_events,
};

static const struct pcmon_cha_set snb_cbos = {
	.set = { &snb_cbo, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0xd04, 0x20, 8 }),
	.by_cpuid = true,
};

static const struct pcmon_cha_set ivb_cbos = {
	.set = { &ivb_cbo, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0xd04, 0x20, 15 }),
	.by_cpuid = true,
};

static const struct pcmon_ubox snb_ubox = { .device = 0x3ce0, .node_id = 0x40, .node_map = 0x54 };
static const struct pcmon_ubox ivb_ubox = { .device = 0x0e1e, .node_id = 0x40, .node_map = 0x54 };

static const struct pcmon_function_set snb_imcs = {
	.set = { &pcmon_pci_imc, pcmon_functions_probe },
	.ubox = &snb_ubox,
	.places = PCMON_PLACES({ 0x3cb0, 16, 0 }, { 0x3cb1, 16, 1 }, { 0x3cb4, 16, 4 },
			       { 0x3cb5, 16, 5 }),
};

static const struct pcmon_function_set ivb_imcs = {
	.set = { &pcmon_pci_imc, pcmon_functions_probe },
	.ubox = &ivb_ubox,
	.places = PCMON_PLACES({ 0x0eb4, 16, 4 }, { 0x0eb5, 16, 5 }, { 0x0eb0, 16, 0 },
			       { 0x0eb1, 16, 1 }, { 0x0ef4, 30, 4 }, { 0x0ef5, 30, 5 },
			       { 0x0ef0, 30, 0 }, { 0x0ef1, 30, 1 }),
	.may_be_absent = true,
};

static const struct cpudb_event qpi_events[] = {
	{ UPI_BYTES(data_in, 0x02 | QPI_NINTH_BIT, 0x08, 8, 1), .group_id = 1 },
	{ UPI_BYTES(data_in, 0x03 | QPI_NINTH_BIT, 0x04, 8, 1), .group_id = 1 },
	{ UPI_BYTES(traffic_out, 0x00, 0x06, 8, 1) },
	{ LINK_CAPACITY(0x14, 16, 1) }, /* eight transfers of two bytes a cycle */
	{},
};

static const struct cpudb_box_type qpi = { QPI_BOX, .events = qpi_events };

static const struct pcmon_function_set snb_qpis = {
	.set = { &qpi, pcmon_qpi_probe },
	.ubox = &snb_ubox,
	.places = PCMON_PLACES({ 0x3c41, 8, 2 }, { 0x3c42, 9, 2 }),
};

static const struct pcmon_function_set ivb_qpis = {
	.set = { &qpi, pcmon_qpi_probe },
	.ubox = &ivb_ubox,
	.places = PCMON_PLACES({ 0x0e32, 8, 2 }, { 0x0e33, 9, 2 }, { 0x0e3a, 24, 2 }),
};

#define POWER                                                                                \
	PCMON_SERVER_POWER(pcmon_dram_energy), &pcmon_pp0_energy.set, &pcmon_package_c3.set, \
		&pcmon_package_c7.set

const struct cpudb_model pcmon_snb = {
	"Sandy Bridge-EP",
	{ &snb_cbos.set, &snb_imcs.set, &snb_qpis.set, POWER },
};

const struct cpudb_model pcmon_ivb = {
	"Ivy Bridge-EP or -EX",
	{ &ivb_cbos.set, &ivb_imcs.set, &ivb_qpis.set, POWER },
	.unfreeze = { 0xc00, BIT_ULL(29) },
};
