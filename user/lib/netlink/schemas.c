// SPDX-License-Identifier: LGPL-2.1-or-later
/* For each public struct that mirrors a message: which attribute goes into which member. */
#include <string.h>

#include "netlink/schemas.h"
#include "pcmon.h"

static const struct wire_field info_fields[] = {
	[PCMON_A_INFO_REVISION] = FIELD(pcmon_info, revision),
	[PCMON_A_INFO_VERSION] = FIELD(pcmon_info, version),
	[PCMON_A_INFO_INSTANCE] = FIELD(pcmon_info, instance),
	[PCMON_A_INFO_GENERATION] = FIELD(pcmon_info, generation),
	[PCMON_A_INFO_SUPPORT] = FIELD(pcmon_info, support),
	[PCMON_A_INFO_CPU_NAME] = FIELD(pcmon_info, cpu_name),
	[PCMON_A_INFO_CPU_ID] = FIELD(pcmon_info, cpu_id),
	[PCMON_A_INFO_SUBSCRIPTIONS] = FIELD(pcmon_info, subscriptions),
	[PCMON_A_INFO_MAX_SUBSCRIPTIONS] = FIELD(pcmon_info, max_subscriptions),
	[PCMON_A_INFO_MAX_REQUESTS] = FIELD(pcmon_info, max_requests),
	[PCMON_A_INFO_MIN_INTERVAL] = FIELD(pcmon_info, min_interval_ns),
	[PCMON_A_INFO_MAX_INTERVAL] = FIELD(pcmon_info, max_interval_ns),
	[PCMON_A_INFO_BUDGET_PERCENT] = FIELD(pcmon_info, budget_percent),
	[PCMON_A_INFO_MIN_RESOLUTION] = FIELD(pcmon_info, min_resolution_ns),
};

const struct schema info_schema = {
	SCHEMA(pcmon_info, info_fields),
	.required = BIT(PCMON_A_INFO_SUPPORT),
};

static const struct wire_field node_fields[] = {
	[PCMON_A_NODE_ID] = FIELD(pcmon_node, id),
	[PCMON_A_NODE_PARENT] = FIELD(pcmon_node, parent_id),
	[PCMON_A_NODE_GENERATION] = FIELD(pcmon_node, generation),
	[PCMON_A_NODE_SCOPE] = FIELD(pcmon_node, scope),
	[PCMON_A_NODE_FLAGS] = FIELD(pcmon_node, flags),
	[PCMON_A_NODE_SOCKET] = FIELD(pcmon_node, socket),
	[PCMON_A_NODE_NAME] = FIELD(pcmon_node, name),
	[PCMON_A_NODE_INDEX] = FIELD(pcmon_node, index),
	[PCMON_A_NODE_PARTS] = FIELD(pcmon_node, parts),
	[PCMON_A_NODE_PCI_DOMAIN] = FIELD(pcmon_node, pci_domain),
	[PCMON_A_NODE_PCI_BUS] = FIELD(pcmon_node, pci_bus),
	[PCMON_A_NODE_PCI_DEVFN] = FIELD(pcmon_node, pci_devfn),
	[PCMON_A_NODE_PCI_VENDOR] = FIELD(pcmon_node, pci_vendor),
	[PCMON_A_NODE_PCI_DEVICE] = FIELD(pcmon_node, pci_device),
	[PCMON_A_NODE_PCI_CLASS] = FIELD(pcmon_node, pci_class),
	[PCMON_A_NODE_LINK_SPEED] = FIELD(pcmon_node, link_speed),
	[PCMON_A_NODE_LINK_WIDTH] = FIELD(pcmon_node, link_width),
	[PCMON_A_NODE_LINK_MAX_SPEED] = FIELD(pcmon_node, link_max_speed),
	[PCMON_A_NODE_LINK_MAX_WIDTH] = FIELD(pcmon_node, link_max_width),
	[PCMON_A_NODE_LINK_PAYLOAD] = FIELD(pcmon_node, link_payload),
	[PCMON_A_NODE_BOX_TYPE] = FIELD(pcmon_node, box_type),
	[PCMON_A_NODE_MEASUREMENT] = FIELD(pcmon_node, measurement),
};

