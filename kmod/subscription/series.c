// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns a subscription's requests into the series of one socket, and finds the inputs of each.
 *
 * The series that need counters come from a walk over the socket's boxes. The idle series are added
 * after them. Those belong to empty ports and take no counter: their counts stand still while their
 * time goes on. This keeps the last bytes of an unplugged device in every later sample.
 */

#include <linux/slab.h>

#include "memory.h"
#include "energy_limit.h"
#include "sampler/hw_event.h"
#include "series.h"
#include "topology/topology.h"

#define NO_SERIES U16_MAX

/**
 * struct resolver - one walk over the boxes of a socket
 * @set: The set to fill. While it has no arrays, its series and inputs are only counted.
 * @socket_series: For each request that is a sum over the socket, its series or NO_SERIES.
 * @err: The latest error.
 */
struct resolver {
	struct pcmon_series_set *set;
	u16 socket_series[PCMON_MAX_REQUESTS];
	int err;
};

static const enum pcmon_priority priorities[] = {
	[PCMON_MODE_SHARED] = PCMON_PRIORITY_SHARED,
	[PCMON_MODE_PREFER_PINNED] = PCMON_PRIORITY_PREFER_PINNED,
	[PCMON_MODE_PINNED] = PCMON_PRIORITY_PINNED,
	[PCMON_MODE_PINNED_OR_SHARED] = PCMON_PRIORITY_PINNED,
	[PCMON_MODE_ON_DEMAND] = PCMON_PRIORITY_ON_DEMAND,
	[PCMON_MODE_YIELDING] = PCMON_PRIORITY_YIELDING,
	[PCMON_MODE_BACKGROUND] = PCMON_PRIORITY_BACKGROUND,
};

/* Whether the node is at, above or below one of the nodes to which the request is limited. */
static bool is_selected(const struct pcmon_request *request, const struct pcmon_node *node)
{
	unsigned int i;

	for (i = 0; i < request->node_count; i++)
		if (pcmon_node_is_within(request->nodes[i].node, node->id) ||
		    (!request->nodes[i].for_device &&
		     pcmon_node_is_within(node, request->nodes[i].id)))
			return true;
	return !request->node_count;
}

static unsigned int add_series(struct pcmon_series_set *set, unsigned int request,
			       const struct pcmon_node *node)
{
	if (set->series)
		set->series[set->count] = (struct pcmon_series){
			.node = node->id,
			.request = request,
			.gauge = set->config->requests[request].metric_def.type->gauge
		};
	return set->count++;
}

/* Adds each event of the request's metric on this box as an input of the series. */
static void add_inputs(struct resolver *resolver, unsigned int series,
		       const struct pcmon_request *request, struct pcmon_box *box,
		       unsigned int parts, enum pcmon_priority priority)
{
	const struct pcmon_metric_def *metric_def = &request->metric_def;
	struct pcmon_series_set *set = resolver->set;
	unsigned int i;

	if (!set->inputs) {
		set->input_count += metric_def->event_count;
		return;
	}
	for (i = 0; i < metric_def->event_count; i++) {
		struct pcmon_box *bank = pcmon_box_bank_for(box, &metric_def->events[i]);
		struct pcmon_hw_event *hw_event;

		if (priority == PCMON_PRIORITY_ON_DEMAND && !metric_def->events[i].detector)
			priority = PCMON_PRIORITY_SHARED;
		hw_event = pcmon_hw_event_get(bank, &metric_def->events[i], parts, priority);
		if (IS_ERR(hw_event)) {
			resolver->err = PTR_ERR(hw_event);
			return;
		}
		set->inputs[set->input_count++] = (struct pcmon_series_input){
			.box = bank,
			.hw_event = hw_event,
			.series = series,
			.priority = priority,
			.rate_limited = pcmon_energy_is_limited(set->config, request),
		};
		set->series[series].counters++;
	}
}

