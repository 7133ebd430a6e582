// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns flows into requests at the cache. Where the documentation is silent, the model assumes the
 * following.
 *
 * Every 64 bytes of a flow are one request. The command `memory` makes DRd and CRd, and RFO and
 * ItoM, each pair at 3 to 1. Those requests and MMIO always miss. With several sockets, a quarter
 * of the requests for memory are remote. Devices have a thread id only on Haswell and Broadwell.
 * From Ivy Bridge to Skylake, only MMIO has the non-coherent bit. From Skylake, both near-memory
 * bits must be set.
 */
#include "cache_traffic.h"
#include "cha.h"
#include "machine.h"

/* One line in this many of a memory flow is a code read or an ItoM. */
#define MEMORY_CYCLE 4

static const char *const request_names[SIM_NAMED_REQUESTS] = {
	[SIM_PCIEPRD] = "pcieprd",
	[SIM_PCIERDCUR] = "pcierdcur",
	[SIM_PCIENSRD] = "pciensrd",
	[SIM_PCIEWILF] = "pciewilf",
	[SIM_PCIEITOM] = "pcieitom",
	[SIM_PCIENSWR] = "pcienswr",
	[SIM_PCIENSWRF] = "pcienswrf",
	[SIM_PCIRDCUR] = "pcirdcur",
	[SIM_ITOM] = "itom",
	[SIM_ITOMCACHENEAR] = "itomcachenear",
	[SIM_RFO] = "rfo",
	[SIM_CRD] = "crd",
	[SIM_DRD] = "drd",
	[SIM_PRD] = "prd",
	[SIM_UCRDF] = "ucrdf",
	[SIM_WIL] = "wil",
	[SIM_WCIL] = "wcil",
	[SIM_WCILF] = "wcilf",
};

static u64 lines(const struct sim_socket *socket, const struct sim_flow *flow)
{
	return sim_flow_total(flow, socket->now) / SIM_LINE_BYTES;
}

static u64 hits(const struct sim_hit_share *share, u64 all)
{
	return share->earlier_hits + (all - share->earlier_lines) * share->percent / 100;
}

/* MMIO never hits. */
static void add_device(const struct sim_device *device, enum sim_traffic traffic, u64 *totals)
{
	u64 all = lines(device->socket, &device->flows[traffic]), hit = 0;

	if (!all)
		return;
	if (traffic == SIM_INBOUND_READ)
		hit = hits(&device->ddio.read, all);
	else if (traffic == SIM_INBOUND_WRITE)
		hit = hits(&device->ddio.write, all);
	totals[SIM_HIT] += hit;
	totals[SIM_MISS] += all - hit;
}

static void add_devices(const struct sim_socket *socket, enum sim_traffic traffic, u64 *totals)
{
	const struct sim_device *device;
	unsigned int i;

	for (i = 0; i < sim_machine.cpu_model->stacks; i++) {
		list_for_each_entry(device, &socket->stacks[i].devices, on_stack)
			add_device(device, traffic, totals);
	}
}

static u64 memory_requests(const struct sim_socket *socket, enum sim_cache_request request)
{
	const struct sim_cache_traffic *traffic = &socket->cache_traffic;
	bool is_read = request == SIM_CORE_DRD || request == SIM_CORE_CRD;
	u64 all = lines(socket, is_read ? &traffic->memory_read : &traffic->memory_write);
	u64 rare = all / MEMORY_CYCLE;

	return request == SIM_CORE_CRD || request == SIM_CORE_ITOM ? rare : all - rare;
}

/* How many such requests the socket has had since the last reset. */
void sim_cache_totals(const struct sim_socket *socket, const struct sim_cha *cha,
		      enum sim_cache_request request, u64 totals[SIM_OUTCOMES])
{
	enum sim_outcome outcome;

	if (request >= SIM_NAMED_REQUESTS) {
		totals[SIM_HIT] = 0;
		totals[SIM_MISS] = memory_requests(socket, request);
		return;
	}
	for (outcome = 0; outcome < SIM_OUTCOMES; outcome++)
		totals[outcome] = sim_flow_total(&socket->cache_traffic.requests[request][outcome],
						 socket->now);
	if (request == cha->inbound_write)
		add_devices(socket, SIM_INBOUND_WRITE, totals);
	else if (request == cha->inbound_read)
		add_devices(socket, SIM_INBOUND_READ, totals);
	else if (request == cha->outbound_write)
		add_devices(socket, SIM_OUTBOUND_WRITE, totals);
	else if (request == cha->outbound_read)
		add_devices(socket, SIM_OUTBOUND_READ, totals);
}

void sim_cache_traffic_reset(struct sim_socket *socket)
{
	struct sim_device *device;

	memset(&socket->cache_traffic, 0, sizeof(socket->cache_traffic));
	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		if (device->socket == socket)
			device->ddio = SIM_DEFAULT_DDIO;
	}
}

static void set_share(struct sim_hit_share *share, u64 all, unsigned int percent)
{
	*share = (struct sim_hit_share){ percent, all, hits(share, all) };
}

void sim_set_ddio(struct sim_request *request, struct sim_device *device)
{
	unsigned int read = sim_number(request, "READ_HIT_PERCENT", 0, 100);
	unsigned int write = sim_number(request, "WRITE_HIT_PERCENT", 0, 100);
	struct sim_socket *socket;
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	socket = device->socket;
	flags = sim_socket_enter(socket);
	set_share(&device->ddio.read, lines(socket, &device->flows[SIM_INBOUND_READ]), read);
	set_share(&device->ddio.write, lines(socket, &device->flows[SIM_INBOUND_WRITE]), write);
	sim_socket_leave(socket, flags);
}

static bool has_request(const struct sim_socket *socket, enum sim_cache_request request)
{
	const struct sim_box *box;

	sim_for_each_box(box, socket) {
		if (box->type->cha)
			return box->type->cha->opcodes[request].code;
	}
	return false;
}

void sim_set_rate(const struct sim_socket *socket, struct sim_flow *flow, u64 rate)
{
	*flow = (struct sim_flow){ .rate = rate,
				   .since_ns = socket->now,
				   .earlier = sim_flow_total(flow, socket->now) };
}

void sim_set_requests(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	unsigned int kind = sim_choice(request, "OPCODE", request_names, SIM_NAMED_REQUESTS);
	u64 hit_rate = sim_number(request, "HITS_PER_S", 0, SIM_MAX_RATE);
	u64 miss_rate = sim_number(request, "MISSES_PER_S", 0, SIM_MAX_RATE);
	struct sim_flow *flows = socket->cache_traffic.requests[kind];
	unsigned long flags;

	if (!has_request(socket, kind))
		sim_fail(request, "this CPU has no opcode '%s'", request_names[kind]);
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	sim_set_rate(socket, &flows[SIM_HIT], hit_rate);
	sim_set_rate(socket, &flows[SIM_MISS], miss_rate);
	sim_socket_leave(socket, flags);
}

void sim_set_memory(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	u64 read = sim_number(request, "READ_BYTES_PER_S", 0, SIM_MAX_RATE);
	u64 write = sim_number(request, "WRITE_BYTES_PER_S", 0, SIM_MAX_RATE);
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	sim_set_rate(socket, &socket->cache_traffic.memory_read, read);
	sim_set_rate(socket, &socket->cache_traffic.memory_write, write);
	sim_socket_leave(socket, flags);
}