const struct schema node_schema = {
	SCHEMA(pcmon_node, node_fields),
	.required = BIT(PCMON_A_NODE_ID) | BIT(PCMON_A_NODE_SCOPE),
};

static const struct wire_field metric_fields[] = {
	[PCMON_A_METRIC_NAME] = FIELD(pcmon_metric, name),
	[PCMON_A_METRIC_GROUP] = FIELD(pcmon_metric, group),
	[PCMON_A_METRIC_UNIT] = FIELD(pcmon_metric, unit),
	[PCMON_A_METRIC_DESCRIPTION] = FIELD(pcmon_metric, description),
	[PCMON_A_METRIC_SCOPE] = FIELD(pcmon_metric, scope),
	[PCMON_A_METRIC_FLAGS] = FIELD(pcmon_metric, flags),
	[PCMON_A_METRIC_SCALE_NUMERATOR] = FIELD(pcmon_metric, scale_numerator),
	[PCMON_A_METRIC_SCALE_DENOMINATOR] = FIELD(pcmon_metric, scale_denominator),
};

static int check_scale(void *record, struct span attributes __attribute__((unused)),
		       char *room __attribute__((unused)))
{
	const struct pcmon_metric *metric = record;

	return metric->scale_numerator && metric->scale_denominator ? 0 : pcmon_fail_malformed();
}

const struct schema metric_schema = {
	SCHEMA(pcmon_metric, metric_fields),
	.required = BIT(PCMON_A_METRIC_NAME),
	.finish = check_scale,
};

static const struct wire_field subscriber_fields[] = {
	[PCMON_A_SUB_ID] = FIELD(pcmon_subscriber, id),
	[PCMON_A_SUB_INTERVAL] = FIELD(pcmon_subscriber, interval_ns),
	[PCMON_A_SUB_PID] = FIELD(pcmon_subscriber, pid),
	[PCMON_A_SUB_COMMAND] = FIELD(pcmon_subscriber, command),
	[PCMON_A_SUB_PERIOD] = FIELD(pcmon_subscriber, period_ns),
	[PCMON_A_SUB_SENT] = FIELD(pcmon_subscriber, sent),
	[PCMON_A_SUB_LOST] = FIELD(pcmon_subscriber, lost),
	[PCMON_A_SUB_BATCH] = FIELD(pcmon_subscriber, batch_ns),
	[PCMON_A_SUB_RESOLUTION] = FIELD(pcmon_subscriber, resolution_ns),
	[PCMON_A_SUB_DELAY] = FIELD(pcmon_subscriber, delay_ns),
};

struct request {
	const char *metric;
};

static const struct wire_field request_fields[] = {
	[PCMON_A_REQUEST_METRIC] = FIELD(request, metric),
};

static const struct schema request_schema = { SCHEMA(request, request_fields) };

/* Builds subscriber->metrics from the names in the nested requests. */
static int join_requests(void *record, struct span attributes, char *room)
{
	struct pcmon_subscriber *subscriber = record;
	struct span nest;
	char *end = room;
	int type;

	subscriber->metrics = room;
	while ((type = wire_next_attribute(&attributes, &nest)) > 0) {
		struct request request = { .metric = "" };

		if (type != PCMON_A_SUB_REQUEST)
			continue;
		if (wire_parse(&request_schema, nest, &request, NULL))
			return -EBADMSG;
		if (end != room)
			*end++ = ',';
		end = stpcpy(end, request.metric);
	}
	return type;
}

const struct schema subscriber_schema = {
	SCHEMA(pcmon_subscriber, subscriber_fields),
	.required = BIT(PCMON_A_SUB_ID),
	.finish = join_requests,
};