static bool is_unattributed_beside_others(const struct pcmon_node *port)
{
	return port->flags & PCMON_NODE_UNATTRIBUTED && port->parts != port->parent->parts;
}

/*
 * Unattributed parts hardly ever have traffic. They are counted on demand, so that the populated
 * ports of the same stack need not be multiplexed with them.
 */
static enum pcmon_priority priority_for(const struct pcmon_sub_config *config,
					const struct pcmon_request *request,
					const struct pcmon_node *port)
{
	if (!is_unattributed_beside_others(port))
		return priorities[request->mode];
	return config->split ? PCMON_PRIORITY_SHARED : PCMON_PRIORITY_ON_DEMAND;
}

/*
 * An empty port usually needs no counters, because its parts belong to the stack's unattributed
 * port. The exception is a port that has the whole stack to itself, in a request that leaves the
 * unattributed port out: no other port needs those counters.
 */
static bool needs_counters(const struct pcmon_request *request, const struct pcmon_node *port)
{
	const struct pcmon_node *other;

	/* Counting on demand could take a counter from another event. */
	if (request->mode == PCMON_MODE_BACKGROUND && is_unattributed_beside_others(port))
		return false;
	if (!(port->flags & PCMON_NODE_EMPTY))
		return true;
	if (port->parts != port->parent->parts)
		return false;
	list_for_each_entry(other, &pcmon_topology.nodes, list)
		if (other->parent == port->parent && other->flags & PCMON_NODE_UNATTRIBUTED)
			return !is_selected(request, other);
	return true;
}

static void resolve_ports(struct resolver *resolver, unsigned int index, struct pcmon_node *stack)
{
	const struct pcmon_sub_config *config = resolver->set->config;
	const struct pcmon_request *request = &config->requests[index];
	struct pcmon_node *port;

	list_for_each_entry(port, &pcmon_topology.nodes, list)
		if (port->parent == stack && port->scope == PCMON_SCOPE_PORT &&
		    is_selected(request, port) && needs_counters(request, port))
			add_inputs(resolver, add_series(resolver->set, index, port), request,
				   stack->box, port->parts, priority_for(config, request, port));
}

/* Whether a stack has one series for all its parts, instead of one for each port. */
static bool is_counted_whole(const struct pcmon_sub_config *config, const struct pcmon_node *stack)
{
	return stack->flags &
	       (config->split ? PCMON_NODE_UNMAPPED : PCMON_NODE_UNMAPPED | PCMON_NODE_ON_DIE);
}

/*
 * Whether a stack has a root port with a device. For a metric of the whole stack an empty root port
 * counts too, because that series must go on while the port is empty.
 */
static bool has_link(const struct pcmon_sub_config *config, const struct pcmon_node *stack,
		     enum pcmon_scope scope)
{
	const struct pcmon_node *port;

	if (is_counted_whole(config, stack))
		return false;
	list_for_each_entry(port, &pcmon_topology.nodes, list)
		if (port->parent == stack && port->scope == PCMON_SCOPE_PORT && port->pci &&
		    (scope == PCMON_SCOPE_STACK || !(port->flags & PCMON_NODE_EMPTY)))
			return true;
	return false;
}

/* An IRP's series is on the stack whose IIO box has the same index, whichever stack that is now. */
static void resolve_irp(struct resolver *resolver, unsigned int index, const struct pcmon_node *irp)
{
	const struct pcmon_request *request = &resolver->set->config->requests[index];
	const struct pcmon_node *stack;

	list_for_each_entry(stack, &pcmon_topology.nodes, list)
		if (stack->parent == irp->parent && stack->box && pcmon_box_is_iio(stack->box) &&
		    stack->box->index == irp->box->index && is_selected(request, stack))
			add_inputs(resolver, add_series(resolver->set, index, stack), request,
				   irp->box, 0, priorities[request->mode]);
}

