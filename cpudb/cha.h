/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * What the boxes of the last-level cache have in common. Each slice of the cache has one box, which
 * is called a CBo up to Broadwell and a CHA from Skylake on. pcmon counts the requests that enter
 * the slice's request queue (the TOR), by their opcode and by whether they hit the cache.
 */
#ifndef CPUDB_CHA_H
#define CPUDB_CHA_H

#include "rows.h"

/*
 * The kinds of request, named after Intel's opcodes. They are numbered from 1 because each number
 * is also the group_id that keeps the opcode's hits and misses in the same time slices.
 */
enum cpudb_cha_opcode {
	CHA_PCIEPRD = 1,
	CHA_PCIERDCUR,
	CHA_PCIENSRD,
	CHA_PCIEWILF,
	CHA_PCIEITOM,
	CHA_PCIENSWR,
	CHA_PCIENSWRF,
	CHA_PCIRDCUR,
	CHA_ITOM,
	CHA_ITOMCACHENEAR,
	CHA_RFO,
	CHA_RFO_UNSUMMED, /* RFO on CPUs where partial writes have an opcode of their own */
	CHA_CRD,
	CHA_DRD,
	CHA_PRD,
	CHA_UCRDF,
	CHA_WIL,
	CHA_WCIL,
	CHA_WCILF,
};

enum cpudb_cha_outcome {
	CHA_ALL,
	CHA_HIT,
	CHA_MISS,
	CHA_OUTCOMES,
};

/* The first index is an enum cpudb_cha_opcode. */
extern const struct cpudb_metric cpudb_cha_metrics[][CHA_OUTCOMES];

/* Event codes */
#define CHA_INGRESS_OCCUPANCY 0x11
#define CHA_CACHE_LOOKUP 0x34
#define CHA_TOR_INSERTS 0x35
#define CHA_TOR_OCCUPANCY 0x36

/* The clock is event 0 before Sapphire Rapids, so its control is the enable bit alone. */
#define CHA_CLOCK_BEFORE_SPR ENABLE_BEFORE_SPR
#define CHA_CLOCK_FROM_SPR SELECT(0x01, 0x00)

/* The control bit that applies the filter's thread id, before Sapphire Rapids. */
#define CHA_USE_TID CPUDB_BIT(19)

/* A struct cpudb_event that counts one opcode's requests with one outcome. */
#define CHA_EVENT(opcode, outcome, umask, more_config)                       \
	.metric = &cpudb_cha_metrics[opcode][outcome], .group_id = (opcode), \
	.config = SELECT(CHA_TOR_INSERTS, umask) | (more_config)

/* From Ice Lake on, an extension of the umask selects the opcode and the outcome. */
#define CHA_IO_EVENT(opcode, outcome, extension) \
	CHA_EVENT(opcode, outcome, 0x04, (uint64_t)(extension) << 32)
#define CHA_CORE_EVENT(opcode, outcome, extension) \
	CHA_EVENT(opcode, outcome, 0x01, (uint64_t)(extension) << 32)

/* clang-format off */
#define CHA_EVENTS_FROM_ICX \
	{ CHA_IO_EVENT(CHA_PCIRDCUR, CHA_HIT, 0xc8f3fd) }, \
	{ CHA_IO_EVENT(CHA_PCIRDCUR, CHA_MISS, 0xc8f3fe) }, \
	{ CHA_IO_EVENT(CHA_ITOM, CHA_HIT, 0xcc43fd) }, \
	{ CHA_IO_EVENT(CHA_ITOM, CHA_MISS, 0xcc43fe) }, \
	{ CHA_IO_EVENT(CHA_ITOMCACHENEAR, CHA_HIT, 0xcd43fd) }, \
	{ CHA_IO_EVENT(CHA_ITOMCACHENEAR, CHA_MISS, 0xcd43fe) }, \
	{ CHA_IO_EVENT(CHA_RFO_UNSUMMED, CHA_HIT, 0xc803fd) }, \
	{ CHA_IO_EVENT(CHA_RFO_UNSUMMED, CHA_MISS, 0xc803fe) }, \
	{ CHA_CORE_EVENT(CHA_UCRDF, CHA_MISS, 0xc877de) }, \
	{ CHA_CORE_EVENT(CHA_WIL, CHA_MISS, 0xc87fde) }

/*
 * The two events of an opcode on a CBo, which can count all requests or the misses, but not the
 * hits. The remaining arguments are further members of both events.
 */
#define CBO_EVENTS(opcode, more_config, ...) \
	{ CHA_EVENT(opcode, CHA_ALL, 0x01, more_config), __VA_ARGS__ }, \
	{ CHA_EVENT(opcode, CHA_MISS, 0x03, more_config), __VA_ARGS__ }
/* clang-format on */

extern const struct cpudb_constraint cpudb_cha_constraints_from_icx[];
extern const struct cpudb_term_rule cpudb_cbo_rules[];

#endif
