// SPDX-License-Identifier: GPL-2.0-only
/* The replies that describe the machine: the module, the nodes and the metrics. */

#include <asm/processor.h>

#include "sampler/sampler.h"
#include "hw/catalogue.h"
#include "hw/box.h"
#include "family.h"
#include "topology/pcie_link.h"
#include "subscription/subscription.h"
#include "topology/topology.h"

static int fill_info(struct sk_buff *skb, void *unused)
{
	const struct cpudb_model *generation = pcmon_machine.cpu_model;
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;
	char id[48];

	snprintf(id, sizeof(id), "%.12s-%u-%X-%X", cpu->x86_vendor_id, cpu->x86, cpu->x86_model,
		 cpu->x86_stepping);
	return nla_put_u32(skb, PCMON_A_INFO_REVISION, PCMON_REVISION) ||
	       nla_put_string(skb, PCMON_A_INFO_VERSION, PCMON_VERSION) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_INSTANCE, pcmon_machine.instance) ||
	       nla_put_u32(skb, PCMON_A_INFO_GENERATION, pcmon_topology.generation) ||
	       nla_put_u32(skb, PCMON_A_INFO_SUPPORT, pcmon_machine.support) ||
	       (generation && nla_put_string(skb, PCMON_A_INFO_CPU_NAME, generation->name)) ||
	       nla_put_string(skb, PCMON_A_INFO_CPU_ID, id) ||
	       nla_put_u32(skb, PCMON_A_INFO_SUBSCRIPTIONS, pcmon_subscription_count()) ||
	       nla_put_u32(skb, PCMON_A_INFO_MAX_SUBSCRIPTIONS, PCMON_MAX_SUBSCRIPTIONS) ||
	       nla_put_u32(skb, PCMON_A_INFO_MAX_REQUESTS, PCMON_MAX_REQUESTS) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_MIN_INTERVAL, PCMON_MIN_INTERVAL_NS) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_MAX_INTERVAL, PCMON_MAX_INTERVAL_NS) ||
	       nla_put_u32(skb, PCMON_A_INFO_BUDGET_PERCENT, READ_ONCE(pcmon_budget_percent)) ||
	       pcmon_put_u64(skb, PCMON_A_INFO_MIN_RESOLUTION, PCMON_MIN_RESOLUTION_NS);
}

int pcmon_get_info(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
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

static int put_box(struct sk_buff *skb, const struct pcmon_box *box)
{
	return nla_put_u32(skb, PCMON_A_NODE_INDEX, box->index) ||
	       nla_put_string(skb, PCMON_A_NODE_BOX_TYPE, box->type->name) ||
	       (box->location.port_map && put_bus(skb, box->location.domain, box->location.bus));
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
	       (pcmon_node_is_box(node) && put_box(skb, node->box)) ||
	       (node->pci && put_function(skb, node));
}

int pcmon_dump_nodes(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_node *node;
	unsigned int position = 0;
	int err = 0;

	cb->seq = pcmon_topology.generation;
	list_for_each_entry(node, &pcmon_topology.nodes, list)
		err = err ?: pcmon_dump_one(skb, cb, position++, fill_node, node);
	return err;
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
	       pcmon_put_u64(skb, PCMON_A_METRIC_SCALE_NUMERATOR, event->scale ?: 1) ||
	       pcmon_put_u64(skb, PCMON_A_METRIC_SCALE_DENOMINATOR, pcmon_event_divisor(event));
}

int pcmon_dump_metrics(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pcmon_metric_def metric_def;
	unsigned int position;
	int err = 0;

	for (position = 0; !err && pcmon_catalogue_at(position, &metric_def); position++)
		err = pcmon_dump_one(skb, cb, position, fill_metric, &metric_def);
	return err;
}
