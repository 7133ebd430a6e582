/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef XEONSIM_MSR_H
#define XEONSIM_MSR_H

/* Routes the kernel's MSR accesses to the model, for good. */
int sim_msr_intercept(void);

#endif
