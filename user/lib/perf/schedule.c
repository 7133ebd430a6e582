// SPDX-License-Identifier: LGPL-2.1-or-later
/* Builds, opens and installs a box's schedule. See schedule.h and counting.h. */
#include <stdlib.h>

#include "free_running.h"
#include "last_error.h"
#include "pmu.h"
#include "reading.h"
#include "schedule.h"
#include "sysfs.h"
#include "util.h"

#define USUAL_SLICE_MS 4
#define RETRY_NS (200 * NS_IN_MS)
/* A made-up bit of the filter, which keeps two events apart by giving them different values. */
#define APART BIT(63)

static struct perf_schedule *allocate(unsigned int count)
{
	struct perf_schedule *schedule = calloc(1, sizeof(*schedule));

	if (!schedule)
		return NULL;
	schedule->events = calloc(count, sizeof(void *));
	schedule->sets = calloc(count, sizeof(*schedule->sets));
	schedule->mux.events = calloc(count, sizeof(*schedule->mux.events));
	schedule->mux.sets = calloc(count, sizeof(*schedule->mux.sets));
	schedule->mux.order = calloc(count, 2 * sizeof(*schedule->mux.order));
	schedule->mux.random = (uint32_t)clock_now_ns() | 1;
	if (schedule->events && schedule->sets && schedule->mux.events && schedule->mux.sets &&
	    schedule->mux.order)
		return schedule;
	perf_schedule_free(schedule);
	return NULL;
}

static struct pcmon_sched_event describe(const struct perf_event *event, bool with_detectors)
{
	int priority = pcmon_highest_priority(event->users);

	if (priority == PCMON_PRIORITY_ON_DEMAND && event->detector->active)
		priority = PCMON_PRIORITY_SHARED;
	if (priority == PCMON_PRIORITY_SPARE && !with_detectors)
		priority = PCMON_PRIORITY_ON_DEMAND;
	return (struct pcmon_sched_event){
		.filter = event->filter,
		.filter_mask = event->filter_mask,
		.group_id = event->group_id,
		.counters = event->defect ? 0 : event->limits.real,
		.priority = priority,
		.current_counter = PCMON_NONE,
	};
}

static void pack(const struct perf_box *box, struct perf_schedule *schedule, bool with_detectors)
{
	struct pcmon_multiplex *mux = &schedule->mux;

	for (unsigned int i = 0; i < mux->event_count; i++)
		mux->events[i] = describe(schedule->events[i], with_detectors);
	for (unsigned int i = 0; i < mux->event_count; i++) {
		for (unsigned int other = 0; other < mux->event_count; other++) {
			if (!perf_is_displaced(schedule->events[i]->limits,
					       schedule->events[other]->limits,
					       box->type->layout.counters))
				continue;
			mux->events[i].filter |= APART;
			mux->events[i].filter_mask |= APART;
			mux->events[other].filter_mask |= APART;
		}
	}
	pcmon_multiplex_build(mux);
}

/* The free-running counters can be compared only with events that are all counted all the time. */
static bool try_free_running(const struct perf_box *box, struct perf_schedule *schedule)
{
	if (!schedule->has_on_demand || box->counting->needs_detectors || box->defect)
		return false;
	for (unsigned int i = 0; i < schedule->mux.event_count; i++)
		if (schedule->events[i]->active)
			return false;
	if (!perf_free_running_open(box, &schedule->free_running))
		return false;
	pack(box, schedule, false);
	if (!pcmon_multiplex_rotates(&schedule->mux))
		return true;
	event_group_close(&schedule->free_running.group);
	return false;
}

static int open_set(const struct perf_box *box, const struct perf_target *target,
		    struct perf_schedule *schedule, unsigned int index)
{
	const struct pcmon_event_set *planned = &schedule->mux.sets[index];
	struct perf_set *set = &schedule->sets[index];
	struct perf_event *members[PCMON_MAX_COUNTERS];
	struct perf_group_request request = { .timed = perf_box_has_own_traffic(box) };
	struct perf_placement placement;
	uint64_t filter = 0;
	int error;

	for (unsigned int counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
		if (planned->event[counter] == PCMON_NONE)
			continue;
		members[request.count] = schedule->events[planned->event[counter]];
		filter |= members[request.count++]->filter;
	}
	/* Linux runs events together only if they ask for the same value of the whole filter. */
	for (unsigned int i = 0; i < request.count; i++) {
		request.configs[i] = members[i]->config;
		request.filters[i] = members[i]->filter_mask ? filter : 0;
		request.limits[i] = members[i]->limits;
	}
	error = perf_open_group(box, target, &request, &set->group, &placement);
	for (unsigned int i = 0; !error && i < placement.count; i++)
		set->events[i] =
			placement.order[i] == PERF_FILLER ? NULL : members[placement.order[i]];
	return error;
}

