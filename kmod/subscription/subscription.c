// SPDX-License-Identifier: GPL-2.0-only
/* Creates, starts, stops and removes subscriptions. subscription.h describes their life. */

#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "energy_limit.h"
#include "sampler/box_schedule.h"
#include "sampler/hw_event.h"
#include "subscription.h"
#include "topology/topology.h"

/* How often the module tries again to answer a sample request whose answer was lost. */
#define REPEAT_JIFFIES msecs_to_jiffies(50)

LIST_HEAD(pcmon_subscriptions);

static void repeat_requests(struct work_struct *work);
static DECLARE_DELAYED_WORK(repeat_work, repeat_requests);

/*
 * Arranges for a lost answer to be collected again. The reader would otherwise wait for the next
 * regular sample, which may be days away. This may be called in any context.
 */
static void answer_lost(struct pcmon_consumer *consumer)
{
	struct pcmon_subscription *sub =
		container_of(consumer, struct pcmon_subscription, delivery.consumer);

	WRITE_ONCE(sub->answer_lost, true);
	queue_delayed_work(pcmon_machine.queue, &repeat_work, REPEAT_JIFFIES);
}

/* Returns a subscription that is not yet admitted and owns both arguments, or else NULL. */
struct pcmon_subscription *pcmon_subscription_create(struct pcmon_sub_config *config,
						     struct pcmon_reader *reader)
{
	struct pcmon_subscription *sub = kzalloc(sizeof(*sub), GFP_KERNEL_ACCOUNT);

	if (!sub)
		return NULL;
	sub->config = config;
	sub->reader = reader;
	INIT_LIST_HEAD(&sub->collectors);
	INIT_LIST_HEAD(&sub->next_collectors);
	pcmon_link_watch_init(&sub->link_watch, config, reader);
	sub->delivery = (struct pcmon_delivery){
		.consumer.answer_lost = answer_lost,
		.config = config,
		.collectors = &sub->collectors,
		.link_watch = &sub->link_watch,
		.reader = reader,
		.period = config->interval,
	};
	INIT_WORK(&sub->delivery.consumer.work, pcmon_delivery_work);
	return sub;
}

/* Frees a subscription that was never admitted, or has been removed. */
void pcmon_subscription_free(struct pcmon_subscription *sub)
{
	sub->reader->ops->release(sub->reader);
	pcmon_config_free(sub->config);
	kfree(sub);
}

unsigned int pcmon_subscription_count(void)
{
	struct pcmon_subscription *sub;
	unsigned int count = 0;

	list_for_each_entry(sub, &pcmon_subscriptions, list)
		count++;
	return count;
}

/* Frees a list of stopped collectors, and gives up their events. */
void pcmon_subscription_discard_collectors(struct list_head *collectors)
{
	struct pcmon_collector *collector, *next;

	list_for_each_entry_safe(collector, next, collectors, list) {
		pcmon_series_put_events(&collector->set);
		pcmon_collector_free(collector);
	}
	INIT_LIST_HEAD(collectors);
}

static struct pcmon_collector *create_collector(struct pcmon_subscription *sub,
						struct pcmon_socket *socket)
{
	/* Charge the reader's cgroup, even if a hot-plug has brought another task here. */
	struct mem_cgroup *own = pcmon_set_active_memcg(sub->reader->memcg);
	struct pcmon_collector *collector;

	collector = pcmon_collector_create(sub->config, socket, &sub->delivery.consumer,
					   pcmon_collector_on(&sub->collectors, socket));
	pcmon_set_active_memcg(own);
	return collector;
}

/*
 * Fills an empty list with collectors for the current topology. A socket without series gets none.
 * If no socket has series, the last one still gets a collector, so that empty samples are sent.
 */
int pcmon_subscription_create_collectors(struct pcmon_subscription *sub,
					 struct list_head *collectors)
{
	struct pcmon_socket *socket;

