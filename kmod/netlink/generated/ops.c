// SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
/* Do not edit directly, auto-generated from: */
/*	include/uapi/pcmon.yaml */
/* YNL-GEN kernel source */

#include <net/netlink.h>
#include <net/genetlink.h>

#include "ops.h"

#include <uapi/linux/pcmon.h>

/* Common nested types */
const struct nla_policy pcmon_request_nl_policy[PCMON_A_REQUEST_PEAKS + 1] = {
	[PCMON_A_REQUEST_METRIC] = { .type = NLA_NUL_STRING, .len = 63, },
	[PCMON_A_REQUEST_MODE] = NLA_POLICY_MAX(NLA_U32, 6),
	[PCMON_A_REQUEST_NODE] = { .type = NLA_U32, },
	[PCMON_A_REQUEST_BOX_TYPE] = { .type = NLA_NUL_STRING, .len = 23, },
	[PCMON_A_REQUEST_CONFIG] = { .type = NLA_U64, },
	[PCMON_A_REQUEST_FILTER] = { .type = NLA_U64, },
	[PCMON_A_REQUEST_FILTER_MASK] = { .type = NLA_U64, },
	[PCMON_A_REQUEST_COUNTERS] = NLA_POLICY_RANGE(NLA_U32, 1, 255),
	[PCMON_A_REQUEST_GROUP] = NLA_POLICY_RANGE(NLA_U32, 1, 255),
	[PCMON_A_REQUEST_PEAKS] = { .type = NLA_FLAG, },
};

const struct nla_policy pcmon_threshold_nl_policy[PCMON_A_THRESHOLD_RATE + 1] = {
	[PCMON_A_THRESHOLD_NODE] = { .type = NLA_U32, },
	[PCMON_A_THRESHOLD_RATE] = { .type = NLA_U64, },
};

/* PCMON_CMD_SUBSCRIBE - do */
static const struct nla_policy pcmon_subscribe_nl_policy[PCMON_A_SUB_OWN_PERIODS + 1] = {
	[PCMON_A_SUB_INTERVAL] = { .type = NLA_U64, },
	[PCMON_A_SUB_REQUEST] = NLA_POLICY_NESTED(pcmon_request_nl_policy),
	[PCMON_A_SUB_SPLIT] = { .type = NLA_FLAG, },
	[PCMON_A_SUB_BATCH] = { .type = NLA_U64, },
	[PCMON_A_SUB_RESOLUTION] = { .type = NLA_U64, },
	[PCMON_A_SUB_THRESHOLD] = NLA_POLICY_NESTED(pcmon_threshold_nl_policy),
	[PCMON_A_SUB_LINKS] = { .type = NLA_FLAG, },
	[PCMON_A_SUB_OWN_PERIODS] = { .type = NLA_FLAG, },
};

/* PCMON_CMD_UNSUBSCRIBE - do */
static const struct nla_policy pcmon_unsubscribe_nl_policy[PCMON_A_SUB_ID + 1] = {
	[PCMON_A_SUB_ID] = { .type = NLA_U64, },
};

/* PCMON_CMD_REQUEST_SAMPLE - do */
static const struct nla_policy pcmon_request_sample_nl_policy[PCMON_A_SUB_ID + 1] = {
	[PCMON_A_SUB_ID] = { .type = NLA_U64, },
};

/* PCMON_CMD_SET_THRESHOLDS - do */
static const struct nla_policy pcmon_set_thresholds_nl_policy[PCMON_A_SUB_THRESHOLD + 1] = {
	[PCMON_A_SUB_ID] = { .type = NLA_U64, },
	[PCMON_A_SUB_THRESHOLD] = NLA_POLICY_NESTED(pcmon_threshold_nl_policy),
};

/* PCMON_CMD_RESET - do */
static const struct nla_policy pcmon_reset_nl_policy[PCMON_A_BOX_NODE + 1] = {
	[PCMON_A_BOX_NODE] = { .type = NLA_U32, },
};

/* PCMON_CMD_MEASURE_MAP - do */
static const struct nla_policy pcmon_measure_map_nl_policy[PCMON_A_MAP_NODE + 1] = {
	[PCMON_A_MAP_AGAIN] = { .type = NLA_FLAG, },
	[PCMON_A_MAP_NODE] = { .type = NLA_U32, },
};

/* Ops table for pcmon */
const struct genl_split_ops pcmon_nl_ops[12] = {
	{
		.cmd	= PCMON_CMD_GET_INFO,
		.doit	= pcmon_nl_get_info_doit,
		.flags	= GENL_CMD_CAP_DO,
	},
	{
		.cmd	= PCMON_CMD_GET_NODES,
		.dumpit	= pcmon_nl_get_nodes_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd	= PCMON_CMD_GET_METRICS,
		.dumpit	= pcmon_nl_get_metrics_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= PCMON_CMD_SUBSCRIBE,
		.doit		= pcmon_nl_subscribe_doit,
		.policy		= pcmon_subscribe_nl_policy,
		.maxattr	= PCMON_A_SUB_OWN_PERIODS,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= PCMON_CMD_UNSUBSCRIBE,
		.doit		= pcmon_nl_unsubscribe_doit,
		.policy		= pcmon_unsubscribe_nl_policy,
		.maxattr	= PCMON_A_SUB_ID,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= PCMON_CMD_REQUEST_SAMPLE,
		.doit		= pcmon_nl_request_sample_doit,
		.policy		= pcmon_request_sample_nl_policy,
		.maxattr	= PCMON_A_SUB_ID,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd	= PCMON_CMD_GET_SUBSCRIPTIONS,
		.dumpit	= pcmon_nl_get_subscriptions_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd	= PCMON_CMD_GET_SAMPLERS,
		.dumpit	= pcmon_nl_get_samplers_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd	= PCMON_CMD_GET_BOXES,
		.dumpit	= pcmon_nl_get_boxes_dumpit,
		.flags	= GENL_CMD_CAP_DUMP,
	},
	{
		.cmd		= PCMON_CMD_SET_THRESHOLDS,
		.doit		= pcmon_nl_set_thresholds_doit,
		.policy		= pcmon_set_thresholds_nl_policy,
		.maxattr	= PCMON_A_SUB_THRESHOLD,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= PCMON_CMD_RESET,
		.doit		= pcmon_nl_reset_doit,
		.policy		= pcmon_reset_nl_policy,
		.maxattr	= PCMON_A_BOX_NODE,
		.flags		= GENL_CMD_CAP_DO,
	},
	{
		.cmd		= PCMON_CMD_MEASURE_MAP,
		.doit		= pcmon_nl_measure_map_doit,
		.policy		= pcmon_measure_map_nl_policy,
		.maxattr	= PCMON_A_MAP_NODE,
		.flags		= GENL_CMD_CAP_DO,
	},
};
