// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the subscriptions in step with the topology. When ports change, each subscription gets new
 * feeds, which take over the figures of the old ones. All subscriptions change over in one step, so
 * that no box is planned for the old and the new events at once.
 */

#include "sampler/hw_event.h"
#include "collector.h"
#include "sampler/box_schedule.h"
#include "topology/topology.h"

static bool is_changing(const struct pcmon_subscription *sub)
{
	return !list_empty(&sub->next_feeds);
}

/* Devices that come and go below a populated port, such as virtual functions, change no series. */
static void create_next_feeds(struct pcmon_subscription *sub)
{
	if (sub->layout != pcmon_topology.layout) {
		if (pcmon_subscription_create_feeds(sub, &sub->next_feeds))
			pcmon_subscription_end(sub, PCMON_END_NO_MEMORY);
	} else if (sub->generation != pcmon_topology.generation) {
		/* The samples that wait for their batch were taken with the previous devices. */
		queue_work(pcmon_machine.queue, &sub->delivery);
		flush_work(&sub->delivery);
		WRITE_ONCE(sub->generation, pcmon_topology.generation);
		pcmon_link_watch_start(sub);
	}
}

static void stop_feeds(struct pcmon_subscription *sub)
{
	struct pcmon_feed *feed;

	pcmon_subscription_stop(sub);
	list_for_each_entry(feed, &sub->feeds, list)
		pcmon_feed_put_events(feed);
}

/* Whether the term asks for a pin that it has not had so far, on a box whose pins no longer fit. */
static bool is_excess_pin(const struct pcmon_term *term)
{
	const struct pcmon_box *box = term->box;
	const struct pcmon_sched_event *event;

	if (term->priority != PCMON_PRIORITY_PINNED || !box->next_schedule ||
	    !box->next_schedule->mux.pins_broken)
		return false;
	event = box->schedule ? pcmon_schedule_find(box->schedule, term->hw_event) : NULL;
	return !event || event->priority != PCMON_PRIORITY_PINNED;
}

static void unpin(struct pcmon_term *term, enum pcmon_priority priority)
{
	term->hw_event->users[priority]++;
	pcmon_hw_event_put(term->box, term->hw_event, term->priority);
	term->priority = priority;
}

static bool may_share(const struct pcmon_feed *feed, const struct pcmon_term *term)
{
	unsigned int request = feed->series[term->series].request;

	return feed->sub->requests[request].mode == PCMON_MODE_PINNED_OR_SHARED;
}

static void share_box(struct pcmon_feed *feed, const struct pcmon_box *box)
{
	struct pcmon_term *term;

	for (term = feed->terms; term < feed->terms + feed->term_count; term++)
		if (term->box == box && term->priority == PCMON_PRIORITY_PINNED &&
		    may_share(feed, term))
			unpin(term, PCMON_PRIORITY_PREFER_PINNED);
}

/* A reader whose pins may give way does not let them lock out its own on-demand events. */
static void follow_traffic(void)
{
	struct pcmon_subscription *sub;
	const struct pcmon_term *term;
	struct pcmon_feed *feed;

	list_for_each_entry(sub, &pcmon_subscriptions, list)
		list_for_each_entry(feed, &sub->feeds, list)
			for (term = feed->terms; term < feed->terms + feed->term_count; term++)
				if (term->priority == PCMON_PRIORITY_ON_DEMAND &&
				    READ_ONCE(term->hw_event->detector->active))
					share_box(feed, term->box);
}

static void drop_excess_pins(struct pcmon_feed *feed)
{
	struct pcmon_term *term;

	for (term = feed->terms; term < feed->terms + feed->term_count; term++) {
		if (!is_excess_pin(term))
			continue;
		if (may_share(feed, term))
			share_box(feed, term->box);
		else
			unpin(term, PCMON_PRIORITY_SHARED);
	}
}

/*
 * A box whose pins do not fit multiplexes them all. So that the pins already granted keep their
 * counters, this tries out the new plans, and takes the pins from the new ports where they fail.
 */
static void protect_pins(void)
{
	struct pcmon_subscription *sub;
	struct pcmon_feed *feed;

	pcmon_schedules_prepare();
	list_for_each_entry(sub, &pcmon_subscriptions, list)
		list_for_each_entry(feed, &sub->next_feeds, list)
			drop_excess_pins(feed);
	pcmon_schedules_abandon();
}

static void replace_feeds(struct pcmon_subscription *sub)
{
	struct pcmon_feed *feed, *next;

	list_for_each_entry(feed, &sub->next_feeds, list) {
		struct pcmon_feed *previous = pcmon_feed_on(sub, feed->socket);

		pcmon_feed_take_over(feed, previous);

		/* A socket that is new to the subscription starts together with the others. */
		if (!previous)
			previous = list_first_entry(&sub->feeds, struct pcmon_feed, list);
		feed->awaits_start = previous->awaits_start;
		feed->answered = sub->answered;
	}
	list_for_each_entry_safe(feed, next, &sub->feeds, list)
		pcmon_feed_free(feed);
	list_replace_init(&sub->next_feeds, &sub->feeds);
	sub->layout = pcmon_topology.layout;
	WRITE_ONCE(sub->generation, pcmon_topology.generation);
	pcmon_subscription_start(sub);
	pcmon_subscription_repeat_request(sub);
}

/* A source is left out only if there was no memory or room for its box's plan. */
static bool is_scheduled(const struct pcmon_subscription *sub)
{
	const struct pcmon_feed *feed;
	unsigned int i;

	list_for_each_entry(feed, &sub->feeds, list)
		for (i = 0; i < feed->term_count; i++)
			if (!feed->terms[i].hw_event->scheduled)
				return false;
	return true;
}

void pcmon_subscriptions_follow_topology(void)
{
	struct pcmon_subscription *sub, *next;
	bool any_changing = false;

	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		create_next_feeds(sub);
	list_for_each_entry(sub, &pcmon_subscriptions, list) {
		if (is_changing(sub)) {
			stop_feeds(sub);
			any_changing = true;
		}
	}
	if (!any_changing)
		return;

	protect_pins();
	pcmon_schedules_update();
	list_for_each_entry(sub, &pcmon_subscriptions, list)
		if (is_changing(sub))
			replace_feeds(sub);
	pcmon_hw_events_free_unused();
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		if (!is_scheduled(sub))
			pcmon_subscription_end(sub, PCMON_END_NO_MEMORY);
}

static bool counts_ports(const struct pcmon_subscription *sub)
{
	unsigned int i;

	for (i = 0; i < sub->request_count; i++)
		if (sub->requests[i].metric_def.events->metric->scope == PCMON_SCOPE_PORT)
			return true;
	return false;
}

/*
 * Call this when Linux adds a function, before a driver can bind to it. A port that it fills is then
 * counted from the first byte, so the zero that the port showed until now was exact.
 */
void pcmon_subscriptions_add_device(struct pci_dev *dev)
{
	struct pcmon_subscription *sub, *next;

	if (!pcmon_topology_may_fill_port(dev))
		return;
	if (!pcmon_topology_rescan()) {
		pcmon_subscriptions_follow_topology();
		return;
	}
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		if (counts_ports(sub))
			pcmon_subscription_end(sub, PCMON_END_NO_MEMORY);
}

/* The work item that runs when a box has asked for a new schedule. */
void pcmon_subscriptions_reschedule(struct work_struct *work)
{
	mutex_lock(&pcmon_machine.lock);
	follow_traffic();
	pcmon_schedules_update();
	pcmon_hw_events_free_unused();
	mutex_unlock(&pcmon_machine.lock);
}
