/* SPDX-License-Identifier: GPL-2.0-only */
/* The probe for the IRP boxes, each of which joins one stack to the mesh. */
#ifndef PCMON_IRP_H
#define PCMON_IRP_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_irp_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
