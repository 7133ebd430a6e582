// SPDX-License-Identifier: GPL-2.0-only
/* Queues a datagram on a subscriber's socket. This is the module's one departure from netlink. */

#include <net/netlink.h>

#include "unicast.h"

/*
 * Queues the datagram directly on the socket, to which the caller holds a reference. A socket
 * filter or an nlmon device therefore does not see it. Netlink's own paths cannot be used:
 *
 * - netlink_unicast() finds the socket by its port id. A closing socket gives up its id before the
 *   NETLINK_URELEASE notifier runs, and any process may then bind to it. No lock that a module can
 *   take covers that gap, so an unprivileged process could receive another's samples.
 * - netlink_broadcast_filtered() can select one socket, but only among the members of a multicast
 *   group, which clients would have to join. Linux 6.1 does not have it.
 */
void pcmon_unicast_force(struct sock *sock, struct sk_buff *skb)
{
	/* Trim a mostly empty datagram, as netlink does, since its whole size counts as queued. */
	if (2 * skb_tailroom(skb) > (int)skb->truesize)
		pskb_expand_head(skb, 0, -skb_tailroom(skb), GFP_NOWAIT | __GFP_NOWARN);
	skb_set_owner_r(skb, sock);
	skb_queue_tail(&sock->sk_receive_queue, skb);
	sock->sk_data_ready(sock);
}

int pcmon_unicast(struct sock *sock, struct sk_buff *skb)
{
	if (!pcmon_unicast_has_room(sock)) {
		nlmsg_free(skb);
		return -ENOBUFS;
	}
	pcmon_unicast_force(sock, skb);
	return 0;
}
