/* SPDX-License-Identifier: GPL-2.0-only */
/* A subscriber is a reader (subscription/reader.h) at the other end of a netlink socket. */
#ifndef PCMON_SUBSCRIBER_H
#define PCMON_SUBSCRIBER_H

#include "subscription/reader.h"

struct sock;

int pcmon_subscribers_init(void);
void pcmon_subscribers_exit(void);

/* These run under the machine's lock. */
struct pcmon_reader *pcmon_subscriber_create(struct sock *sock, u32 port);
bool pcmon_subscriber_is(const struct pcmon_reader *reader, const struct sock *sock);

#endif
