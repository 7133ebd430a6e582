// SPDX-License-Identifier: GPL-2.0-only
#include "injected.h"
#include "machine.h"

/* The bits of a control that say what is counted. */
static u64 event_bits(const struct sim_box *box)
{
	const struct sim_control_layout *layout = box->type->control;

	return box->index->legal_bits[0] & ~(layout->enable | layout->reset | layout->overflow);
}

u64 sim_injected_total(const struct sim_box *box, const struct sim_counter *counter)
{
	const struct sim_socket *socket = box->socket;
	unsigned int i, index = counter - box->counters;
	u64 total = 0;

	if (!sim_counter_takes_events(box->type, index) ||
	    !sim_box_can_count(box, index, counter->control))
		return 0;
	for (i = 0; i < socket->nr_injected; i++) {
		const struct sim_injected *event = &socket->injected[i];

		if ((counter->control & event_bits(box)) == event->config &&
		    (box->filters[0] & event->filter_mask) == event->filter &&
		    sim_box_is_named(box, event->boxes))
			total += sim_flow_total(&event->flow, socket->now);
	}
	return total;
}

static const struct sim_box *find_box(const struct sim_socket *socket, const char *name)
{
	const struct sim_box *box;

	sim_for_each_box(box, socket) {
		if (sim_box_is_named(box, name) && sim_counter_takes_events(box->type, 0))
			return box;
	}
	return NULL;
}

/* An entry stays until the reset, so that no total steps back. Returns NULL if all are taken. */
static struct sim_injected *find_or_add(struct sim_socket *socket,
					const struct sim_injected *wanted)
{
	struct sim_injected *event;

	for (event = socket->injected; event < socket->injected + socket->nr_injected; event++) {
		if (event->config == wanted->config && event->filter == wanted->filter &&
		    event->filter_mask == wanted->filter_mask &&
		    !strcmp(event->boxes, wanted->boxes))
			return event;
	}
	if (socket->nr_injected == SIM_MAX_INJECTED)
		return NULL;
	socket->nr_injected++;
	*event = *wanted;
	return event;
}

static void parse_filter(struct sim_request *request, const struct sim_box *box,
			 struct sim_injected *event)
{
	event->filter = sim_number(request, "FILTER", 0, U64_MAX);
	event->filter_mask = sim_number(request, "MASK", 1, U64_MAX);
	if (!box->type->filters)
		sim_fail(request, "%s has no filter", event->boxes);
	else if (event->filter & ~event->filter_mask)
		sim_fail(request, "the filter has bits outside the mask");
}

void sim_set_box_event(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	const char *name = sim_word(request, "BOX");
	u64 config = sim_number(request, "CONFIG", 0, U64_MAX);
	u64 rate = sim_number(request, "PER_S", 0, SIM_MAX_RATE);
	const struct sim_box *box = find_box(socket, name);
	struct sim_injected *event, wanted = { .config = config };
	unsigned long flags;

	strscpy(wanted.boxes, name, sizeof(wanted.boxes));
	if (!box)
		sim_fail(request, "no box that takes events is named '%s'", name);
	else if (config & ~event_bits(box))
		sim_fail(request, "the bits %#llx select no event on %s", config & ~event_bits(box),
			 name);
	else if (sim_more(request))
		parse_filter(request, box, &wanted);
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	event = find_or_add(socket, &wanted);
	if (event)
		sim_set_rate(socket, &event->flow, rate);
	sim_socket_leave(socket, flags);
	if (!event)
		sim_fail(request, "a socket takes at most %d such events", SIM_MAX_INJECTED);
}
