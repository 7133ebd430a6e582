/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The netlink backend's operations on a subscription. backend.h describes them. */
#ifndef PCMON_NETLINK_SUBSCRIBE_H
#define PCMON_NETLINK_SUBSCRIBE_H

#include "backend.h"

int netlink_open(void **state);
void netlink_close(void *state);
int netlink_start(void *state, const struct backend_config *config, struct sample_builder *builder);
int netlink_read(void *state, int timeout_ms);
int netlink_set_thresholds(void *state, const struct pcmon_threshold *thresholds, size_t count);
int netlink_request_sample(void *state);
int netlink_fd(const void *state);
bool netlink_buffered(const void *state);

#endif
