// SPDX-License-Identifier: GPL-2.0-only
/* Sandy Bridge-EP and Ivy Bridge-EP/EX. They have no IIO counters. */

#include "cha.h"
#include "generations.h"

/* The opcode is in the first filter on Sandy Bridge, and in the second on Ivy Bridge. */
#define SNB(name, code) \
	CBO_REQUESTS(name, 0, .filter = (u64)(code) << 23, .filter_mask = GENMASK_ULL(31, 23))
#define IVB(name, code, ...)                                       \
	CBO_REQUESTS(name, 0, .filter = CHA_FILTER1((code) << 20), \
		     .filter_mask = CHA_FILTER1(GENMASK(31, 20)), __VA_ARGS__)

static const struct pcmon_event snb_cbo_events[] = {
	SNB(pcieprd, 0x195),  SNB(pcierdcur, 0x19e), SNB(pciensrd, 0x1e4),  SNB(pciewilf, 0x194),
	SNB(pcieitom, 0x19c), SNB(pcienswr, 0x1e5),  SNB(pcienswrf, 0x1e6), {},
};

static const struct pcmon_event ivb_cbo_events[] = {
	IVB(pcieprd, 0x195, .flags = PCMON_METRIC_UNVERIFIED), /* known for Sandy Bridge only */
	IVB(pcierdcur, 0x19e),
	IVB(pciensrd, 0x1e4),
	IVB(pciewilf, 0x194),
	IVB(pcieitom, 0x19c),
	IVB(pcienswr, 0x1e5),
	IVB(pcienswrf, 0x1e6),
	{},
};

static const struct pcmon_constraint cbo_constraints[] = {
	PCMON_EVENT_CONSTRAINT(CHA_TOR_INSERTS, 0x3),
	PCMON_EVENT_CONSTRAINT(CHA_TOR_OCCUPANCY, 0x1),
	{},
};

static const struct pcmon_box_type snb_cbo = {
	CHA_BOX("cbo"),
	.layout = { PCMON_MSR_LAYOUT(44, 0x0c, 0x12), .filters = { 0x10 } },
	PCMON_CONTROLS_BEFORE_SPR,
	.constraints = cbo_constraints,
	.events = snb_cbo_events,
};

static const struct pcmon_box_type ivb_cbo = {
	CHA_BOX("cbo"),
	.layout = { PCMON_MSR_LAYOUT(44, 0x0c, 0x12), .filters = { 0x10, 0x16 } },
	PCMON_CONTROLS_BEFORE_SPR,
	.constraints = cbo_constraints,
	.events = ivb_cbo_events,
};

static const struct pcmon_cha_set snb_cbos = {
	.set = { &snb_cbo, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0xd04, 0x20, 8 }),
	.one_a_core = true,
};

static const struct pcmon_cha_set ivb_cbos = {
	.set = { &ivb_cbo, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0xd04, 0x20, 15 }),
	.one_a_core = true,
};

const struct pcmon_generation pcmon_snb = { "Sandy Bridge-EP", { &snb_cbos.set } };
const struct pcmon_generation pcmon_ivb = { "Ivy Bridge-EP or -EX", { &ivb_cbos.set } };
