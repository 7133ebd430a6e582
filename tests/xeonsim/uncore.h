/* SPDX-License-Identifier: GPL-2.0-only */
/* The uncore's registers: which exist, what an access does, and whether it is legal. */
#ifndef XEONSIM_UNCORE_H
#define XEONSIM_UNCORE_H

#include <linux/types.h>

#include "discovery.h"
#include "request.h"

struct sim_access {
	enum sim_unit_access space;
	u32 address; /* an MSR, or an offset in config space or in the socket's MMIO window */
	u8 size; /* in bytes, of an access that is not to an MSR */
	bool write;
	bool checked; /* the caller can take a fault */
	bool trapped; /* it came through the kernel's own code, and a breakpoint */
	unsigned long caller;
	u64 value;
	u64 unseen_ns; /* the cost of entering and leaving, which the model cannot time */
	/* Of an access to an MSR, the model fills these in. */
	struct sim_socket *socket;
	struct sim_box *box;
};

void sim_uncore_map_registers(struct sim_request *request);
void sim_uncore_account(const struct sim_access *access);

/* Any context but NMI. The access goes to the socket of the calling CPU; -EIO is a fault. */
void sim_uncore_calibrate(void);
bool sim_uncore_has_msr(u32 address);
int sim_uncore_access_msr(struct sim_access *access);

/* The same for config space and MMIO, where a failed read gives all ones. The box may be NULL. */
bool sim_uncore_has_offset(const struct sim_box *box, u32 offset);
int sim_uncore_access_block(struct sim_access *access);

#endif
