// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Works out how much payload the PCIe links below a port can carry, and what is wrong with them. A
 * link's speed and width are stored in the node at its lower end.
 */
#include <math.h>

#include "pcmon.h"
#include "util.h"

static const struct encoding {
	uint32_t from_speed; /* the lowest speed with this encoding, in MT/s */
	double efficiency; /* the share of the bits on the wire that can belong to packets */
	uint32_t overhead; /* bytes per packet: a header for 64-bit addresses, framing and LCRC */
} encodings[] = {
	/* Gen6 sends flits, whose framing and CRC are already part of the efficiency. */
	{ .from_speed = 64000, .efficiency = 236.0 / 256, .overhead = 16 },
	{ .from_speed = 8000, .efficiency = 128.0 / 130, .overhead = 24 },
	{ .from_speed = 0, .efficiency = 8.0 / 10, .overhead = 24 },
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

/* The highest speed or width that both ends support. An unknown upper end (0) sets no limit. */
static uint32_t common_maximum(uint32_t lower, uint32_t upper)
{
	return upper && upper < lower ? upper : lower;
}

static uint32_t best_speed(const struct pcmon_node *node)
{
	return common_maximum(node->link_max_speed, node->parent->link_max_speed);
}

static uint32_t best_width(const struct pcmon_node *node)
{
	return common_maximum(node->link_max_width, node->parent->link_max_width);
}

static bool is_slow(const struct pcmon_node *node)
{
	return node->link_width && node->link_speed && node->link_speed < best_speed(node);
}

/*
 * Gives the capacity of the link above a node, or NaN if that is unknown. The three functions of
 * this type take the link as it has trained, at its best, and as 0 while it is slow.
 */
typedef double hop_capacity(const struct pcmon_node *node);

static double trained_capacity(const struct pcmon_node *node)
{
	if (node->link_width && (!node->link_speed || !node->link_payload))
		return NAN;
	return pcmon_link_capacity(node->link_speed, node->link_width, node->link_payload);
}

static double best_capacity(const struct pcmon_node *node)
{
	double best = pcmon_link_capacity(best_speed(node), best_width(node), node->link_payload);

	return best > 0 ? best : trained_capacity(node);
}

static double full_speed_capacity(const struct pcmon_node *node)
{
	return is_slow(node) ? 0 : trained_capacity(node);
}

/*
 * The capacity of everything below @parent: the lesser of its own link and the sum of its
 * children's capacities. It is infinite if no link limits it. The recursion is as deep as the PCI
 * tree.
 */
static double capacity_below(const struct pcmon_node *parent, /* NOLINT(misc-no-recursion) */
			     hop_capacity *capacity_of)
{
	double link = INFINITY, beyond = 0;

	if (!parent->first_child)
		return parent->flags & PCMON_NODE_BRIDGE ? 0 : INFINITY;
	for (const struct pcmon_node *child = parent->first_child; child;
	     child = child->next_sibling) {
		/*
		 * The children share one link. A suspended function does not report its maximum
		 * speed and width, so prefer a sibling that does.
		 */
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
	return port_capacity(port, best_capacity);
}

double pcmon_port_full_speed_capacity(const struct pcmon_node *port)
{
	return port_capacity(port, full_speed_capacity);
}

/*
 * Whether the uplink @hop carries less than the link of @node. A slow uplink is judged at its best
 * speed, because it may only be saving power.
 */
static bool is_narrower(const struct pcmon_node *hop, const struct pcmon_node *node)
{
	uint32_t speed = is_slow(hop) ? best_speed(hop) : hop->link_speed;
	double capacity = pcmon_link_capacity(speed, hop->link_width, hop->link_payload);

	return capacity > 0 && capacity < trained_capacity(node);
}

static uint32_t link_flags(const struct pcmon_node *node, const struct pcmon_node *port)
{
	uint32_t flags = 0;

	/* The link of a device that is being pulled out is down, which is no fault of the link. */
	if (!node->link_width)
		return 0;
	if (node->link_width < best_width(node))
		flags |= PCMON_LINK_DEGRADED;
	if (is_slow(node))
		flags |= PCMON_LINK_SLOW;
	if (best_speed(node) < node->link_max_speed || best_width(node) < node->link_max_width)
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

static void set_maximum(struct pcmon_node *node, uint32_t speed, uint32_t width)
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
	if (!PCMON_HAS(change, PCMON_A_LINK_PAYLOAD))
		node->present &= ~BIT(PCMON_A_NODE_LINK_PAYLOAD);
}

void pcmon_topology_apply_link(struct pcmon_topology *topology,
			       const struct pcmon_link_change *change)
{
	struct pcmon_node *upper = (struct pcmon_node *)pcmon_topology_find(topology, change->node);

	if (!upper)
		return;
	set_maximum(upper, change->upper_max_speed, change->upper_max_width);
	for (struct pcmon_node *lower = (struct pcmon_node *)upper->first_child; lower;
	     lower = (struct pcmon_node *)lower->next_sibling) {
		set_trained(lower, change);
		set_maximum(lower, change->lower_max_speed, change->lower_max_width);
	}
}
