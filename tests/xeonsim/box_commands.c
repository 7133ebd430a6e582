// SPDX-License-Identifier: GPL-2.0-only
#include "box_commands.h"
#include "machine.h"

#define MAX_HZ 10000000000ULL
#define MAX_MEGATRANSFERS 20000
#define MEGA 1000000

/* Changes a paused box, and returns false if the change means nothing for it. */
typedef bool change_fn(struct sim_box *box, u64 value);

/* Returns whether any box was changed. */
static bool change_boxes(struct sim_socket *socket, const char *name, change_fn *change, u64 value)
{
	unsigned long flags = sim_socket_enter(socket);
	struct sim_box *box;
	bool changed = false;

	sim_for_each_box(box, socket) {
		if (!sim_box_is_named(box, name))
			continue;
		sim_box_pause(box);
		changed |= change(box, value);
		sim_box_apply_freeze(box);
	}
	sim_socket_leave(socket, flags);
	return changed;
}

static bool change_clock(struct sim_box *box, u64 hz)
{
	if (!box->type->clock_hz)
		return false;
	box->clock_hz = hz;
	box->fixed_hz = mul_u64_u64_div_u64(hz, box->type->fixed_hz, box->type->clock_hz);
	return true;
}

void sim_set_clock(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	const char *name = sim_word(request, "BOX");
	u64 hz = sim_number(request, "HZ", 0, MAX_HZ);

	if (sim_parsed(request) && !change_boxes(socket, name, change_clock, hz))
		sim_fail(request, "no box with a clock is named '%s'", name);
}

static bool change_uncore_clock(struct sim_box *box, u64 hz)
{
	return box->type->on_uncore_clock && change_clock(box, hz);
}

void sim_set_uncore_clock(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	u64 hz = sim_number(request, "HZ", 0, MAX_HZ);

	if (sim_parsed(request) && !change_boxes(socket, NULL, change_uncore_clock, hz))
		sim_fail(request, "this CPU has no box that counts the uncore's clock");
}

static bool change_memory_speed(struct sim_box *box, u64 megatransfers)
{
	unsigned int a_cycle = box->type->transfers_a_cycle;

	return a_cycle && change_clock(box, megatransfers * MEGA / a_cycle);
}

void sim_set_memory_speed(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	u64 megatransfers = sim_number(request, "MEGATRANSFERS", 1, MAX_MEGATRANSFERS);

	if (sim_parsed(request) && !change_boxes(socket, NULL, change_memory_speed, megatransfers))
		sim_fail(request, "this CPU has no memory channel with a clock");
}

static bool change_gate(struct sim_box *box, u64 per_mille)
{
	box->gate = per_mille;
	return true;
}

void sim_set_gate(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	const char *name = sim_word(request, "BOX");
	u64 per_mille = sim_number(request, "PER_MILLE", 0, SIM_GATE_OPEN);

	if (sim_parsed(request) && !change_boxes(socket, name, change_gate, per_mille))
		sim_fail(request, "no box is named '%s'", name);
}

static bool freeze_box(struct sim_box *box, u64 unused)
{
	if (!box->type->box_control)
		return false;
	box->control |= box->type->box_control->freeze;
	return true;
}

static bool freeze_globally(struct sim_box *box, u64 unused)
{
	box->frozen_globally = sim_machine.cpu_model->global_control.address;
	return box->frozen_globally;
}

static bool freeze_socket(struct sim_socket *socket, const char *name)
{
	bool global = name && !strcmp(name, "global");
	bool found = false;

	if (!name || global)
		found |= change_boxes(socket, NULL, freeze_globally, 0);
	if (!global)
		found |= change_boxes(socket, name, freeze_box, 0);
	return found;
}

void sim_freeze(struct sim_request *request)
{
	const struct sim_socket *only = sim_more(request) ? sim_parse_socket(request) : NULL;
	const char *name = sim_more(request) ? sim_word(request, "BOX") : NULL;
	struct sim_socket *socket;

	if (!sim_parsed(request))
		return;
	sim_for_each_socket(socket) {
		if ((!only || socket == only) && !freeze_socket(socket, name))
			sim_fail(request, "socket %u has no such freeze bit", socket->id);
	}
}

void sim_list_frozen(struct sim_request *request)
{
	struct sim_socket *socket;
	const struct sim_box *box;

	if (!sim_parsed(request))
		return;
	sim_for_each_socket(socket) {
		unsigned long flags = sim_socket_enter(socket);
		bool global = false;

		sim_for_each_box(box, socket) {
			if (!sim_box_is_present(box))
				continue;
			if (box->control & sim_box_freeze_bit(box))
				sim_reply(request, "%u %s\n", socket->id, box->name);
			global |= box->frozen_globally;
		}
		sim_socket_leave(socket, flags);
		if (global)
			sim_reply(request, "%u global\n", socket->id);
	}
}
