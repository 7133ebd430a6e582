// SPDX-License-Identifier: GPL-2.0-only
/* The memory view: the bandwidth of each memory channel, and its share of the channel's peak. */
#include "model/view.h"
#include "views.h"

/* HBM channels have no capacity, so their bytes must stay out of the sum. */
static void derive_utilisation(const struct derivation *from, struct pcmon_value *share)
{
	double bytes = 0, capacity = 0;
	struct derivation channel;

	for (size_t position = 0; derivation_next_channel(from, &position, &channel);) {
		derive_sum(&channel, share);
		bytes += channel.inputs[0]->value;
		capacity += channel.inputs[1]->value;
	}
	share->value = bytes / capacity;
}

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!pcmon_metric_find(catalogue, "memory_read"))
		columns->why_not =
			"pcmon found no memory controller that it can count; the firmware may hide them";
	for (size_t i = 0; i < columns->count; i++)
		if (columns->items[i].derive == derive_utilisation)
			columns->items[i].hidden = !pcmon_metric_find(catalogue, "memory_capacity");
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
	.summary = "memory bandwidth by socket and channel",
	.columns = columns,
	.column_count = ARRAY_SIZE(columns),
	.adapt = adapt,
};
