// SPDX-License-Identifier: GPL-2.0-only
/* Sends a subscription's notifications to its socket, and removes it when that socket closes. */

#include <linux/ctype.h>
#include <linux/hash.h>
#include <linux/memcontrol.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "family.h"
#include "sample_msg.h"
#include "subscriber.h"
#include "subscription/subscription.h"
#include "unicast.h"

#define PORT_HASH_BITS 10

/* Enough for a LINK or an END message, even if all its attributes were there and were u64. */
#define LINK_SIZE (PCMON_A_LINK_MAX * nla_total_size(sizeof(u64)))
#define END_SIZE (PCMON_A_END_MAX * nla_total_size(sizeof(u64)))

/**
 * struct subscriber - the netlink end of one subscription
 * @reader: What the subscription sees of it.
 * @sock: Its socket. This holds a reference, because a port id can pass to another socket. The
 *	socket in turn keeps its network namespace alive.
 * @port: The socket's port id, which is unique only within that namespace.
 * @msg: The datagram into which its samples are being written.
 */
struct subscriber {
	struct pcmon_reader reader;
	struct sock *sock;
	u32 port;
	struct pcmon_sample_msg msg;
};

#define subscriber_of(pointer) container_of(pointer, struct subscriber, reader)

/*
 * How many subscribers have a port id with each hash. The counts change under the machine's lock.
 * socket_closed() reads them without it: a socket that is closing can no longer subscribe.
 */
static u8 port_counts[BIT(PORT_HASH_BITS)];

static u8 *port_count(u32 port)
{
	return &port_counts[hash_32(port, PORT_HASH_BITS)];
}

static void count_port(u32 port, int change)
{
	u8 *count = port_count(port);

	WRITE_ONCE(*count, *count + change);
}

static int add_sample(struct pcmon_reader *reader, const struct pcmon_sample *sample)
{
	return pcmon_sample_msg_add(&subscriber_of(reader)->msg, sample);
}

static void flush(struct pcmon_reader *reader)
{
	pcmon_sample_msg_send(&subscriber_of(reader)->msg);
}

static int fill_link(struct sk_buff *skb, const struct pcmon_reader *reader,
		     const struct pcmon_link_state *link)
{
	if (pcmon_put_u64(skb, PCMON_A_LINK_SUBSCRIPTION, reader->subscription_id) ||
	    nla_put_u32(skb, PCMON_A_LINK_GENERATION, link->generation) ||
	    nla_put_u32(skb, PCMON_A_LINK_NODE, link->node) ||
	    pcmon_put_u64(skb, PCMON_A_LINK_SINCE, link->confirmed_at) ||
	    pcmon_put_u64(skb, PCMON_A_LINK_TIME, ktime_get_ns()))
		return -EMSGSIZE;
	if (!link->known)
		return 0;
	return nla_put_u32(skb, PCMON_A_LINK_SPEED, link->trained.speed) ||
	       nla_put_u32(skb, PCMON_A_LINK_WIDTH, link->trained.width) ||
	       nla_put_u32(skb, PCMON_A_LINK_PAYLOAD, pcmon_link_payload(link->dev)) ||
	       nla_put_u32(skb, PCMON_A_LINK_UPPER_MAX_SPEED, link->upper.speed) ||
	       nla_put_u32(skb, PCMON_A_LINK_UPPER_MAX_WIDTH, link->upper.width) ||
	       nla_put_u32(skb, PCMON_A_LINK_LOWER_MAX_SPEED, link->lower.speed) ||
	       nla_put_u32(skb, PCMON_A_LINK_LOWER_MAX_WIDTH, link->lower.width);
}

