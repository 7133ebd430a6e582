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

/* NaN if the link is up but something about it is unknown. */
static double trained_capacity(const struct pcmon_node *node)
{
	if (node->link_width && (!node->link_speed || !node->link_payload))
		return NAN;
	return pcmon_link_capacity(node->link_speed, node->link_width, node->link_payload);
}

/* Infinite where no link limits it. The depth is that of the PCI tree. */
static double capacity_below(const struct pcmon_node *parent) /* NOLINT(misc-no-recursion) */
{
	double link = INFINITY, beyond = 0;

	if (!parent->first_child)
		return parent->flags & PCMON_NODE_BRIDGE ? 0 : INFINITY;
	for (const struct pcmon_node *child = parent->first_child; child;
	     child = child->next_sibling) {
		if (has_link(child) && isinf(link))
			link = trained_capacity(child);
		beyond += capacity_below(child);
	}
	return isnan(beyond) || beyond < link ? beyond : link;
}

double pcmon_port_capacity(const struct pcmon_node *port)
{
	double capacity = capacity_below(port);

	return isfinite(capacity) ? capacity : 0;
}

/* The most that both ends can do. An upper end that does not say sets no limit. */
static uint32_t common_ability(uint32_t lower, uint32_t upper)
{
	return upper && upper < lower ? upper : lower;
}

static uint32_t link_flags(const struct pcmon_node *node, const struct pcmon_node *port)
{
	uint32_t speed = common_ability(node->link_max_speed, node->parent->link_max_speed);
	uint32_t width = common_ability(node->link_max_width, node->parent->link_max_width);
	uint32_t flags = 0;

	if ((node->link_speed && node->link_speed < speed) || node->link_width < width)
		flags |= PCMON_LINK_DEGRADED;
	if (speed < node->link_max_speed || width < node->link_max_width)
		flags |= PCMON_LINK_NARROW_UPSTREAM;
	for (const struct pcmon_node *hop = node->parent; hop != port; hop = hop->parent)
		if (has_link(hop) && trained_capacity(hop) < trained_capacity(node))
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
