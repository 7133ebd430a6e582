// SPDX-License-Identifier: GPL-2.0-only
/*
 * A link retrains without an interrupt that a module could rely on, so its status has to be read.
 * Every link is read before a sample is sent. A link that runs below its ability may speed up under
 * load and slow down again between two samples, so such a link is also polled often.
 */

#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "collector.h"
#include "link_watch.h"
#include "topology/topology.h"

/* The longest time between two reads of a link that is below its ability, and of any link. */
#define SLOW_LINK_NS (10 * NSEC_PER_MSEC)
#define ANY_LINK_NS ((u64)NSEC_PER_SEC)
#define ANY_LINK_WITH_PEAKS_NS (100 * NSEC_PER_MSEC) /* thresholds depend on the links */

/**
 * struct watched_link - one link of a watch
 * @list: Its place in the watch's list.
 * @state: What is known about it. This holds a reference to the function at its lower end.
 * @unreported: The reader has not yet been sent this state.
 */
struct watched_link {
	struct list_head list;
	struct pcmon_link_state state;
	bool unreported;
};

/* Whether the link is slower or narrower than both its ends could run, or is switched off. */
static bool is_below_ability(const struct pcmon_link_state *link)
{
	return !link->known ||
	       link->trained.speed < min_not_zero(link->upper.speed, link->lower.speed) ||
	       link->trained.width < min_not_zero(link->upper.width, link->lower.width);
}

static void update_ability(struct pcmon_link_mode *ability, struct pci_dev *dev)
{
	if (!ability->width)
		*ability = pcmon_link_ability(dev);
}

static int report(struct pcmon_link_watch *watch, struct pcmon_link_state *state)
{
	update_ability(&state->upper, pci_upstream_bridge(state->dev));
	update_ability(&state->lower, state->dev);
	return watch->reader->ops->send_link(watch->reader, state);
}

/*
 * Reads a link and reports any change. If the reader has no room, the next check tries again, and
 * that report covers the longer span.
 */
static void check_link(struct pcmon_link_watch *watch, struct watched_link *link, u64 now)
{
	struct pcmon_link_mode trained;
	bool known = pcmon_link_trained(link->state.dev, &trained);

	if (known != link->state.known || trained.speed != link->state.trained.speed ||
	    trained.width != link->state.trained.width) {
		link->state.known = known;
		link->state.trained = trained;
		link->unreported = true;
	}
	if (link->unreported && report(watch, &link->state))
		return;
	link->unreported = false;
	link->state.confirmed_at = now;
}

static u64 any_link_period(const struct pcmon_link_watch *watch)
{
	return watch->config->resolution ? ANY_LINK_WITH_PEAKS_NS : ANY_LINK_NS;
}

/* Returns the jiffies until the next poll, or 0 if the checks before each sample are enough. */
static unsigned long poll_delay(const struct pcmon_link_watch *watch, bool any_slow)
{
	const struct pcmon_sub_config *config = watch->config;
	u64 finest = config->resolution ? config->resolution : config->interval;

	if (any_slow && finest < SLOW_LINK_NS)
		return 1;
	if (any_slow)
		return DIV_ROUND_UP(SLOW_LINK_NS, TICK_NSEC);
	if (config->interval > any_link_period(watch) && !list_empty(&watch->links))
		return DIV_ROUND_UP(any_link_period(watch), TICK_NSEC);
	return 0;
}

/*
 * Checks all links, or only those below their ability, and arranges the next poll. The caller holds
 * the watch's lock.
 */
static void check_links(struct pcmon_link_watch *watch, u64 now, bool all)
{
	struct watched_link *link;
	/* During a suspend, the bridge above a link's port may already be switched off. */
	bool halted = READ_ONCE(pcmon_machine.halted);
	bool any_slow = false;
	unsigned long delay;

	list_for_each_entry(link, &watch->links, list) {
		if (!halted && (all || is_below_ability(&link->state)))
			check_link(watch, link, now);
		any_slow |= is_below_ability(&link->state);
	}
	if (all)
		WRITE_ONCE(watch->checked_at, now);

	delay = poll_delay(watch, any_slow);
	if (delay && delay != watch->poll_delay)
		mod_delayed_work(pcmon_machine.queue, &watch->poll, delay);
	watch->poll_delay = delay;
}

void pcmon_link_watch_check_all(struct pcmon_link_watch *watch)
{
	mutex_lock(&watch->lock);
	check_links(watch, ktime_get_ns(), true);
	mutex_unlock(&watch->lock);
}

