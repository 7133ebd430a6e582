/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	include/uapi/pcmon.yaml */
/* YNL-GEN kernel header */

#ifndef _LINUX_PCMON_GEN_H
#define _LINUX_PCMON_GEN_H

#include <net/netlink.h>
#include <net/genetlink.h>

#include <uapi/linux/pcmon.h>

/* Common nested types */
extern const struct nla_policy pcmon_request_nl_policy[PCMON_A_REQUEST_PEAKS + 1];
extern const struct nla_policy pcmon_threshold_nl_policy[PCMON_A_THRESHOLD_RATE + 1];

/* Ops table for pcmon */
extern const struct genl_split_ops pcmon_nl_ops[12];

int pcmon_nl_get_info_doit(struct sk_buff *skb, struct genl_info *info);
int pcmon_nl_get_nodes_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int pcmon_nl_get_metrics_dumpit(struct sk_buff *skb,
				struct netlink_callback *cb);
int pcmon_nl_subscribe_doit(struct sk_buff *skb, struct genl_info *info);
int pcmon_nl_unsubscribe_doit(struct sk_buff *skb, struct genl_info *info);
int pcmon_nl_request_sample_doit(struct sk_buff *skb, struct genl_info *info);
int pcmon_nl_get_subscriptions_dumpit(struct sk_buff *skb,
				      struct netlink_callback *cb);
int pcmon_nl_get_samplers_dumpit(struct sk_buff *skb,
				 struct netlink_callback *cb);
int pcmon_nl_get_boxes_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int pcmon_nl_set_thresholds_doit(struct sk_buff *skb, struct genl_info *info);
int pcmon_nl_reset_doit(struct sk_buff *skb, struct genl_info *info);
int pcmon_nl_measure_map_doit(struct sk_buff *skb, struct genl_info *info);

#endif /* _LINUX_PCMON_GEN_H */
