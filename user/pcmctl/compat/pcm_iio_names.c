// SPDX-License-Identifier: GPL-2.0-only
/* What pcm-iio calls columns, stacks, parts and devices. */
#include "pcm_iio_names.h"

/* clang-format off */
#define BYTE_COLUMNS(unit)                      \
	{ "IB write" unit, "inbound_write" },   \
	{ "IB read" unit, "inbound_read" },     \
	{ "OB read" unit, "outbound_read" },    \
	{ "OB write" unit, "outbound_write" }

static const struct iio_layout layouts[] = {
	/* Skylake */
	{ "walk_cache_miss_l1", 4, true, "CBDMA/DMI", {
		BYTE_COLUMNS(" (bytes)"),
		{ "IOTLB Hit", "iotlb_hit" },
		{ "IOTLB Miss", "iotlb_miss" },
		{ "VT-d CTXT Miss", "context_cache_miss" },
		{ "VT-d L1 Miss", "walk_cache_miss_l1" },
		{ "VT-d L2 Miss", "walk_cache_miss_l2" },
		{ "VT-d L3 Miss", "walk_cache_miss_l3" },
		{ "VT-d Mem Read", "iommu_memory_access" },
	} },
	/* Ice Lake and Snow Ridge */
	{ "walk_cache_hit_4k", 8, true, "CBDMA/DMI", {
		BYTE_COLUMNS(""),
		{ "IOTLB Lookup", "iotlb_lookup" },
		{ "IOTLB Miss", "iotlb_miss" },
		{ "Ctxt Cache Hit", "context_cache_hit" },
		{ "512G Cache Hit", "walk_cache_hit_512g" },
		{ "1G Cache Hit", "walk_cache_hit_1g" },
		{ "2M Cache Hit", "walk_cache_hit_2m" },
		{ "4K Cache Hit", "walk_cache_hit_4k" },
		{ "IOMMU Mem Access", "iommu_memory_access" },
	} },
	/* Sapphire Rapids and later */
	{ "walk_cache_hit_256t", 8, false, "DMI", {
		BYTE_COLUMNS(""),
		{ "IOTLB Lookup", "iotlb_lookup" },
		{ "IOTLB Miss", "iotlb_miss" },
		{ "Ctxt Cache Hit", "context_cache_hit" },
		{ "256T Cache Hit", "walk_cache_hit_256t" },
		{ "512G Cache Hit", "walk_cache_hit_512g" },
		{ "1G Cache Hit", "walk_cache_hit_1g" },
		{ "2M Cache Hit", "walk_cache_hit_2m" },
		{ "IOMMU Mem Access", "iommu_memory_access" },
	} },
};
/* clang-format on */

const struct iio_layout *iio_find_layout(struct pcmon_metric *const *catalogue)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (pcmon_metric_find(catalogue, layouts[i].has))
			return &layouts[i];
	return NULL;
}

const struct pcmon_node *iio_next_stack(const struct pcmon_node *socket,
					const struct pcmon_node *stack)
{
	const struct pcmon_node *next = NULL;

	for (const struct pcmon_node *node = socket->first_child; node; node = node->next_sibling)
		if (node->scope == PCMON_SCOPE_STACK && (!stack || node->index > stack->index) &&
		    (!next || node->index < next->index))
			next = node;
	return next;
}

const struct pcmon_node *iio_root_port(const struct pcmon_node *stack, unsigned int part)
{
	for (const struct pcmon_node *port = stack->first_child; port; port = port->next_sibling)
		if (port->scope == PCMON_SCOPE_PORT && PCMON_HAS(port, PCMON_A_NODE_PCI_DEVFN) &&
		    (port->parts & -port->parts) == 1U << part)
			return port;
	return NULL;
}

void iio_add_stack_name(struct text *text, const struct iio_layout *layout,
			const struct pcmon_node *stack)
{
	text_printf(text, "IIO Stack %u - %s", stack->index,
		    strcmp(stack->name, "DMI") == 0 ? layout->dmi : stack->name);
}

void iio_add_part_name(struct text *text, const struct iio_layout *layout, unsigned int part)
{
	static const char *const lanes[] = { "1st x16/x8/x4", "2nd x4", "2nd x8/3rd x4", "4th x4" };

	text_printf(text, "Part%u", part);
	if (layout->describes_parts)
		text_printf(text, " (%s)", lanes[part % ARRAY_SIZE(lanes)]);
}

/* A root port has only the link that it is able to run. */
static void add_device(struct text *text, const struct pcmon_node *node)
{
	bool trained = PCMON_HAS(node, PCMON_A_NODE_LINK_WIDTH);
	struct text link = { 0 };
	struct device device;

	if (trained)
		text_link(&link, node->link_speed, node->link_width);
	else if (node->link_max_width)
		text_link(&link, node->link_max_speed, node->link_max_width);
	device_describe(&device, node, SYSFS_PCI_DEVICES);
	for (const struct pcmon_node *above = node; above->scope != PCMON_SCOPE_STACK;
	     above = above->parent)
		text_add(text, "  ");
	text_printf(text, "|%04X:%02X:%02X.%u|%-9s|%04X:%04X %s\n", node->pci_domain, node->pci_bus,
		    node->pci_devfn >> 3, node->pci_devfn & 7, text_string(&link), node->pci_vendor,
		    node->pci_device, node->scope == PCMON_SCOPE_PORT ? "Root port" : device.name);
	device_release(&device);
	text_free(&link);
}

void iio_add_devices(struct text *text, const struct pcmon_node *stack)
{
	for (const struct pcmon_node *node = stack; node; node = pcmon_node_next(node, stack))
		if (PCMON_HAS(node, PCMON_A_NODE_PCI_DEVFN))
			add_device(text, node);
}
