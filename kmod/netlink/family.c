// SPDX-License-Identifier: GPL-2.0-only
/* The family's commands: who may use each, and how it is dispatched and answered. */

#include <linux/module.h>
#include <net/sock.h>

#include "hw/box.h"
#include "family.h"
#include "permission.h"
#include "subscription/subscription.h"

#define NEEDS_READER "this needs CAP_PERFMON or CAP_SYS_ADMIN, or the module's reader_group"
#define NEEDS_ADMINISTRATOR "this needs CAP_SYS_ADMIN"

/* A subscriber with all the requests that it may have. */
#define LARGEST_DUMP_MESSAGE (PCMON_MAX_REQUESTS * (PCMON_METRIC_NAME_SIZE + 20) + 256)

struct handler {
	int (*doit)(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal);
	int (*dumpit)(struct sk_buff *skb, struct netlink_callback *cb);
	bool (*allows)(const struct sk_buff *skb); /* NULL for anyone */
};

static const struct handler handlers[] = {
	[PCMON_CMD_GET_INFO] = { .doit = pcmon_get_info },
	[PCMON_CMD_GET_NODES] = { .dumpit = pcmon_dump_nodes },
	[PCMON_CMD_GET_METRICS] = { .dumpit = pcmon_dump_metrics },
	[PCMON_CMD_SUBSCRIBE] = { .doit = pcmon_subscribe, .allows = pcmon_may_read },
	[PCMON_CMD_UNSUBSCRIBE] = { .doit = pcmon_unsubscribe },
	[PCMON_CMD_REQUEST_SAMPLE] = { .doit = pcmon_request_sample },
	[PCMON_CMD_GET_SUBSCRIPTIONS] = { .dumpit = pcmon_dump_subscriptions,
					  .allows = pcmon_may_read },
	[PCMON_CMD_GET_SAMPLERS] = { .dumpit = pcmon_dump_samplers },
	[PCMON_CMD_GET_BOXES] = { .dumpit = pcmon_dump_boxes, .allows = pcmon_may_read },
	[PCMON_CMD_SET_THRESHOLDS] = { .doit = pcmon_set_thresholds },
	[PCMON_CMD_RESET] = { .doit = pcmon_reset, .allows = pcmon_may_administer },
};

static u8 command_of(const struct nlmsghdr *header)
{
	return ((const struct genlmsghdr *)nlmsg_data(header))->cmd;
}

static bool is_allowed(const struct sk_buff *skb, const struct handler *handler)
{
	return !handler->allows || handler->allows(skb);
}

static int dispatch(struct sk_buff *skb, struct genl_info *info)
{
	const struct handler *handler = &handlers[info->genlhdr->cmd];
	struct pcmon_refusal refusal = {};
	struct netlink_ext_ack ack = {};
	int err;

	if (is_allowed(skb, handler)) {
		mutex_lock(&pcmon_machine.lock);
		err = handler->doit(skb, info, &refusal);
		mutex_unlock(&pcmon_machine.lock);
	} else {
		err = pcmon_refuse(&refusal, -EPERM, "%s",
				   handler->allows == pcmon_may_read ? NEEDS_READER :
								       NEEDS_ADMINISTRATOR);
	}
	if (!err || !refusal.text[0])
		return err;

	/* The sentence would not outlive this call, so send the ACK here; -EINTR stops a second. */
	ack._msg = refusal.text;
	netlink_ack(skb, (struct nlmsghdr *)info->nlhdr, err, &ack);
	return -EINTR;
}

static int start_dump(struct netlink_callback *cb)
{
	cb->min_dump_alloc = LARGEST_DUMP_MESSAGE;
	if (is_allowed(cb->skb, &handlers[command_of(cb->nlh)]))
		return 0;
	NL_SET_ERR_MSG(cb->extack, NEEDS_READER);
	return -EPERM;
}

