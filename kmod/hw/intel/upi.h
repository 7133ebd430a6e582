/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes for the links between sockets: QPI up to Broadwell, and then UPI. */
#ifndef PCMON_UPI_H
#define PCMON_UPI_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_qpi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);
int pcmon_upi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
