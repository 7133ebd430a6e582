/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens and closes the module's netlink interface. */
#ifndef PCMON_NETLINK_H
#define PCMON_NETLINK_H

int pcmon_netlink_init(void);
void pcmon_netlink_exit(void);

#endif