/* Adds the series and inputs that the request with this index has on one box. */
static void resolve_box(struct resolver *resolver, unsigned int index, struct pcmon_node *node)
{
	struct pcmon_series_set *set = resolver->set;
	const struct pcmon_request *request = &set->config->requests[index];
	enum pcmon_scope scope = pcmon_request_metric(request)->scope;
	u16 *socket_series = &resolver->socket_series[index];

	if (request->mode == PCMON_MODE_ON_DEMAND && node->scope == PCMON_SCOPE_STACK &&
	    !has_link(set->config, node, scope))
		return;
	if (scope == PCMON_SCOPE_PORT && !is_counted_whole(set->config, node)) {
		resolve_ports(resolver, index, node);
	} else if (scope == PCMON_SCOPE_STACK && node->scope == PCMON_SCOPE_BOX) {
		resolve_irp(resolver, index, node);
	} else if (scope != PCMON_SCOPE_SOCKET && is_selected(request, node)) {
		add_inputs(resolver, add_series(set, index, node), request, node->box,
			   scope == PCMON_SCOPE_PORT ? node->parts : 0, priorities[request->mode]);
	} else if (scope == PCMON_SCOPE_SOCKET && is_selected(request, node->parent)) {
		if (*socket_series == NO_SERIES)
			*socket_series = add_series(set, index, node->parent);
		add_inputs(resolver, *socket_series, request, node->box, 0,
			   priorities[request->mode]);
	}
}

/* Most metrics are also counted on boxes of a related type, but a raw event only on its own type. */
static bool is_counted_on(const struct pcmon_request *request, const struct pcmon_box *box)
{
	if (request->metric_def.events->own_type_only)
		return box->type == request->metric_def.type;
	return cpudb_type_counts_as(box->type, request->metric_def.type);
}

static int walk(struct pcmon_series_set *set)
{
	struct resolver resolver = { .set = set };
	struct pcmon_node *node;
	unsigned int i;

	memset16(resolver.socket_series, NO_SERIES, PCMON_MAX_REQUESTS);
	set->count = 0;
	set->input_count = 0;
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (node->socket != set->socket || !pcmon_node_is_box(node))
			continue;
		for (i = 0; i < set->config->request_count; i++) {
			if (is_counted_on(&set->config->requests[i], node->box))
				resolve_box(&resolver, i, node);
			cond_resched();
		}
	}
	return resolver.err;
}

/* Walks the boxes twice: first to learn how large the arrays must be, and then to fill them. */
static int add_counted_series(struct pcmon_series_set *set)
{
	unsigned int input_count;

	walk(set);
	input_count = set->input_count;
	set->input_count = 0;
	if (input_count > PCMON_MAX_INPUTS)
		return -ENOSPC;
	set->series = pcmon_reader_calloc(set->count, sizeof(*set->series));
	set->inputs = pcmon_reader_calloc(input_count, sizeof(*set->inputs));
	if (!set->series || !set->inputs)
		return -ENOMEM;
	return walk(set);
}

/*
 * Returns the series with the node and the request of @like, or NULL. Series seldom change their
 * order, so the search starts at the index @hint, and leaves that at the series that it found.
 */
struct pcmon_series *pcmon_series_find(const struct pcmon_series_set *set,
				       const struct pcmon_series *like, unsigned int *hint)
{
	unsigned int tried;

	for (tried = 0; tried < set->count; tried++, ++*hint) {
		if (*hint >= set->count)
			*hint = 0;
		if (set->series[*hint].node == like->node &&
		    set->series[*hint].request == like->request)
			return &set->series[*hint];
	}
	return NULL;
}

static int make_room(struct pcmon_series_set *set, unsigned int *room)
{
	struct pcmon_series *series;

	if (set->count < *room)
		return 0;
	*room = min_t(unsigned int, set->count + set->idle_count + 8, PCMON_MAX_INPUTS);
	series = pcmon_reader_calloc(*room, sizeof(*series));
	if (!series)
		return -ENOMEM;
	memcpy(series, set->series, set->count * sizeof(*series));
	kvfree(set->series);
	set->series = series;
	return 0;
}

