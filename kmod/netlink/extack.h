/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Formatted messages for the extended ACK. A constant message needs none of this, and is set with
 * NL_SET_ERR_MSG(), NL_SET_ERR_MSG_ATTR() or GENL_SET_ERR_MSG().
 */
#ifndef PCMON_EXTACK_H
#define PCMON_EXTACK_H

#include <net/genetlink.h>

/* Call this before a handler. */
void pcmon_extack_prepare(struct genl_info *info);
/* A handler calls this when it refuses a request. @attr may be NULL. */
__printf(3, 4) void pcmon_extack_format(struct genl_info *info, const struct nlattr *attr,
					const char *format, ...);
/* Call this with the handler's result, and return what it returns to the netlink core. */
int pcmon_extack_finish(struct sk_buff *request, struct genl_info *info, int err);

#endif
