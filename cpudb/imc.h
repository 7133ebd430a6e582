/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* What the memory controllers (iMCs) of all CPUs have in common. Each channel is one box. */
#ifndef CPUDB_IMC_H
#define CPUDB_IMC_H

#include "rows.h"

extern const struct cpudb_metric cpudb_memory_read, cpudb_memory_write;

/* A struct cpudb_event that counts reads or writes of 64-byte lines. */
#define IMC_BYTES(name, code, umask) \
	.metric = &cpudb_##name, .config = SELECT(code, umask), .scale = 64

/* The clock is event 0 before Sapphire Rapids, so its control is the enable bit alone. */
#define IMC_CLOCK_BEFORE_SPR ENABLE_BEFORE_SPR
#define IMC_CLOCK_FROM_SPR SELECT(0x01, 0x01)

/* From Ice Lake on, a server's channels have their registers in MMIO. */
#define IMC_MMIO_LAYOUT                                                                     \
	.counters = 4, .width = 48, .control = 0x40, .control_step = 4, .control_bytes = 4, \
	.count = 0x08, .count_step = 8

/* From Sandy Bridge to Cooper Lake, each channel is a PCI function of this type. */
extern const struct cpudb_box_type cpudb_pci_imc;

extern const struct cpudb_format cpudb_imc_format;

#endif
