/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes for a package's energy, idle states and temperature. */
#ifndef PCMON_POWER_H
#define PCMON_POWER_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_energy_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);
int pcmon_residency_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);
int pcmon_thermal_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

/* Returns the value that these probes have read for a divisor, or 0 if they have read none. */
u64 pcmon_probed_divisor(enum cpudb_probed_divisor divisor);

#endif
