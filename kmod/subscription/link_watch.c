// SPDX-License-Identifier: GPL-2.0-only
/*
 * A link retrains without an interrupt that a module could rely on, so its status is read. Every
 * link is read before a sample is sent. A link that is below its ability can speed up for a job
 * and slow down again between two samples, so such a link is also polled.
 */

#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "netlink/family.h"
#include "netlink/sample_msg.h"
#include "topology/pcie_link.h"
#include "topology/topology.h"

/* How often a link is read between samples, at least. */
#define SLOW_LINK_NS (10 * NSEC_PER_MSEC)
#define ANY_LINK_NS ((u64)NSEC_PER_SEC)
#define ANY_LINK_WITH_PEAKS_NS (100 * NSEC_PER_MSEC) /* their thresholds follow the link */

#define MESSAGE_SIZE (3 * nla_total_size(sizeof(u64)) + 9 * nla_total_size(sizeof(u32)))

/**
 * struct watched_link - one link of a watch
 * @list: in the watch's links
 * @dev: a function at its lower end; holds a reference
 * @node: the id of the port or bridge at its upper end
 * @generation: of the topology in which it was first seen
 * @known: whether @trained could be read
 * @trained: its state at the latest reading
 * @upper: the ability of its upper end, when that was last awake
 * @lower: likewise, of its lower end
 * @unreported: the subscriber has not yet been sent this state
 * @confirmed_at: when it was last seen in the state that the subscriber knows
 */
struct watched_link {
	struct list_head list;
	struct pci_dev *dev;
	u32 node;
	u32 generation;
	bool known;
	struct pcmon_link_mode trained;
	struct pcmon_link_mode upper;
	struct pcmon_link_mode lower;
	bool unreported;
	u64 confirmed_at;
};

static bool is_below_ability(const struct watched_link *link)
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

static int fill_message(struct sk_buff *skb, const struct pcmon_subscription *sub,
			const struct watched_link *link)
{
	if (pcmon_put_u64(skb, PCMON_A_LINK_SUBSCRIPTION, sub->id) ||
	    nla_put_u32(skb, PCMON_A_LINK_GENERATION, link->generation) ||
	    nla_put_u32(skb, PCMON_A_LINK_NODE, link->node) ||
	    pcmon_put_u64(skb, PCMON_A_LINK_SINCE, link->confirmed_at) ||
	    pcmon_put_u64(skb, PCMON_A_LINK_TIME, ktime_get_ns()))
		return -EMSGSIZE;
	if (!link->known)
		return 0;
	return nla_put_u32(skb, PCMON_A_LINK_SPEED, link->trained.speed) ||
	       nla_put_u32(skb, PCMON_A_LINK_WIDTH, link->trained.width) ||
	       nla_put_u32(skb, PCMON_A_LINK_PAYLOAD, pcmon_link_payload(link->dev)) ||
	       nla_put_u32(skb, PCMON_A_LINK_UPPER_MAX_SPEED, link->upper.speed) ||
	       nla_put_u32(skb, PCMON_A_LINK_UPPER_MAX_WIDTH, link->upper.width) ||
	       nla_put_u32(skb, PCMON_A_LINK_LOWER_MAX_SPEED, link->lower.speed) ||
	       nla_put_u32(skb, PCMON_A_LINK_LOWER_MAX_WIDTH, link->lower.width);
}

