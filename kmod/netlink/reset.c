// SPDX-License-Identifier: GPL-2.0-only
/*
 * The handler of RESET, which takes over the counters that another program has left programmed or
 * frozen. It chooses the boxes, and hw/reset.c writes their registers. No other command writes a
 * control that the module does not own.
 */

#include "extack.h"
#include "family.h"
#include "hw/reset.h"
#include "sampler/box_schedule.h"
#include "topology/measure.h"
#include "topology/topology.h"

/* The last box and the last socket that could not be reset, or NULL. */
struct failures {
	const struct pcmon_node *box;
	const struct pcmon_node *socket;
};

/* Resets what one socket has at or below the node with the id @top. An id of 0 means everything. */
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

int pcmon_nl_reset_doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *chosen = info->attrs[PCMON_A_BOX_NODE];
	u32 top = chosen ? nla_get_u32(chosen) : 0;
	struct failures failures = {};
	const struct pcmon_node *node;
	int err = pcmon_check_support(info);

	if (err)
		return err;
	if (top && !pcmon_topology_find(top)) {
		pcmon_extack_format(info, chosen, "there is no node %u", top);
		return -ESTALE;
	}
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (node->scope != PCMON_SCOPE_SOCKET || node->socket->offline)
			continue;
		err = reset_socket(node, top, &failures);
		if (err)
			break;
	}
	pcmon_schedules_update();

	/* A frozen box may be why a port could not be measured. */
	pcmon_measure_retry_soon();
	if (err)
		return err;
	if (failures.socket) {
		pcmon_extack_format(info, NULL, "socket %u is frozen as a whole, and stays so",
				    failures.socket->socket->package);
		return -EIO;
	}
	if (failures.box) {
		pcmon_extack_format(info, NULL, "%s of socket %u did not take the write",
				    failures.box->name, failures.box->socket->package);
		return -EIO;
	}
	return 0;
}
