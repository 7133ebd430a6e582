/* SPDX-License-Identifier: GPL-2.0-only */
/* What Skylake and Ice Lake have in common. */
#ifndef XEONSIM_COMMON_H
#define XEONSIM_COMMON_H

#include "cpu/generation.h"

#define SIM_MESH_HZ 2400000000ULL /* the model's choice */

/* The bits of a counter control that all their boxes have. */
#define SIM_CONTROL_BITS .reset = BIT_ULL(17), .overflow = BIT_ULL(20), .enable = BIT_ULL(22)

#define SIM_GLOBAL_CONTROL                                                       \
	{                                                                        \
		.address = 0x700, .freeze = BIT_ULL(63), .unfreeze = BIT_ULL(61) \
	}

extern const struct sim_box_control_layout sim_box_control;
extern const struct sim_control_layout sim_plain_control;
extern const struct sim_event sim_clock_event[];
extern const struct sim_box_type sim_ubox, sim_ubox_clock, sim_pcu;

u64 sim_read_platform_info(const struct sim_socket *socket);
u64 sim_read_cache_slices(const struct sim_socket *socket);
void sim_fill_node_ids(struct sim_function *function, const struct sim_socket *socket,
		       unsigned int stack);
void sim_fill_cache_slices(struct sim_function *function, const struct sim_socket *socket,
			   unsigned int stack);

#endif
