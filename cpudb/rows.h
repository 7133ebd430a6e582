/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The constants and the row macros that the tables of every kind of box use. Each macro gives the
 * members of one row, and the table puts the braces around it. "SPR" is Sapphire Rapids, with which
 * the control registers changed.
 */
#ifndef CPUDB_ROWS_H
#define CPUDB_ROWS_H

#include "box_probe.h"
#include "format.h"

/* The low bits of every control register: the event code, and the umask that refines it. */
#define CODE_MASK CPUDB_BITS(7, 0)
#define UMASK_MASK CPUDB_BITS(15, 8)
#define SELECT(code, umask) ((code) | (umask) << 8)

/* From Sapphire Rapids on there is no enable bit, and any control but 0 starts a counter. */
#define ENABLE_BEFORE_SPR CPUDB_BIT(22)
#define FREEZE_BEFORE_SPR CPUDB_BIT(8)
#define FREEZE_FROM_SPR CPUDB_BIT(0)

/* 2^38 a second is 64 counts a cycle at over 4 GHz, or a terabyte of PCIe payload. */
#define USUAL_RATE_BITS 38

/*
 * What a raw event may set on any box: the code, the umask, edge, invert and an 8-bit threshold.
 * It may never set the enable, reset or overflow bits.
 */
#define RAW_SELECT (CPUDB_BITS(15, 0) | CPUDB_BIT(18) | CPUDB_BITS(31, 23))

/* The part of a layout that is the same in every box with programmable MSRs. */
#define FOUR_MSR_COUNTERS .counters = 4, .control_step = 1, .control_bytes = 8, .count_step = 1

/* The layout of a QPI link, and that of a memory channel before Ice Lake. */
#define PCI_LAYOUT_BEFORE_ICX                                                               \
	.counters = 4, .width = 48, .box = 0xf4, .control = 0xd8 - 0xf4, .control_step = 4, \
	.control_bytes = 4, .count = 0xa0 - 0xf4, .count_step = 8

/* A struct cpudb_constraint for all events with this code. */
#define CODE_ON_COUNTERS(code, allowed) .config = (code), .mask = CODE_MASK, .counters = (allowed)

/* A struct cpudb_bit_field in the control register, in the first filter, or in the second. */
#define CONTROL_FIELD(field, bits) .name = (field), .mask = (bits)
#define FILTER0_FIELD(field, bits) .name = (field), .mask = (bits), .in_filter = true
#define FILTER1_FIELD(field, bits) FILTER0_FIELD(field, IN_FILTER1(bits))
#define IN_FILTER1(value) ((uint64_t)(value) << 32)

/* A umask that continues in further bits, as perf's does. */
#define LONG_UMASK_FIELD(more_bits) \
	.name = "umask", .mask = UMASK_MASK | (more_bits), .extension = (more_bits)

/* A struct cpudb_term_rule for the events with this code whose umask has all of these bits. */
#define OPTIONAL_FOR(name, code, umask) \
	.field = (name), .config = SELECT(code, umask), .mask = SELECT(CODE_MASK, umask)
#define REQUIRED_FOR(name, code, umask) OPTIONAL_FOR(name, code, umask), .needed = true

#endif
