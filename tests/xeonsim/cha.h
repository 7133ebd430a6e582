/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The box of a cache slice: a CBo up to Broadwell, a CHA since.
 *
 * A CPU model lists one of the box types below, and says in cache_slices how many it has at most.
 * Software finds the machine's count through two helpers of cpu/common.h:
 *   sim_read_cache_slices()  a sim_fact: MSR 0x702 on Skylake and Ice Lake, 0x2ffe on Sapphire
 *                            Rapids, 0x3fed from Granite Rapids on
 *   sim_fill_cache_slices()  the config mask of 8086:2083, 345b and 325b
 * On Emerald Rapids XCC, MSR 0x2ffe is sim_read_no_cache_slices().
 */
#ifndef XEONSIM_CHA_H
#define XEONSIM_CHA_H

#include "box.h"
#include "cache_traffic.h"

#define SIM_TOR_INSERTS 0x35
#define SIM_TOR_OCCUPANCY 0x36

/* The events of a box whose clock has this code. */
#define SIM_CHA_EVENTS(clock)                                 \
	SIM_EVENTS({ .code = (clock), .traffic = SIM_CLOCK }, \
		   { .code = SIM_TOR_INSERTS, .bytes = 1 },   \
		   { .code = SIM_TOR_OCCUPANCY, .traffic = SIM_OCCUPANCY })

/* What every such box has. */
#define SIM_CHA_BOX \
	.per_cache_slice = true, .counters = 4, .seen = sim_cha_seen, .waited = sim_cha_waited

/* What a control and its box's filters let through. Masks have a bit for each value of an enum. */
struct sim_selection {
	u8 sources; /* enum sim_source */
	u8 outcomes; /* enum sim_outcome */
	bool memory, mmio; /* what is addressed */
	bool local, remote; /* which socket has it */
	bool any_opcode;
	bool noncoherent; /* of the opcodes */
	u16 opcodes[2];
};

struct sim_opcode {
	u16 code; /* 0: the CPU model has no such request */
	bool noncoherent;
};

struct sim_cha {
	const struct sim_opcode *opcodes; /* by enum sim_cache_request */
	/* The request that each flow of a device shows as. */
	enum sim_cache_request inbound_write, inbound_read, outbound_write, outbound_read;
	u64 tid_enable; /* of a control */
	u64 cxl_targets; /* the bits of a control that select requests for CXL memory */
	u32 tid_mask; /* of filter 0 */
	u32 device_tid; /* 0: none that the filter can name */
	struct sim_selection (*select)(const struct sim_box *box, u64 control);
};

extern const struct sim_box_type xeonsim_snb_cbo, xeonsim_ivb_cbo, xeonsim_hsx_cbo;
extern const struct sim_box_type xeonsim_skx_cha, xeonsim_icx_cha, xeonsim_snr_cha;
extern const struct sim_box_type xeonsim_spr_cha, xeonsim_gnr_cha;

/* From Haswell on: queue occupancies need counter 0. */
extern const struct sim_constraint sim_cha_constraints[];

/* The mask of a two-valued enum. */
static inline u8 sim_pair(bool first, bool second)
{
	return first | second << 1;
}

sim_total_fn sim_cha_seen, sim_cha_waited;
/* Sets how long each read of the socket's devices stays at the cache. The caller holds the lock. */
void sim_cha_set_wait(struct sim_socket *socket, const struct sim_cha *cha, u64 ns);
u64 sim_read_no_cache_slices(const struct sim_socket *socket);

#endif
