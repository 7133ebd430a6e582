// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns flows into requests at the cache. Where the documentation is silent, the model assumes the
 * following.
 *
 * Every 64 bytes of a flow are one request. The command `memory` makes DRd and CRd, and RFO and
 * ItoM, each pair at 3 to 1. Those requests and MMIO always miss. With several sockets, a quarter
 * of the requests for memory are remote, until `remote` sets a device's share. A remote request
 * shows only on the socket that it comes from. Devices have a thread id only on Haswell and
 * Broadwell.
 *
 * From Ivy Bridge to Skylake, only MMIO has the non-coherent bit. From Skylake, both near-memory
 * bits must be set.
 */
#include "cache_traffic.h"
#include "cha.h"
#include "machine.h"

/* One line in this many of a memory flow is a code read or an ItoM. */
#define MEMORY_CYCLE 4
#define REMOTE_ONE_IN 4 /* of the requests for memory, where there is another socket */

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

static u64 part_of(const struct sim_portion *portion, u64 all)
{
	return portion->earlier_part + (all - portion->earlier_lines) * portion->percent / 100;
}

static void set_portion(struct sim_portion *portion, u64 all, unsigned int percent)
{
	*portion = (struct sim_portion){ percent, all, part_of(portion, all) };
}

/* MMIO never hits. */
static __always_inline void add_device(const struct sim_device *device, enum sim_traffic traffic,
				       u64 *totals)
{
	u64 all = lines(device->socket, &device->flows[traffic]), hit = 0;

	if (!all)
		return;
	if (traffic == SIM_INBOUND_READ)
		hit = part_of(&device->ddio.read, all);
	else if (traffic == SIM_INBOUND_WRITE)
		hit = part_of(&device->ddio.write, all);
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

static void add_remote_dma(const struct sim_socket *socket, enum sim_traffic traffic, u64 *remote)
{
	const struct sim_device *device;
	enum sim_outcome outcome;

	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		const struct sim_portion *portions =
			traffic == SIM_INBOUND_READ ? device->remote.read : device->remote.write;
		u64 totals[SIM_OUTCOMES] = {};

		if (device->socket != socket)
			continue;
		add_device(device, traffic, totals);
		for (outcome = 0; outcome < SIM_OUTCOMES; outcome++)
			remote[outcome] += part_of(&portions[outcome], totals[outcome]);
	}
}

/* As sim_cache_totals(), split into local and remote requests. */
void sim_cache_totals_by_home(const struct sim_socket *socket, const struct sim_cha *cha,
			      enum sim_cache_request request, u64 totals[SIM_HOMES][SIM_OUTCOMES])
{
	u64 *local = totals[SIM_LOCAL], *remote = totals[SIM_REMOTE];
	enum sim_outcome outcome;

	sim_cache_totals(socket, cha, request, local);
	memset(remote, 0, sizeof(totals[SIM_REMOTE]));
	if (sim_machine.nr_sockets == 1 || sim_is_mmio(request))
		return;
	for (outcome = 0; outcome < SIM_OUTCOMES; outcome++) {
		u64 without_dma = local[outcome];

		if (request < SIM_NAMED_REQUESTS)
			without_dma = sim_flow_total(
				&socket->cache_traffic.requests[request][outcome], socket->now);
		remote[outcome] = without_dma / REMOTE_ONE_IN;
	}
	if (request == cha->inbound_write)
		add_remote_dma(socket, SIM_INBOUND_WRITE, remote);
	else if (request == cha->inbound_read)
		add_remote_dma(socket, SIM_INBOUND_READ, remote);
	for (outcome = 0; outcome < SIM_OUTCOMES; outcome++)
		local[outcome] -= remote[outcome];
}

static void set_remote_percent(struct sim_device *device, unsigned int percent)
{
	u64 reads[SIM_OUTCOMES] = {}, writes[SIM_OUTCOMES] = {};
	enum sim_outcome outcome;

	add_device(device, SIM_INBOUND_READ, reads);
	add_device(device, SIM_INBOUND_WRITE, writes);
	for (outcome = 0; outcome < SIM_OUTCOMES; outcome++) {
		set_portion(&device->remote.read[outcome], reads[outcome], percent);
		set_portion(&device->remote.write[outcome], writes[outcome], percent);
	}
}

void sim_cache_traffic_reset(struct sim_socket *socket)
{
	struct sim_device *device;

	memset(&socket->cache_traffic, 0, sizeof(socket->cache_traffic));
	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		if (device->socket != socket)
			continue;
		device->ddio = SIM_DEFAULT_DDIO;
		device->remote = (struct sim_remote){};
		set_remote_percent(device, 100 / REMOTE_ONE_IN);
	}
}

void sim_set_remote(struct sim_request *request, struct sim_device *device)
{
	unsigned int percent = sim_number(request, "PERCENT", 0, 100);
	unsigned long flags;

	if (percent && sim_machine.nr_sockets == 1)
		sim_fail(request, "this machine has no other socket");
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(device->socket);
	set_remote_percent(device, percent);
	sim_socket_leave(device->socket, flags);
	sim_channels_follow(device);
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
	set_portion(&device->ddio.read, lines(socket, &device->flows[SIM_INBOUND_READ]), read);
	set_portion(&device->ddio.write, lines(socket, &device->flows[SIM_INBOUND_WRITE]), write);
	sim_socket_leave(socket, flags);
	sim_channels_follow(device);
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
