// SPDX-License-Identifier: GPL-2.0-only
/* Compares each link below a degraded port with what its ends support; see weak_links.h. */
#include "util/parse.h"
#include "weak_links.h"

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

uint32_t link_shortfall(const struct pcmon_node *node)
{
	uint32_t flags = 0;

	if (node->link_width && node->link_width < best_width(node))
		flags |= PCMON_LINK_DEGRADED;
	if (node->link_width && node->link_speed && node->link_speed < best_speed(node))
		flags |= PCMON_LINK_SLOW;
	return flags;
}

/* The functions of one card share a link, so only the first that falls short stands for it. */
static bool stands_for_weak_link(const struct pcmon_node *node, uint32_t fault)
{
	const struct pcmon_node *first = node->parent->first_child;

	while (first && !(link_shortfall(first) & fault))
		first = first->next_sibling;
	return first == node;
}

const struct pcmon_node *weak_link_next(const struct frame *frame, const struct row *row,
					const struct pcmon_node *previous)
{
	const struct pcmon_node *port, *node;
	uint32_t fault;

	if (!frame->topology || !(row->flags & ROW_LINK_DEGRADED))
		return NULL;
	port = pcmon_topology_find(frame->topology, row->node);
	if (!port || port->scope != PCMON_SCOPE_PORT)
		return NULL;
	fault = pcmon_port_link_flags(port) & PCMON_LINK_DEGRADED ?: PCMON_LINK_SLOW;
	for (node = previous ?: port; (node = pcmon_node_next(node, port));)
		if (stands_for_weak_link(node, fault))
			break;
	return node;
}

static bool is_at(const struct pcmon_node *node, const struct device *device)
{
	struct pci_address address;

	return parse_pci_address(device->address, &address) && address.domain == node->pci_domain &&
	       address.bus == node->pci_bus && address.devfn == node->pci_devfn;
}

const struct pcmon_node *weak_link_of(const struct frame *frame, const struct row *row,
				      const struct device *device)
{
	const struct pcmon_node *weak = NULL;

	while ((weak = weak_link_next(frame, row, weak)) && !is_at(weak, device))
		;
	return weak;
}

void text_weak_link(struct text *text, const struct pcmon_node *node)
{
	text_link(text, node->link_speed, node->link_width);
	text_add(text, " instead of ");
	text_link(text, best_speed(node), best_width(node));
}

void text_weak_device(struct text *text, const struct row *row, const struct pcmon_node *node)
{
	text_printf(text, "%s%04x:%02x:%02x.%x", node_is_endpoint(node) ? "" : "bridge ",
		    node->pci_domain, node->pci_bus, node->pci_devfn >> 3, node->pci_devfn & 7);
	for (size_t i = 0; i < row->device_count; i++)
		if (*row->devices[i].kernel_names && is_at(node, &row->devices[i]))
			text_printf(text, " (%s)", row->devices[i].kernel_names);
}
