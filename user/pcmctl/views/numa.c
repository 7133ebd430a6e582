// SPDX-License-Identifier: GPL-2.0-only
/* The numa view: how much of each socket's DMA goes to the memory of another socket. */
#include "views.h"

/* The first two of the four inputs, as a share of all. */
static void derive_remote_share(const struct derivation *from, struct pcmon_value *share)
{
	derive_sum(from, share);
	share->value = (from->inputs[0]->value + from->inputs[1]->value) / share->value;
}

static const struct column numa_columns[] = {
	{
		.name = "numa_remote_ratio",
		.heading = "remote\nshare\nof DMA",
		.description =
			"the share of the DMA of a socket's devices that goes to another socket's memory",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "numa_write_remote", "numa_read_remote", "numa_write_local",
			    "numa_read_local" },
		.derive = derive_remote_share,
	},
	{ .name = "numa_write_local", .heading = "local\nwrite\ndevice to\nmemory" },
	{ .name = "numa_write_remote", .heading = "remote\nwrite\ndevice to\nmemory" },
	{ .name = "numa_read_local", .heading = "local\nread\nmemory to\ndevice" },
	{ .name = "numa_read_remote", .heading = "remote\nread\nmemory to\ndevice" },
};

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!pcmon_metric_find(catalogue, "numa_read_remote"))
		columns->why_not =
			"pcmon found no CHA counters, which tell local DMA from remote on Skylake and later";
}

const struct view numa_view = {
	.name = "numa",
	.summary = "the share of each socket's DMA that goes to another socket's memory",
	.columns = numa_columns,
	.column_count = ARRAY_SIZE(numa_columns),
	.adapt = adapt,
};
