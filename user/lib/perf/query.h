/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The perf backend's operations on a connection. backend.h says what each does. */
#ifndef PCMON_PERF_QUERY_H
#define PCMON_PERF_QUERY_H

#include "backend.h"

#define PERF_MIN_INTERVAL_NS NS_IN_MS
#define PERF_MAX_INTERVAL_NS (NS_IN_S * 7 * 24 * 3600)
#define PERF_MAX_REQUESTS 128

int perf_connect(void **connection);
void perf_disconnect(void *connection);
int perf_get_info(void *connection, struct pcmon_info **info);
int perf_get_list(void *connection, enum backend_list kind, void ***result);
int perf_reset(void *connection, uint32_t node);
int perf_measure_map(void *connection, uint32_t id, bool again);

/* Fails with -EOPNOTSUPP, and a message that says that only the module can do @what. */
int perf_fail_without_module(const char *what);

#endif
