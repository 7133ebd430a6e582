// SPDX-License-Identifier: GPL-2.0-only

#include <linux/ctype.h>
#include <linux/hash.h>
#include <linux/memcontrol.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <net/sock.h>

#include "sampler/sampler.h"
#include "sampler/hw_event.h"
#include "netlink/sample_msg.h"
#include "sampler/box_schedule.h"
#include "topology/topology.h"

/* At longer intervals, shared reads save too little to be worth a delayed start. */
#define LONGEST_SHARED_INTERVAL_NS (100 * NSEC_PER_MSEC)
#define START_MARGIN_NS NSEC_PER_MSEC /* about what it takes to read a socket's boxes */

#define REPEAT_JIFFIES msecs_to_jiffies(50)

#define PORT_HASH_BITS 10

LIST_HEAD(pcmon_subscriptions);
static bool closed;

/* How many subscriptions have a port of each hash. It changes under the machine's lock. */
static u8 port_counts[BIT(PORT_HASH_BITS)];

static void count_port(u32 port, int change)
{
	u8 *count = &port_counts[hash_32(port, PORT_HASH_BITS)];

	WRITE_ONCE(*count, *count + change);
}

/* Needs no lock, if the socket with that port can send no more requests. */
bool pcmon_subscriptions_may_have(u32 port)
{
	return READ_ONCE(port_counts[hash_32(port, PORT_HASH_BITS)]);
}

int pcmon_refuse(struct pcmon_refusal *refusal, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(refusal->text, sizeof(refusal->text), format, args);
	va_end(args);
	return err;
}

/* A process chooses its own name, and an administrator's terminal will show it. */
static void name_subscriber(struct pcmon_subscription *sub)
{
	char *letter;

	sub->pid = get_pid(task_tgid(current));
	get_task_comm(sub->command, current);
	for (letter = sub->command; *letter; letter++)
		if (!isascii(*letter) || !isprint(*letter))
			*letter = '?';
}

struct pcmon_subscription *pcmon_subscription_alloc(unsigned int request_count, struct sock *sock,
						    u32 port)
{
	struct pcmon_subscription *sub;

	sub = kzalloc(struct_size(sub, requests, request_count), GFP_KERNEL_ACCOUNT);
	if (!sub)
		return NULL;
	sub->request_count = request_count;
	sock_hold(sock);
	sub->sock = sock;
	sub->port = port;
	sub->memcg = get_mem_cgroup_from_mm(current->mm);
	name_subscriber(sub);
	INIT_WORK(&sub->delivery, pcmon_deliver);
	INIT_LIST_HEAD(&sub->feeds);
	INIT_LIST_HEAD(&sub->next_feeds);
	pcmon_link_watch_init(&sub->link_watch);
	return sub;
}

