/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings the tree up to date, and has every subscription follow it. The caller holds the lock. */
#ifndef PCMON_PERF_FOLLOW_H
#define PCMON_PERF_FOLLOW_H

#include "measure.h"

/*
 * Looks for functions that have come or gone, and with @find_boxes for new PMUs too. While ports are
 * being counted, one that has been filled is measured. Returns 0 or an error.
 */
int perf_follow_machine(bool find_boxes);

/* Measures the ports of one socket, or for NULL of all, and follows the answers. */
int perf_follow_measurement(const struct perf_socket *socket, enum perf_measuring which);

#endif
