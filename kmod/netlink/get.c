// SPDX-License-Identifier: GPL-2.0-only
/*
 * The handlers of the GET commands. The first three describe the machine: the module, the nodes and
 * the metrics. The others say what the module is doing: for whom, at what cost, and on which
 * counters. include/uapi/pcmon.yaml explains each attribute.
 */

#include <asm/processor.h>

#include "family.h"
#include "get.h"
#include "hw/box_status.h"
#include "hw/catalogue.h"
#include "sampler/sampler.h"
#include "subscription/start_time.h"
#include "subscription/subscription.h"
#include "topology/pcie_link.h"
#include "topology/topology.h"

static int fill_info(struct sk_buff *skb, void *unused)
{
	const struct cpudb_model *model = pcmon_machine.cpu_model;
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;
	char id[48];

	snprintf(id, sizeof(id), "%.12s-%u-%X-%X", cpu->x86_vendor_id, cpu->x86, cpu->x86_model,
		 cpu->x86_stepping);
	return nla_put_u32(skb, PCMON_A_INFO_REVISION, PCMON_REVISION) ||
	       nla_put_string(skb, PCMON_A_INFO_VERSION, PCMON_VERSION) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_INSTANCE, pcmon_machine.instance) ||
	       nla_put_u32(skb, PCMON_A_INFO_GENERATION, pcmon_topology.generation) ||
	       nla_put_u32(skb, PCMON_A_INFO_SUPPORT, pcmon_machine.support) ||
	       (model && nla_put_string(skb, PCMON_A_INFO_CPU_NAME, model->name)) ||
	       nla_put_string(skb, PCMON_A_INFO_CPU_ID, id) ||
	       nla_put_u32(skb, PCMON_A_INFO_SUBSCRIPTIONS, pcmon_subscription_count()) ||
	       nla_put_u32(skb, PCMON_A_INFO_MAX_SUBSCRIPTIONS, PCMON_MAX_SUBSCRIPTIONS) ||
	       nla_put_u32(skb, PCMON_A_INFO_MAX_REQUESTS, PCMON_MAX_REQUESTS) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_MIN_INTERVAL, PCMON_MIN_INTERVAL_NS) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_MAX_INTERVAL, PCMON_MAX_INTERVAL_NS) ||
	       nla_put_u32(skb, PCMON_A_INFO_BUDGET_PERCENT, READ_ONCE(pcmon_budget_percent)) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_MIN_RESOLUTION, PCMON_MIN_RESOLUTION_NS);
}

int pcmon_nl_get_info_doit(struct sk_buff *skb, struct genl_info *info)
{
	return pcmon_reply(info, fill_info, NULL);
}

static int put_bus(struct sk_buff *skb, u32 domain, u32 bus)
{
	return nla_put_u32(skb, PCMON_A_NODE_PCI_DOMAIN, domain) ||
	       nla_put_u32(skb, PCMON_A_NODE_PCI_BUS, bus);
}

static int put_link(struct sk_buff *skb, const struct pcmon_node *node)
{
	struct pcmon_link_mode ability = pcmon_link_ability(node->pci), trained;

	if (pcmon_is_lower_end(node->pci) && pcmon_link_trained(node->pci, &trained) &&
	    (nla_put_u32(skb, PCMON_A_NODE_LINK_SPEED, trained.speed) ||
	     nla_put_u32(skb, PCMON_A_NODE_LINK_WIDTH, trained.width) ||
	     nla_put_u32(skb, PCMON_A_NODE_LINK_PAYLOAD, pcmon_link_payload(node->pci))))
		return -EMSGSIZE;
	return ability.width && (nla_put_u32(skb, PCMON_A_NODE_LINK_MAX_SPEED, ability.speed) ||
				 nla_put_u32(skb, PCMON_A_NODE_LINK_MAX_WIDTH, ability.width));
}

static int put_function(struct sk_buff *skb, const struct pcmon_node *node)
{
	struct pci_dev *dev = node->pci;

	return put_bus(skb, node->domain, dev->bus->number) ||
	       nla_put_u32(skb, PCMON_A_NODE_PCI_DEVFN, dev->devfn) ||
	       nla_put_u32(skb, PCMON_A_NODE_PCI_VENDOR, dev->vendor) ||
	       nla_put_u32(skb, PCMON_A_NODE_PCI_DEVICE, dev->device) ||
	       nla_put_u32(skb, PCMON_A_NODE_PCI_CLASS, dev->class) ||
	       (!node->gone && put_link(skb, node));
}

