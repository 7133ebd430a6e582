// SPDX-License-Identifier: GPL-2.0-only
/* Registers the family, and does what all its commands share: permission, locking and replying. */

#include <linux/module.h>

#include "extack.h"
#include "family.h"
#include "hw/machine.h"
#include "permission.h"
#include "subscription/config.h"

/* The largest message of any dump is that of a subscription with all the requests it may have. */
#define LARGEST_DUMP_MESSAGE (PCMON_MAX_REQUESTS * (PCMON_METRIC_NAME_SIZE + 20) + 256)

static u8 command_of(const struct nlmsghdr *header)
{
	return ((const struct genlmsghdr *)nlmsg_data(header))->cmd;
}

/* The netlink core has already refused a command that is not in the table. */
static const struct genl_split_ops *operation_of(const struct nlmsghdr *header)
{
	const struct genl_split_ops *op = pcmon_nl_ops;

	while (op->cmd != command_of(header))
		op++;
	return op;
}

static int check_permission(const struct sk_buff *skb, u8 command, struct netlink_ext_ack *extack)
{
	switch (command) {
	case PCMON_CMD_UNSUBSCRIBE:
	case PCMON_CMD_REQUEST_SAMPLE:
	case PCMON_CMD_SET_THRESHOLDS:
		/* These reach only the subscriptions of the sender's own socket. */
		return 0;
	case PCMON_CMD_GET_INFO:
	case PCMON_CMD_GET_NODES:
	case PCMON_CMD_GET_METRICS:
	case PCMON_CMD_GET_SAMPLERS:
		if (pcmon_may_list(skb))
			return 0;
		break;
	case PCMON_CMD_RESET:
		if (pcmon_may_administer(skb))
			return 0;
		NL_SET_ERR_MSG(extack, "this needs CAP_SYS_ADMIN");
		return -EPERM;
	default:
		if (pcmon_may_read(skb))
			return 0;
	}
	NL_SET_ERR_MSG(extack,
		       "this needs CAP_PERFMON or CAP_SYS_ADMIN, or the module's reader_group");
	return -EPERM;
}

static int locked_doit(struct sk_buff *skb, struct genl_info *info)
{
	int err = check_permission(skb, info->genlhdr->cmd, info->extack);

	if (err)
		return err;
	pcmon_extack_prepare(info);
	mutex_lock(&pcmon_machine.lock);
	err = operation_of(info->nlhdr)->doit(skb, info);
	mutex_unlock(&pcmon_machine.lock);
	return pcmon_extack_finish(skb, info, err);
}

static int start_dump(struct netlink_callback *cb)
{
	cb->min_dump_alloc = LARGEST_DUMP_MESSAGE;
	return check_permission(cb->skb, command_of(cb->nlh), cb->extack);
}

/* Runs a dump's handler. The lock is not kept between calls, since the client sets their pace. */
static int locked_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	int err;

	mutex_lock(&pcmon_machine.lock);
	err = operation_of(cb->nlh)->dumpit(skb, cb);
	mutex_unlock(&pcmon_machine.lock);

	/* A message that does not fit is left for the next call, unless it is the first. */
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

/*
 * Adds one object to a dump. A long dump takes several calls of its handler, each of which offers
 * all the objects again in the order of their keys. Those that an earlier call has sent are
 * skipped.
 */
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

/* Refuses a request that needs counters on a machine where the module cannot count. */
int pcmon_check_support(struct genl_info *info)
{
	switch (pcmon_machine.support) {
	case PCMON_SUPPORT_OK:
		return 0;
	case PCMON_SUPPORT_UNKNOWN_CPU:
		GENL_SET_ERR_MSG(info, "the module does not know this CPU");
		break;
	case PCMON_SUPPORT_HYPERVISOR:
		GENL_SET_ERR_MSG(info, "a virtual machine cannot reach the uncore's counters");
		break;
	case PCMON_SUPPORT_NO_REGISTERS:
		GENL_SET_ERR_MSG(info, "the uncore's registers do not answer");
		break;
	}
	return -ENODEV;
}

/* The generated table, in the form that kernels before 6.2 can register too. */
static struct genl_ops operations[ARRAY_SIZE(pcmon_nl_ops)] __ro_after_init;

/* For a command without attributes. If it had no policy, old kernels would accept any. */
static const struct nla_policy no_attributes[2];

/* Each command is either a do or a dump, so it has one entry in both tables. */
static void __init convert_operation(struct genl_ops *to, const struct genl_split_ops *from)
{
	to->cmd = from->cmd;
	to->policy = from->policy ? from->policy : no_attributes;
	to->maxattr = from->policy ? from->maxattr : ARRAY_SIZE(no_attributes) - 1;
	if (from->flags & GENL_CMD_CAP_DO) {
		to->doit = locked_doit;
	} else {
		to->start = start_dump;
		to->dumpit = locked_dumpit;
	}
}

/*
 * The family exists in every network namespace, and permission.c decides who gets an answer. It has
 * no multicast group, because on older kernels anyone could join one.
 */
struct genl_family pcmon_family = {
	.name = PCMON_FAMILY_NAME,
	.version = PCMON_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

int __init pcmon_family_register(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(operations); i++)
		convert_operation(&operations[i], &pcmon_nl_ops[i]);
	return genl_register_family(&pcmon_family);
}

/* This waits for the requests that are in progress, and for their ACKs. */
void pcmon_family_unregister(void)
{
	genl_unregister_family(&pcmon_family);
}