static const struct wire_field sampler_fields[] = {
	[PCMON_A_SAMPLER_SOCKET] = FIELD(pcmon_sampler, socket),
	[PCMON_A_SAMPLER_CPU] = FIELD(pcmon_sampler, cpu),
	[PCMON_A_SAMPLER_ACTIVE] = FIELD(pcmon_sampler, active_ns),
	[PCMON_A_SAMPLER_BUSY] = FIELD(pcmon_sampler, busy_ns),
	[PCMON_A_SAMPLER_CALLS] = FIELD(pcmon_sampler, calls),
	[PCMON_A_SAMPLER_ACCESSES] = FIELD(pcmon_sampler, accesses),
	[PCMON_A_SAMPLER_LONGEST_CALL] = FIELD(pcmon_sampler, longest_call_ns),
	[PCMON_A_SAMPLER_MOST_ACCESSES] = FIELD(pcmon_sampler, most_accesses),
	[PCMON_A_SAMPLER_SLICE] = FIELD(pcmon_sampler, slice_ns),
	[PCMON_A_SAMPLER_RUNNING] = { .type = FIELD_FLAG },
};

const struct schema sampler_schema = {
	SCHEMA(pcmon_sampler, sampler_fields),
	.required = BIT(PCMON_A_SAMPLER_SOCKET),
};

static const struct wire_field box_fields[] = {
	[PCMON_A_BOX_NODE] = FIELD(pcmon_box, node),
	[PCMON_A_BOX_TYPE] = FIELD(pcmon_box, type),
	[PCMON_A_BOX_COUNTERS] = FIELD(pcmon_box, counters),
	[PCMON_A_BOX_HELD] = FIELD(pcmon_box, held),
	[PCMON_A_BOX_FOREIGN] = FIELD(pcmon_box, foreign),
	[PCMON_A_BOX_EVENTS] = FIELD(pcmon_box, events),
	[PCMON_A_BOX_GROUPS] = FIELD(pcmon_box, groups),
	[PCMON_A_BOX_REASON] = FIELD(pcmon_box, reason),
};

const struct schema box_schema = {
	SCHEMA(pcmon_box, box_fields),
	.required = BIT(PCMON_A_BOX_NODE),
};

static const struct wire_field link_change_fields[] = {
	[PCMON_A_LINK_SUBSCRIPTION] = FIELD(pcmon_link_change, subscription),
	[PCMON_A_LINK_GENERATION] = FIELD(pcmon_link_change, generation),
	[PCMON_A_LINK_NODE] = FIELD(pcmon_link_change, node),
	[PCMON_A_LINK_SINCE] = FIELD(pcmon_link_change, since_ns),
	[PCMON_A_LINK_TIME] = FIELD(pcmon_link_change, time_ns),
	[PCMON_A_LINK_SPEED] = FIELD(pcmon_link_change, speed),
	[PCMON_A_LINK_WIDTH] = FIELD(pcmon_link_change, width),
	[PCMON_A_LINK_PAYLOAD] = FIELD(pcmon_link_change, payload),
	[PCMON_A_LINK_UPPER_MAX_SPEED] = FIELD(pcmon_link_change, upper_max_speed),
	[PCMON_A_LINK_UPPER_MAX_WIDTH] = FIELD(pcmon_link_change, upper_max_width),
	[PCMON_A_LINK_LOWER_MAX_SPEED] = FIELD(pcmon_link_change, lower_max_speed),
	[PCMON_A_LINK_LOWER_MAX_WIDTH] = FIELD(pcmon_link_change, lower_max_width),
};

const struct schema link_change_schema = {
	SCHEMA(pcmon_link_change, link_change_fields),
	.required = BIT(PCMON_A_LINK_SUBSCRIPTION) | BIT(PCMON_A_LINK_NODE) |
		    BIT(PCMON_A_LINK_SINCE) | BIT(PCMON_A_LINK_TIME),
};
