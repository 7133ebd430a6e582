/* SPDX-License-Identifier: GPL-2.0-only */
/* The MSRs that freeze all the boxes of a socket, or all those of one discovery table. */
#ifndef XEONSIM_GLOBAL_CONTROL_H
#define XEONSIM_GLOBAL_CONTROL_H

#include <linux/types.h>

struct sim_socket;

/* The caller holds the socket's lock, or is a command. */
u32 sim_global_control_address(const struct sim_socket *socket, unsigned int table);
bool sim_is_global_control(const struct sim_socket *socket, u32 address);
void sim_write_global_control(struct sim_socket *socket, u32 address, u64 value);

#endif
