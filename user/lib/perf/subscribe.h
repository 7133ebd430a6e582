/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The perf backend's operations on a subscription. backend.h says what each does. */
#ifndef PCMON_PERF_SUBSCRIBE_H
#define PCMON_PERF_SUBSCRIBE_H

#include "backend.h"

int perf_open(void **state);
void perf_end(void *state);
int perf_start(void *state, const struct backend_config *config, struct sample_builder *builder);
int perf_read(void *state, int timeout_ms);
int perf_set_thresholds(void *state, const struct pcmon_threshold *thresholds, size_t count);
int perf_request_sample(void *state);
int perf_fd(const void *state);
bool perf_buffered(const void *state);

#endif
