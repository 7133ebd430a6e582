// SPDX-License-Identifier: GPL-2.0-only
/* The pcie view: the four byte metrics of each port, and how full they make its link. */
#include "pcie.h"
#include "requests.h"
#include "views.h"

#define NO_PORTS "this CPU has no IIO counters, which alone tell ports apart"
#define NO_PEER_BYTES "it leaves out peer-to-peer bytes, for which no counter was free"

static bool has_capacity(const struct row *row)
{
	return row->link.capacity > 0;
}

/* The positions of a link share's inputs, which are all the bytes that cross the link one way. */
enum {
	INBOUND,
	OUTBOUND,
	PEER_SOURCE,
	PEER_TARGET,
};

static bool was_not_looked_for(const struct pcmon_value *bytes)
{
	if (bytes->status != PCMON_STATUS_UNAVAILABLE)
		return false;
	return (bytes->flags & VALUE_LACKING) ||
	       strcmp(bytes->reason, pcmon_reason_text(PCMON_REASON_NOT_SCHEDULED)) == 0;
}

static void add_peer_bytes(struct pcmon_value *sum, const struct pcmon_value *bytes)
{
	if (was_not_looked_for(bytes))
		pcmon_value_degrade(sum, PCMON_STATUS_ESTIMATED, NO_PEER_BYTES);
	else if (bytes->value == 0 && bytes->status == PCMON_STATUS_ESTIMATED)
		pcmon_value_degrade(
			sum, PCMON_STATUS_ESTIMATED,
			"no peer-to-peer bytes were seen, but a few could have been missed");
	else
		pcmon_value_add(sum, bytes);
}

/*
 * Whether another port of the row's stack has a device. A recorded frame has no topology, so there
 * only the recorded ports are known.
 */
static bool shares_its_stack(const struct frame *frame, const struct row *row)
{
	const struct pcmon_node *port =
		frame->topology ? pcmon_topology_find(frame->topology, row->node) : NULL;

	for (const struct pcmon_node *other = port ? port->parent->first_child : NULL; other;
	     other = other->next_sibling)
		if (other != port && other->first_child)
			return true;
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *other = frame->rows[i];

		if (other != row && other->parent == row->parent && other->device_count)
			return true;
	}
	return false;
}

/*
 * Some CPUs count the requests of peers only for a whole stack. Those bytes may then be another
 * port's.
 */
static bool may_be_of_another_port(const struct derivation *from)
{
	if (from->input_count <= PEER_TARGET || !(from->inputs[PEER_TARGET]->value > 0))
		return false;
	for (size_t field = 0; field < from->frame->field_count; field++)
		if (from->inputs[PEER_TARGET] == &from->row->cells[field].value)
			return false;
	return shares_its_stack(from->frame, from->row);
}

/*
 * Returns the bytes that are in both the outbound count and the peers' count. Intel says that on
 * some CPUs the outbound count includes the peers' requests. If it is under half of the peers'
 * count, it cannot include them, so the two do not overlap.
 */
static double bytes_counted_twice(const struct derivation *from)
{
	const struct pcmon_value *outbound = from->inputs[OUTBOUND];
	double peers = from->input_count > PEER_TARGET ? from->inputs[PEER_TARGET]->value : 0;

	if (!(outbound->flags & PCMON_VALUE_WITH_PEERS) || !(outbound->value > peers / 2))
		return 0;
	return outbound->value < peers ? outbound->value : peers;
}

