// SPDX-License-Identifier: GPL-2.0-only
/*
 * The command `latency`. By Little's law, a queue's occupancy is its lines times their wait times
 * the box's clock rate. A line's whole wait is counted when it arrives. No queue has a limit, and
 * a long wait does not slow a flow.
 */
#include "cha.h"
#include "iio.h"
#include "irp.h"
#include "latency.h"
#include "machine.h"

#define MAX_WAIT_NS NSEC_PER_MSEC

enum device_queue {
	IRP_QUEUE,
	IIO_QUEUE,
	DEVICE_QUEUES
};

enum socket_queue {
	CHA_QUEUE,
	CHANNEL_QUEUE,
	SOCKET_QUEUES
};

/* Returns a box whose type counts a queue with @waited. The request fails if there is none. */
static const struct sim_box *find_box(struct sim_request *request, const struct sim_socket *socket,
				      sim_total_fn *waited)
{
	const struct sim_box *box;

	sim_for_each_box(box, socket) {
		if (box->type->waited == waited)
			return box;
	}
	sim_fail(request, "this CPU does not count that queue");
	return NULL;
}

void sim_set_device_latency(struct sim_request *request, struct sim_device *device)
{
	static const char *const names[] = { [IRP_QUEUE] = "write", [IIO_QUEUE] = "completion" };
	enum device_queue queue = sim_choice(request, "queue of a device", names, DEVICE_QUEUES);
	u64 ns = sim_number(request, "NS", 0, MAX_WAIT_NS);
	unsigned long flags;

	if (!sim_parsed(request) || !find_box(request, device->socket,
					      queue == IRP_QUEUE ? sim_irp_waited : sim_iio_waited))
		return;
	flags = sim_socket_enter(device->socket);
	if (queue == IRP_QUEUE)
		sim_irp_set_wait(device, ns);
	else
		sim_iio_set_wait(device, ns);
	sim_socket_leave(device->socket, flags);
}

void sim_set_socket_latency(struct sim_request *request)
{
	static const char *const names[] = {
		[CHA_QUEUE] = "cache-read", [CHANNEL_QUEUE] = "memory"
	};
	struct sim_socket *socket = sim_parse_socket(request);
	enum socket_queue queue = sim_choice(request, "queue of a socket", names, SOCKET_QUEUES);
	u64 ns = sim_number(request, "NS", 0, MAX_WAIT_NS);
	const struct sim_box *box;
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	box = find_box(request, socket,
		       queue == CHANNEL_QUEUE ? sim_channel_waited : sim_cha_waited);
	if (!box)
		return;
	flags = sim_socket_enter(socket);
	if (queue == CHANNEL_QUEUE)
		sim_channels_set_wait(socket, ns);
	else
		sim_cha_set_wait(socket, box->type->cha, ns);
	sim_socket_leave(socket, flags);
}
