/* SPDX-License-Identifier: GPL-2.0-only */
/* The probe for boxes that only the discovery tables locate. */
#ifndef PCMON_DISCOVERED_H
#define PCMON_DISCOVERED_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_discovered_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
