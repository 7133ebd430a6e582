// SPDX-License-Identifier: GPL-2.0-only
/*
 * The memory view: the bandwidth of each memory channel, and its share of the channel's peak. A
 * machine that has HBM, persistent memory or CXL ports also gets columns for those.
 */
#include "model/view.h"
#include "views.h"

/* HBM channels have no capacity, so their bytes must stay out of the sum. */
static void derive_utilisation(const struct derivation *from, struct pcmon_value *share)
{
	double bytes = 0, capacity = 0;
	struct derivation channel;
	size_t position = 0;

	while (derivation_next(from, PCMON_SCOPE_CHANNEL, &position, &channel)) {
		derive_sum(&channel, share);
		bytes += channel.inputs[0]->value;
		capacity += channel.inputs[1]->value;
	}
	share->value = bytes / capacity;
}

#define CXL "CXL"

/* A metric that shares its boxes with others is in the background, so that those stay exact. */
static const struct column optional_columns[] = {
	{ .name = "hbm_read", .heading = "HBM\nread" },
	{ .name = "hbm_write", .heading = "HBM\nwrite" },
	{ .name = "pmem_read", .heading = "persistent\nread", .mode = PCMON_MODE_BACKGROUND },
	{ .name = "pmem_write", .heading = "persistent\nwrite", .mode = PCMON_MODE_BACKGROUND },
	{ .name = "cxl_memory_read",
	  .heading = "CXL\nmemory\nread",
	  .section = CXL,
	  .mode = PCMON_MODE_BACKGROUND },
	{ .name = "cxl_memory_write", .heading = "CXL\nmemory\nwrite", .section = CXL },
	{ .name = "cxl_cache_to_host", .heading = "CXL\ncache\nto host", .section = CXL },
	{ .name = "cxl_cache_to_device", .heading = "CXL\ncache\nto device", .section = CXL },
};

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!pcmon_metric_find(catalogue, "memory_read"))
		columns->why_not =
			"pcmon found no memory controller that it can count; the firmware may hide them";
	for (size_t i = 0; i < columns->count; i++)
		if (columns->items[i].derive == derive_utilisation)
			columns->items[i].hidden = !pcmon_metric_find(catalogue, "memory_capacity");
	for (size_t i = 0; i < ARRAY_SIZE(optional_columns); i++)
		if (pcmon_metric_find(catalogue, optional_columns[i].name))
			columns_add(columns, &optional_columns[i]);
}

static const struct column columns[] = {
	{ .name = "memory_read", .heading = "memory\nread" },
	{ .name = "memory_write", .heading = "memory\nwrite" },
	{
		.name = "memory_total",
		.heading = "memory\ntotal",
		.description = "memory_read plus memory_write",
		.unit = "B/s",
		.total_unit = "B",
		.inputs = { "memory_read", "memory_write" },
		.derive = derive_sum,
	},
	{
		.name = "memory_utilisation",
		.heading = "share\nof the\npeak",
		.description =
			"the DRAM channels' bytes as a share of the most that their clock allows",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "memory_total", "memory_capacity" },
		.names_inputs = true,
		.derive = derive_utilisation,
	},
	{ .name = "memory_capacity", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
};

const struct view memory_view = {
	.name = "memory",
	.summary = "memory bandwidth by socket and channel, with HBM, persistent memory and CXL",
	.columns = columns,
	.column_count = ARRAY_SIZE(columns),
	.adapt = adapt,
};
