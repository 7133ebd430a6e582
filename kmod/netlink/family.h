/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The generic netlink family, and the helpers with which its handlers reply.
 *
 * include/uapi/pcmon.yaml defines the commands. generated/ops.h, which is made from it, declares a
 * handler for each; those are in get.c, subscribe.c and reset.c. A handler runs under the machine's
 * lock, after the policy and the permission have been checked.
 */
#ifndef PCMON_FAMILY_H
#define PCMON_FAMILY_H

#include "generated/ops.h"

extern struct genl_family pcmon_family;

int pcmon_family_register(void);
void pcmon_family_unregister(void);

/* x86 can read a u64 at any address, so the family has no attribute for padding. */
static inline int pcmon_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put(skb, type, sizeof(value), &value);
}

static inline u64 pcmon_u64_or_zero(const struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

/* Writes the attributes of one object into a message. Returns non-zero if they do not fit. */
typedef int pcmon_fill_fn(struct sk_buff *skb, void *object);

int pcmon_reply(struct genl_info *info, pcmon_fill_fn *fill, void *object);
int pcmon_dump_one(struct sk_buff *skb, struct netlink_callback *cb, u64 key, pcmon_fill_fn *fill,
		   void *object);
int pcmon_check_support(struct genl_info *info);

#endif
