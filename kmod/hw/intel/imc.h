/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes for the memory channels whose registers are in MMIO. */
#ifndef PCMON_IMC_H
#define PCMON_IMC_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_imc_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);
int pcmon_hbm_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);
int pcmon_mchbar_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