static int put_box(struct sk_buff *skb, const struct pcmon_node *node)
{
	return nla_put_u32(skb, PCMON_A_NODE_INDEX, node->box->index) ||
	       nla_put_string(skb, PCMON_A_NODE_BOX_TYPE, node->box->type->name) ||
	       (node->stack && put_bus(skb, node->stack->domain, node->stack->bus));
}

static int fill_node(struct sk_buff *skb, void *object)
{
	const struct pcmon_node *node = object;

	return nla_put_u32(skb, PCMON_A_NODE_ID, node->id) ||
	       nla_put_u32(skb, PCMON_A_NODE_PARENT, pcmon_node_parent_id(node)) ||
	       nla_put_u32(skb, PCMON_A_NODE_GENERATION, pcmon_topology.generation) ||
	       nla_put_u32(skb, PCMON_A_NODE_SCOPE, node->scope) ||
	       nla_put_u32(skb, PCMON_A_NODE_FLAGS, node->flags) ||
	       nla_put_u32(skb, PCMON_A_NODE_SOCKET, node->socket->package) ||
	       nla_put_string(skb, PCMON_A_NODE_NAME, node->name) ||
	       (node->parts && nla_put_u32(skb, PCMON_A_NODE_PARTS, node->parts)) ||
	       (pcmon_node_is_box(node) && put_box(skb, node)) ||
	       (node->measurement &&
		nla_put_u32(skb, PCMON_A_NODE_MEASUREMENT, node->measurement)) ||
	       (node->pci && put_function(skb, node));
}

int pcmon_nl_get_nodes_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_node *node;
	unsigned int position = 0;
	int err;

	/* If this changes between two calls, netlink marks the dump as interrupted. */
	cb->seq = pcmon_topology.generation;
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		err = pcmon_dump_one(skb, cb, position++, fill_node, node);
		if (err)
			return err;
	}
	return 0;
}

static int fill_metric(struct sk_buff *skb, void *object)
{
	const struct cpudb_event *event = ((const struct pcmon_metric_def *)object)->events;
	const struct cpudb_metric *metric = event->metric;

	return nla_put_string(skb, PCMON_A_METRIC_NAME, metric->name) ||
	       nla_put_string(skb, PCMON_A_METRIC_GROUP, metric->group) ||
	       nla_put_string(skb, PCMON_A_METRIC_UNIT, metric->unit) ||
	       nla_put_string(skb, PCMON_A_METRIC_DESCRIPTION, metric->description) ||
	       nla_put_u32(skb, PCMON_A_METRIC_SCOPE, metric->scope) ||
	       nla_put_u32(skb, PCMON_A_METRIC_FLAGS, event->flags) ||
	       pcmon_put_u64(skb, PCMON_A_METRIC_SCALE_NUMERATOR, max_t(u64, event->scale, 1)) ||
	       pcmon_put_u64(skb, PCMON_A_METRIC_SCALE_DENOMINATOR, pcmon_metric_divisor(object));
}

int pcmon_nl_get_metrics_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_metric_def metric_def;
	unsigned int position;
	int err;

	for (position = 0; pcmon_catalogue_at(position, &metric_def); position++) {
		err = pcmon_dump_one(skb, cb, position, fill_metric, &metric_def);
		if (err)
			return err;
	}
	return 0;
}

int pcmon_fill_subscription(struct sk_buff *skb, void *object)
{
	const struct pcmon_subscription *sub = object;
	const struct pcmon_sub_config *config = sub->config;
	u64 delay = pcmon_start_time_delay(sub);

	return pcmon_put_u64(skb, PCMON_A_SUB_ID, sub->reader->subscription_id) ||
	       pcmon_put_u64(skb, PCMON_A_SUB_INTERVAL, config->interval) ||
	       pcmon_put_u64(skb, PCMON_A_SUB_INSTANCE, pcmon_machine.instance) ||
	       nla_put_u32(skb, PCMON_A_SUB_GENERATION, sub->delivery.generation) ||
	       pcmon_put_u64(skb, PCMON_A_SUB_START, config->start) ||
	       (delay && pcmon_put_u64(skb, PCMON_A_SUB_DELAY, delay)) ||
	       (config->batch && pcmon_put_u64(skb, PCMON_A_SUB_BATCH, config->batch)) ||
	       (config->resolution &&
		pcmon_put_u64(skb, PCMON_A_SUB_RESOLUTION, config->resolution));
}

