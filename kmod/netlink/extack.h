/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Formatted messages for the extended ACK. A constant message needs none of this, and is set with
 * NL_SET_ERR_MSG(), NL_SET_ERR_MSG_ATTR() or GENL_SET_ERR_MSG().
 */
#ifndef PCMON_EXTACK_H
#define PCMON_EXTACK_H

#include <net/genetlink.h>

/* These run under the machine's lock, in pre_doit and in a handler. @attr may be NULL. */
void pcmon_extack_prepare(struct genl_info *info, struct sk_buff *request);
__printf(3, 4) void pcmon_extack_format(struct genl_info *info, const struct nlattr *attr,
					const char *format, ...);

/* Call this once the family is unregistered. */
void pcmon_extack_exit(void);

#endif
