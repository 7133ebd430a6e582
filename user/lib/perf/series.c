// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Turns requests into series by the module's rules, which kmod/subscription/series.c explains. The
 * tests compare the rows of the two on every machine.
 */
#include <stdlib.h>

#include "channels.h"
#include "inventory.h"
#include "last_error.h"
#include "series.h"
#include "socket_links.h"
#include "tree.h"

/* One request's walk over the tree. @error is the first error. */
struct resolver {
	struct perf_series_set *set;
	const struct perf_request *request;
	int error;
};

static const enum pcmon_priority priorities[] = {
	[PCMON_MODE_SHARED] = PCMON_PRIORITY_SHARED,
	[PCMON_MODE_PREFER_PINNED] = PCMON_PRIORITY_PREFER_PINNED,
	[PCMON_MODE_PINNED] = PCMON_PRIORITY_PINNED,
	/* No other process respects a pin, so a pin that may give way need not be promised. */
	[PCMON_MODE_PINNED_OR_SHARED] = PCMON_PRIORITY_PREFER_PINNED,
	[PCMON_MODE_ON_DEMAND] = PCMON_PRIORITY_ON_DEMAND,
	[PCMON_MODE_YIELDING] = PCMON_PRIORITY_YIELDING,
	[PCMON_MODE_BACKGROUND] = PCMON_PRIORITY_BACKGROUND,
};

#define for_each_port(port, stack)                   \
	STAILQ_FOREACH(port, &perf_tree.nodes, list) \
		if ((port)->parent == (stack) && (port)->scope == PCMON_SCOPE_PORT)

/* Whether the node is at, above or below one of the nodes to which the request is limited. */
static bool is_selected(const struct perf_request *request, const struct perf_node *node)
{
	for (size_t i = 0; i < request->choice_count; i++) {
		const struct perf_choice *choice = &request->choices[i];

		if ((!choice->for_device && perf_node_is_within(node, choice->id)) ||
		    perf_node_is_within(perf_tree_find(choice->id), node->id))
			return true;
	}
	return !request->choice_count;
}

struct perf_series *perf_series_find(const struct perf_series_set *set, uint32_t node,
				     uint32_t request)
{
	for (size_t i = set->count; i--;)
		if (set->series[i].figures.node == node &&
		    set->series[i].figures.request == request)
			return &set->series[i];
	return NULL;
}

/* Returns the request's series on the node, which is added if it is new, or NULL. */
static struct perf_series *get_series(struct resolver *resolver, uint32_t node)
{
	struct perf_series_set *set = resolver->set;
	uint32_t request = resolver->request - set->requests;
	struct perf_series *series = perf_series_find(set, node, request);

	if (series)
		return series;
	series = reallocarray(set->series, set->count + 1, sizeof(*series));
	if (!series) {
		resolver->error = pcmon_fail_memory();
		return NULL;
	}
	set->series = series;
	series += set->count++;
	*series = (struct perf_series){
		.figures = { .node = node,
			     .request = request,
			     .counters = resolver->request->metric.event_count }
	};
	return series;
}

/* Looks for the known faults of Linux's driver that would make the box's counts wrong. */
static int check_driver(struct perf_box *box)
{
	const struct cpudb_box_type *type = box->type;

	if (type->scope == PCMON_SCOPE_LINK || type->listed_with_links)
		return perf_socket_links_check(box->socket);
	if (type->scope == PCMON_SCOPE_CHANNEL)
		return perf_channels_check(box);
	return type->starts_stopped ? perf_stopped_box_check(box) : 0;
}

/* Adds each event of the request's metric on this box as an input of the node's series. */
static void add_inputs(struct resolver *resolver, const struct perf_node *node,
		       struct perf_box *box, unsigned int parts, enum pcmon_priority priority)
{
	const struct perf_metric *metric = &resolver->request->metric;
	struct perf_series *series;

	if (!resolver->error)
		resolver->error = check_driver(box);
	series = resolver->error ? NULL : get_series(resolver, node->id);
	for (unsigned int i = 0; series && i < metric->event_count; i++) {
		struct perf_input *inputs =
			reallocarray(series->inputs, series->input_count + 1, sizeof(*inputs));
		struct perf_box *bank = perf_box_bank_for(box, &metric->events[i]);
		struct perf_event *event = NULL;

		if (priority == PCMON_PRIORITY_ON_DEMAND && !metric->events[i].detector)
			priority = PCMON_PRIORITY_SHARED;
		if (inputs)
			series->inputs = inputs;
		if (inputs && bank)
			event = perf_event_get(bank, &metric->events[i], parts, priority);
		if (!event) {
			resolver->error = pcmon_fail_memory();
			return;
		}
		inputs[series->input_count++] =
			(struct perf_input){ .box = bank, .event = event, .priority = priority };
		series->figures.counters = series->input_count;
	}
}

static bool is_unattributed_beside_others(const struct perf_node *port)
{
	return port->flags & PCMON_NODE_UNATTRIBUTED && port->parts != port->parent->parts;
}

/* An empty port needs counters only if it has its whole stack, and nothing else counts that. */
static bool needs_counters(const struct perf_request *request, const struct perf_node *port)
{
	const struct perf_node *other;

	if (request->mode == PCMON_MODE_BACKGROUND && is_unattributed_beside_others(port))
		return false;
	if (!(port->flags & PCMON_NODE_EMPTY))
		return true;
	if (port->parts != port->parent->parts)
		return false;
	for_each_port(other, port->parent)
		if (other->flags & PCMON_NODE_UNATTRIBUTED)
			return !is_selected(request, other);
	return true;
}

