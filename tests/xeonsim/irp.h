/* SPDX-License-Identifier: GPL-2.0-only */
/* The IRP, which is a stack's port to the mesh. Callers hold the socket's lock. */
#ifndef XEONSIM_IRP_H
#define XEONSIM_IRP_H

#include "box.h"

struct sim_device;

sim_total_fn sim_irp_seen, sim_irp_waited;
/* Sets how long each line of the device's inbound writes stays in the write cache. */
void sim_irp_set_wait(struct sim_device *device, u64 ns);

#endif
