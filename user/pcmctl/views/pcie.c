// SPDX-License-Identifier: GPL-2.0-only
#include "view.h"

static bool has_capacity(const struct row *row)
{
	return row->link.capacity > 0;
}

/* The inputs are the inbound and the outbound bytes that travel the same way. */
static void derive_share(const struct derivation *from, struct pcmon_value *share)
{
	const struct frame *frame = from->frame;

	pcmon_value_add(share, from->inputs[0]);
	if (from->inputs[1]->flags & VALUE_WITHHELD)
		pcmon_value_degrade(share, PCMON_STATUS_ESTIMATED,
				    "it leaves out the outbound bytes that are not counted");
	else
		pcmon_value_add(share, from->inputs[1]);
	share->value /= from->row->link.capacity;
	if (frame->totals)
		share->value /= (double)(frame->end_ns - frame->start_ns) / NS_PER_S;
}

static const struct column columns[] = {
	{
		.name = "inbound_write",
		.heading = "inbound\nwrite\ndevice to\nmemory",
		.mode = PCMON_MODE_PREFER_PINNED,
	},
	{
		.name = "inbound_read",
		.heading = "inbound\nread\nmemory to\ndevice",
		.mode = PCMON_MODE_PREFER_PINNED,
	},
	{
		.name = "outbound_write",
		.heading = "outbound\nwrite\nCPU to\ndevice",
	},
	{
		.name = "outbound_read",
		.heading = "outbound\nread\ndevice to\nCPU",
	},
	{
		.name = "link_to_host",
		.heading = "link\nuse\nto\nhost",
		.description =
			"inbound_write plus outbound_read, as a share of the link's payload capacity",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "inbound_write", "outbound_read" },
		.derive = derive_share,
		.applies = has_capacity,
	},
	{
		.name = "link_to_device",
		.heading = "link\nuse\nto\ndevice",
		.description =
			"inbound_read plus outbound_write, as a share of the link's payload capacity",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "inbound_read", "outbound_write" },
		.derive = derive_share,
		.applies = has_capacity,
	},
};

const struct view pcie_view = {
	.name = "pcie",
	.summary = "PCIe bandwidth by socket, stack and port",
	.help = "In the pcie view, a device starts inbound transfers and a CPU starts outbound ones:\n"
		"  inbound_write   device to memory: a disk read, a packet received\n"
		"  inbound_read    memory to device: a disk write, a packet sent\n"
		"  outbound_write  CPU to device: doorbells and other stores to its registers\n"
		"  outbound_read   device to CPU: loads from its registers\n"
		"So a disk read is an inbound write. link_to_host and link_to_device are the shares of\n"
		"the link's payload capacity in use each way. Where counting outbound_read would turn the\n"
		"inbound bytes into estimates, it is counted only if --metrics names it.\n",
	.columns = columns,
	.column_count = ARRAY_SIZE(columns),
};