static void resolve_ports(struct resolver *resolver, const struct perf_node *stack)
{
	const struct perf_request *request = resolver->request;
	const struct perf_node *port;

	for_each_port(port, stack) {
		enum pcmon_priority priority = priorities[request->mode];

		if (is_unattributed_beside_others(port))
			priority = resolver->set->split ? PCMON_PRIORITY_SHARED :
							  PCMON_PRIORITY_ON_DEMAND;
		if (is_selected(request, port) && needs_counters(request, port))
			add_inputs(resolver, port, stack->box, port->parts, priority);
	}
}

static bool is_counted_whole(const struct perf_series_set *set, const struct perf_node *stack)
{
	return stack->flags & (PCMON_NODE_UNMAPPED | (set->split ? 0 : PCMON_NODE_ON_DIE));
}

/* Whether a stack has a root port with a device, or for a metric of the whole stack, any root port. */
static bool has_link(const struct perf_node *stack, enum pcmon_scope scope)
{
	const struct perf_node *port;

	for_each_port(port, stack)
		if (port->function &&
		    (scope == PCMON_SCOPE_STACK || !(port->flags & PCMON_NODE_EMPTY)))
			return true;
	return false;
}

/* An IRP's series is on the stack whose IIO box has the same index. */
static void resolve_irp(struct resolver *resolver, const struct perf_node *irp)
{
	const struct perf_node *stack;

	STAILQ_FOREACH(stack, &perf_tree.nodes, list)
		if (stack->parent == irp->parent && stack->box && stack->box->bit &&
		    stack->box->index == irp->box->index && is_selected(resolver->request, stack))
			add_inputs(resolver, stack, irp->box, 0,
				   priorities[resolver->request->mode]);
}

static void resolve_box(struct resolver *resolver, const struct perf_node *node)
{
	const struct perf_request *request = resolver->request;
	enum pcmon_scope scope = request->metric.events->metric->scope;
	const struct perf_node *owner = scope == PCMON_SCOPE_SOCKET ? node->parent : node;
	bool whole = is_counted_whole(resolver->set, node);

	if (request->mode == PCMON_MODE_ON_DEMAND && node->scope == PCMON_SCOPE_STACK &&
	    (whole || !has_link(node, scope)))
		return;
	if (scope == PCMON_SCOPE_PORT && !whole)
		resolve_ports(resolver, node);
	else if (scope == PCMON_SCOPE_STACK && node->scope == PCMON_SCOPE_BOX)
		resolve_irp(resolver, node);
	else if (is_selected(request, owner))
		add_inputs(resolver, owner, node->box, scope == PCMON_SCOPE_PORT ? node->parts : 0,
			   priorities[request->mode]);
}

static bool is_counted_on(const struct perf_metric *metric, const struct perf_box *box)
{
	return metric->events->own_type_only ? box->type == metric->type :
					       cpudb_type_counts_as(box->type, metric->type);
}

/* A port that a request names has a series even before anything is plugged in. */
static void add_named_ports(struct resolver *resolver)
{
	const struct perf_request *request = resolver->request;

	for (size_t i = 0; i < request->choice_count; i++) {
		const struct perf_node *node = perf_tree_find(request->choices[i].id);

		if (node && node->flags & PCMON_NODE_EMPTY &&
		    request->metric.events->metric->scope == PCMON_SCOPE_PORT &&
		    !is_counted_whole(resolver->set, node->parent))
			get_series(resolver, node->id);
	}
}

/* The series of a port or a stack lasts as long as the subscription, even if it loses its inputs. */
static void take_over(struct resolver *resolver, const struct perf_series *old)
{
	const struct perf_node *node = perf_tree_find(old->figures.node);
	struct perf_series *series;

	if (!node)
		return;
	resolver->request = &resolver->set->requests[old->figures.request];
	series = get_series(resolver, node->id);
	if (!series)
		return;
	series->figures.totals = old->figures.totals;
	series->figures.reason = old->figures.reason;
	series->figures.disturbance = old->figures.disturbance;
}

int perf_series_resolve(struct perf_series_set *set, const struct perf_series_set *previous)
{
	const struct perf_request *end = set->requests + set->request_count;
	struct resolver resolver = { .set = set };
	const struct perf_node *node;

	STAILQ_FOREACH(node, &perf_tree.nodes, list)
		for (resolver.request = set->requests; resolver.request < end; resolver.request++)
			if (perf_node_is_box(node) &&
			    is_counted_on(&resolver.request->metric, node->box))
				resolve_box(&resolver, node);
	for (size_t i = 0; previous && i < previous->count; i++)
		take_over(&resolver, &previous->series[i]);
	for (resolver.request = set->requests; resolver.request < end; resolver.request++)
		add_named_ports(&resolver);
	return resolver.error;
}

void perf_series_release(struct perf_series_set *set)
{
	for (struct perf_series *series = set->series; series < set->series + set->count;
	     series++) {
		for (size_t i = 0; i < series->input_count; i++)
			perf_event_put(series->inputs[i].box, series->inputs[i].event,
				       series->inputs[i].priority);
		free(series->inputs);
	}
	free(set->series);
	set->series = NULL;
	set->count = 0;
}
