// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes over what another agent has left behind. This alone writes a control that is not ours, a
 * box's or a socket's, and only when an administrator asks.
 */

#include "family.h"
#include "hw/reset.h"
#include "sampler/box_schedule.h"
#include "subscription/subscription.h"
#include "topology/topology.h"

const struct nla_policy pcmon_reset_policy[PCMON_A_BOX_NODE + 1] = {
	[PCMON_A_BOX_NODE] = { .type = NLA_U32 },
};

/* The nodes that could not be freed. */
struct failures {
	const struct pcmon_node *box;
	const struct pcmon_node *socket;
};

/* Resets what is at or below the node @top on one socket. */
static int reset_socket(const struct pcmon_node *socket, u32 top, struct failures *failures)
{
	struct pcmon_reset reset = { .socket = socket->socket };
	bool whole = !top || top == socket->id;
	const struct pcmon_node *node;

	if (whole) {
		int err = pcmon_reset_unfreeze_socket(&reset);

		if (err)
			return err;
	}
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (node->parent == socket && pcmon_node_is_box(node) &&
		    (whole || node->id == top) && pcmon_reset_box(&reset, node->box))
			failures->box = node;
		cond_resched();
	}
	if (whole && !pcmon_reset_finish(&reset))
		failures->socket = socket;
	return 0;
}

int pcmon_reset(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	const struct nlattr *chosen = info->attrs[PCMON_A_BOX_NODE];
	u32 top = chosen ? nla_get_u32(chosen) : 0;
	struct failures failures = {};
	const struct pcmon_node *node;
	int err = pcmon_check_support(refusal);

	if (err)
		return err;
	if (top && !pcmon_node_find(top))
		return pcmon_refuse(refusal, -ESTALE, "there is no node %u", top);
	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (!err && node->scope == PCMON_SCOPE_SOCKET && !node->socket->offline)
			err = reset_socket(node, top, &failures);
	pcmon_schedules_update();
	if (err)
		return err;
	if (failures.socket)
		return pcmon_refuse(refusal, -EIO, "socket %u is frozen as a whole, and stays so",
				    failures.socket->socket->package);
	if (failures.box)
		return pcmon_refuse(refusal, -EIO, "%s of socket %u did not take the write",
				    failures.box->name, failures.box->socket->package);
	return 0;
}
