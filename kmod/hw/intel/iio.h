/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes for the IIO boxes: one for each way in which the firmware tells a stack's root bus. */
#ifndef PCMON_IIO_H
#define PCMON_IIO_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_iio_probe_bus_msr(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);
int pcmon_iio_probe_mesh2iio(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);
int pcmon_iio_probe_msm(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
