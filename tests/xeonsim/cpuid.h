/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef XEONSIM_CPUID_H
#define XEONSIM_CPUID_H

/* Modules that are loaded from now on see the model's L3 cache in CPUID. This cannot be undone. */
void sim_cpuid_intercept(void);

#endif
