// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the box of a QPI or UPI link counts. The two ends of a link are independent, and only a link
 * that is `up` has traffic. UPI data out reads up to 0.8% low unless there is enough NON_DATA_OUT.
 * An `unconnected` link's status reads 0 and its clock runs slow, and a `disabled` link's box reads
 * 0.
 */
#include "block.h"
#include "links.h"
#include "machine.h"

u64 sim_link_seen(const struct sim_box *box, const struct sim_counter *counter,
		  const struct sim_event *event)
{
	const struct sim_socket *socket = box->socket;

	if (event->flow == SIM_AWAKE_CYCLES)
		return box->link_state == SIM_LINK_UP ? sim_box_cycles(box) : 0;
	if (event->flow == SIM_ASLEEP_CYCLES)
		return box->link_state == SIM_LINK_UP ? 0 : sim_box_cycles(box);
	return sim_share(sim_flow_total(&socket->link_flows[box->id][event->flow], socket->now),
			 event->first, event->end, SIM_EVENT_CYCLE);
}

static bool is_link(const struct sim_box *box)
{
	return box->type->link && sim_block_bus(box);
}

static struct sim_box *parse_link(struct sim_request *request, const struct sim_socket *socket)
{
	unsigned int id = sim_number(request, "LINK", 0, SIM_MAX_LINKS - 1);
	struct sim_box *box;

	sim_for_each_box(box, socket) {
		if (is_link(box) && box->id == id)
			return box;
	}
	sim_fail(request, "socket %u has no link %u; `xeonsim links` lists them", socket->id, id);
	return NULL;
}

static u64 counts(u64 bytes, struct sim_link_unit unit)
{
	return DIV_ROUND_CLOSEST(bytes * unit.counts, unit.bytes);
}

void sim_set_link(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	const struct sim_box *box = parse_link(request, socket);
	u64 in = sim_number(request, "DATA_IN_BYTES_PER_S", 0, SIM_MAX_RATE);
	u64 out = sim_number(request, "DATA_OUT_BYTES_PER_S", 0, SIM_MAX_RATE);
	u64 non_data = sim_number(request, "NON_DATA_OUT_BYTES_PER_S", 0, SIM_MAX_RATE);
	const struct sim_socket_link *link;
	struct sim_flow *flows;
	unsigned long flags;
	u64 sent, data_sent;

	if (box && box->link_state != SIM_LINK_UP)
		sim_fail(request, "link %u is not up", box->id);
	if (!sim_parsed(request))
		return;
	link = box->type->link;
	flows = socket->link_flows[box->id];
	/* A UPI slot is wider than its payload. The excess comes out of the non-data bytes. */
	sent = counts(out + non_data, link->wire);
	data_sent = min(sent, counts(out, link->payload));
	flags = sim_socket_enter(socket);
	sim_set_rate(socket, &flows[SIM_DATA_IN], counts(in, link->payload));
	sim_set_rate(socket, &flows[SIM_DATA_OUT], data_sent);
	sim_set_rate(socket, &flows[SIM_NON_DATA_OUT], sent - data_sent);
	sim_socket_leave(socket, flags);
}

void sim_describe_links(struct sim_request *request)
{
	const struct sim_socket *socket;
	const struct sim_box *box;

	sim_for_each_socket(socket) {
		sim_for_each_box(box, socket) {
			if (is_link(box))
				box->type->describe(request, box);
		}
	}
}

void sim_set_link_state(struct sim_request *request)
{
	static const char *const names[SIM_LINK_STATES] = {
		[SIM_LINK_UP] = "up",
		[SIM_LINK_ASLEEP] = "asleep",
		[SIM_LINK_UNCONNECTED] = "unconnected",
		[SIM_LINK_DISABLED] = "disabled",
	};
	struct sim_socket *socket = sim_parse_socket(request);
	struct sim_box *box = parse_link(request, socket);
	enum sim_link_state state = sim_choice(request, "STATE", names, SIM_LINK_STATES);
	enum sim_link_flow flow;
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	sim_box_pause(box);
	box->link_state = state;
	box->fault = state == SIM_LINK_DISABLED ? SIM_FAULT_ZERO : box->boot_fault;
	/* PCM's documentation shows an unconnected link at 1.2 GHz beside two others at 1.3. */
	box->clock_hz = box->type->clock_hz;
	if (!sim_link_is_trained(box))
		box->clock_hz = box->clock_hz * 12 / 13;
	for (flow = 0; flow < SIM_LINK_FLOWS; flow++)
		sim_set_rate(socket, &socket->link_flows[box->id][flow], 0);
	sim_box_apply_freeze(box);
	sim_socket_leave(socket, flags);
	box->type->describe(request, box);
}

void sim_list_links(struct sim_request *request)
{
	const struct sim_socket *socket;
	const struct sim_box *box;

	if (!sim_parsed(request))
		return;
	sim_for_each_socket(socket) {
		sim_for_each_box(box, socket) {
			if (is_link(box))
				sim_reply(request, "%u %u %u.%u\n", socket->id, box->id,
					  box->type->link->megatransfers / 1000,
					  box->type->link->megatransfers % 1000 / 100);
		}
	}
}