static void derive_share(const struct derivation *from, struct pcmon_value *share)
{
	const struct frame *frame = from->frame;
	double twice = bytes_counted_twice(from);

	pcmon_value_add(share, from->inputs[INBOUND]);
	if (from->inputs[OUTBOUND]->flags & VALUE_LEFT_OUT)
		pcmon_value_degrade(share, PCMON_STATUS_ESTIMATED,
				    "it leaves out the outbound bytes that are not counted");
	else
		pcmon_value_add(share, from->inputs[OUTBOUND]);

	if (from->input_count <= PEER_SOURCE)
		pcmon_value_degrade(share, PCMON_STATUS_ESTIMATED, NO_PEER_BYTES);
	for (size_t i = PEER_SOURCE; i < from->input_count; i++)
		add_peer_bytes(share, from->inputs[i]);
	if (twice > 0) {
		share->value -= twice;
		pcmon_value_degrade(
			share, PCMON_STATUS_ESTIMATED,
			"the outbound bytes are taken to include those of other devices");
	}
	if (may_be_of_another_port(from))
		pcmon_value_degrade(
			share, PCMON_STATUS_UNAVAILABLE,
			"other devices read or write this stack, and this CPU does not count at which port");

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
			"inbound_write, outbound_read and the bytes that go to other devices, as a share of the link's payload capacity",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "inbound_write", "outbound_read", "peer_source_write",
			    "peer_target_read" },
		.inherits = true,
		.derive = derive_share,
		.applies = has_capacity,
	},
	{
		.name = "link_to_device",
		.heading = "link\nuse\nto\ndevice",
		.description =
			"inbound_read, outbound_write and the bytes that come from other devices, as a share of the link's payload capacity",
		.unit = UNIT_RATIO,
		.decimals = 6,
		.inputs = { "inbound_read", "outbound_write", "peer_source_read",
			    "peer_target_write" },
		.inherits = true,
		.derive = derive_share,
		.applies = has_capacity,
	},
};

static struct column *add_peer_column(struct columns *columns, const char *name)
{
	return columns_add(
		columns,
		&(struct column){ .name = name, .mode = PCMON_MODE_ON_DEMAND, .hidden = true });
}

/* Adds the hidden inputs of link use. They take no counter while the stack has no peer traffic. */
static void add_peer_columns(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	struct column *reads;

	add_peer_column(columns, "peer_target_write");
	add_peer_column(columns, "peer_target_read");
	add_peer_column(columns, "peer_source_write");
	reads = add_peer_column(columns, "peer_source_read");

	/* Some CPUs count a device's reads of its peers only together with its writes. */
	if (pcmon_metric_find(catalogue, "peer_source_bytes")) {
		column_add_input(reads, "peer_source_bytes");
		column_add_input(reads, "peer_source_write");
		reads->derive = derive_excess;
		add_peer_column(columns, "peer_source_bytes");
	}
}

static void derive_inbound(const struct derivation *from, struct pcmon_value *bytes)
{
	derive_request_bytes(from, bytes, NO_PORTS "; " WHOLE_LINES);
}

static void derive_outbound(const struct derivation *from UNUSED, struct pcmon_value *bytes)
{
	pcmon_value_degrade(bytes, PCMON_STATUS_UNAVAILABLE,
			    "this CPU has no IIO counters, which alone count outbound bytes");
}

/*
 * Fits the view to the CPU. Without IIO counters, each socket's inbound bytes are estimated at its
 * cache.
 */
static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	static const struct {
		const char *requests, *description;
		void (*derive)(const struct derivation *from, struct pcmon_value *bytes);
	} estimates[PCIE_BYTE_COLUMNS] = {
		{ WRITE_REQUESTS, "the same as ddio_write [always an estimate]", derive_inbound },
		{ READ_REQUESTS, "the same as ddio_read [always an estimate]", derive_inbound },
		/*
		 * The outbound columns have no counter. Their input only gives them the same rows.
		 */
		{ WRITE_REQUESTS, "[this CPU has no counter for it]", derive_outbound },
		{ READ_REQUESTS, "[this CPU has no counter for it]", derive_outbound },
	};

	if (has_port_counters(catalogue) || !has_request_counters(catalogue)) {
		add_peer_columns(columns, catalogue);
		return;
	}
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
		"the link's payload capacity in use each way, traffic with other devices included. Where\n"
		"counting outbound_read would turn the inbound bytes into estimates, it is counted only if\n"
		"--metrics names it.\n",
	.columns = port_columns,
	.column_count = ARRAY_SIZE(port_columns),
	.adapt = adapt,
};
