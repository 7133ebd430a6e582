/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognises the CPU, and finds the boxes of each socket. */
#ifndef PCMON_PROBE_H
#define PCMON_PROBE_H

#include "box.h"

void pcmon_identify_cpu(void);

/* Whether the CPU is known and is no virtual machine's, so that its boxes can be looked for. */
bool pcmon_can_probe(void);

/* These run in process context, under the machine's lock. */
int pcmon_machine_probe(void);
int pcmon_find_global_controls(struct pcmon_socket *socket, u32 msrs[PCMON_MAX_GLOBAL_CONTROLS]);

#endif