void pcmon_subscription_free(struct pcmon_subscription *sub)
{
	unsigned int i;

	for (i = 0; i < sub->request_count; i++)
		kfree(sub->requests[i].nodes);
	kvfree(sub->thresholds);
	mem_cgroup_put(sub->memcg);
	put_pid(sub->pid);
	sock_put(sub->sock);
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

static void each_feed(struct list_head *feeds, void (*function)(struct pcmon_feed *))
{
	struct pcmon_feed *feed, *next;

	list_for_each_entry_safe(feed, next, feeds, list)
		function(feed);
}

static void discard_feeds(struct list_head *feeds)
{
	each_feed(feeds, pcmon_feed_put_events);
	each_feed(feeds, pcmon_feed_free);
	INIT_LIST_HEAD(feeds);
}

static void find_chosen_nodes(struct pcmon_subscription *sub)
{
	struct pcmon_request *request;
	unsigned int i;

	for (request = sub->requests; request < sub->requests + sub->request_count; request++) {
		for (i = 0; i < request->node_count; i++)
			request->nodes[i].node = pcmon_node_find(request->nodes[i].id);
		cond_resched();
	}
}

/* A socket with nothing to count gets no feed, unless samples would otherwise stop. */
int pcmon_subscription_create_feeds(struct pcmon_subscription *sub, struct list_head *feeds)
{
	struct pcmon_socket *socket;

	find_chosen_nodes(sub);
	pcmon_for_each_socket(socket) {
		/* After a hot-plug, the current task is not the subscriber. */
		struct mem_cgroup *own = pcmon_set_active_memcg(sub->memcg);
		struct pcmon_feed *feed = pcmon_feed_create(sub, socket);

		pcmon_set_active_memcg(own);
		if (IS_ERR(feed)) {
			discard_feeds(feeds);
			return PTR_ERR(feed);
		}
		if (feed->series_count ||
		    (list_empty(feeds) && list_is_last(&socket->list, &pcmon_machine.sockets)))
			list_add_tail(&feed->list, feeds);
		else
			pcmon_feed_free(feed);
	}
	return 0;
}

static const struct pcmon_subscription *pin_holder(const struct pcmon_box *box)
{
	const struct pcmon_subscription *sub;
	const struct pcmon_term *term;
	const struct pcmon_feed *feed;

	list_for_each_entry(sub, &pcmon_subscriptions, list)
		list_for_each_entry(feed, &sub->feeds, list)
			for (term = feed->terms; term < feed->terms + feed->term_count; term++)
				if (term->box == box && term->priority == PCMON_PRIORITY_PINNED)
					return sub;
	return NULL;
}

static int refuse_pin(const struct pcmon_feed *feed, const struct pcmon_term *term,
		      const struct pcmon_schedule *schedule, struct pcmon_refusal *refusal)
{
	const struct pcmon_request *request =
		&feed->sub->requests[feed->series[term->series].request];
	const struct pcmon_box *box = term->box;
	const struct pcmon_subscription *holder = pin_holder(box);
	char cause[96];

	if (schedule->offline)
		strscpy(cause, "the socket is offline", sizeof(cause));
	else if (holder)
		snprintf(cause, sizeof(cause), "%s (pid %d) has pinned counters there",
			 holder->command, pid_vnr(holder->pid));
	else if (schedule->foreign)
		strscpy(cause, "perf, PCM or another agent uses counters there", sizeof(cause));
	else
		strscpy(cause, "the pinned metrics need more counters than it has", sizeof(cause));
	return pcmon_refuse(refusal, -EBUSY, "cannot pin %s on %s of socket %u: %s",
			    request->metric_def.events->metric->name, box->name,
			    box->socket->package, cause);
}

static bool never_fits(const struct pcmon_schedule *schedule, const struct pcmon_hw_event *hw_event)
{
	const struct pcmon_sched_event *event = pcmon_schedule_find(schedule, hw_event);

	return event && event->outcome == PCMON_NO_COUNTER && !schedule->foreign &&
	       !schedule->offline;
}

static int check_term(const struct pcmon_feed *feed, const struct pcmon_term *term,
		      struct pcmon_refusal *refusal)
{
	const struct pcmon_box *box = term->box;
	const struct pcmon_schedule *schedule = box->prepared ? box->next_schedule : box->schedule;

	if (never_fits(schedule, term->hw_event))
		return pcmon_refuse(
			refusal, -EINVAL,
			"a group's %s events cannot count together: they need the same counters, or different filters",
			box->type->name);
	if (term->priority == PCMON_PRIORITY_PINNED && schedule->mux.pins_broken)
		return refuse_pin(feed, term, schedule, refusal);
	return 0;
}

static int check_schedules(struct pcmon_subscription *sub, struct pcmon_refusal *refusal)
{
	struct pcmon_feed *feed;
	unsigned int i;
	int err = 0;

	list_for_each_entry(feed, &sub->feeds, list)
		for (i = 0; !err && i < feed->term_count; i++)
			err = check_term(feed, &feed->terms[i], refusal);
	return err;
}

/* The first beat after this time, and not before the subscription's start. */
static u64 next_beat(const struct pcmon_subscription *sub, u64 time)
{
	if (time < sub->start)
		return sub->start;
	return time - (time - sub->start) % PCMON_BEAT_NS + PCMON_BEAT_NS;
}

static void delay_start(struct pcmon_subscription *sub, u64 start)
{
	struct pcmon_feed *feed;

	sub->start = start;
	list_for_each_entry(feed, &sub->feeds, list)
		feed->awaits_start = true;
}

/* The first such subscription sets the beat. The others wait for it. */
static void join_beat(struct pcmon_subscription *sub)
{
	const struct pcmon_subscription *other;

	list_for_each_entry(other, &pcmon_subscriptions, list) {
		if (other->on_beat) {
			delay_start(sub, next_beat(other, sub->start));
			sub->epoch = sub->start;
			return;
		}
	}
}

/*
 * Readers at one interval share their deadlines, and so their register reads. The later one starts
 * at the next of those deadlines, so that its first sample is as long as the others.
 */
static void join_deadlines(struct pcmon_subscription *sub)
{
	const struct pcmon_subscription *other;

	list_for_each_entry(other, &pcmon_subscriptions, list) {
		if (other->interval == sub->interval) {
			u64 passed = (sub->start - other->epoch) % sub->interval;

			delay_start(sub, sub->start - passed + sub->interval);
			sub->epoch = other->epoch;
			return;
		}
	}
}

static void choose_start(struct pcmon_subscription *sub)
{
	sub->start = ktime_get_ns();
	sub->epoch = sub->start;
	if (sub->on_beat)
		join_beat(sub);
	else if (sub->interval <= LONGEST_SHARED_INTERVAL_NS)
		join_deadlines(sub);
	sub->deadline = sub->start;
	sub->delivered_at = sub->start;
}

/* Returns 0 once every socket has read the counts from which the series start. */
u64 pcmon_subscription_delay(const struct pcmon_subscription *sub)
{
	const struct pcmon_feed *feed;
	u64 now = ktime_get_ns();

	list_for_each_entry(feed, &sub->feeds, list)
		if (READ_ONCE(feed->awaits_start))
			return max(sub->start, now) - now + START_MARGIN_NS;
	return 0;
}

static int check_room(const struct pcmon_subscription *sub, struct pcmon_refusal *refusal)
{
	const struct pcmon_subscription *other;
	unsigned int readers = 0;

	if (closed)
		return pcmon_refuse(refusal, -ESHUTDOWN, "the module is being unloaded");
	if (pcmon_subscription_count() == PCMON_MAX_SUBSCRIPTIONS)
		return pcmon_refuse(refusal, -EUSERS, "all %d subscriptions are taken",
				    PCMON_MAX_SUBSCRIPTIONS);
	list_for_each_entry(other, &pcmon_subscriptions, list)
		readers += !other->administrator;
	if (!sub->administrator && readers == PCMON_MAX_READER_SUBSCRIPTIONS)
		return pcmon_refuse(refusal, -EUSERS,
				    "all %d subscriptions that need no CAP_SYS_ADMIN are taken",
				    PCMON_MAX_READER_SUBSCRIPTIONS);
	return 0;
}

/* Sets the counters going. No sample is taken until pcmon_subscription_start(). */
int pcmon_subscription_add(struct pcmon_subscription *sub, struct pcmon_refusal *refusal)
{
	struct pcmon_feed *feed;
	static u64 last_id;
	int err = check_room(sub, refusal);

	if (err)
		return err;
	err = pcmon_subscription_create_feeds(sub, &sub->feeds);
	if (!err)
		err = pcmon_schedules_prepare();
	if (!err)
		err = check_schedules(sub, refusal);
	if (err) {
		pcmon_schedules_abandon();
		discard_feeds(&sub->feeds);
		pcmon_hw_events_free_unused();
		if (err == -ENOSPC)
			pcmon_refuse(refusal, err,
				     "more than %d events on a box, or %d on a socket",
				     PCMON_MAX_EVENTS, PCMON_MAX_TERMS);
		return err;
	}
	pcmon_schedules_commit();
	list_for_each_entry(feed, &sub->feeds, list)
		pcmon_feed_set_origin(feed);

	sub->id = ++last_id;
	sub->generation = pcmon_topology.generation;
	sub->layout = pcmon_topology.layout;
	pcmon_topology.keeps_ports = true;
	sub->period = sub->interval;
	choose_start(sub);
	list_add_tail(&sub->list, &pcmon_subscriptions);
	count_port(sub->port, 1);
	return 0;
}

void pcmon_subscription_start(struct pcmon_subscription *sub)
{
	u64 deadline = sub->deadline + sub->interval;
	struct pcmon_feed *feed;

	list_for_each_entry(feed, &sub->feeds, list)
		pcmon_feed_start(feed, deadline);
	pcmon_link_watch_start(sub);
}

static void ask_feeds(struct pcmon_subscription *sub)
{
	u64 when = max(ktime_get_ns(), sub->start + 1);
	struct pcmon_feed *feed;

	if (sub->on_beat)
		when = next_beat(sub, when);
	WRITE_ONCE(sub->answer_lost, false);
	list_for_each_entry(feed, &sub->feeds, list)
		pcmon_feed_request_sample(feed, when);
}

void pcmon_subscription_request_sample(struct pcmon_subscription *sub)
{
	sub->samples_requested++;
	ask_feeds(sub);
}

/* Has the sample collected again, unless the latest request has been answered meanwhile. */
void pcmon_subscription_repeat_request(struct pcmon_subscription *sub)
{
	if (READ_ONCE(sub->answered) != sub->samples_requested)
		ask_feeds(sub);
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
		if (pcmon_parcel_has_room(sub))
			pcmon_subscription_repeat_request(sub);
		else
			pcmon_subscription_lose_answer(sub);
	}
	mutex_unlock(&pcmon_machine.lock);
}

