/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds out which links between sockets are in use, and whether Linux can tell them apart. */
#ifndef PCMON_PERF_SOCKET_LINKS_H
#define PCMON_PERF_SOCKET_LINKS_H

#include "machine.h"

/* Marks the socket's links as unused or defective, unless that has been done. Returns 0 or an error. */
int perf_socket_links_check(struct perf_socket *socket);

#endif
