/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * What the links between sockets have in common on all CPUs. A link is called QPI up to Broadwell
 * and UPI from Skylake on, and each link is one box. The metrics are named after UPI on both.
 */
#ifndef CPUDB_UPI_H
#define CPUDB_UPI_H

#include "rows.h"

extern const struct cpudb_metric cpudb_upi_data_in, cpudb_upi_traffic_out, cpudb_upi_capacity;

/* Event codes */
#define QPI_CYCLES_IN_L1 0x12
#define QPI_CLOCK 0x14
#define UPI_CLOCK 0x01
#define UPI_CYCLES_IN_L1 0x21

/* QPI's event codes have a ninth bit, which is here in the control register. */
#define QPI_NINTH_BIT CPUDB_BIT(21)

/* A struct cpudb_event. The metric, the code and the umask need a scale to go with them. */
#define LINK_EVENT(name, code, umask) .metric = &cpudb_##name, .config = SELECT(code, umask)

/* The capacity is the link's clock, scaled by the bytes that one cycle can carry. */
#define LINK_CAPACITY(clock) \
	LINK_EVENT(upi_capacity, clock, 0x00), .group_id = CPUDB_GROUP_LINK_CAPACITY

/*
 * UPI's traffic is counted in slots. The data of a 64-byte line takes 9 slots. A flit of 21.5 bytes
 * has 3 slots, and 6 cycles of the clock carry 5 flits.
 */
#define UPI_DATA_IN LINK_EVENT(upi_data_in, 0x03, 0x0f), .scale = 64, .divisor = 9
#define UPI_TRAFFIC_OUT LINK_EVENT(upi_traffic_out, 0x02, 0x9f), .scale = 43, .divisor = 6
#define UPI_CAPACITY LINK_CAPACITY(UPI_CLOCK), .scale = 215, .divisor = 12

#define UPI_LAYOUT_FROM_ICX                                                                    \
	.counters = 4, .width = 48, .box = 0x318, .control = 0x350 - 0x318, .control_step = 8, \
	.control_bytes = 8, .count = 0x320 - 0x318, .count_step = 8

/* The control bits in which the umask continues. */
#define UPI_LONG_UMASK_FROM_ICX CPUDB_BITS(55, 32)

extern const struct cpudb_event cpudb_upi_events[];
extern const struct cpudb_format cpudb_qpi_format, cpudb_upi_format_from_icx;

#endif
