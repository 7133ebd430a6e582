/* SPDX-License-Identifier: GPL-2.0-only */
/* The windows of registers in physical memory, and the trapping of their accesses. */
#ifndef XEONSIM_MMIO_H
#define XEONSIM_MMIO_H

#include <linux/sizes.h>

#include "request.h"

#define SIM_MMIO_WINDOW SZ_8M

struct sim_socket;

phys_addr_t sim_mmio_base(const struct sim_socket *socket);
phys_addr_t sim_mmio_accelerator_base(void);
void sim_mmio_intercept(struct sim_request *request);

#endif
