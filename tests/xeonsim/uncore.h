/* SPDX-License-Identifier: GPL-2.0-only */
/* The uncore's registers: which exist, what an access does, and whether it is legal. */
#ifndef XEONSIM_UNCORE_H
#define XEONSIM_UNCORE_H

#include <linux/types.h>

#include "request.h"

struct sim_access {
	u32 address;
	bool write;
	bool checked; /* the caller can take a fault */
	bool trapped; /* it came through the kernel's own code, and a breakpoint */
	unsigned long caller;
	u64 value;
	u64 unseen_ns; /* what the way in and out costs, which the model cannot time */
	/* Filled in by the model. */
	struct sim_socket *socket;
	struct sim_box *box;
};

void sim_uncore_map_registers(struct sim_request *request);
void sim_uncore_account(const struct sim_access *access);

/* Any context but NMI. The access goes to the socket of the calling CPU; -EIO is a fault. */
bool sim_uncore_has_msr(u32 address);
int sim_uncore_access_msr(struct sim_access *access);

#endif
