// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitfield.h>

#include "cxl.h"
#include "machine.h"

#define CONTROL_UMASK GENMASK_ULL(15, 8)
#define CONTROL_EXTENSION GENMASK_ULL(63, 32)

/* Each socket's lock guards its own. */
static struct sim_flow flows[SIM_MAX_SOCKETS][SIM_CXL_PORTS][SIM_CXL_FLOWS];

static bool has_cxl(const struct sim_socket *socket)
{
	return sim_chosen(socket, SIM_CHOICE_CXL) != SIM_NO_CXL;
}

bool sim_cxl_is_present(const struct sim_box *box)
{
	return has_cxl(box->socket);
}

u64 sim_cxl_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct sim_socket *socket = box->socket;

	return sim_flow_total(&flows[socket->id][box->id][event->flow], socket->now) / event->bytes;
}

static u64 lines_read(const struct sim_socket *socket)
{
	unsigned int port;
	u64 bytes = 0;

	for (port = 0; port < SIM_CXL_PORTS; port++)
		bytes += sim_flow_total(&flows[socket->id][port][SIM_CXL_MEMORY_READ], socket->now);
	return bytes / SIM_LINE_BYTES;
}

u64 sim_cxl_requests(const struct sim_socket *socket, u64 control)
{
	const struct sim_cxl_request *request = sim_machine.cpu_model->cxl_requests;
	unsigned int first = 0, end = 0, cycle = 0;

	for (; request && request->weight; request++) {
		if (request->umask == FIELD_GET(CONTROL_UMASK, control) &&
		    request->extension == FIELD_GET(CONTROL_EXTENSION, control)) {
			first = cycle;
			end = cycle + request->weight;
		}
		cycle += request->weight;
	}
	return end ? sim_share(lines_read(socket), first, end, cycle) : 0;
}

static void set_rates(struct sim_socket *socket, unsigned int port, const u64 rates[SIM_CXL_FLOWS])
{
	unsigned long flags = sim_socket_enter(socket);
	enum sim_cxl_flow flow;

	for (flow = 0; flow < SIM_CXL_FLOWS; flow++)
		sim_set_rate(socket, &flows[socket->id][port][flow], rates[flow]);
	sim_socket_leave(socket, flags);
}

void sim_set_cxl(struct sim_request *request)
{
	static const char *const names[SIM_CXL_FLOWS] = { "MEMORY_READ", "MEMORY_WRITE",
							  "CACHE_TO_HOST", "CACHE_TO_DEVICE" };
	struct sim_socket *socket = sim_parse_socket(request);
	unsigned int port = sim_number(request, "PORT", 0, SIM_CXL_PORTS - 1);
	u64 rates[SIM_CXL_FLOWS];
	enum sim_cxl_flow flow;

	for (flow = 0; flow < SIM_CXL_FLOWS; flow++)
		rates[flow] = sim_number(request, names[flow], 0, SIM_MAX_RATE);
	if (!has_cxl(socket))
		sim_fail(request, "this machine has no CXL ports; see `xeonsim choose`");
	if (sim_parsed(request))
		set_rates(socket, port, rates);
}

void sim_apply_cxl_choice(struct sim_request *request)
{
	static const u64 idle[SIM_CXL_FLOWS];
	struct sim_socket *socket;
	unsigned int port;

	sim_for_each_socket(socket) {
		for (port = 0; !has_cxl(socket) && port < SIM_CXL_PORTS; port++)
			set_rates(socket, port, idle);
	}
	sim_discovery_rewrite(request);
}
