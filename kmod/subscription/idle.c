// SPDX-License-Identifier: GPL-2.0-only
/*
 * The series of ports that are empty. They take no counter: their counts stand still while their
 * time goes on. This keeps the last bytes of a device that has left in every later sample.
 */

#include <linux/slab.h>

#include "collector.h"
#include "topology/topology.h"

static int make_room(struct pcmon_feed *feed, unsigned int *room)
{
	struct pcmon_series *series;

	if (feed->series_count < *room)
		return 0;
	*room = min_t(unsigned int, feed->series_count + feed->idle_count + 8, PCMON_MAX_TERMS);
	series = kvcalloc(*room, sizeof(*series), GFP_KERNEL_ACCOUNT);
	if (!series)
		return -ENOMEM;
	memcpy(series, feed->series, feed->series_count * sizeof(*series));
	kvfree(feed->series);
	feed->series = series;
	return 0;
}

/* @room is how many series the feed's array can hold. */
static int append(struct pcmon_feed *feed, const struct pcmon_series *like, unsigned int *room)
{
	int err;

	if (feed->series_count == PCMON_MAX_TERMS)
		return -ENOSPC;
	err = make_room(feed, room);
	if (err)
		return err;
	feed->series[feed->series_count++] = (struct pcmon_series){
		.node = like->node,
		.request = like->request,
		.counters = feed->sub->requests[like->request].metric_def.event_count,
		.idle = true,
	};
	feed->idle_count++;
	return 0;
}

/* No series of a port ever ends. */
static int add_previous(struct pcmon_feed *feed, const struct pcmon_feed *previous,
			unsigned int *room)
{
	unsigned int i, hint = 0;

	for (i = 0; i < previous->series_count; i++) {
		const struct pcmon_series *old = &previous->series[i];
		const struct pcmon_node *node;
		int err;

		cond_resched();
		if (pcmon_feed_find_series(feed, old, &hint))
			continue;
		node = pcmon_node_find(old->node);
		if (!node || node->scope != PCMON_SCOPE_PORT)
			continue;
		err = append(feed, old, room);
		if (err)
			return err;
	}
	return 0;
}

/* A port that a request names has a series even before anything is plugged in. */
static int add_named(struct pcmon_feed *feed, unsigned int index, unsigned int *room)
{
	const struct pcmon_request *request = &feed->sub->requests[index];
	unsigned int i, hint = 0;

	if (request->metric_def.events->metric->scope != PCMON_SCOPE_PORT)
		return 0;
	for (i = 0; i < request->node_count; i++) {
		const struct pcmon_node *node = request->nodes[i].node;
		const struct pcmon_series like = { .node = request->nodes[i].id, .request = index };
		int err;

		cond_resched();
		if (!node || node->socket != feed->socket || !(node->flags & PCMON_NODE_EMPTY) ||
		    pcmon_feed_find_series(feed, &like, &hint))
			continue;
		/* A stack that is counted whole has the series, and its ports have none. */
		if (node->parent->flags & PCMON_NODE_ON_DIE && !feed->sub->split)
			continue;
		err = append(feed, &like, room);
		if (err)
			return err;
	}
	return 0;
}

/* Once the feed has the series that need counters. @previous is the feed that it replaces, or NULL. */
int pcmon_feed_add_idle_series(struct pcmon_feed *feed, const struct pcmon_feed *previous)
{
	unsigned int i, room = feed->series_count;
	int err = previous ? add_previous(feed, previous, &room) : 0;

	for (i = 0; !err && i < feed->sub->request_count; i++)
		err = add_named(feed, i, &room);
	return err;
}