static int send_link(struct pcmon_reader *reader, const struct pcmon_link_state *link)
{
	struct sk_buff *skb = genlmsg_new(LINK_SIZE, GFP_KERNEL | __GFP_NOWARN);
	void *header;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put(skb, 0, 0, &pcmon_family, 0, PCMON_CMD_LINK);
	if (!header || fill_link(skb, reader, link)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return pcmon_unicast(subscriber_of(reader)->sock, skb);
}

/* This goes even to a full socket, whose reader would otherwise wait for ever after catching up. */
static void send_end(struct pcmon_reader *reader, enum pcmon_end_cause cause)
{
	struct sk_buff *skb = genlmsg_new(END_SIZE, GFP_KERNEL | __GFP_NOFAIL);
	void *header = genlmsg_put(skb, 0, 0, &pcmon_family, 0, PCMON_CMD_END);

	if (!header || pcmon_put_u64(skb, PCMON_A_END_SUBSCRIPTION, reader->subscription_id) ||
	    pcmon_put_u64(skb, PCMON_A_END_INSTANCE, pcmon_machine.instance) ||
	    nla_put_u32(skb, PCMON_A_END_CAUSE, cause)) {
		nlmsg_free(skb);
		return;
	}
	genlmsg_end(skb, header);
	pcmon_unicast_force(subscriber_of(reader)->sock, skb);
}

static bool has_room(const struct pcmon_reader *reader)
{
	return pcmon_unicast_has_room(subscriber_of(reader)->sock);
}

static void release(struct pcmon_reader *reader)
{
	struct subscriber *subscriber = subscriber_of(reader);

	count_port(subscriber->port, -1);
	mem_cgroup_put(reader->memcg);
	put_pid(reader->pid);
	sock_put(subscriber->sock);
	kfree(subscriber);
}

static const struct pcmon_reader_ops subscriber_ops = {
	.add_sample = add_sample,
	.flush = flush,
	.send_link = send_link,
	.send_end = send_end,
	.has_room = has_room,
	.release = release,
};

/* A process chooses its own name, which must not be able to control an administrator's terminal. */
static void copy_command(struct pcmon_reader *reader)
{
	char *letter;

	get_task_comm(reader->command, current);
	for (letter = reader->command; *letter; letter++)
		if (!isascii(*letter) || !isprint(*letter))
			*letter = '?';
}

/* Returns a reader for the current process and its socket, or NULL. */
struct pcmon_reader *pcmon_subscriber_create(struct sock *sock, u32 port)
{
	struct subscriber *subscriber = kzalloc(sizeof(*subscriber), GFP_KERNEL_ACCOUNT);
	struct pcmon_reader *reader;

	if (!subscriber)
		return NULL;
	reader = &subscriber->reader;
	reader->ops = &subscriber_ops;
	reader->pid = get_pid(task_tgid(current));
	reader->memcg = get_mem_cgroup_from_mm(current->mm);
	copy_command(reader);
	sock_hold(sock);
	subscriber->sock = sock;
	subscriber->port = port;
	subscriber->msg = (struct pcmon_sample_msg){ .reader = reader, .sock = sock };
	count_port(port, 1);
	return reader;
}

bool pcmon_subscriber_is(const struct pcmon_reader *reader, const struct sock *sock)
{
	return subscriber_of(reader)->sock == sock;
}

static int socket_closed(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notice = data;
	struct pcmon_subscription *sub, *next;

	if (event != NETLINK_URELEASE || notice->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;

	/* Most sockets belong to other families, and closing them must not wait for our lock. */
	if (!READ_ONCE(*port_count(notice->portid)))
		return NOTIFY_DONE;

	mutex_lock(&pcmon_machine.lock);
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list) {
		const struct subscriber *subscriber = subscriber_of(sub->reader);

		/*
		 * The same port id may belong to a live socket, whose subscriptions must stay: a
		 * new one, or one in another network namespace.
		 */
		if (subscriber->port == notice->portid && sock_flag(subscriber->sock, SOCK_DEAD))
			pcmon_subscription_remove(sub);
	}
	mutex_unlock(&pcmon_machine.lock);
	return NOTIFY_DONE;
}

static struct notifier_block close_notifier = { .notifier_call = socket_closed };

int pcmon_subscribers_init(void)
{
	return netlink_register_notifier(&close_notifier);
}

void pcmon_subscribers_exit(void)
{
	netlink_unregister_notifier(&close_notifier);
}