/* The driver does not say which event it has refused. The other sets show that the steady ones work. */
static void mark_refused(const struct perf_schedule *schedule, unsigned int index)
{
	const struct pcmon_multiplex *mux = &schedule->mux;
	bool any = false;

	for (int steady = 0; steady <= 1 && !any; steady++) {
		for (unsigned int counter = 0; counter < PCMON_MAX_COUNTERS; counter++) {
			unsigned int event = mux->sets[index].event[counter];

			if (event == PCMON_NONE ||
			    (mux->events[event].outcome == PCMON_STEADY) != steady)
				continue;
			schedule->events[event]->defect = PCMON_REASON_REFUSED;
			any = true;
		}
	}
}

/*
 * Tells why the driver has refused a group. Returns -EINVAL if it refuses those events, -ENODEV if
 * it refuses even the box's clock, as it does while Linux moves the box to another CPU, or the
 * error that has kept this from finding out.
 */
static int explain_refusal(const struct perf_box *box, const struct perf_target *target)
{
	struct perf_group_request request = perf_clock_request(box);
	struct perf_placement placement;
	struct event_group group = { 0 };
	int error;

	if (!box->type->clock)
		return -EINVAL;
	request.timed = perf_box_has_own_traffic(box);
	error = perf_open_group(box, target, &request, &group, &placement);
	event_group_close(&group);
	if (error == -EINVAL)
		return -ENODEV;
	return error ? error : -EINVAL;
}

static bool is_used(const struct pcmon_multiplex *mux, unsigned int set)
{
	return pcmon_multiplex_rotates(mux) || mux->displaces || !mux->spare || set >= mux->regular;
}

/* Fails with -EINVAL after it has marked some events as refused, so that a new try may succeed. */
static int open_sets(const struct perf_box *box, struct perf_schedule *schedule)
{
	long slice_ms = perf_sysfs_number(PERF_PMU_ROOT "/%s/perf_event_mux_interval_ms", box->pmu);
	struct perf_target target;
	int error = 0;

	schedule->slice_ns = (slice_ms > 0 ? slice_ms : USUAL_SLICE_MS) * NS_IN_MS;
	if (perf_set_count(schedule) && !perf_find_target(box, box->pmu, &target))
		return -ENODEV;
	for (unsigned int i = 0; i < perf_set_count(schedule) && !error; i++) {
		error = is_used(&schedule->mux, i) ? open_set(box, &target, schedule, i) : 0;
		if (error == -EINVAL)
			error = explain_refusal(box, &target);
		if (error == -EINVAL)
			mark_refused(schedule, i);
	}
	return error;
}

static int build(const struct perf_box *box, unsigned int count, struct perf_schedule **built)
{
	struct perf_schedule *schedule = allocate(count);
	struct perf_event *event;
	int error;

	if (!schedule)
		return pcmon_fail_memory();
	STAILQ_FOREACH(event, &box->counting->events, list) {
		if (pcmon_highest_priority(event->users) < 0)
			continue;
		schedule->events[schedule->mux.event_count++] = event;
		schedule->has_on_demand |= event->users[PCMON_PRIORITY_ON_DEMAND] && !event->defect;
	}
	if (!try_free_running(box, schedule))
		pack(box, schedule, true);
	schedule->switched = pcmon_multiplex_rotates(&schedule->mux) &&
			     perf_box_has_own_traffic(box) && !perf_machine.enable_stops_all;
	error = open_sets(box, schedule);
	if (error)
		perf_schedule_free(schedule);
	else
		*built = schedule;
	return error;
}

static void note_outcome(struct perf_event *event, enum pcmon_outcome outcome)
{
	static const uint32_t reasons[] = {
		[PCMON_NO_COUNTER] = PCMON_REASON_REFUSED,
		[PCMON_LOCKED_OUT] = PCMON_REASON_PINNED,
		[PCMON_CROWDED_OUT] = PCMON_REASON_NO_ROOM,
		[PCMON_LEFT_OUT] = PCMON_REASON_NOT_SCHEDULED,
	};

	/* Another subscription may want it all the time, which must not cost this one its value. */
	if (outcome == PCMON_LOCKED_OUT && event->users[PCMON_PRIORITY_ON_DEMAND] &&
	    !event->detector->active)
		outcome = PCMON_DORMANT;
	event->outcome = outcome;
	event->why_not = event->defect ?: reasons[outcome];
}

