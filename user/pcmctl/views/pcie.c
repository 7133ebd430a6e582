// SPDX-License-Identifier: GPL-2.0-only
#include "pcie.h"
#include "requests.h"

#define NO_PORTS "this CPU has no IIO counters, which alone tell ports apart"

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
		share->value /= frame_seconds(frame);
}

static const struct column port_columns[] = {
	{
		.name = "inbound_write",
		.heading = "inbound\nwrite\ndevice to\nmemory",
		.peaks = true,
		.mode = PCMON_MODE_PREFER_PINNED,
	},
	{
		.name = "inbound_read",
		.heading = "inbound\nread\nmemory to\ndevice",
		.peaks = true,
		.mode = PCMON_MODE_PREFER_PINNED,
	},
	{
		.name = "outbound_write",
		.heading = "outbound\nwrite\nCPU to\ndevice",
		.peaks = true,
	},
	{
		.name = "outbound_read",
		.heading = "outbound\nread\ndevice to\nCPU",
		.peaks = true,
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

static void derive_inbound(const struct derivation *from, struct pcmon_value *bytes)
{
	derive_request_bytes(from, bytes, NO_PORTS "; " WHOLE_LINES);
}

static void derive_outbound(const struct derivation *from UNUSED, struct pcmon_value *bytes)
{
	pcmon_value_degrade(bytes, PCMON_STATUS_UNAVAILABLE,
			    "this CPU has no IIO counters, which alone count outbound bytes");
}

/* Without IIO counters, the inbound bytes of each socket are estimated at its cache. */
static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	static const struct {
		const char *requests, *description;
		void (*derive)(const struct derivation *from, struct pcmon_value *bytes);
	} estimates[PCIE_BYTE_COLUMNS] = {
		{ WRITE_REQUESTS, "the same as ddio_write [always an estimate]", derive_inbound },
		{ READ_REQUESTS, "the same as ddio_read [always an estimate]", derive_inbound },
		/* An input gives these the same rows. */
		{ WRITE_REQUESTS, "[this CPU has no counter for it]", derive_outbound },
		{ READ_REQUESTS, "[this CPU has no counter for it]", derive_outbound },
	};

	if (has_port_counters(catalogue) || !has_request_counters(catalogue))
		return;
	columns->count = 0;
	for (size_t i = 0; i < PCIE_BYTE_COLUMNS; i++)
		columns_add(columns, &(struct column){ .name = port_columns[i].name,
						       .heading = port_columns[i].heading,
						       .description = estimates[i].description,
						       .unit = "B/s",
						       .total_unit = "B",
						       .inputs = { estimates[i].requests },
						       .derive = estimates[i].derive });
	add_request_columns(columns, catalogue);
	for (size_t i = PCIE_BYTE_COLUMNS; i < columns->count; i++)
		columns->items[i].hidden = true;
	columns->remark = NO_PORTS ": each socket's inbound bytes are estimated at its cache";
}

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
	.columns = port_columns,
	.column_count = ARRAY_SIZE(port_columns),
	.adapt = adapt,
};
