// SPDX-License-Identifier: GPL-2.0-only
/*
 * The latency view: the mean time that a request spends in each of four queues. By Little's law
 * that is the queue's mean length, divided by the rate at which requests enter it.
 */
#include "views.h"

/* The inputs of each column. */
enum {
	OCCUPANCY,
	INSERTS,
	CLOCK,
};

/* The time that all the requests together spent in the queue. */
static double queued_ns(const struct derivation *from)
{
	double occupancy = from->inputs[OCCUPANCY]->value;

	/* An empty queue's clock may stand still. */
	return occupancy == 0 ? 0 : occupancy / derivation_rate(from, CLOCK) * NS_PER_S;
}

static void derive_latency(const struct derivation *from, struct pcmon_value *latency)
{
	derive_sum(from, latency);
	latency->value = queued_ns(from) / from->inputs[INSERTS]->value;
}

/* Clocks do not add up, so a socket's time is the sum of its channels' times. */
static void derive_memory_latency(const struct derivation *from, struct pcmon_value *latency)
{
	double queued = 0, inserts = 0;
	struct derivation channel;
	size_t position = 0;

	while (derivation_next(from, PCMON_SCOPE_CHANNEL, &position, &channel)) {
		derive_sum(&channel, latency);
		queued += queued_ns(&channel);
		inserts += channel.inputs[INSERTS]->value;
	}
	latency->value = queued / inserts;
}

static bool is_in_a_stack(const struct row *row)
{
	return *row->stack;
}

static bool is_in_a_socket(const struct row *row)
{
	return row->socket != NO_SOCKET;
}

static const struct column latency_columns[] = {
	{
		.name = "write_latency",
		.heading = "device\nwrite\nin the\nstack",
		.description =
			"the mean time for which the stack holds a line that a device writes",
		.unit = UNIT_NS,
		.decimals = 1,
		.inputs = { "write_latency_occupancy", "write_latency_inserts", "irp_clock" },
		.derive = derive_latency,
		.applies = is_in_a_stack,
	},
	{
		.name = "completion_latency",
		.heading = "device\nread\nin the\nstack",
		.description = "the mean time that a device's read spends in the completion buffer",
		.unit = UNIT_NS,
		.decimals = 1,
		.inputs = { "completion_latency_occupancy", "completion_latency_inserts",
			    "iio_clock" },
		.names_inputs = true,
		.inherits = true,
		.derive = derive_latency,
		.applies = is_in_a_stack,
	},
	{
		.name = "cache_read_latency",
		.heading = "device\nread\nat the\ncache",
		.description =
			"the mean time that the cache takes for a device's read, hit or miss",
		.unit = UNIT_NS,
		.decimals = 1,
		.inputs = { "cache_read_latency_occupancy", "cache_read_latency_inserts",
			    "cha_clock" },
		.derive = derive_latency,
		.applies = is_in_a_socket,
	},
	{
		.name = "memory_latency",
		.heading = "any\nread\nin the\nchannel",
		.description = "the mean time that any read waits in a DRAM channel's queue",
		.unit = UNIT_NS,
		.decimals = 1,
		.inputs = { "memory_latency_occupancy", "memory_latency_inserts", "memory_clock" },
		.names_inputs = true,
		.derive = derive_memory_latency,
		.applies = is_in_a_socket,
	},
	/* These share their boxes with byte metrics, which must stay exact. */
	{ .name = "completion_latency_occupancy", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
	{ .name = "completion_latency_inserts", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
	{ .name = "iio_clock", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
	{ .name = "memory_latency_occupancy", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
	{ .name = "memory_latency_inserts", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
	{ .name = "memory_clock", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
};

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	bool any = false;

	for (size_t i = 0; i < columns->count; i++) {
		struct column *column = &columns->items[i];

		if (column->derive)
			column->hidden = !pcmon_metric_find(catalogue, column->inputs[OCCUPANCY]);
		any |= !column->hidden;
	}
	if (!any)
		columns->why_not =
			"this CPU has no counters for latency, which needs Skylake or later";
}

const struct view latency_view = {
	.name = "latency",
	.summary = "the time that devices' writes and reads spend in the stack, cache and memory",
	.help = "The latency view gives the mean time in four queues. Each is only a part of the trip, so compare\n"
		"a figure with its own value under light load. completion_latency and memory_latency use only\n"
		"the counters that the byte metrics leave free, unless --metrics names them.\n",
	.columns = latency_columns,
	.column_count = ARRAY_SIZE(latency_columns),
	.adapt = adapt,
};
