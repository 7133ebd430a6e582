// SPDX-License-Identifier: GPL-2.0-only
/* What an IIO box sees: the traffic of the devices on its stack, by part. */
#include "box.h"
#include "machine.h"

/* Sapphire Rapids, by PCM: the chipset is on the part of the root port at device 8. */
#define CHIPSET_PART 7
#define LAST_PORT_SLOT 8
#define INTEL_CHIPSET_PART 6

/*
 * Intel's event list has two groups of four parts, each from x16 down to x4. Read so, the Gen5
 * ports are the first group and the Gen4 ports the second, and an x8 DMI link is its last half.
 */
static unsigned int first_part(const struct sim_device *device)
{
	const struct sim_function *port = device->root_port;

	if (sim_chosen(device->socket, SIM_CHOICE_PARTS) == SIM_PARTS_AS_PCM)
		return device->part;
	if (device->part == CHIPSET_PART && (!port || PCI_SLOT(port->devfn) != LAST_PORT_SLOT))
		return INTEL_CHIPSET_PART;
	return port ? device->part / 2 + device->part % 2 * 4 : device->part;
}

static u32 selected_parts(const struct sim_counter *counter, const struct sim_event *event)
{
	switch (event->selector) {
	case SIM_BY_UMASK:
		return counter->umask;
	case SIM_BY_BOTH_MASKS:
		return counter->umask & counter->parts;
	default:
		return counter->parts;
	}
}

static noinline u64 seen_of_device(const struct sim_device *device,
				   const struct sim_counter *counter, const struct sim_event *event)
{
	u64 total =
		sim_flow_total(&device->flows[event->traffic], device->socket->now) / event->bytes;
	unsigned int part = first_part(device);
	u32 parts = GENMASK(part + device->further_parts, part);

	if (sim_is_iommu_traffic(event->traffic))
		return total * (event->weight ?: 1);
	return total / (1 + device->further_parts) *
	       hweight32(selected_parts(counter, event) & parts);
}

/* The bits of the part mask without which the event counts nothing. */
static u32 needed_parts(const struct sim_box *box, const struct sim_event *event)
{
	if (event->selector == SIM_BY_REQUEST_PARTS &&
	    sim_chosen(box->socket, SIM_CHOICE_REQUEST_PARTS) == SIM_REQUESTS_OF_ALL_PARTS)
		return SIM_ALL_PARTS;
	return event->channels;
}

u64 sim_iio_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct sim_device *device;
	u64 total = 0;

	if (needed_parts(box, event) & ~counter->parts)
		return 0;
	list_for_each_entry(device, &box->socket->stacks[box->id].devices, on_stack) {
		const struct sim_flow *flow = &device->flows[event->traffic];

		/* The model's time counts against the module's budget, and most flows never start. */
		if (flow->rate || flow->earlier)
			total += seen_of_device(device, counter, event);
	}
	return total;
}
