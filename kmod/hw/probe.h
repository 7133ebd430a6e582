/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognises the CPU, and finds the boxes of each socket. */
#ifndef PCMON_PROBE_H
#define PCMON_PROBE_H

#include "box.h"

/* Sets the machine's cpu_model, support and has_nvdimms. This runs once, when the module is loaded. */
void pcmon_identify_cpu(void);

/* Whether boxes can be looked for. That needs a known CPU, and no hypervisor. */
bool pcmon_can_probe(void);

/* These run in process context, under the machine's lock. */
int pcmon_machine_probe(void);
int pcmon_find_global_controls(struct pcmon_socket *socket, u32 msrs[PCMON_MAX_GLOBAL_CONTROLS]);

#endif
