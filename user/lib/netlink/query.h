/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The netlink backend's operations on a connection. backend.h describes them. */
#ifndef PCMON_NETLINK_QUERY_H
#define PCMON_NETLINK_QUERY_H

#include "backend.h"

int netlink_connect(void **connection);
void netlink_disconnect(void *connection);
int netlink_get_info(void *connection, struct pcmon_info **info);
int netlink_get_list(void *connection, enum backend_list kind, void ***list);
int netlink_reset(void *connection, uint32_t node);
int netlink_measure_map(void *connection, uint32_t node, bool again);

#endif