	pcmon_config_find_nodes(sub->config);
	pcmon_for_each_socket(socket) {
		struct pcmon_collector *collector = create_collector(sub, socket);

		if (IS_ERR(collector)) {
			pcmon_subscription_discard_collectors(collectors);
			return PTR_ERR(collector);
		}
		if (collector->set.count ||
		    (list_empty(collectors) && list_is_last(&socket->list, &pcmon_machine.sockets)))
			list_add_tail(&collector->list, collectors);
		else
			pcmon_collector_free(collector);
	}
	return 0;
}

/* Starts the samples, after admission or after the collectors have been replaced. */
void pcmon_subscription_start(struct pcmon_subscription *sub)
{
	u64 deadline = sub->delivery.deadline + sub->config->interval;
	struct pcmon_collector *collector;

	list_for_each_entry(collector, &sub->collectors, list)
		pcmon_collector_start(collector, deadline);
	pcmon_link_watch_start(&sub->link_watch, &sub->collectors);
}

/* Has every collector take a record for the latest sample request, all with the same deadline. */
static void ask_collectors(struct pcmon_subscription *sub)
{
	u64 when = max(ktime_get_ns(), sub->config->start + 1);
	struct pcmon_collector *collector;

	if (sub->config->rate_limited)
		when = pcmon_energy_next_tick(when);
	WRITE_ONCE(sub->answer_lost, false);
	list_for_each_entry(collector, &sub->collectors, list)
		pcmon_collector_request_sample(collector, when, sub->samples_requested);
}

void pcmon_subscription_request_sample(struct pcmon_subscription *sub)
{
	sub->samples_requested++;
	ask_collectors(sub);
}

/* Has the requested sample collected again, unless the reader has got its answer meanwhile. */
void pcmon_subscription_repeat_request(struct pcmon_subscription *sub)
{
	if (READ_ONCE(sub->reader->answered) != sub->samples_requested)
		ask_collectors(sub);
	else
		WRITE_ONCE(sub->answer_lost, false);
}

static void repeat_requests(struct work_struct *work)
{
	struct pcmon_subscription *sub;

	mutex_lock(&pcmon_machine.lock);
	list_for_each_entry(sub, &pcmon_subscriptions, list) {
		if (!READ_ONCE(sub->answer_lost))
			continue;
		if (sub->reader->ops->has_room(sub->reader))
			pcmon_subscription_repeat_request(sub);
		else
			answer_lost(&sub->delivery.consumer);
	}
	mutex_unlock(&pcmon_machine.lock);
}

/* Call this when the thresholds in the settings have been replaced. */
void pcmon_subscription_apply_thresholds(struct pcmon_subscription *sub)
{
	struct pcmon_collector *collector;

	list_for_each_entry(collector, &sub->collectors, list)
		pcmon_peaks_set_thresholds(&collector->peaks);
}

/* Stops the collectors and delivers what they have collected. The rings are then empty. */
void pcmon_subscription_stop(struct pcmon_subscription *sub)
{
	struct pcmon_collector *collector;

	list_for_each_entry(collector, &sub->collectors, list)
		pcmon_collector_stop(collector);
	pcmon_delivery_flush(&sub->delivery);
	pcmon_delivery_discard(&sub->delivery);
}

/* Stops and frees an admitted subscription, and releases the counters that only it needed. */
void pcmon_subscription_remove(struct pcmon_subscription *sub)
{
	pcmon_subscription_stop(sub);
	pcmon_link_watch_stop(&sub->link_watch);
	list_del(&sub->list);
	if (sub->config->rate_limited)
		pcmon_energy_leave();
	pcmon_subscription_discard_collectors(&sub->collectors);
	pcmon_schedules_update();
	pcmon_hw_events_free_unused();
	pcmon_subscription_free(sub);
	if (list_empty(&pcmon_subscriptions))
		pcmon_topology_drop_removed();
}

/* Removes a subscription against its reader's will, and tells the reader why. */
void pcmon_subscription_end(struct pcmon_subscription *sub, enum pcmon_end_cause cause)
{
	pcmon_subscription_stop(sub);
	sub->reader->ops->send_end(sub->reader, cause);
	pcmon_subscription_remove(sub);
}

void pcmon_subscriptions_exit(void)
{
	cancel_delayed_work_sync(&repeat_work);
}
