// SPDX-License-Identifier: GPL-2.0-only
/* The replies that say what the module is doing: for whom, at what cost and on which counters. */

#include "hw/box_status.h"
#include "sampler/sampler.h"
#include "hw/box.h"
#include "family.h"
#include "subscription/subscription.h"
#include "topology/topology.h"

int pcmon_fill_subscription(struct sk_buff *skb, void *object)
{
	const struct pcmon_subscription *sub = object;
	u64 delay = pcmon_subscription_delay(sub);

	return pcmon_put_u64(skb, PCMON_A_SUB_ID, sub->id) ||
	       pcmon_put_u64(skb, PCMON_A_SUB_INTERVAL, sub->interval) ||
	       pcmon_put_u64(skb, PCMON_A_SUB_INSTANCE, pcmon_machine.instance) ||
	       nla_put_u32(skb, PCMON_A_SUB_GENERATION, sub->generation) ||
	       pcmon_put_u64(skb, PCMON_A_SUB_START, sub->start) ||
	       (delay && pcmon_put_u64(skb, PCMON_A_SUB_DELAY, delay)) ||
	       (sub->batch && pcmon_put_u64(skb, PCMON_A_SUB_BATCH, sub->batch)) ||
	       (sub->resolution && pcmon_put_u64(skb, PCMON_A_SUB_RESOLUTION, sub->resolution));
}

static int put_request(struct sk_buff *skb, const struct pcmon_request *request)
{
	struct nlattr *nest = nla_nest_start(skb, PCMON_A_SUB_REQUEST);

	if (!nest ||
	    nla_put_string(skb, PCMON_A_REQUEST_METRIC, request->metric_def.events->metric->name) ||
	    nla_put_u32(skb, PCMON_A_REQUEST_MODE, request->mode) ||
	    (request->peaks && nla_put_flag(skb, PCMON_A_REQUEST_PEAKS))) {
		nla_nest_cancel(skb, nest);
		return -EMSGSIZE;
	}
	nla_nest_end(skb, nest);
	return 0;
}

static int fill_subscriber(struct sk_buff *skb, void *object)
{
	const struct pcmon_subscription *sub = object;
	unsigned int i;
	int err;

	err = pcmon_fill_subscription(skb, object) ||
	      (sub->split && nla_put_flag(skb, PCMON_A_SUB_SPLIT)) ||
	      nla_put_u32(skb, PCMON_A_SUB_PID, pid_vnr(sub->pid)) ||
	      nla_put_string(skb, PCMON_A_SUB_COMMAND, sub->command) ||
	      pcmon_put_u64(skb, PCMON_A_SUB_PERIOD, READ_ONCE(sub->period)) ||
	      pcmon_put_u64(skb, PCMON_A_SUB_SENT, READ_ONCE(sub->sent)) ||
	      pcmon_put_u64(skb, PCMON_A_SUB_LOST, READ_ONCE(sub->lost));
	for (i = 0; !err && i < sub->request_count; i++)
		err = put_request(skb, &sub->requests[i]);
	return err;
}

int pcmon_dump_subscriptions(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_subscription *sub;
	int err = 0;

	list_for_each_entry(sub, &pcmon_subscriptions, list)
		err = err ?: pcmon_dump_one(skb, cb, sub->id, fill_subscriber, sub);
	return err;
}

static int fill_sampler(struct sk_buff *skb, void *object)
{
	struct pcmon_socket *socket = object;
	struct pcmon_sampler *sampler = pcmon_sampler_of(socket);
	struct pcmon_sampler_stats stats = pcmon_sampler_stats(sampler);

	return nla_put_u32(skb, PCMON_A_SAMPLER_SOCKET, socket->package) ||
	       (!socket->offline && nla_put_u32(skb, PCMON_A_SAMPLER_CPU, socket->cpu)) ||
	       (stats.running && nla_put_flag(skb, PCMON_A_SAMPLER_RUNNING)) ||
	       pcmon_put_u64(skb, PCMON_A_SAMPLER_ACTIVE, stats.active_ns) ||
	       pcmon_put_u64(skb, PCMON_A_SAMPLER_BUSY, stats.busy_ns) ||
	       pcmon_put_u64(skb, PCMON_A_SAMPLER_CALLS, stats.calls) ||
	       pcmon_put_u64(skb, PCMON_A_SAMPLER_ACCESSES, stats.accesses) ||
	       pcmon_put_u64(skb, PCMON_A_SAMPLER_LONGEST_CALL, stats.longest_call_ns) ||
	       nla_put_u32(skb, PCMON_A_SAMPLER_MOST_ACCESSES, stats.most_accesses) ||
	       (stats.slice_ns && pcmon_put_u64(skb, PCMON_A_SAMPLER_SLICE, stats.slice_ns));
}

int pcmon_dump_samplers(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_socket *socket;
	int err = 0;

	pcmon_for_each_socket(socket)
		err = err ?: pcmon_dump_one(skb, cb, socket->package, fill_sampler, socket);
	return err;
}

static int fill_box(struct sk_buff *skb, void *object)
{
	const struct pcmon_node *node = object;
	struct pcmon_box *box = node->box;
	struct pcmon_box_status status = pcmon_box_status(box);
	const struct pcmon_multiplex *mux = box->schedule ? &box->schedule->mux : NULL;

	return nla_put_u32(skb, PCMON_A_BOX_NODE, node->id) ||
	       nla_put_string(skb, PCMON_A_BOX_TYPE, box->type->name) ||
	       nla_put_u32(skb, PCMON_A_BOX_COUNTERS, box->layout.counters) ||
	       nla_put_u32(skb, PCMON_A_BOX_HELD, status.held) ||
	       nla_put_u32(skb, PCMON_A_BOX_FOREIGN, status.foreign) ||
	       nla_put_u32(skb, PCMON_A_BOX_EVENTS, mux ? mux->event_count : 0) ||
	       nla_put_u32(skb, PCMON_A_BOX_GROUPS, mux ? mux->regular : 0) ||
	       (status.reason && nla_put_u32(skb, PCMON_A_BOX_REASON, status.reason));
}

int pcmon_dump_boxes(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_node *node;
	unsigned int position = 0;
	int err = 0;

	cb->seq = pcmon_topology.generation;
	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (pcmon_node_is_box(node))
			err = err ?: pcmon_dump_one(skb, cb, position++, fill_box, node);
	return err;
}
