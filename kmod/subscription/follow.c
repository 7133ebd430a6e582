// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the ports change, each subscription gets new collectors, which take over the figures of the
 * old ones. All subscriptions change over together, so that no box ever has to schedule the old and
 * the new events at once. This file also turns pins into multiplexed events where a new port, or
 * new traffic, needs their counters.
 */

#include "baseline.h"
#include "follow.h"
#include "sampler/box_schedule.h"
#include "sampler/hw_event.h"
#include "sampler/sampler.h"
#include "subscription.h"
#include "topology/measure.h"
#include "topology/topology.h"

static bool is_changing(const struct pcmon_subscription *sub)
{
	return !list_empty(&sub->next_collectors);
}

/*
 * Creates the collectors for the new topology, if the subscription needs any. It does not if only
 * devices below a populated port have changed, such as virtual functions.
 */
static void create_next_collectors(struct pcmon_subscription *sub)
{
	if (sub->series_generation != pcmon_topology.series_generation) {
		if (pcmon_subscription_create_collectors(sub, &sub->next_collectors))
			pcmon_subscription_end(sub, PCMON_END_NO_MEMORY);
	} else if (sub->delivery.generation != pcmon_topology.generation) {
		/* Samples that wait for their batch must still name the old generation. */
		pcmon_delivery_flush(&sub->delivery);
		WRITE_ONCE(sub->delivery.generation, pcmon_topology.generation);
		pcmon_link_watch_start(&sub->link_watch, &sub->collectors);
	}
}

static void stop_collectors(struct pcmon_subscription *sub)
{
	struct pcmon_collector *collector;

	pcmon_subscription_stop(sub);
	list_for_each_entry(collector, &sub->collectors, list)
		pcmon_series_put_events(&collector->set);
}

/* Whether the input asks for a new pin on a box whose pins would no longer fit. */
static bool is_excess_pin(const struct pcmon_series_input *input)
{
	const struct pcmon_box *box = input->box;
	const struct pcmon_sched_event *event;

	if (input->priority != PCMON_PRIORITY_PINNED || !box->next_schedule ||
	    !box->next_schedule->mux.pins_broken)
		return false;
	event = box->schedule ? pcmon_schedule_find(box->schedule, input->hw_event) : NULL;
	return !event || event->priority != PCMON_PRIORITY_PINNED;
}

static bool is_locked_out(const struct pcmon_series_input *input)
{
	const struct pcmon_schedule *next = input->box->next_schedule;
	const struct pcmon_sched_event *event =
		next ? pcmon_schedule_find(next, input->hw_event) : NULL;

	return event && event->outcome == PCMON_LOCKED_OUT;
}

static void unpin(struct pcmon_series_input *input, enum pcmon_priority priority)
{
	input->hw_event->users[priority]++;
	pcmon_hw_event_put(input->box, input->hw_event, input->priority);
	input->priority = priority;
}

static bool may_share(const struct pcmon_collector *collector,
		      const struct pcmon_series_input *input)
{
	return pcmon_series_request(&collector->set, input->series)->mode ==
	       PCMON_MODE_PINNED_OR_SHARED;
}

/* Gives up those of a collector's pins on a box whose mode allows that. */
static void share_box(struct pcmon_collector *collector, const struct pcmon_box *box)
{
	struct pcmon_series_input *input;

	for (input = collector->set.inputs; input < pcmon_inputs_end(&collector->set); input++)
		if (input->box == box && input->priority == PCMON_PRIORITY_PINNED &&
		    may_share(collector, input))
			unpin(input, PCMON_PRIORITY_PREFER_PINNED);
}

/*
 * When an event that is counted on demand has traffic, the same subscription gives up the pins that
 * it may on that box, so that the event can get a counter.
 */
static void follow_traffic(void)
{
	struct pcmon_subscription *sub;
	const struct pcmon_series_input *input;
	struct pcmon_collector *collector;

	list_for_each_entry(sub, &pcmon_subscriptions, list)
		list_for_each_entry(collector, &sub->collectors, list)
			for (input = collector->set.inputs;
			     input < pcmon_inputs_end(&collector->set); input++)
				if (input->priority == PCMON_PRIORITY_ON_DEMAND &&
				    READ_ONCE(input->hw_event->detector->active))
					share_box(collector, input->box);
}

/*
 * Makes a subscription that is being admitted give up the pins that it may, on each box where they
 * leave another of its own events without a counter. Returns whether that is so on any box.
 */
bool pcmon_subscription_share_own_pins(struct pcmon_subscription *sub)
{
	const struct pcmon_series_input *input;
	struct pcmon_collector *collector;
	bool any = false;

	list_for_each_entry(collector, &sub->collectors, list) {
		for (input = collector->set.inputs; input < pcmon_inputs_end(&collector->set);
		     input++) {
			if (input->priority == PCMON_PRIORITY_SHARED && is_locked_out(input)) {
				share_box(collector, input->box);
				any = true;
			}
		}
	}
	return any;
}

static void drop_excess_pins(struct pcmon_collector *collector)
{
	struct pcmon_series_input *input;

	for (input = collector->set.inputs; input < pcmon_inputs_end(&collector->set); input++) {
		if (!is_excess_pin(input))
			continue;
		if (may_share(collector, input))
			share_box(collector, input->box);
		else
			unpin(input, PCMON_PRIORITY_SHARED);
	}
}

