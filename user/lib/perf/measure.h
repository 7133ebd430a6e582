/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures which PMU and part count each port. kmod/math/bus_map.h explains how. */
#ifndef PCMON_PERF_MEASURE_H
#define PCMON_PERF_MEASURE_H

#include "machine.h"

enum perf_measuring {
	PERF_MEASURE_NEW, /* the ports that have no answer, and have not recently failed to give one */
	PERF_MEASURE_ADDED, /* the same after a hot-add, which must not disturb other stacks */
	PERF_MEASURE_ALL,
};

/*
 * Measures the ports that have a device, on one socket or for NULL on all. The answers go into the
 * stacks' records. Returns 1 if any record may have changed, 0 if none has, or an error.
 */
int perf_measure_ports(const struct perf_socket *socket, enum perf_measuring which);

#endif
