// SPDX-License-Identifier: GPL-2.0-only
/* The handler of MEASURE_MAP, with which a reader has the bus map measured before it subscribes. */

#include "extack.h"
#include "family.h"
#include "subscription/follow.h"
#include "topology/topology.h"

int pcmon_nl_measure_map_doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *chosen = info->attrs[PCMON_A_MAP_NODE];
	bool again = nla_get_flag(info->attrs[PCMON_A_MAP_AGAIN]);
	u32 id = chosen ? nla_get_u32(chosen) : 0;
	const struct pcmon_socket *socket;
	const struct pcmon_node *node;
	int err = pcmon_check_support(info);

	if (err)
		return err;
	if (!id) {
		pcmon_for_each_socket(socket)
			if (!err)
				err = pcmon_subscriptions_measure_map(socket, again);
		return err;
	}
	node = pcmon_topology_find(id);
	if (!node) {
		pcmon_extack_format(info, chosen, "there is no node %u", id);
		return -ESTALE;
	}
	return pcmon_subscriptions_measure_map(node->socket, again);
}