static int put_request(struct sk_buff *skb, const struct pcmon_request *request)
{
	struct nlattr *nest = nla_nest_start(skb, PCMON_A_SUB_REQUEST);

	if (!nest ||
	    nla_put_string(skb, PCMON_A_REQUEST_METRIC, pcmon_request_metric(request)->name) ||
	    nla_put_u32(skb, PCMON_A_REQUEST_MODE, request->mode) ||
	    (request->peaks && nla_put_flag(skb, PCMON_A_REQUEST_PEAKS))) {
		nla_nest_cancel(skb, nest);
		return -EMSGSIZE;
	}
	nla_nest_end(skb, nest);
	return 0;
}

/* A dump has all that the reply to SUBSCRIBE has, and also the reader and its requests. */
static int fill_subscriber(struct sk_buff *skb, void *object)
{
	const struct pcmon_subscription *sub = object;
	const struct pcmon_sub_config *config = sub->config;
	unsigned int i;

	if (pcmon_fill_subscription(skb, object) ||
	    (config->split && nla_put_flag(skb, PCMON_A_SUB_SPLIT)) ||
	    (config->own_periods && nla_put_flag(skb, PCMON_A_SUB_OWN_PERIODS)) ||
	    nla_put_u32(skb, PCMON_A_SUB_PID, pid_vnr(sub->reader->pid)) ||
	    nla_put_string(skb, PCMON_A_SUB_COMMAND, sub->reader->command) ||
	    pcmon_put_u64(skb, PCMON_A_SUB_PERIOD, READ_ONCE(sub->delivery.period)) ||
	    pcmon_put_u64(skb, PCMON_A_SUB_SENT, READ_ONCE(sub->reader->sent)) ||
	    pcmon_put_u64(skb, PCMON_A_SUB_LOST, READ_ONCE(sub->reader->lost)))
		return -EMSGSIZE;
	for (i = 0; i < config->request_count; i++)
		if (put_request(skb, &config->requests[i]))
			return -EMSGSIZE;
	return 0;
}

int pcmon_nl_get_subscriptions_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_subscription *sub;
	int err;

	list_for_each_entry(sub, &pcmon_subscriptions, list) {
		err = pcmon_dump_one(skb, cb, sub->reader->subscription_id, fill_subscriber, sub);
		if (err)
			return err;
	}
	return 0;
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

int pcmon_nl_get_samplers_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_socket *socket;
	int err;

	pcmon_for_each_socket(socket) {
		err = pcmon_dump_one(skb, cb, socket->package, fill_sampler, socket);
		if (err)
			return err;
	}
	return 0;
}

struct box_use {
	struct pcmon_box_status status;
	unsigned int counters;
	unsigned int events;
	unsigned int groups;
};

/* Numbers the bank's counters after those so far. An idle fixed counter is not counted among them. */
static void add_bank(struct box_use *use, struct pcmon_box *bank)
{
	struct pcmon_box_status status = pcmon_box_status(bank);

	if (cpudb_is_fixed_counter(bank->type) && !bank->schedule && !status.foreign)
		return;
	use->status.held |= status.held << use->counters;
	use->status.foreign |= status.foreign << use->counters;
	use->status.reason = use->status.reason ?: status.reason;
	use->counters += bank->layout.counters;
	if (bank->schedule) {
		use->events += bank->schedule->mux.event_count;
		use->groups = max_t(unsigned int, use->groups, bank->schedule->mux.regular);
	}
}

static int fill_box(struct sk_buff *skb, void *object)
{
	const struct pcmon_node *node = object;
	struct pcmon_box *box = node->box;
	struct box_use use = {};

	add_bank(&use, box);
	if (box->second_bank)
		add_bank(&use, box->second_bank);
	return nla_put_u32(skb, PCMON_A_BOX_NODE, node->id) ||
	       nla_put_string(skb, PCMON_A_BOX_TYPE, box->type->name) ||
	       nla_put_u32(skb, PCMON_A_BOX_COUNTERS, use.counters) ||
	       nla_put_u32(skb, PCMON_A_BOX_HELD, use.status.held) ||
	       nla_put_u32(skb, PCMON_A_BOX_FOREIGN, use.status.foreign) ||
	       nla_put_u32(skb, PCMON_A_BOX_EVENTS, use.events) ||
	       nla_put_u32(skb, PCMON_A_BOX_GROUPS, use.groups) ||
	       (use.status.reason && nla_put_u32(skb, PCMON_A_BOX_REASON, use.status.reason));
}

int pcmon_nl_get_boxes_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_node *node;
	unsigned int position = 0;
	int err;

	cb->seq = pcmon_topology.generation;
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (!pcmon_node_is_box(node))
			continue;
		err = pcmon_dump_one(skb, cb, position++, fill_box, node);
		if (err)
			return err;
	}
	return 0;
}
