/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the GET replies that SUBSCRIBE also uses. generated/ops.h declares the handlers. */
#ifndef PCMON_GET_H
#define PCMON_GET_H

struct sk_buff;

/* A pcmon_fill_fn for a struct pcmon_subscription. */
int pcmon_fill_subscription(struct sk_buff *skb, void *object);

#endif
