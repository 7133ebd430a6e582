// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the events that are wanted on a box into its schedule, and installs that on the socket's
 * CPU. Schedules are made in process context, because they need memory and time.
 */

#include <linux/random.h>
#include <linux/slab.h>

#include "box_job.h"
#include "box_schedule.h"
#include "free_running.h"
#include "hw/box_status.h"
#include "hw/box_update.h"
#include "hw/registers.h"
#include "hw_event.h"
#include "on_demand.h"

#define RETRY_JIFFIES HZ

static bool was_pinned(const struct pcmon_schedule *schedule, const struct pcmon_hw_event *hw_event)
{
	const struct pcmon_sched_event *event = pcmon_schedule_find(schedule, hw_event);

	return event && event->priority == PCMON_PRIORITY_PINNED && !schedule->mux.pins_broken;
}

static struct pcmon_sched_event sched_event_for(const struct pcmon_box *box,
						const struct pcmon_hw_event *hw_event,
						const struct pcmon_box_status *status)
{
	struct pcmon_sched_event event = {
		.filter = hw_event->filter,
		.filter_mask = hw_event->filter_mask,
		.group_id = hw_event->group_id,
		.counters = hw_event->counters & ~status->foreign,
		.priority = pcmon_highest_priority(hw_event->users),
		.occasional = hw_event->tracker && READ_ONCE(hw_event->tracker->needs_few_slices),
		.current_counter = PCMON_NONE,
	};
	unsigned int n;

	if (event.priority == PCMON_PRIORITY_ON_DEMAND && READ_ONCE(hw_event->detector->active))
		event.priority = PCMON_PRIORITY_SHARED;

	/*
	 * An event that needs the filter gets no counter while another program has one, since that
	 * program may depend on the filter as it is.
	 */
	if (status->reason == PCMON_REASON_OFFLINE || (hw_event->filter_mask && status->foreign))
		event.counters = 0;
	for (n = 0; n < PCMON_MAX_COUNTERS; n++)
		if (status->hw_events[n] == hw_event)
			event.current_counter = n;

	/*
	 * Moving to another counter loses counts, so a pinned event stays where it is, unless
	 * another program has taken or freed a counter.
	 */
	if (event.priority == PCMON_PRIORITY_PINNED && event.current_counter != PCMON_NONE &&
	    box->schedule && box->schedule->foreign == status->foreign &&
	    was_pinned(box->schedule, hw_event))
		event.counters &= BIT(event.current_counter);
	return event;
}

static struct pcmon_schedule *alloc_schedule(unsigned int count)
{
	struct pcmon_multiplex *mux;
	struct pcmon_schedule *schedule;
	size_t each = sizeof(schedule->hw_events[0]) + sizeof(*schedule->detectors) +
		      sizeof(*mux->events) + sizeof(*mux->sets) + 2 * sizeof(*mux->order);

	schedule = kzalloc(size_add(sizeof(*schedule), size_mul(count, each)), GFP_KERNEL);
	if (!schedule)
		return NULL;
	mux = &schedule->mux;
	schedule->detectors = &schedule->hw_events[count];
	mux->events = (void *)&schedule->detectors[count];
	mux->sets = (void *)&mux->events[count];
	mux->order = (void *)&mux->sets[count];
	mux->random = get_random_u32() | 1;
	return schedule;
}

static void set_detector_priority(struct pcmon_schedule *schedule, enum pcmon_priority priority)
{
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++)
		if (pcmon_highest_priority(schedule->hw_events[i]->users) == PCMON_PRIORITY_SPARE)
			schedule->mux.events[i].priority = priority;
}

/*
 * An event that is counted on demand may also be wanted all the time by another subscription, and
 * be locked out by pins. It then stays dormant, so that its first user keeps its value.
 */
static void assign_counters(struct pcmon_schedule *schedule)
{
	unsigned int i;

	pcmon_multiplex_build(&schedule->mux);
	for (i = 0; i < schedule->mux.event_count; i++) {
		struct pcmon_sched_event *event = &schedule->mux.events[i];

		if (event->outcome == PCMON_LOCKED_OUT && schedule->detectors[i] &&
		    !READ_ONCE(schedule->detectors[i]->active))
			event->outcome = PCMON_DORMANT;
	}
}

/*
 * Assigns the counters. The detectors get some only if the free-running counters cannot replace
 * them.
 */
