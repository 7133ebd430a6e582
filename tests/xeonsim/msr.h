/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef XEONSIM_MSR_H
#define XEONSIM_MSR_H

#include <linux/types.h>

/* Routes the kernel's MSR accesses to the model, for good. */
int sim_msr_intercept(void);
/* Times some reads of a register, so that `spent` and `cost` take in all of an access. */
void sim_msr_calibrate(u32 address);

#endif