/* Appends an idle series. @room is how many series the set's array can hold. */
static int append_idle(struct pcmon_series_set *set, const struct pcmon_series *like,
		       unsigned int *room)
{
	int err;

	if (set->count == PCMON_MAX_INPUTS)
		return -ENOSPC;
	err = make_room(set, room);
	if (err)
		return err;
	set->series[set->count++] = (struct pcmon_series){
		.node = like->node,
		.request = like->request,
		.counters = set->config->requests[like->request].metric_def.event_count,
		.idle = true,
	};
	set->idle_count++;
	return 0;
}

/*
 * A port's series lasts as long as the subscription, so one that lost its counters goes on idle. So
 * does that of a stack which was counted whole until its ports were found.
 */
static int add_previous(struct pcmon_series_set *set, const struct pcmon_series_set *previous,
			unsigned int *room)
{
	unsigned int i, hint = 0;

	for (i = 0; i < previous->count; i++) {
		const struct pcmon_series *old = &previous->series[i];
		const struct pcmon_node *node;
		int err;

		cond_resched();
		if (pcmon_series_find(set, old, &hint))
			continue;
		node = pcmon_topology_find(old->node);
		if (!node || (node->scope != PCMON_SCOPE_PORT && node->scope != PCMON_SCOPE_STACK))
			continue;
		err = append_idle(set, old, room);
		if (err)
			return err;
	}
	return 0;
}

/* A port that a request names has a series even before anything is plugged in. */
static int add_named(struct pcmon_series_set *set, unsigned int index, unsigned int *room)
{
	const struct pcmon_request *request = &set->config->requests[index];
	unsigned int i, hint = 0;

	if (pcmon_request_metric(request)->scope != PCMON_SCOPE_PORT)
		return 0;
	for (i = 0; i < request->node_count; i++) {
		const struct pcmon_node *node = request->nodes[i].node;
		const struct pcmon_series like = { .node = request->nodes[i].id, .request = index };
		int err;

		cond_resched();
		if (!node || node->socket != set->socket || !(node->flags & PCMON_NODE_EMPTY) ||
		    pcmon_series_find(set, &like, &hint))
			continue;
		/* If the stack is counted as a whole, its ports have no series. */
		if (node->parent->flags & PCMON_NODE_ON_DIE && !set->config->split)
			continue;
		err = append_idle(set, &like, room);
		if (err)
			return err;
	}
	return 0;
}

static int add_idle_series(struct pcmon_series_set *set, const struct pcmon_series_set *previous)
{
	unsigned int i, room = set->count;
	int err;

	if (previous) {
		err = add_previous(set, previous, &room);
		if (err)
			return err;
	}
	for (i = 0; i < set->config->request_count; i++) {
		err = add_named(set, i, &room);
		if (err)
			return err;
	}
	return 0;
}

/*
 * Fills a set that has only its settings and its socket. @previous is the set that it will replace,
 * or NULL. Even after a failure, the caller must put the events and free the set.
 */
int pcmon_series_resolve(struct pcmon_series_set *set, const struct pcmon_series_set *previous)
{
	int err = add_counted_series(set);

	if (err)
		return err;
	return add_idle_series(set, previous);
}

/* Tells the sampler that the set no longer needs its events. They are not freed yet. */
void pcmon_series_put_events(struct pcmon_series_set *set)
{
	const struct pcmon_series_input *input;

	for (input = set->inputs; input < pcmon_inputs_end(set); input++)
		pcmon_hw_event_put(input->box, input->hw_event, input->priority);
}

void pcmon_series_free(struct pcmon_series_set *set)
{
	kvfree(set->inputs);
	kvfree(set->series);
}
