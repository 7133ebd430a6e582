// SPDX-License-Identifier: GPL-2.0-only
/* The queue view: the mean occupancy of each IIO stack's completion buffer. */
#include "pcie.h"
#include "views.h"

static bool is_in_a_stack(const struct row *row)
{
	return *row->stack;
}

static const struct column queue_columns[] = {
	{
		.name = "completion_queue",
		.heading = "completion\nqueue\nmean\nentries",
		.description =
			"the mean number of inbound reads' completions that wait in the stack",
		.unit = "entries",
		.decimals = 3,
		.inputs = { "completion_occupancy", "iio_clock" },
		.inherits = true,
		.derive = derive_quotient,
		.applies = is_in_a_stack,
	},
	{ .name = "completion_occupancy", .hidden = true },
	{ .name = "iio_clock", .hidden = true },
};

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!has_port_counters(catalogue))
		columns->why_not =
			"this CPU has no IIO counters, which are needed to measure a stack's queues";
}

const struct view queue_view = {
	.name = "queue",
	.summary = "how full each port keeps its stack's completion buffer",
	.columns = queue_columns,
	.column_count = ARRAY_SIZE(queue_columns),
	.adapt = adapt,
};
