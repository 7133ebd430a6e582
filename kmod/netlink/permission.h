/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who may do what. Both the sender of a request and whoever opened its socket must qualify, so that
 * a privileged program cannot be tricked into writing a request to a socket that it was given.
 */
#ifndef PCMON_PERMISSION_H
#define PCMON_PERMISSION_H

#include <linux/types.h>

struct sk_buff;

/* Call these in the context of the process that sent the request. */
bool pcmon_may_list(const struct sk_buff *skb);
bool pcmon_may_read(const struct sk_buff *skb);
bool pcmon_may_administer(const struct sk_buff *skb);

#endif
