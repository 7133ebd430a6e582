/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory controllers. One box a channel. */
#ifndef PCMON_IMC_H
#define PCMON_IMC_H

#include "pci_functions.h"

extern const struct cpudb_metric pcmon_memory_read, pcmon_memory_write;
extern const struct cpudb_box_type pcmon_pci_imc; /* Sandy Bridge to Cooper Lake */

#define IMC_BYTES(name, code, umask) \
	.metric = &pcmon_memory_##name, .config = PCMON_SELECT(code, umask), .scale = 64

#define IMC_CONTROLS_BEFORE_SPR PCMON_CONTROLS_BEFORE_SPR, .clock = PCMON_ENABLED(0x00)
#define IMC_CONTROLS_FROM_SPR PCMON_CONTROLS_FROM_SPR, .clock = PCMON_SELECT(0x01, 0x01)

#define IMC_BOX .name = "imc", .scope = PCMON_SCOPE_CHANNEL, .raw_config = PCMON_RAW_SELECT
#define IMC_MMIO_REGISTERS                                           \
	.access = CPUDB_ACCESS_MMIO, .layout = { .counters = 4,      \
						 .width = 48,        \
						 .control = 0x40,    \
						 .control_step = 4,  \
						 .control_bytes = 4, \
						 .count = 0x08,      \
						 .count_step = 8 }
#define IMC_MMIO_BOX IMC_BOX, IMC_MMIO_REGISTERS

/* Where the channels' registers are: by the discovery table, or else by the controllers' BARs. */
struct pcmon_imc_set {
	struct cpudb_box_probe set;
	const struct pcmon_ubox *ubox;
	bool discovered;
	u16 bar_device; /* the function that has the BARs; 0 if only the table tells */
	u16 controller_device; /* there is one of these for each controller */
	u16 channel_device; /* where only the table tells: there is one of these for each channel */
	u8 channels; /* of a controller */
};

int pcmon_imc_add(struct pcmon_socket *socket, const struct cpudb_box_type *type,
		  unsigned int index, u64 address, bool may_be_absent);
int pcmon_imc_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set);
int pcmon_hbm_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set);

#endif
