// SPDX-License-Identifier: GPL-2.0-only
/* What an IIO box sees: the traffic of the devices on its stack, by part. */
#include "box.h"
#include "machine.h"

u64 sim_iio_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct sim_device *device;
	u64 total = 0;

	list_for_each_entry(device, &box->socket->stacks[box->id].devices, on_stack) {
		if (counter->parts & BIT(device->part))
			total += sim_flow_total(&device->flows[event->traffic], box->socket->now) /
				 event->bytes;
	}
	return total;
}
