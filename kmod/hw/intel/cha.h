/* SPDX-License-Identifier: GPL-2.0-only */
/* The probe for the boxes of the last-level cache: CBos up to Broadwell, and then CHAs. */
#ifndef PCMON_CHA_H
#define PCMON_CHA_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_cha_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
