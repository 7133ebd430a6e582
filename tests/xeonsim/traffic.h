/* SPDX-License-Identifier: GPL-2.0-only */
/* Traffic as a function of time, so that nothing has to tick. Times are CLOCK_MONOTONIC ns. */
#ifndef XEONSIM_TRAFFIC_H
#define XEONSIM_TRAFFIC_H

#include <linux/bits.h>
#include <linux/types.h>

#define SIM_MAX_RATE BIT_ULL(41)

/* What a device can do. Directions name the requester: inbound is the device's DMA. */
enum sim_traffic {
	SIM_INBOUND_WRITE,
	SIM_INBOUND_READ,
	SIM_OUTBOUND_WRITE,
	SIM_OUTBOUND_READ,
	SIM_TRAFFIC_KINDS,
	SIM_CLOCK = SIM_TRAFFIC_KINDS, /* not traffic: what a box's clock event counts */
};

struct sim_flow {
	u64 rate; /* bytes a second while on */
	u64 period_ns; /* 0: always on */
	u64 on_ns; /* at the start of each period */
	u64 since_ns;
	u64 earlier; /* bytes that previous flows moved */
};

extern const char *const sim_traffic_names[SIM_TRAFFIC_KINDS];

u64 sim_amount(u64 per_second, u64 ns);
u64 sim_flow_total(const struct sim_flow *flow, u64 now);

#endif
