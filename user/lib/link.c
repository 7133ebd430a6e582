// SPDX-License-Identifier: LGPL-2.1-or-later
/* How much payload PCIe links can carry. */
#include <math.h>

#include "internal.h"

static const struct encoding {
	uint32_t from_speed; /* MT/s */
	double efficiency; /* the share of the bits on the wire that can belong to packets */
	uint32_t overhead; /* bytes a packet: a header for 64-bit addresses, framing and LCRC */
} encodings[] = {
	{ 64000, 236.0 / 256, 16 }, /* flits bring their own framing and CRC */
	{ 8000, 128.0 / 130, 24 },
	{ 0, 8.0 / 10, 24 },
};

double pcmon_link_capacity(uint32_t speed, uint32_t width, uint32_t payload)
{
	const struct encoding *encoding = encodings;

	while (speed < encoding->from_speed)
		encoding++;
	return speed * 1e6 / 8 * width * encoding->efficiency * payload /
	       ((double)payload + encoding->overhead);
}

static bool has_link(const struct pcmon_node *node)
{
	return PCMON_HAS(node, PCMON_A_NODE_LINK_WIDTH);
}

/* The most that both ends can do. An end that does not say sets no limit. */
static uint32_t common_ability(uint32_t lower, uint32_t upper)
{
	return upper && upper < lower ? upper : lower;
}

static uint32_t able_speed(const struct pcmon_node *node)
{
	return common_ability(node->link_max_speed, node->parent->link_max_speed);
}

static uint32_t able_width(const struct pcmon_node *node)
{
	return common_ability(node->link_max_width, node->parent->link_max_width);
}

static bool is_slow(const struct pcmon_node *node)
{
	return node->link_width && node->link_speed && node->link_speed < able_speed(node);
}

/* What the link above a node carries, under some assumption. NaN if that is unknown. */
typedef double hop_capacity(const struct pcmon_node *node);

static double trained_capacity(const struct pcmon_node *node)
{
	if (node->link_width && (!node->link_speed || !node->link_payload))
		return NAN;
	return pcmon_link_capacity(node->link_speed, node->link_width, node->link_payload);
}

static double able_capacity(const struct pcmon_node *node)
{
	double able = pcmon_link_capacity(able_speed(node), able_width(node), node->link_payload);

	return able > 0 ? able : trained_capacity(node);
}

static double full_speed_capacity(const struct pcmon_node *node)
{
	return is_slow(node) ? 0 : trained_capacity(node);
}

/* Infinite where no link limits it. The depth is that of the PCI tree. */
static double capacity_below(const struct pcmon_node *parent, /* NOLINT(misc-no-recursion) */
			     hop_capacity *capacity_of)
{
	double link = INFINITY, beyond = 0;

	if (!parent->first_child)
		return parent->flags & PCMON_NODE_BRIDGE ? 0 : INFINITY;
	for (const struct pcmon_node *child = parent->first_child; child;
	     child = child->next_sibling) {
		/* A suspended function does not tell its ability, but its neighbour may. */
		if (has_link(child) && (isinf(link) || child->link_max_width))
			link = capacity_of(child);
		beyond += capacity_below(child, capacity_of);
	}
	return isnan(beyond) || beyond < link ? beyond : link;
}

static double port_capacity(const struct pcmon_node *port, hop_capacity *capacity_of)
{
	double capacity = capacity_below(port, capacity_of);

	return isfinite(capacity) ? capacity : 0;
}

double pcmon_port_capacity(const struct pcmon_node *port)
{
	return port_capacity(port, trained_capacity);
}

double pcmon_port_max_capacity(const struct pcmon_node *port)
{
	return port_capacity(port, able_capacity);
}

double pcmon_port_full_speed_capacity(const struct pcmon_node *port)
{
	return port_capacity(port, full_speed_capacity);
}

/* An uplink is judged at its full speed, since it may be saving power. */
static bool is_narrower(const struct pcmon_node *hop, const struct pcmon_node *node)
{
	uint32_t speed = is_slow(hop) ? able_speed(hop) : hop->link_speed;
	double capacity = pcmon_link_capacity(speed, hop->link_width, hop->link_payload);

	return capacity > 0 && capacity < trained_capacity(node);
}

static uint32_t link_flags(const struct pcmon_node *node, const struct pcmon_node *port)
{
	uint32_t flags = 0;

	if (node->link_width < able_width(node))
		flags |= PCMON_LINK_DEGRADED;
	if (is_slow(node))
		flags |= PCMON_LINK_SLOW;
	if (able_speed(node) < node->link_max_speed || able_width(node) < node->link_max_width)
		flags |= PCMON_LINK_NARROW_UPSTREAM;
	for (const struct pcmon_node *hop = node->parent; hop != port; hop = hop->parent)
		if (has_link(hop) && is_narrower(hop, node))
			flags |= PCMON_LINK_NARROW_UPSTREAM;
	return flags;
}

uint32_t pcmon_port_link_flags(const struct pcmon_node *port)
{
	uint32_t flags = 0;

	for (const struct pcmon_node *node = port; (node = pcmon_node_next(node, port));)
		if (has_link(node))
			flags |= link_flags(node, port);
	return flags;
}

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

static void set_ability(struct pcmon_node *node, uint32_t speed, uint32_t width)
{
	if (!width)
		return;
	node->link_max_speed = speed;
	node->link_max_width = width;
	node->present |= BIT(PCMON_A_NODE_LINK_MAX_SPEED) | BIT(PCMON_A_NODE_LINK_MAX_WIDTH);
}

static void set_trained(struct pcmon_node *node, const struct pcmon_link_change *change)
{
	const uint64_t attributes = BIT(PCMON_A_NODE_LINK_SPEED) | BIT(PCMON_A_NODE_LINK_WIDTH) |
				    BIT(PCMON_A_NODE_LINK_PAYLOAD);

	node->link_speed = change->speed;
	node->link_width = change->width;
	node->link_payload = change->payload;
	if (PCMON_HAS(change, PCMON_A_LINK_WIDTH))
		node->present |= attributes;
	else
		node->present &= ~attributes;
}

void pcmon_topology_apply_link(struct pcmon_topology *topology,
			       const struct pcmon_link_change *change)
{
	struct pcmon_node *upper = (struct pcmon_node *)pcmon_topology_find(topology, change->node);

	if (!upper)
		return;
	set_ability(upper, change->upper_max_speed, change->upper_max_width);
	for (struct pcmon_node *lower = (struct pcmon_node *)upper->first_child; lower;
	     lower = (struct pcmon_node *)lower->next_sibling) {
		set_trained(lower, change);
		set_ability(lower, change->lower_max_speed, change->lower_max_width);
	}
}