static DECLARE_DELAYED_WORK(repeat_work, repeat_requests);

/* The reader would otherwise wait for the next regular sample, which may be days away. */
void pcmon_subscription_lose_answer(struct pcmon_subscription *sub)
{
	WRITE_ONCE(sub->answer_lost, true);
	queue_delayed_work(pcmon_machine.queue, &repeat_work, REPEAT_JIFFIES);
}

void pcmon_subscriptions_exit(void)
{
	cancel_delayed_work_sync(&repeat_work);
}

void pcmon_subscription_apply_thresholds(struct pcmon_subscription *sub)
{
	each_feed(&sub->feeds, pcmon_meters_set_thresholds);
}

/* Delivers what is in the rings; nothing follows it. */
void pcmon_subscription_stop(struct pcmon_subscription *sub)
{
	each_feed(&sub->feeds, pcmon_feed_stop);
	queue_work(pcmon_machine.queue, &sub->delivery);
	flush_work(&sub->delivery);
	pcmon_discard_records(sub);
}

void pcmon_subscription_remove(struct pcmon_subscription *sub)
{
	pcmon_subscription_stop(sub);
	pcmon_link_watch_stop(sub);
	list_del(&sub->list);
	count_port(sub->port, -1);
	discard_feeds(&sub->feeds);
	pcmon_schedules_update();
	pcmon_hw_events_free_unused();
	pcmon_subscription_free(sub);
	if (list_empty(&pcmon_subscriptions))
		pcmon_topology_drop_removed();
}

void pcmon_subscription_end(struct pcmon_subscription *sub, enum pcmon_end_cause cause)
{
	pcmon_subscription_stop(sub);
	pcmon_parcel_send_end(sub, cause);
	pcmon_subscription_remove(sub);
}

/* Tells every reader that the module is leaving, and admits no more. */
void pcmon_subscriptions_close(void)
{
	struct pcmon_subscription *sub, *next;

	closed = true;
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		pcmon_subscription_end(sub, PCMON_END_UNLOAD);
}