/*
 * Linux begins with the group that was enabled first. The boxes of a sum begin with different ones,
 * so that at any time some of them count each event.
 */
static void enable_first(struct perf_box *box, struct perf_schedule *schedule)
{
	const struct pcmon_event_set *first = pcmon_multiplex_current(&schedule->mux);
	unsigned int count = perf_set_count(schedule);

	if (schedule->switched || !pcmon_multiplex_rotates(&schedule->mux)) {
		if (first)
			perf_box_switch(box, NULL, &schedule->sets[first - schedule->mux.sets]);
		return;
	}
	perf_box_switch(box, NULL, &schedule->sets[box->index % count]);
	for (unsigned int i = 1; i < count; i++)
		perf_box_time_rotation(
			box, perf_box_switch(box, NULL, &schedule->sets[(box->index + i) % count]));
}

/*
 * The new groups are open already, so that the box stands still only for a few system calls. Closing
 * the old ones also stops it for moments, which no clock shows. Where the values are estimates in any
 * case, the new groups therefore start only after that.
 */
static void install(struct perf_box *box, struct perf_schedule *schedule)
{
	struct perf_counting *counting = box->counting;
	struct perf_schedule *old = counting->schedule;
	bool starts_late = old && schedule && (old->switched || schedule->switched);

	/* The free-running counters go on while the box stands still, so they are compared first. */
	if (old && old->free_running.group.count) {
		perf_box_read(box, true);
		old = counting->schedule;
	}
	if (old)
		event_group_close(&old->free_running.group);
	for (unsigned int i = 0; old && i < perf_set_count(old); i++)
		if (old->sets[i].enabled)
			perf_box_switch(box, &old->sets[i], NULL);
	if (schedule && !starts_late)
		enable_first(box, schedule);
	perf_box_read(box, true);
	perf_schedule_free(counting->schedule);
	counting->schedule = schedule;
	if (starts_late) {
		counting->gap_ns += clock_now_ns() - counting->read_at;
		enable_first(box, schedule);
	}
	counting->contended = false;
	counting->turn_ns = PERF_FIRST_TURN_NS;
	counting->turn_at = 0;
	for (unsigned int i = 0; schedule && i < schedule->mux.event_count; i++)
		note_outcome(schedule->events[i], schedule->mux.events[i].outcome);
	perf_events_free_unused(counting);
}

static unsigned int count_wanted(const struct perf_counting *counting)
{
	const struct perf_event *event;
	unsigned int count = 0;

	STAILQ_FOREACH(event, &counting->events, list)
		count += pcmon_highest_priority(event->users) >= 0;
	return count;
}

int perf_box_update(struct perf_box *box)
{
	struct perf_counting *counting = box->counting;
	struct perf_schedule *schedule = NULL;
	struct perf_event *event;
	unsigned int count;
	int error = 0;

	if (!counting || !counting->needs_schedule)
		return 0;
	count = count_wanted(counting);
	if (count > PCMON_MAX_EVENTS)
		error = pcmon_fail(E2BIG, "a box can count at most %d events", PCMON_MAX_EVENTS);
	else if (count && !box->gauge_path)
		while ((error = build(box, count, &schedule)) == -EINVAL)
			continue;
	if (error) {
		counting->retry_at = clock_now_ns() + RETRY_NS;
		STAILQ_FOREACH(event, &counting->events, list)
			if (error == -ENODEV && !counting->schedule)
				event->why_not = event->defect ?: PCMON_REASON_OFFLINE;
		return error == -ENODEV ? 0 : error;
	}
	counting->needs_schedule = false;
	install(box, schedule);
	if (!count) {
		free(counting);
		box->counting = NULL;
	}
	return 0;
}

int perf_boxes_update(void)
{
	struct perf_box *box;
	int error = 0;

	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		error = error ?: perf_box_update(box);
	return error;
}

uint64_t perf_boxes_update_at(void)
{
	uint64_t due_ns = UINT64_MAX;
	const struct perf_box *box;

	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		if (box->counting && box->counting->needs_schedule &&
		    box->counting->retry_at < due_ns)
			due_ns = box->counting->retry_at;
	return due_ns;
}

void perf_boxes_update_due(uint64_t now_ns)
{
	struct perf_box *box;

	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		if (box->counting && box->counting->retry_at <= now_ns)
			perf_box_update(box);
}
