/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * What the IRP boxes of all CPUs have in common. An IRP joins one stack to the mesh, and holds each
 * line that a device writes until it owns that line. Its counters are its own, so they cost the
 * stack's byte metrics nothing. IRP n belongs to IIO box n, and its metrics are that box's stack's.
 */
#ifndef CPUDB_IRP_H
#define CPUDB_IRP_H

#include "rows.h"

#define IRP_CLOCK 0x01

/* The members of a struct cpudb_box_type that are the same on every CPU. */
#define IRP_BOX                                                                             \
	.name = "irp", .perf_pmu = "uncore_irp", .scope = PCMON_SCOPE_BOX,                  \
	.access = CPUDB_ACCESS_MSR, .rate_bits = USUAL_RATE_BITS, .raw_config = RAW_SELECT, \
	.format = &cpudb_common_format

/* Further such members, and the layout but for the number of counters and their offsets. */
#define IRP_BEFORE_SPR CONTROLS_BEFORE_SPR(IRP_CLOCK)
#define IRP_FROM_SPR CONTROLS_FROM_SPR(IRP_CLOCK)
#define IRP_LAYOUT .width = 48, .control_step = 1, .control_bytes = 8, .count_step = 1

extern const struct cpudb_event cpudb_skylake_irp_events[];
extern const struct cpudb_event cpudb_ice_lake_irp_events[];
extern const struct cpudb_event cpudb_irp_events_from_spr[];

#endif