static int dispatch_dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	int err;

	mutex_lock(&pcmon_machine.lock);
	err = handlers[command_of(cb->nlh)].dumpit(skb, cb);
	mutex_unlock(&pcmon_machine.lock);

	/* A full message ends this batch, unless it is the first and so would never fit. */
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}

int pcmon_reply(struct genl_info *info, pcmon_fill_fn *fill, void *object)
{
	struct sk_buff *skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &pcmon_family, 0, info->genlhdr->cmd);
	if (!header || fill(skb, object)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

/* Dumps the object with this key, unless an earlier batch did. Keys must ascend. */
int pcmon_dump_one(struct sk_buff *skb, struct netlink_callback *cb, u64 key, pcmon_fill_fn *fill,
		   void *object)
{
	void *header;

	if (key < cb->args[0])
		return 0;
	header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &pcmon_family,
			     NLM_F_MULTI, command_of(cb->nlh));
	if (!header)
		return -EMSGSIZE;
	if (fill(skb, object)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genl_dump_check_consistent(cb, header);
	genlmsg_end(skb, header);
	cb->args[0] = key + 1;
	return 0;
}

/* Old kernels check nothing for a command without a policy. */
static const struct nla_policy no_attributes[2];

#define POLICY(table) .policy = (table), .maxattr = ARRAY_SIZE(table) - 1
#define DO(command, table) .cmd = PCMON_CMD_##command, .doit = dispatch, POLICY(table)
#define DUMP(command)                                                             \
	.cmd = PCMON_CMD_##command, .start = start_dump, .dumpit = dispatch_dump, \
	POLICY(no_attributes)

static const struct genl_ops operations[] = {
	{ DO(GET_INFO, no_attributes) },
	{ DUMP(GET_NODES) },
	{ DUMP(GET_METRICS) },
	{ DO(SUBSCRIBE, pcmon_subscribe_policy) },
	{ DO(UNSUBSCRIBE, pcmon_subscription_id_policy) },
	{ DO(REQUEST_SAMPLE, pcmon_subscription_id_policy) },
	{ DUMP(GET_SUBSCRIPTIONS) },
	{ DUMP(GET_SAMPLERS) },
	{ DUMP(GET_BOXES) },
	{ DO(SET_THRESHOLDS, pcmon_thresholds_policy) },
	{ DO(RESET, pcmon_reset_policy) },
};

/* Only in the initial network namespace, and with no multicast group that a stranger could join. */
struct genl_family pcmon_family = {
	.name = PCMON_FAMILY_NAME,
	.version = PCMON_FAMILY_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

static int socket_closed(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notice = data;
	struct pcmon_subscription *sub, *next;

	if (event != NETLINK_URELEASE || notice->protocol != NETLINK_GENERIC ||
	    !net_eq(notice->net, &init_net))
		return NOTIFY_DONE;

	/* Most sockets are of other families, and must not wait for our lock. */
	if (!pcmon_subscriptions_may_have(notice->portid))
		return NOTIFY_DONE;

	/* The port may already belong to a new socket, with subscriptions of its own. */
	mutex_lock(&pcmon_machine.lock);
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		if (sub->port == notice->portid && sock_flag(sub->sock, SOCK_DEAD))
			pcmon_subscription_remove(sub);
	mutex_unlock(&pcmon_machine.lock);
	return NOTIFY_DONE;
}

static struct notifier_block close_notifier = { .notifier_call = socket_closed };

int pcmon_netlink_init(void)
{
	int err = netlink_register_notifier(&close_notifier);

	if (err)
		return err;
	err = genl_register_family(&pcmon_family);
	if (err)
		netlink_unregister_notifier(&close_notifier);
	return err;
}

void pcmon_netlink_exit(void)
{
	mutex_lock(&pcmon_machine.lock);
	pcmon_subscriptions_close();
	mutex_unlock(&pcmon_machine.lock);
	pcmon_subscriptions_exit();
	genl_unregister_family(&pcmon_family);
	netlink_unregister_notifier(&close_notifier);
}