static void poll_links(struct work_struct *work)
{
	struct pcmon_link_watch *watch =
		container_of(to_delayed_work(work), struct pcmon_link_watch, poll);
	bool all;
	u64 now;

	mutex_lock(&watch->lock);
	now = ktime_get_ns();
	/* A poll at the fast rate reads only the slow links, until the others are due too. */
	all = watch->poll_delay != poll_delay(watch, true) ||
	      now - watch->checked_at >= any_link_period(watch);
	watch->poll_delay = 0;
	check_links(watch, now, all);
	mutex_unlock(&watch->lock);
}

void pcmon_link_watch_init(struct pcmon_link_watch *watch, const struct pcmon_sub_config *config,
			   struct pcmon_reader *reader)
{
	watch->config = config;
	watch->reader = reader;
	mutex_init(&watch->lock);
	INIT_LIST_HEAD(&watch->links);
	INIT_DELAYED_WORK(&watch->poll, poll_links);
}

static void free_link(struct watched_link *link)
{
	list_del(&link->list);
	pci_dev_put(link->state.dev);
	kfree(link);
}

static void free_links(struct list_head *links)
{
	struct watched_link *link, *next;

	list_for_each_entry_safe(link, next, links, list)
		free_link(link);
}

static struct watched_link *find_link(struct list_head *links, u32 node)
{
	struct watched_link *link;

	list_for_each_entry(link, links, list)
		if (link->state.node == node)
			return link;
	return NULL;
}

/* Whether a device is below a port on which one of the collectors has a series. */
static bool is_counted(const struct list_head *collectors, const struct pcmon_node *node)
{
	const struct pcmon_collector *collector;
	unsigned int i;

	while (node && node->scope != PCMON_SCOPE_PORT)
		node = node->parent;
	list_for_each_entry(collector, collectors, list)
		for (i = 0; node && i < collector->set.count; i++)
			if (collector->set.series[i].node == node->id)
				return true;
	return false;
}

/*
 * Watches the link above a device. If it was watched before, it is moved over from the list @old.
 */
static void add_link(struct pcmon_link_watch *watch, const struct pcmon_node *device,
		     struct list_head *old)
{
	struct watched_link *link = find_link(old, device->parent->id);

	if (link && link->state.dev == device->pci) {
		list_move_tail(&link->list, &watch->links);
		return;
	}
	link = kzalloc(sizeof(*link), GFP_KERNEL | __GFP_NOFAIL);
	link->state.dev = pci_dev_get(device->pci);
	link->state.node = device->parent->id;
	link->state.generation = pcmon_topology.generation;
	link->unreported = true;
	link->state.confirmed_at = ktime_get_ns();
	list_add_tail(&link->list, &watch->links);
}

/* Finds the links to watch, and reports the new ones. Call it again when the topology changes. */
void pcmon_link_watch_start(struct pcmon_link_watch *watch, const struct list_head *collectors)
{
	const struct pcmon_node *node;
	LIST_HEAD(old);

	if (!watch->config->links)
		return;
	mutex_lock(&watch->lock);
	list_splice_init(&watch->links, &old);
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (node->scope == PCMON_SCOPE_DEVICE && !node->gone &&
		    pcmon_is_lower_end(node->pci) && !find_link(&watch->links, node->parent->id) &&
		    is_counted(collectors, node))
			add_link(watch, node, &old);
		cond_resched();
	}
	free_links(&old);
	check_links(watch, ktime_get_ns(), true);
	mutex_unlock(&watch->lock);
}

/* Delivery must have stopped, because it could queue the poll again. */
void pcmon_link_watch_stop(struct pcmon_link_watch *watch)
{
	cancel_delayed_work_sync(&watch->poll);
	free_links(&watch->links);
}

/*
 * Stops watching the link above a function that has been removed. The link is read a last time,
 * since it may have retrained since the previous check.
 */
void pcmon_link_watch_forget(struct pcmon_link_watch *watch, const struct pci_dev *dev)
{
	struct watched_link *link, *next;

	mutex_lock(&watch->lock);
	list_for_each_entry_safe(link, next, &watch->links, list) {
		if (link->state.dev != dev)
			continue;
		if (!READ_ONCE(pcmon_machine.halted))
			check_link(watch, link, ktime_get_ns());
		free_link(link);
	}
	mutex_unlock(&watch->lock);
}