static int report(struct pcmon_subscription *sub, struct watched_link *link)
{
	struct sk_buff *skb;
	void *header;

	update_ability(&link->upper, pci_upstream_bridge(link->dev));
	update_ability(&link->lower, link->dev);
	skb = genlmsg_new(MESSAGE_SIZE, GFP_KERNEL | __GFP_NOWARN);
	if (!skb)
		return -ENOMEM;
	header = genlmsg_put(skb, 0, 0, &pcmon_family, 0, PCMON_CMD_LINK);
	if (!header || fill_message(skb, sub, link)) {
		nlmsg_free(skb);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return pcmon_send_to_subscriber(sub, skb);
}

/* A report that finds no room is tried again at the next check, and then covers a longer span. */
static void check_link(struct pcmon_subscription *sub, struct watched_link *link, u64 now)
{
	struct pcmon_link_mode trained;
	bool known = pcmon_link_trained(link->dev, &trained);

	if (known != link->known || trained.speed != link->trained.speed ||
	    trained.width != link->trained.width) {
		link->known = known;
		link->trained = trained;
		link->unreported = true;
	}
	if (link->unreported && report(sub, link))
		return;
	link->unreported = false;
	link->confirmed_at = now;
}

static u64 any_link_period(const struct pcmon_subscription *sub)
{
	return sub->resolution ? ANY_LINK_WITH_PEAKS_NS : ANY_LINK_NS;
}

/* Returns 0 if the checks before each sample are enough. */
static unsigned long poll_delay(const struct pcmon_subscription *sub, bool any_slow)
{
	if (any_slow && (sub->resolution ?: sub->interval) < SLOW_LINK_NS)
		return 1;
	if (any_slow)
		return DIV_ROUND_UP(SLOW_LINK_NS, TICK_NSEC);
	if (sub->interval > any_link_period(sub) && !list_empty(&sub->link_watch.links))
		return DIV_ROUND_UP(any_link_period(sub), TICK_NSEC);
	return 0;
}

/* Under the watch's lock. */
static void check_links(struct pcmon_subscription *sub, u64 now, bool all)
{
	struct pcmon_link_watch *watch = &sub->link_watch;
	struct watched_link *link;
	bool any_slow = false;
	unsigned long delay;

	list_for_each_entry(link, &watch->links, list) {
		if (all || is_below_ability(link))
			check_link(sub, link, now);
		any_slow |= is_below_ability(link);
	}
	if (all)
		WRITE_ONCE(watch->checked_at, now);

	delay = poll_delay(sub, any_slow);
	if (delay && delay != watch->poll_delay)
		mod_delayed_work(pcmon_machine.queue, &watch->poll, delay);
	watch->poll_delay = delay;
}

void pcmon_link_watch_check_all(struct pcmon_subscription *sub)
{
	mutex_lock(&sub->link_watch.lock);
	check_links(sub, ktime_get_ns(), true);
	mutex_unlock(&sub->link_watch.lock);
}

static void poll_links(struct work_struct *work)
{
	struct pcmon_subscription *sub =
		container_of(to_delayed_work(work), struct pcmon_subscription, link_watch.poll);
	struct pcmon_link_watch *watch = &sub->link_watch;
	bool all;
	u64 now;

	mutex_lock(&watch->lock);
	now = ktime_get_ns();
	all = watch->poll_delay != poll_delay(sub, true) ||
	      now - watch->checked_at >= any_link_period(sub);
	watch->poll_delay = 0;
	check_links(sub, now, all);
	mutex_unlock(&watch->lock);
}

void pcmon_link_watch_init(struct pcmon_link_watch *watch)
{
	mutex_init(&watch->lock);
	INIT_LIST_HEAD(&watch->links);
	INIT_DELAYED_WORK(&watch->poll, poll_links);
}

static void free_link(struct watched_link *link)
{
	list_del(&link->list);
	pci_dev_put(link->dev);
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
		if (link->node == node)
			return link;
	return NULL;
}

static bool is_counted(const struct pcmon_subscription *sub, const struct pcmon_node *node)
{
	const struct pcmon_feed *feed;
	unsigned int i;

	while (node && node->scope != PCMON_SCOPE_PORT)
		node = node->parent;
	list_for_each_entry(feed, &sub->feeds, list)
		for (i = 0; node && i < feed->series_count; i++)
			if (feed->series[i].node == node->id)
				return true;
	return false;
}

/* Watches the link above a device. If it was watched before, it moves over from @old. */
static void add_link(struct pcmon_link_watch *watch, const struct pcmon_node *device,
		     struct list_head *old)
{
	struct watched_link *link = find_link(old, device->parent->id);

	if (link && link->dev == device->pci) {
		list_move_tail(&link->list, &watch->links);
		return;
	}
	link = kzalloc(sizeof(*link), GFP_KERNEL_ACCOUNT | __GFP_NOFAIL);
	link->dev = pci_dev_get(device->pci);
	link->node = device->parent->id;
	link->generation = pcmon_topology.generation;
	link->unreported = true;
	link->confirmed_at = ktime_get_ns();
	list_add_tail(&link->list, &watch->links);
}

void pcmon_link_watch_start(struct pcmon_subscription *sub)
{
	struct pcmon_link_watch *watch = &sub->link_watch;
	const struct pcmon_node *node;
	LIST_HEAD(old);

	if (!watch->wanted)
		return;
	mutex_lock(&watch->lock);
	list_splice_init(&watch->links, &old);
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (node->scope == PCMON_SCOPE_DEVICE && !node->gone &&
		    pcmon_is_lower_end(node->pci) && !find_link(&watch->links, node->parent->id) &&
		    is_counted(sub, node))
			add_link(watch, node, &old);
		cond_resched();
	}
	free_links(&old);
	check_links(sub, ktime_get_ns(), true);
	mutex_unlock(&watch->lock);
}

/* Delivery has stopped, so nothing else can queue the work again. */
void pcmon_link_watch_stop(struct pcmon_subscription *sub)
{
	cancel_delayed_work_sync(&sub->link_watch.poll);
	free_links(&sub->link_watch.links);
}

/* The function has been removed. Its bridge may go next, and with it the way to config space. */
void pcmon_link_watches_forget(const struct pci_dev *dev)
{
	struct pcmon_subscription *sub;
	struct watched_link *link, *next;

	list_for_each_entry(sub, &pcmon_subscriptions, list) {
		mutex_lock(&sub->link_watch.lock);
		list_for_each_entry_safe(link, next, &sub->link_watch.links, list)
			if (link->dev == dev)
				free_link(link);
		mutex_unlock(&sub->link_watch.lock);
	}
}
