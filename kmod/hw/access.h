/* SPDX-License-Identifier: GPL-2.0-only */
/* The three ways to reach a box's registers: MSRs, PCI config space and MMIO. */
#ifndef PCMON_ACCESS_H
#define PCMON_ACCESS_H

#include "box.h"

/* Indexed by enum cpudb_access. */
extern const struct pcmon_access pcmon_accesses[];

bool pcmon_can_map_registers(u64 address, size_t size);
bool pcmon_is_in_a_device(u64 address);

/* Maps registers at an address that the firmware gave. Returns an error pointer on failure. */
void __iomem *pcmon_map_registers(u64 address, size_t size);

#endif
