/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends a notification to one particular socket. All of it runs in process context. */
#ifndef PCMON_UNICAST_H
#define PCMON_UNICAST_H

#include <net/sock.h>

static inline bool pcmon_unicast_has_room(const struct sock *sock)
{
	return sk_rmem_alloc_get(sock) < READ_ONCE(sock->sk_rcvbuf);
}

/* Both take over the datagram. The first drops it if the socket is full, and returns -ENOBUFS. */
int pcmon_unicast(struct sock *sock, struct sk_buff *skb);
void pcmon_unicast_force(struct sock *sock, struct sk_buff *skb);

#endif
