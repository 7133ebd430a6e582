// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ddio view: devices' requests at the last-level cache. requests.c adds each opcode's columns.
 */
#include "requests.h"
#include "views.h"

static void derive_bytes(const struct derivation *from, struct pcmon_value *bytes)
{
	derive_request_bytes(from, bytes, WHOLE_LINES);
}

static const struct column summary_columns[] = {
	{
		.name = "ddio_read",
		.heading = "ddio\nread\nmemory to\ndevice",
		.description =
			"64 bytes for each request with which a device reads memory [always an estimate]",
		.unit = "B/s",
		.total_unit = "B",
		.inputs = { READ_REQUESTS },
		.derive = derive_bytes,
	},
	{
		.name = "ddio_write",
		.heading = "ddio\nwrite\ndevice to\nmemory",
		.description =
			"64 bytes for each request with which a device writes memory [always an estimate]",
		.unit = "B/s",
		.total_unit = "B",
		.inputs = { WRITE_REQUESTS },
		.derive = derive_bytes,
	},
	{
		.name = "ddio_read_hit_ratio",
		.description = "the share of devices' reads that found their line in the cache",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { READ_HITS, READ_REQUESTS },
		.derive = derive_quotient,
	},
	{
		.name = "ddio_write_hit_ratio",
		.description = "the share of devices' writes that found their line in the cache",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { WRITE_HITS, WRITE_REQUESTS },
		.derive = derive_quotient,
	},
};

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (has_request_counters(catalogue))
		add_request_columns(columns, catalogue);
	else
		columns->why_not =
			"pcmon found no CBo or CHA counters on this machine; 'pcmctl list' shows what it can count";
}

const struct view ddio_view = {
	.name = "ddio",
	.summary = "devices' requests at each socket's last-level cache: hits, misses and bytes",
	.help = "The ddio view gives each opcode's requests, hits and misses. Those of the read and write\n"
		"opcodes make up ddio_read and ddio_write, at 64 bytes each, and the two hit ratios. The\n"
		"other opcodes, such as a CPU's accesses to a device, are in no sum.\n",
	.columns = summary_columns,
	.column_count = ARRAY_SIZE(summary_columns),
	.adapt = adapt,
};
