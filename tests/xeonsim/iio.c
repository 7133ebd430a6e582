// SPDX-License-Identifier: GPL-2.0-only
/* What an IIO box sees: the traffic of the devices on its stack, by part. */
#include "box.h"
#include "machine.h"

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

static u64 seen_of_device(const struct sim_device *device, const struct sim_counter *counter,
			  const struct sim_event *event)
{
	u64 total =
		sim_flow_total(&device->flows[event->traffic], device->socket->now) / event->bytes;
	u32 parts = GENMASK(device->part + device->further_parts, device->part);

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
	list_for_each_entry(device, &box->socket->stacks[box->id].devices, on_stack)
		total += seen_of_device(device, counter, event);
	return total;
}
