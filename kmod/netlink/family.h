/* SPDX-License-Identifier: GPL-2.0-only */
/* The family, and what the files that write its messages share. */
#ifndef PCMON_NETLINK_H
#define PCMON_NETLINK_H

#include <linux/pcmon.h>
#include <net/genetlink.h>

struct pcmon_refusal;

extern struct genl_family pcmon_family;

int pcmon_netlink_init(void);
void pcmon_netlink_exit(void);

/* x86 needs no padding to align them. */
static inline int pcmon_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put(skb, type, sizeof(value), &value);
}

static inline u64 pcmon_u64_or_zero(const struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

/* Fills in a reply or a dump's message. Returns non-zero if it does not fit. */
typedef int pcmon_fill_fn(struct sk_buff *skb, void *object);

int pcmon_reply(struct genl_info *info, pcmon_fill_fn *fill, void *object);
int pcmon_dump_one(struct sk_buff *skb, struct netlink_callback *cb, u64 key, pcmon_fill_fn *fill,
		   void *object);

/* The handlers run under the machine's lock. describe.c: */
int pcmon_get_info(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal);
int pcmon_dump_nodes(struct sk_buff *skb, struct netlink_callback *cb);
int pcmon_dump_metrics(struct sk_buff *skb, struct netlink_callback *cb);

/* status.c: */
int pcmon_fill_subscription(struct sk_buff *skb, void *sub);
int pcmon_dump_subscriptions(struct sk_buff *skb, struct netlink_callback *cb);
int pcmon_dump_samplers(struct sk_buff *skb, struct netlink_callback *cb);
int pcmon_dump_boxes(struct sk_buff *skb, struct netlink_callback *cb);

/* subscribe.c: */
extern const struct nla_policy pcmon_subscribe_policy[PCMON_A_SUB_LINKS + 1];
extern const struct nla_policy pcmon_thresholds_policy[PCMON_A_SUB_THRESHOLD + 1];
extern const struct nla_policy pcmon_subscription_id_policy[PCMON_A_SUB_ID + 1];

int pcmon_check_support(struct pcmon_refusal *refusal);
int pcmon_subscribe(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal);
int pcmon_unsubscribe(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal);
int pcmon_request_sample(struct sk_buff *skb, struct genl_info *info,
			 struct pcmon_refusal *refusal);
int pcmon_set_thresholds(struct sk_buff *skb, struct genl_info *info,
			 struct pcmon_refusal *refusal);

/* reset.c: */
extern const struct nla_policy pcmon_reset_policy[PCMON_A_BOX_NODE + 1];

int pcmon_reset(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal);

#endif
