// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A link retrains without an event that user space could wait for, so its status has to be read.
 * Every link is read before a sample is announced. A link that runs below its ability may speed up
 * under load and slow down again between two samples, so such a link is also polled often.
 */
#include <stdlib.h>

#include "last_error.h"
#include "link_watch.h"
#include "pcie_link.h"
#include "tree.h"
#include "util.h"

/* The longest time between two reads of a link that is below its ability, and of any link. */
#define SLOW_LINK_NS (10 * NS_IN_MS)
#define ANY_LINK_NS NS_IN_S

#define ATTRIBUTE(name) BIT(PCMON_A_LINK_##name)

/**
 * struct perf_watched_link - one link of a watch
 * @function: The function at its lower end.
 * @files: The files of its upper end.
 * @node: The id of the node at that end.
 * @generation: The first version of the tree that had the link.
 * @known: It is switched on and could be read.
 * @trained: How it has trained.
 * @unreported: The reader has not yet been sent this state.
 * @confirmed_at: The latest time at which the reader knew its state.
 */
struct perf_watched_link {
	struct perf_function *function;
	struct perf_link_files files;
	uint32_t node, generation;
	bool known;
	struct perf_link_mode trained;
	bool unreported;
	uint64_t confirmed_at;
};

static bool is_less(uint32_t trained, uint32_t upper, uint32_t lower)
{
	return trained < (upper && (upper < lower || !lower) ? upper : lower);
}

static bool is_below_ability(const struct perf_watched_link *link)
{
	struct perf_link_mode upper = link->function->bridge->maximum;
	struct perf_link_mode lower = link->function->physical->maximum;

	return !link->known || is_less(link->trained.speed, upper.speed, lower.speed) ||
	       is_less(link->trained.width, upper.width, lower.width);
}

static bool report(struct perf_link_watch *watch, const struct perf_watched_link *link,
		   uint64_t now_ns)
{
	struct perf_link_mode upper = perf_link_maximum(link->function->bridge);
	struct perf_link_mode lower = perf_link_maximum(link->function);
	struct perf_message *message = perf_queue_make(watch->queue, 0);

	if (!message)
		return false;
	message->is_link = true;
	message->link = (struct pcmon_link_change){
		.present = ATTRIBUTE(SINCE) | ATTRIBUTE(TIME) | ATTRIBUTE(GENERATION) |
			   ATTRIBUTE(NODE) | ATTRIBUTE(UPPER_MAX_SPEED) |
			   ATTRIBUTE(UPPER_MAX_WIDTH) | ATTRIBUTE(LOWER_MAX_SPEED) |
			   ATTRIBUTE(LOWER_MAX_WIDTH),
		.since_ns = link->confirmed_at,
		.time_ns = now_ns,
		.generation = link->generation,
		.node = link->node,
		.speed = link->trained.speed,
		.width = link->trained.width,
		.upper_max_speed = upper.speed,
		.upper_max_width = upper.width,
		.lower_max_speed = lower.speed,
		.lower_max_width = lower.width,
	};
	if (link->known)
		message->link.present |= ATTRIBUTE(SPEED) | ATTRIBUTE(WIDTH);
	if (link->known && perf_link_payload(link->function, &message->link.payload))
		message->link.present |= ATTRIBUTE(PAYLOAD);
	perf_queue_push(watch->queue, message, false);
	return true;
}

/* If the reader has no room, the next check tries again, and that report covers the longer span. */
static void check(struct perf_link_watch *watch, struct perf_watched_link *link, uint64_t now_ns)
{
	struct perf_link_mode trained;
	bool known = perf_link_trained(&link->files, link->function, &trained);

	link->unreported |= known != link->known || trained.speed != link->trained.speed ||
			    trained.width != link->trained.width;
	link->known = known;
	link->trained = trained;
	if (link->unreported && !report(watch, link, now_ns))
		return;
	link->unreported = false;
	link->confirmed_at = now_ns;
}

void perf_link_watch_poll(struct perf_link_watch *watch, uint64_t now_ns, bool for_sample)
{
	bool all = for_sample || now_ns - watch->checked_at >= ANY_LINK_NS, any_slow = false;

	for (struct perf_watched_link *link = watch->links; link < watch->links + watch->count;
	     link++) {
		if (all || is_below_ability(link))
			check(watch, link, now_ns);
		any_slow |= is_below_ability(link);
	}
	if (all)
		watch->checked_at = now_ns;
	watch->due_ns = watch->count && watch->interval_ns > ANY_LINK_NS ?
				watch->checked_at + ANY_LINK_NS :
				0;
	if (any_slow)
		watch->due_ns = now_ns + (watch->interval_ns < SLOW_LINK_NS ? watch->interval_ns :
									      SLOW_LINK_NS);
}

static struct perf_watched_link *find_link(const struct perf_link_watch *watch, uint32_t node)
{
	for (size_t i = 0; i < watch->count; i++)
		if (watch->links[i].node == node)
			return &watch->links[i];
	return NULL;
}

/* Whether a device is below a port on which the set has a series. */
static bool is_counted(const struct perf_series_set *set, const struct perf_node *node)
{
	while (node && node->scope != PCMON_SCOPE_PORT)
		node = node->parent;
	for (size_t i = 0; node && i < set->count; i++)
		if (set->series[i].figures.node == node->id)
			return true;
	return false;
}

/* A link whose device has gone is read a last time, since it may have retrained before that. */
static void drop_gone(struct perf_link_watch *watch, uint64_t now_ns)
{
	for (size_t i = watch->count; i--;) {
		struct perf_watched_link *link = &watch->links[i];

		if (!link->function->gone)
			continue;
		if (!link->function->bridge->gone)
			check(watch, link, now_ns);
		perf_link_close(&link->files);
		*link = watch->links[--watch->count];
	}
}

int perf_link_watch_follow(struct perf_link_watch *watch, const struct perf_series_set *set)
{
	uint64_t now_ns = clock_now_ns();
	const struct perf_node *node;

	if (!watch->queue)
		return 0;
	drop_gone(watch, now_ns);
	STAILQ_FOREACH(node, &perf_tree.nodes, list) {
		struct perf_watched_link *links;

		if (node->scope != PCMON_SCOPE_DEVICE || find_link(watch, node->parent->id) ||
		    !is_counted(set, node) || !perf_is_lower_end(node->function))
			continue;
		links = reallocarray(watch->links, watch->count + 1, sizeof(*links));
		if (!links)
			return pcmon_fail_memory();
		watch->links = links;
		links[watch->count] = (struct perf_watched_link){
			.function = node->function,
			.node = node->parent->id,
			.generation = perf_tree.generation,
			.unreported = true,
			.confirmed_at = now_ns,
		};
		perf_link_open(&links[watch->count++].files, node->function);
	}
	perf_link_watch_poll(watch, now_ns, true);
	return 0;
}

void perf_link_watch_release(struct perf_link_watch *watch)
{
	while (watch->count)
		perf_link_close(&watch->links[--watch->count].files);
	free(watch->links);
	watch->links = NULL;
	watch->due_ns = 0;
}
