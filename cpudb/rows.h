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

/* Ivy Bridge's boxes lack this bit of the control. */
#define INVERT_BIT CPUDB_BIT(23)

/* The events of a type that has no metrics. */
extern const struct cpudb_event cpudb_no_events[];

/* The members of a struct cpudb_box_type that is there mainly for raw events. */
#define AUXILIARY_BOX(type_name, pmu, space)                                                 \
	.name = (type_name), .perf_pmu = (pmu), .scope = PCMON_SCOPE_BOX, .access = (space), \
	.rate_bits = USUAL_RATE_BITS, .auxiliary = true

/* The members that say how such a box is started and stopped, with the event of its clock. */
#define CONTROLS_BEFORE_SPR(clock_event)                          \
	.enable = ENABLE_BEFORE_SPR, .freeze = FREEZE_BEFORE_SPR, \
	.clock = ENABLE_BEFORE_SPR | (clock_event)
#define CONTROLS_FROM_SPR(clock_event) .freeze = FREEZE_FROM_SPR, .clock = (clock_event)

/*
 * The members of the type of a fixed counter, whose control has only an enable bit on every CPU.
 * The arguments give its control's and its count's offsets from the box control.
 */
#define FIXED_COUNTER(type_name, space, control_offset, bytes, count_offset)                   \
	.name = (type_name), .scope = PCMON_SCOPE_BOX, .access = (space),                      \
	.layout = { .counters = 1,                                                             \
		    .width = 48,                                                               \
		    .control = (control_offset),                                               \
		    .control_bytes = (bytes),                                                  \
		    .count = (count_offset) },                                                 \
	.enable = ENABLE_BEFORE_SPR, .clock = ENABLE_BEFORE_SPR, .rate_bits = USUAL_RATE_BITS, \
	.events = cpudb_no_events,                                                             \
	.bank = { .config = CPUDB_FIXED_CONFIG, .mask = CPUDB_BITS(63, 0) }

/* The part of a layout that is the same in every box with programmable MSRs. */
#define FOUR_MSR_COUNTERS .counters = 4, .control_step = 1, .control_bytes = 8, .count_step = 1

/* The layout of most boxes in MSRs from Sapphire Rapids on. */
#define MSR_LAYOUT_FROM_SPR FOUR_MSR_COUNTERS, .width = 48, .control = 2, .count = 8

/* That of the boxes in MMIO whose first control and first counter the discovery tables locate. */
#define DISCOVERED_MMIO_LAYOUT \
	.counters = 4, .width = 48, .control_step = 8, .control_bytes = 4, .count_step = 8

/* The layout of most boxes in PCI functions before Ice Lake. */
#define PCI_LAYOUT_BEFORE_ICX                                                               \
	.counters = 4, .width = 48, .box = 0xf4, .control = 0xd8 - 0xf4, .control_step = 4, \
	.control_bytes = 4, .count = 0xa0 - 0xf4, .count_step = 8

/* The members of a struct cpudb_box_probe for the one box of a type, with its box control's MSR. */
#define ONE_MSR_BOX(box_type, msr)                            \
	.type = &(box_type), .method = CPUDB_PROBE_MSR_BOXES, \
	.msr_boxes = (const struct cpudb_msr_range[])         \
	{                                                     \
		{ .first = (msr), .count = 1 },               \
		{                                             \
		}                                             \
	}

/* Those for boxes that are PCI functions, and for boxes that only the discovery tables locate. */
#define PCI_BOXES(box_type, functions)                                                          \
	.type = &(box_type), .method = CPUDB_PROBE_PCI_FUNCTIONS, .pci.locations = (functions), \
	.pci.may_be_absent = true
#define ONE_PCI_BOX(box_type, id)                                 \
	PCI_BOXES(box_type, ((const struct cpudb_pci_location[]){ \
				    { .device = (id), .anywhere = true }, {} }))
#define DISCOVERED_BOXES(box_type, unit_type) \
	.type = &(box_type), .method = CPUDB_PROBE_DISCOVERED, .unit = (unit_type)

/* A struct cpudb_constraint for all events with this code. */
#define CODE_ON_COUNTERS(code, allowed) .config = (code), .mask = CODE_MASK, .counters = (allowed)

/* The same for @count codes from @first on, where @count is a power of 2. */
#define CODES_ON_COUNTERS(first, count, allowed) \
	.config = (first), .mask = 0x100 - (count), .counters = (allowed)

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
