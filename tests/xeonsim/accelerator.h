/* SPDX-License-Identifier: GPL-2.0-only */
/* As much of a DSA or an IAA as Linux's idxd driver needs to bind to it. */
#ifndef XEONSIM_ACCELERATOR_H
#define XEONSIM_ACCELERATOR_H

#include "mov.h"
#include "request.h"

struct sim_device;

/* Fails @request while idxd is loaded. Linux 6.12's oopses if it probes a function without a BAR. */
void sim_require_no_idxd(struct sim_request *request);
void sim_apply_accelerator_choice(struct sim_request *request);
void sim_set_descriptors(struct sim_request *request, struct sim_device *device);

/*
 * Any context but NMI. @offset is within the window that holds all the accelerators' BARs. Returns
 * false if no BAR is there.
 */
bool sim_accelerator_access(u32 offset, const struct sim_mov *mov);

#endif