/*
 * If the pins of a box do not fit, all of them are multiplexed. The pins that were already granted
 * must keep their counters, so this tries out the new schedules, and unpins the new ports on each
 * box where they fail.
 */
static void protect_pins(void)
{
	struct pcmon_subscription *sub;
	struct pcmon_collector *collector;

	pcmon_schedules_prepare();
	list_for_each_entry(sub, &pcmon_subscriptions, list)
		list_for_each_entry(collector, &sub->next_collectors, list)
			drop_excess_pins(collector);
	pcmon_schedules_abandon();
}

static void replace_collectors(struct pcmon_subscription *sub)
{
	struct pcmon_collector *collector, *next;

	list_for_each_entry(collector, &sub->next_collectors, list) {
		struct pcmon_collector *previous =
			pcmon_collector_on(&sub->collectors, collector->set.socket);

		pcmon_baseline_take_over(collector, previous, sub->delivery.deadline,
					 sub->reader->delivered_at);

		/* A socket that is new to the subscription starts together with the others. */
		if (!previous)
			previous = list_first_entry(&sub->collectors, struct pcmon_collector, list);
		collector->awaits_start = previous->awaits_start;
		collector->answered = sub->reader->answered;
	}
	list_for_each_entry_safe(collector, next, &sub->collectors, list)
		pcmon_collector_free(collector);
	list_replace_init(&sub->next_collectors, &sub->collectors);
	sub->series_generation = pcmon_topology.series_generation;
	WRITE_ONCE(sub->delivery.generation, pcmon_topology.generation);
	pcmon_subscription_start(sub);
	pcmon_subscription_repeat_request(sub);
}

/* Whether all events are in a schedule. One is left out only for lack of memory or room. */
static bool is_scheduled(const struct pcmon_subscription *sub)
{
	const struct pcmon_collector *collector;
	unsigned int i;

	list_for_each_entry(collector, &sub->collectors, list)
		for (i = 0; i < collector->set.input_count; i++)
			if (!collector->set.inputs[i].hw_event->scheduled)
				return false;
	return true;
}

/* Call this after each rescan. It ends the subscriptions that cannot follow. */
void pcmon_subscriptions_follow_topology(void)
{
	struct pcmon_subscription *sub, *next;
	bool any_changing = false;

	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		create_next_collectors(sub);
	list_for_each_entry(sub, &pcmon_subscriptions, list) {
		if (is_changing(sub)) {
			stop_collectors(sub);
			any_changing = true;
		}
	}
	if (!any_changing)
		return;

	protect_pins();
	pcmon_schedules_update();
	list_for_each_entry(sub, &pcmon_subscriptions, list)
		if (is_changing(sub))
			replace_collectors(sub);
	pcmon_hw_events_free_unused();
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		if (!is_scheduled(sub))
			pcmon_subscription_end(sub, PCMON_END_NO_MEMORY);
}

static void pause_sampler(struct pcmon_socket *socket, bool paused)
{
	if (paused)
		pcmon_sampler_pause(pcmon_sampler_of(socket));
	else
		pcmon_sampler_resume(pcmon_sampler_of(socket), socket->cpu, socket->offline);
}

/* Measures a socket's map as pcmon_measure_ports() does, and has everyone follow the answers. */
int pcmon_subscriptions_measure_map(const struct pcmon_socket *socket, bool again)
{
	static bool needs_rescan; /* this stays set after a failure, so that no answer is lost */
	int err = pcmon_measure_ports(socket, again, pause_sampler, &needs_rescan);

	if (err || !needs_rescan)
		return err;
	err = pcmon_topology_rescan();
	if (err)
		return err;
	needs_rescan = false;
	pcmon_subscriptions_follow_topology();
	return 0;
}

static bool counts_ports(const struct pcmon_subscription *sub)
{
	unsigned int i;

	for (i = 0; i < sub->config->request_count; i++)
		if (pcmon_request_metric(&sub->config->requests[i])->scope == PCMON_SCOPE_PORT)
			return true;
	return false;
}

/*
 * Call this when Linux adds a function, before a driver can bind to it. A port that the function
 * fills is then measured, and counted from its first byte, so the zero that it showed until now was
 * exact. If the rescan fails, that zero would become false, so the subscriptions that count ports
 * are ended.
 */
void pcmon_subscriptions_add_device(struct pci_dev *dev)
{
	struct pcmon_subscription *sub, *next;

	if (!pcmon_measure_added(dev, pause_sampler) && !pcmon_topology_may_fill_port(dev))
		return;
	if (!pcmon_topology_rescan()) {
		pcmon_subscriptions_follow_topology();
		return;
	}
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		if (counts_ports(sub))
			pcmon_subscription_end(sub, PCMON_END_NO_MEMORY);
}

/*
 * Call this when Linux has removed a function. Its bridge may go next, so nothing may read its
 * config space once this has returned.
 */
void pcmon_subscriptions_remove_device(const struct pci_dev *dev)
{
	struct pcmon_subscription *sub;

	pcmon_topology_forget(dev);
	list_for_each_entry(sub, &pcmon_subscriptions, list)
		pcmon_link_watch_forget(&sub->link_watch, dev);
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
