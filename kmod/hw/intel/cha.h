/* SPDX-License-Identifier: GPL-2.0-only */
/* What the boxes of the last-level cache have in common: CBos up to Broadwell, then CHAs. */
#ifndef PCMON_CHA_H
#define PCMON_CHA_H

#include "discovery.h"

/* From 1, since each is also the bundle that keeps its hits and misses in the same turns. */
enum pcmon_opcode {
	CHA_pcieprd = 1,
	CHA_pcierdcur,
	CHA_pciensrd,
	CHA_pciewilf,
	CHA_pcieitom,
	CHA_pcienswr,
	CHA_pcienswrf,
	CHA_pcirdcur,
	CHA_itom,
	CHA_itomcachenear,
	CHA_rfo,
	CHA_rfo_unsummed, /* where partial writes have an opcode of their own */
	CHA_crd,
	CHA_drd,
	CHA_prd,
	CHA_ucrdf,
	CHA_wil,
	CHA_wcil,
	CHA_wcilf,
};

enum pcmon_cache_outcome {
	CHA_ALL,
	CHA_HIT,
	CHA_MISS,
	CHA_OUTCOMES,
};

extern const struct cpudb_metric pcmon_cha_metrics[][CHA_OUTCOMES];
extern const struct cpudb_constraint pcmon_cha_constraints[];

#define CHA_INGRESS_OCCUPANCY 0x11
#define CHA_TOR_INSERTS 0x35
#define CHA_TOR_OCCUPANCY 0x36

#define CHA_EVENT(opcode, outcome, umask, more)                                        \
	.metric = &pcmon_cha_metrics[CHA_##opcode][outcome], .group_id = CHA_##opcode, \
	.config = PCMON_SELECT(CHA_TOR_INSERTS, umask) | (more)

/* clang-format off */
/* A CBo counts an opcode's requests and those that miss. The rest are fields for both events. */
#define CBO_REQUESTS(opcode, more, ...)                            \
	{ CHA_EVENT(opcode, CHA_ALL, 0x01, more), __VA_ARGS__ },   \
	{ CHA_EVENT(opcode, CHA_MISS, 0x03, more), __VA_ARGS__ }

/* From Ice Lake on, the opcode and the outcome are in the control's upper half. */
#define CHA_CORE_MISSES(opcode, upper) CHA_EVENT(opcode, CHA_MISS, 0x01, (u64)(upper) << 32)
#define CHA_IO_REQUESTS(opcode, upper)                                             \
	{ CHA_EVENT(opcode, CHA_HIT, 0x04, (u64)((upper) << 8 | 0xfd) << 32) },    \
	{ CHA_EVENT(opcode, CHA_MISS, 0x04, (u64)((upper) << 8 | 0xfe) << 32) }

#define CHA_EVENTS_FROM_ICX                        \
	CHA_IO_REQUESTS(pcirdcur, 0xc8f3),         \
	CHA_IO_REQUESTS(itom, 0xcc43),             \
	CHA_IO_REQUESTS(itomcachenear, 0xcd43),    \
	CHA_IO_REQUESTS(rfo_unsummed, 0xc803),     \
	{ CHA_CORE_MISSES(ucrdf, 0xc877de) },      \
	{ CHA_CORE_MISSES(wil, 0xc87fde) }
/* clang-format on */

#define CHA_USE_TID BIT(19) /* before Sapphire Rapids */
#define CHA_FILTER1(value) ((u64)(value) << 32)

/* The clock is event 0 before Sapphire Rapids, so its control is the enable bit alone. */
#define CHA_CONTROLS_BEFORE_SPR PCMON_CONTROLS_BEFORE_SPR, .clock = BIT(22)
#define CHA_CONTROLS_FROM_SPR PCMON_CONTROLS_FROM_SPR, .clock = PCMON_SELECT(0x01, 0x00)

#define CHA_BOX(type_name)                                                         \
	.name = (type_name), .scope = PCMON_SCOPE_BOX, .access = CPUDB_ACCESS_MSR, \
	.clock_follows_cores = true

/*
 * The sources for the number of boxes, tried in this order. That is not the number of cores, and
 * too low a number would scale every figure down unnoticed.
 */
struct pcmon_cha_set {
	struct cpudb_box_probe set;
	const struct pcmon_msr_run *boxes;
	const struct pcmon_ubox *ubox;
	u32 count_msr;
	u32 count_mask;
	u16 capid_device; /* a function with a bit for each box */
	u8 capid_offset; /* of the one or two registers that hold those bits */
	u64 capid_mask;
	bool discovered;
	bool by_cpuid; /* each core has a box, and so has each 2,048 sets of the cache */
	bool try_all; /* as many as answer */
};

int pcmon_cha_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set);

#endif
