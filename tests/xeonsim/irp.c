// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an IRP box sees: the DMA of all the devices on its stack, in lines. Where the documentation
 * is silent, the model assumes the following.
 *
 * IRP n belongs to IIO unit n. All writes are of whole lines. Only writes occupy the write cache,
 * and the read queue has inserts but no occupancy. Peer traffic does not pass the IRP.
 */
#include "irp.h"
#include "machine.h"

u64 sim_irp_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct sim_device *device;
	u64 lines = 0;

	list_for_each_entry(device, &box->socket->stacks[box->id].devices, on_stack)
		lines += sim_device_lines(device, event->traffic);
	return lines;
}

u64 sim_irp_waited(const struct sim_box *box, const struct sim_counter *counter,
		   const struct sim_event *event)
{
	const struct sim_device *device;
	u64 ns = 0;

	list_for_each_entry(device, &box->socket->stacks[box->id].devices, on_stack)
		ns += sim_waited(&device->write_wait, sim_device_lines(device, SIM_INBOUND_WRITE));
	return ns;
}

void sim_irp_set_wait(struct sim_device *device, u64 ns)
{
	sim_set_wait(&device->write_wait, sim_device_lines(device, SIM_INBOUND_WRITE), ns);
}
