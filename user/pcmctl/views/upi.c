// SPDX-License-Identifier: GPL-2.0-only
/* The upi view: the traffic on the QPI or UPI links between sockets. */
#include "model/view.h"
#include "views.h"

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!pcmon_metric_find(catalogue, "upi_traffic_out"))
		columns->why_not =
			"pcmon found no QPI or UPI link: this CPU has none, or the firmware hides their counters";
}

/* The first input divided by the sum of the other two. */
static void derive_share_of_memory(const struct derivation *from, struct pcmon_value *share)
{
	derive_sum(from, share);
	share->value = from->inputs[0]->value / (from->inputs[1]->value + from->inputs[2]->value);
}

static bool is_above_links(const struct row *row)
{
	return !row->parent || row_is(row, PCMON_SCOPE_SOCKET);
}

static const struct column columns[] = {
	{ .name = "upi_data_in", .heading = "link\ndata in", .unit = "B/s", .total_unit = "B" },
	{ .name = "upi_traffic_out", .heading = "link\ntraffic\nout" },
	{ .name = "upi_capacity", .hidden = true },
	{
		.name = "upi_in_utilisation",
		.heading = "link\nuse\nin",
		.description =
			"upi_data_in as a share of the capacity; data alone never fills a link",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "upi_data_in", "upi_capacity" },
		.derive = derive_quotient,
	},
	{
		.name = "upi_out_utilisation",
		.heading = "link\nuse\nout",
		.description = "upi_traffic_out as a share of the capacity",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "upi_traffic_out", "upi_capacity" },
		.derive = derive_quotient,
	},
	{
		.name = "upi_to_memory",
		.heading = "data in\nto\nmemory",
		.description =
			"upi_data_in divided by the memory traffic: high where memory is mostly remote",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "upi_data_in", "memory_read", "memory_write" },
		.derive = derive_share_of_memory,
		.applies = is_above_links,
	},
};

const struct view upi_view = {
	.name = "upi",
	.summary = "traffic on the QPI or UPI links between sockets",
	.columns = columns,
	.column_count = ARRAY_SIZE(columns),
	.adapt = adapt,
};
