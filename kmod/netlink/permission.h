/* SPDX-License-Identifier: GPL-2.0-only */
/* Who may do what. Each test holds for the sender, and also for whoever opened its socket. */
#ifndef PCMON_PERMISSION_H
#define PCMON_PERMISSION_H

#include <linux/types.h>

struct sk_buff;

/* In the sender's context. */
bool pcmon_may_read(const struct sk_buff *skb);
bool pcmon_may_administer(const struct sk_buff *skb);

#endif
