// SPDX-License-Identifier: GPL-2.0-only
/* Turns a subscription's requests into the series of one socket, and the sources of each. */

#include <linux/slab.h>

#include "sampler/hw_event.h"
#include "hw/catalogue.h"
#include "collector.h"
#include "sampler/box_schedule.h"
#include "topology/topology.h"

#define NO_SERIES U16_MAX

struct resolver {
	struct pcmon_feed *feed; /* without arrays, its series and terms are only counted */
	u16 socket_series[PCMON_MAX_REQUESTS]; /* of each request that sums over the socket */
	int err;
};

static const enum pcmon_priority claims[] = {
	[PCMON_MODE_SHARED] = PCMON_PRIORITY_SHARED,
	[PCMON_MODE_PREFER_PINNED] = PCMON_PRIORITY_PREFER_PINNED,
	[PCMON_MODE_PINNED] = PCMON_PRIORITY_PINNED,
	[PCMON_MODE_PINNED_OR_SHARED] = PCMON_PRIORITY_PINNED,
	[PCMON_MODE_ON_DEMAND] = PCMON_PRIORITY_ON_DEMAND,
};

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

static unsigned int add_series(struct pcmon_feed *feed, unsigned int request,
			       const struct pcmon_node *node)
{
	if (feed->series)
		feed->series[feed->series_count] = (struct pcmon_series){
			.node = node->id,
			.request = request,
			.gauge = feed->sub->requests[request].metric_def.type->gauge
		};
	return feed->series_count++;
}

static void add_terms(struct resolver *resolver, unsigned int series,
		      const struct pcmon_metric_def *metric_def, struct pcmon_box *box,
		      unsigned int parts, enum pcmon_priority priority)
{
	struct pcmon_feed *feed = resolver->feed;
	unsigned int i;

	if (!feed->terms) {
		feed->term_count += metric_def->event_count;
		return;
	}
	for (i = 0; i < metric_def->event_count; i++) {
		struct pcmon_hw_event *hw_event;

		if (priority == PCMON_PRIORITY_ON_DEMAND && !metric_def->events[i].detector)
			priority = PCMON_PRIORITY_SHARED;
		hw_event = pcmon_hw_event_get(box, &metric_def->events[i], parts, priority);
		if (IS_ERR(hw_event)) {
			resolver->err = PTR_ERR(hw_event);
			return;
		}
		feed->terms[feed->term_count++] =
			(struct pcmon_term){ box, hw_event, series, priority };
		feed->series[series].counters++;
	}
}

/* Unattributed inputs are nearly always idle, and must then cost the ports beside them nothing. */
static enum pcmon_priority priority_for(const struct pcmon_subscription *sub,
					const struct pcmon_request *request,
					const struct pcmon_node *port)
{
	if (!(port->flags & PCMON_NODE_UNATTRIBUTED) || port->parts == port->parent->parts)
		return claims[request->mode];
	return sub->split ? PCMON_PRIORITY_SHARED : PCMON_PRIORITY_ON_DEMAND;
}

/*
 * The inputs of an empty port belong to the stack's unattributed port. If the request leaves that
 * out, a port that has the whole stack to itself keeps its counters, which no other port needs.
 */
static bool needs_counters(const struct pcmon_request *request, const struct pcmon_node *port)
{
	const struct pcmon_node *other;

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
	const struct pcmon_subscription *sub = resolver->feed->sub;
	const struct pcmon_request *request = &sub->requests[index];
	struct pcmon_node *port;

	list_for_each_entry(port, &pcmon_topology.nodes, list)
		if (port->parent == stack && port->scope == PCMON_SCOPE_PORT &&
		    is_selected(request, port) && needs_counters(request, port))
			add_terms(resolver, add_series(resolver->feed, index, port),
				  &request->metric_def, stack->box, port->parts,
				  priority_for(sub, request, port));
}

static bool is_counted_whole(const struct pcmon_subscription *sub, const struct pcmon_node *stack)
{
	return stack->flags &
	       (sub->split ? PCMON_NODE_UNMAPPED : PCMON_NODE_UNMAPPED | PCMON_NODE_ON_DIE);
}

/* A series of a whole stack must last while its ports are empty, as those of the ports do. */
static bool has_link(const struct pcmon_subscription *sub, const struct pcmon_node *stack,
		     enum pcmon_scope scope)
{
	const struct pcmon_node *port;

	if (is_counted_whole(sub, stack))
		return false;
	list_for_each_entry(port, &pcmon_topology.nodes, list)
		if (port->parent == stack && port->scope == PCMON_SCOPE_PORT && port->pci &&
		    (scope == PCMON_SCOPE_STACK || !(port->flags & PCMON_NODE_EMPTY)))
			return true;
	return false;
}

static void resolve_box(struct resolver *resolver, unsigned int index, struct pcmon_node *node)
{
	struct pcmon_feed *feed = resolver->feed;
	const struct pcmon_request *request = &feed->sub->requests[index];
	enum pcmon_scope scope = request->metric_def.events->metric->scope;
	u16 *socket_series = &resolver->socket_series[index];

	if (request->mode == PCMON_MODE_ON_DEMAND && node->scope == PCMON_SCOPE_STACK &&
	    !has_link(feed->sub, node, scope))
		return;
	if (scope == PCMON_SCOPE_PORT && !is_counted_whole(feed->sub, node)) {
		resolve_ports(resolver, index, node);
	} else if (scope != PCMON_SCOPE_SOCKET && is_selected(request, node)) {
		add_terms(resolver, add_series(feed, index, node), &request->metric_def, node->box,
			  scope == PCMON_SCOPE_PORT ? node->parts : 0, claims[request->mode]);
	} else if (scope == PCMON_SCOPE_SOCKET && is_selected(request, node->parent)) {
		if (*socket_series == NO_SERIES)
			*socket_series = add_series(feed, index, node->parent);
		add_terms(resolver, *socket_series, &request->metric_def, node->box, 0,
			  claims[request->mode]);
	}
}

/* Boxes of another type may add to a metric, but a raw event means the very type that it names. */
static bool is_counted_on(const struct pcmon_request *request, const struct pcmon_box *box)
{
	if (request->metric_def.events == &request->raw)
		return box->type == request->metric_def.type;
	return pcmon_type_counts_as(box->type, request->metric_def.type);
}

static int walk(struct pcmon_feed *feed)
{
	struct resolver resolver = { .feed = feed };
	struct pcmon_node *node;
	unsigned int i;

	memset16(resolver.socket_series, NO_SERIES, PCMON_MAX_REQUESTS);
	feed->series_count = 0;
	feed->term_count = 0;
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (node->socket != feed->socket || !pcmon_node_is_box(node))
			continue;
		for (i = 0; i < feed->sub->request_count; i++) {
			if (is_counted_on(&feed->sub->requests[i], node->box))
				resolve_box(&resolver, i, node);
			cond_resched();
		}
	}
	return resolver.err;
}

/* Whether or not it fails, the feed has a claim for each of its terms. */
int pcmon_feed_resolve(struct pcmon_feed *feed)
{
	unsigned int term_count;

	walk(feed);
	term_count = feed->term_count;
	feed->term_count = 0;
	if (term_count > PCMON_MAX_TERMS)
		return -ENOSPC;
	feed->series = kvcalloc(feed->series_count, sizeof(*feed->series), GFP_KERNEL_ACCOUNT);
	feed->terms = kvcalloc(term_count, sizeof(*feed->terms), GFP_KERNEL_ACCOUNT);
	return feed->series && feed->terms ? walk(feed) : -ENOMEM;
}
