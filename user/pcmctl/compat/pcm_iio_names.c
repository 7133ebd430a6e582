// SPDX-License-Identifier: GPL-2.0-only
/* What pcm-iio calls its usual columns and the parts of a stack. */
#include "pcm_iio_names.h"

/* clang-format off */
#define BYTE_COLUMNS(unit)                      \
	{ "IB write" unit, "inbound_write" },   \
	{ "IB read" unit, "inbound_read" },     \
	{ "OB read" unit, "outbound_read" },    \
	{ "OB write" unit, "outbound_write" }

static const struct iio_layout layouts[] = {
	/* Skylake */
	{ "walk_cache_miss_l1", 4, true, {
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
	{ "walk_cache_hit_4k", 8, true, {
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
	{ "walk_cache_hit_256t", 8, false, {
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

const struct pcmon_node *iio_root_port(const struct pcmon_node *stack, unsigned int part)
{
	for (const struct pcmon_node *port = stack->first_child; port; port = port->next_sibling)
		if (port->scope == PCMON_SCOPE_PORT && PCMON_HAS(port, PCMON_A_NODE_PCI_DEVFN) &&
		    (port->parts & -port->parts) == 1U << part)
			return port;
	return NULL;
}

void iio_add_part_name(struct text *text, const struct iio_layout *layout, unsigned int part)
{
	static const char *const lanes[] = { "1st x16/x8/x4", "2nd x4", "2nd x8/3rd x4", "4th x4" };

	text_printf(text, "Part%u", part);
	if (layout->describes_parts)
		text_printf(text, " (%s)", lanes[part % ARRAY_SIZE(lanes)]);
}
