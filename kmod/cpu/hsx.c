// SPDX-License-Identifier: GPL-2.0-only
/* Haswell-EP/EX and Broadwell-EP/EX/DE. They have no IIO counters. */

#include "cha.h"
#include "generations.h"

#define OPCODE_MASK CHA_FILTER1(GENMASK(31, 20))
#define NON_COHERENT BIT(30)
#define USE_TID BIT(19)
#define TID_MASK 0x3f
#define TID_IO 0x3e

#define ANY_SOURCE(name, code, bits)                                        \
	CBO_REQUESTS(name, 0, .filter = CHA_FILTER1((code) << 20 | (bits)), \
		     .filter_mask = OPCODE_MASK)

/* The cores use these opcodes too, and only the thread id tells a device from them. */
#define FROM_IO(name, code, ...)                                                  \
	CBO_REQUESTS(name, USE_TID, .filter = CHA_FILTER1((code) << 20) | TID_IO, \
		     .filter_mask = OPCODE_MASK | TID_MASK, __VA_ARGS__)

static const struct pcmon_event cbo_events[] = {
	ANY_SOURCE(pcirdcur, 0x19e, 0),
	FROM_IO(itom, 0x1c8),
	FROM_IO(rfo, 0x180),
	/* No source applies the thread id to these two, but without it they count the cores. */
	FROM_IO(crd, 0x181, .flags = PCMON_METRIC_UNVERIFIED),
	FROM_IO(drd, 0x182, .flags = PCMON_METRIC_UNVERIFIED),
	ANY_SOURCE(prd, 0x187, NON_COHERENT),
	ANY_SOURCE(wil, 0x18f, NON_COHERENT),
	{},
};

static const struct pcmon_box_type cbo = {
	CHA_BOX("cbo"),
	.layout = { PCMON_MSR_LAYOUT(48, 1, 8), .filters = { 5, 6 } },
	PCMON_CONTROLS_BEFORE_SPR,
	.constraints = pcmon_cha_constraints,
	.events = cbo_events,
};

static const struct pcmon_cha_set cbos = {
	.set = { &cbo, pcmon_cha_probe },
	.boxes = PCMON_RUNS({ 0xe00, 0x10, 24 }),
	.one_a_core = true,
};

const struct pcmon_generation pcmon_hsx = { "Haswell-EP or -EX", { &cbos.set } };
const struct pcmon_generation pcmon_bdx = { "Broadwell-EP or -EX", { &cbos.set } };
const struct pcmon_generation pcmon_bdx_de = { "Broadwell-DE", { &cbos.set } };
