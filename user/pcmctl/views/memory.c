// SPDX-License-Identifier: GPL-2.0-only
/* The memory view: the bandwidth of each memory channel. It is the simplest view to copy from. */
#include "model/view.h"
#include "views.h"

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!pcmon_metric_find(catalogue, "memory_read"))
		columns->why_not =
			"the module found no memory controller that it can count; the firmware may hide them";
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
};

const struct view memory_view = {
	.name = "memory",
	.summary = "memory bandwidth by socket and channel",
	.columns = columns,
	.column_count = ARRAY_SIZE(columns),
	.adapt = adapt,
};