static void build_schedule(const struct pcmon_box *box, struct pcmon_schedule *schedule)
{
	if (schedule->has_on_demand && pcmon_box_can_omit_detectors(box)) {
		set_detector_priority(schedule, PCMON_PRIORITY_ON_DEMAND);
		assign_counters(schedule);
		schedule->uses_free_running = pcmon_free_running_suffices(box, schedule);
		if (schedule->uses_free_running) {
			schedule->polls_rarely = pcmon_free_running_can_attribute(schedule);
			return;
		}
		set_detector_priority(schedule, PCMON_PRIORITY_SPARE);
	}
	assign_counters(schedule);
}

static int prepare_box(struct pcmon_box *box)
{
	struct pcmon_multiplex *mux;
	struct pcmon_box_status status;
	struct pcmon_hw_event *hw_event;
	unsigned int i, count = 0;
	struct pcmon_schedule *schedule;

	list_for_each_entry(hw_event, &box->hw_events, list)
		count += pcmon_highest_priority(hw_event->users) >= 0;
	if (!count)
		return 0;
	if (count > PCMON_MAX_EVENTS)
		return -ENOSPC;
	schedule = alloc_schedule(count);
	if (!schedule)
		return -ENOMEM;

	mux = &schedule->mux;
	status = pcmon_box_status(box);
	schedule->foreign = status.foreign;
	schedule->offline = status.reason == PCMON_REASON_OFFLINE;
	list_for_each_entry(hw_event, &box->hw_events, list) {
		if (pcmon_highest_priority(hw_event->users) < 0)
			continue;
		schedule->hw_events[mux->event_count] = hw_event;
		if (hw_event->users[PCMON_PRIORITY_ON_DEMAND]) {
			schedule->detectors[mux->event_count] = hw_event->detector;
			schedule->has_on_demand = true;
		}
		mux->events[mux->event_count++] = sched_event_for(box, hw_event, &status);
	}
	build_schedule(box, schedule);
	for (i = 0; i < count; i++) {
		const struct pcmon_sched_event *event = &mux->events[i];

		if (!event->time_slices && (event->outcome != PCMON_DORMANT || schedule->offline))
			schedule->has_unplaced = true;
		if (event->outcome == PCMON_MULTIPLEXED && pcmon_multiplex_rotates(mux) &&
		    schedule->hw_events[i]->tracker)
			schedule->tracked_count++;
	}
	box->next_schedule = schedule;
	return 0;
}

/* Makes the next schedule of each box that needs one. */
int pcmon_schedules_prepare(void)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;
	int result = 0;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			int err;

			if (!READ_ONCE(box->needs_schedule))
				continue;
			WRITE_ONCE(box->needs_schedule, false);
			err = prepare_box(box);
			if (err) {
				WRITE_ONCE(box->needs_schedule, true);
				result = err;
			}
			box->prepared = !err;
			cond_resched();
		}
	}
	return result;
}

static void install_here(void *data)
{
	struct pcmon_box *box = data;
	struct pcmon_sampler *sampler = pcmon_sampler_of(box->socket);

	if (pcmon_has_on_demand(box)) {
		pcmon_box_sample_counters(box, ktime_get_ns());
		pcmon_on_demand_sample(box);
	}
	if (box->next_schedule && pcmon_can_freeze(box) &&
	    ktime_get_ns() >= sampler->freeze_check.due)
		pcmon_freeze_check_force(&sampler->freeze_check);
	pcmon_box_install(box, box->next_schedule);
	pcmon_on_demand_start(box);
	pcmon_box_jobs_update(sampler, box);
}

static void mark_scheduled(struct pcmon_schedule *schedule, bool scheduled)
{
	unsigned int i;

	for (i = 0; schedule && i < schedule->mux.event_count; i++)
		schedule->hw_events[i]->scheduled = scheduled;
}

void pcmon_schedules_commit(void)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			struct pcmon_schedule *old = box->schedule;

			if (!box->prepared)
				continue;
			if (old || box->next_schedule)
				pcmon_socket_call(socket, install_here, box);
			mark_scheduled(old, false);
			mark_scheduled(box->schedule, true);
			kfree(old);
			box->next_schedule = NULL;
			box->prepared = false;
		}
	}
}

void pcmon_schedules_abandon(void)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			if (box->prepared)
				WRITE_ONCE(box->needs_schedule, true);
			kfree(box->next_schedule);
			box->next_schedule = NULL;
			box->prepared = false;
		}
	}
}

void pcmon_schedules_update(void)
{
	if (pcmon_schedules_prepare())
		queue_delayed_work(pcmon_machine.queue, &pcmon_machine.reschedule, RETRY_JIFFIES);
	pcmon_schedules_commit();
}
