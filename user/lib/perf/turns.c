// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decides when each box has a turn, and what it does in it. See turns.h. */
#include "reading.h"
#include "schedule.h"
#include "turns.h"
#include "util.h"

#define MOST_EXTENSIONS 3 /* of one time slice */

/* Two of the longest turns last under a quarter of a second. */
#define DETECTOR_TURN_NS (80 * NS_IN_MS)
/* A detector that has borrowed another event's counter keeps it for this share of the time. */
#define BORROWED_SHARE 4
/* The free-running counters miss nothing between two turns. */
#define FREE_RUNNING_TURN_NS (200 * NS_IN_MS)
/* A box is read at least this often, which keeps its arithmetic in range. */
#define IDLE_TURN_NS (60 * NS_IN_S)

/* The mean time between two rests of a stack's groups, and of another box's. */
#define STACK_REST_EVERY_NS (100 * NS_IN_MS)
#define OTHER_REST_EVERY_NS (2 * NS_IN_S)

/* Where enabling a group stops all boxes, turns are spaced so that they lose this share at most. */
#define MOST_STOPPED 1000

#define LOOK_STEP_NS NS_IN_MS
#define MOST_LOOK_STEPS 64
/* Each of these stops the box for other programs too, unknown to them. */
#define TRIAL_ENABLINGS 4

static uint32_t random_state = 1;

/* Returns a time from half of @mean_ns to one and a half times it. @jitter is from 0 to 255. */
static uint64_t around(uint64_t mean_ns, unsigned int jitter)
{
	return mean_ns / 2 + mean_ns * jitter / 256;
}

static uint64_t time_slice(unsigned int jitter)
{
	return PERF_SHORTEST_SLICE_NS + PERF_SHORTEST_SLICE_NS * jitter / 256;
}

/*
 * An enabling may have waited for the CPU or for a lock, and a pause in proportion to that could last
 * for minutes. So one enabling raises the usual length by an eighth at most.
 */
static uint64_t least_spacing(const struct perf_box *box, uint64_t took_ns)
{
	uint64_t most_ns = perf_machine.enabling_ns + perf_machine.enabling_ns / 8;

	if (!perf_machine.enable_stops_all)
		return 0;
	perf_machine.enabling_ns = took_ns < most_ns ? took_ns : most_ns;
	return perf_machine.enabling_ns * MOST_STOPPED * perf_count_boxes(box->socket, box->type);
}

/* The turns of a new schedule start short and double, so that it finds its traffic soon. */
static uint64_t next_pause(struct perf_counting *counting, uint64_t usual_ns, unsigned int jitter)
{
	uint64_t pause_ns = counting->turn_ns < usual_ns ? counting->turn_ns : usual_ns;

	if (!counting->schedule->mux.position && counting->turn_ns < usual_ns)
		counting->turn_ns *= 2;
	/* This varies widely, so that even a few turns do not keep step with periodic traffic. */
	return around(pause_ns, jitter);
}

/* Each of the next four does a turn, and returns the time until the next. */

static uint64_t end_time_slice(struct perf_box *box, unsigned int jitter)
{
	struct perf_schedule *schedule = box->counting->schedule;
	struct pcmon_multiplex *mux = &schedule->mux;
	struct perf_set *off = &schedule->sets[mux->order[mux->position]], *on;

	perf_box_read(box, false);
	if (!box->counting->schedule)
		return IDLE_TURN_NS;
	if (off->running_ns - schedule->slice_from_ns < PERF_LEAST_RUNNING_NS &&
	    schedule->extensions++ < MOST_EXTENSIONS)
		return time_slice(jitter) / 2;
	pcmon_multiplex_advance(mux, false);
	on = &schedule->sets[mux->order[mux->position]];
	if (on != off) {
		perf_box_time_rotation(box, perf_box_switch(box, off, on));
		/* What took longer was an interrupt or another thread, while the box ran. */
		on->stopped_ns = box->rotation_ns;
		/* Its last microseconds are read with its next time slice. */
		off->unread = false;
	}
	schedule->slice_from_ns = on->running_ns;
	schedule->extensions = 0;
	return time_slice(jitter);
}

static uint64_t switch_groups(struct perf_box *box, unsigned int jitter)
{
	struct perf_schedule *schedule = box->counting->schedule;
	struct pcmon_multiplex *mux = &schedule->mux;
	struct perf_set *off = &schedule->sets[mux->order[mux->position]], *on;
	uint64_t pause_ns, least_ns = 0;

	pcmon_multiplex_advance(mux, false);
	on = &schedule->sets[mux->order[mux->position]];
	if (on != off)
		least_ns = least_spacing(box, perf_box_switch(box, off, on));
	pause_ns = next_pause(box->counting, DETECTOR_TURN_NS, jitter);
	if (mux->displaces && pcmon_multiplex_in_spare_slice(mux)) {
		pause_ns /= BORROWED_SHARE;
	} else {
		pause_ns -= mux->displaces ? pause_ns / BORROWED_SHARE : 0;
		pause_ns = pause_ns > least_ns ? pause_ns : least_ns;
	}
	perf_box_read(box, false);
	return pause_ns;
}

/*
 * A group that has rested for a whole rotation runs as soon as it is enabled again. The rotation then
 * starts anew, at a time that has nothing to do with the traffic.
 */
static uint64_t rest_a_group(struct perf_box *box, unsigned int jitter)
{
	struct perf_schedule *schedule = box->counting->schedule;
	unsigned int count = perf_set_count(schedule);
	uint64_t pause_ns, least_ns, took_ns;

	if (!schedule->resting) {
		schedule->resting = &schedule->sets[schedule->mux.order[0]];
		pcmon_multiplex_advance(&schedule->mux, true);
		perf_box_switch(box, schedule->resting, NULL);
		pause_ns = around((count + (count == 1)) * schedule->slice_ns,
				  pcmon_random_below(&random_state, 256));
		/* Whole quarters of a slice let many boxes share their wake-ups. */
		return pause_ns - pause_ns % (schedule->slice_ns / 4);
	}
	took_ns = perf_box_switch(box, NULL, schedule->resting);
	perf_box_time_rotation(box, took_ns);
	least_ns = least_spacing(box, took_ns);
	if (schedule->has_on_demand || count == 1)
		perf_box_read(box, false);
	if (box->counting->schedule)
		schedule->resting = NULL;
	pause_ns = around(perf_box_is_iio(box) ? STACK_REST_EVERY_NS : OTHER_REST_EVERY_NS, jitter);
	return pause_ns > least_ns ? pause_ns : least_ns;
}

static uint64_t only_read(struct perf_box *box, unsigned int jitter)
{
	const struct perf_schedule *schedule = box->counting->schedule;
	uint64_t pause_ns = IDLE_TURN_NS;

	if (schedule->free_running.group.count)
		pause_ns = next_pause(box->counting, FREE_RUNNING_TURN_NS, jitter);
	else if (schedule->has_on_demand)
		pause_ns = next_pause(box->counting, DETECTOR_TURN_NS, jitter);
	perf_box_read(box, false);
	return pause_ns;
}

static bool needs_rests(const struct perf_box *box)
{
	const struct perf_counting *counting = box->counting;

	return counting->schedule->resting ||
	       (perf_box_is_rotated(counting) &&
		(counting->contended || perf_box_has_own_traffic(box)));
}

static uint64_t take_turn(struct perf_box *box, unsigned int jitter)
{
	const struct perf_schedule *schedule = box->counting->schedule;

	if (!schedule)
		return IDLE_TURN_NS;
	if (schedule->switched)
		return end_time_slice(box, jitter);
	if (pcmon_multiplex_rotates_slowly(&schedule->mux))
		return switch_groups(box, jitter);
	return needs_rests(box) ? rest_a_group(box, jitter) : only_read(box, jitter);
}

/* A new schedule's first groups have only just been enabled. */
static uint64_t first_pause(const struct perf_box *box, unsigned int jitter)
{
	const struct perf_schedule *schedule = box->counting->schedule;

	if (schedule && schedule->switched)
		return time_slice(jitter);
	if (schedule && needs_rests(box))
		return around(STACK_REST_EVERY_NS / 2, jitter);
	return schedule && schedule->has_on_demand ? PERF_FIRST_TURN_NS : IDLE_TURN_NS;
}

/* All boxes get the same jitter, so that those with the same pauses share a wake-up. */
uint64_t perf_turns_take(uint64_t now_ns)
{
	unsigned int jitter = pcmon_random_below(&random_state, 256);
	uint64_t due_ns = UINT64_MAX;
	struct perf_box *box;

	STAILQ_FOREACH(box, &perf_machine.boxes, list) {
		struct perf_counting *counting = box->counting;

		if (!counting)
			continue;
		if (counting->turn_at && counting->turn_at <= now_ns)
			counting->turn_at = now_ns + take_turn(box, jitter);
		if (!counting->turn_at)
			counting->turn_at = now_ns + first_pause(box, jitter);
		if (counting->turn_at < due_ns)
			due_ns = counting->turn_at;
	}
	return due_ns;
}

void perf_box_sample(struct perf_box *box, uint64_t now_ns)
{
	struct perf_counting *counting = box->counting;
	bool was_contended = counting->contended;

	if (counting->sampled_at == now_ns)
		return;
	perf_box_read(box, true);
	counting->sampled_at = now_ns;
	if (counting->contended && !was_contended && !counting->schedule->resting &&
	    counting->turn_at > now_ns + STACK_REST_EVERY_NS)
		counting->turn_at = 0;
}

/*
 * Returns whether enabling a group stops the other PMUs of its CPU. The software @clock would be
 * stopped too, and would then count less than the time for which Linux says that it ran. One slow
 * reading of the clock can spoil a trial either way, so the majority decides.
 */
static bool enabling_stops_clock(struct perf_box *box, struct perf_set *set,
				 const struct event_group *clock)
{
	struct event_group_reading before, after;
	int64_t lost_ns[TRIAL_ENABLINGS];
	unsigned int stops = 0;

	if (event_group_read(clock, &before))
		return false;
	perf_machine.enabling_ns = UINT64_MAX;
	for (int i = 0; i < TRIAL_ENABLINGS; i++) {
		uint64_t took_ns = perf_box_switch(box, set, set);

		/* The slower ones may have waited for the CPU. */
		if (took_ns < perf_machine.enabling_ns)
			perf_machine.enabling_ns = took_ns;
		if (event_group_read(clock, &after))
			return false;
		lost_ns[i] = (int64_t)(after.running_ns - before.running_ns) -
			     (int64_t)(after.values[0] - before.values[0]);
		before = after;
	}
	for (int i = 0; i < TRIAL_ENABLINGS; i++)
		stops += lost_ns[i] > (int64_t)perf_machine.enabling_ns / 10;
	return stops > TRIAL_ENABLINGS / 2;
}

static void try_enabling(struct perf_box *box, struct perf_set *set)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .config = PERF_COUNT_SW_CPU_CLOCK };
	struct event_group clock = { .cpu = set->group.cpu };

	if (!perf_open_event(&clock, &attr) && !event_group_enable(&clock))
		perf_machine.enable_stops_all = enabling_stops_clock(box, set, &clock);
	event_group_close(&clock);
	if (!perf_machine.enable_stops_all)
		return;
	STAILQ_FOREACH(box, &perf_machine.boxes, list) {
		/* The enablings so far have taken longer than a rotation does. */
		box->rotation_ns = 0;
		if (box->counting && box->counting->schedule && box->counting->schedule->switched)
			box->counting->needs_schedule = true;
	}
}

static void try_enabling_once(void)
{
	static bool tried;
	struct perf_box *box;

	STAILQ_FOREACH(box, &perf_machine.boxes, list) {
		struct perf_schedule *schedule = box->counting ? box->counting->schedule : NULL;

		for (unsigned int i = 0; !tried && schedule && i < perf_set_count(schedule); i++) {
			tried = schedule->sets[i].enabled;
			if (tried)
				try_enabling(box, &schedule->sets[i]);
		}
	}
}

static bool is_looking(const struct perf_box *box, uint64_t now_ns)
{
	const struct perf_schedule *schedule = box->counting ? box->counting->schedule : NULL;
	const struct perf_free_running *counters;

	if (!schedule || !schedule->has_on_demand)
		return false;
	counters = &schedule->free_running;
	if (counters->group.count)
		return !counters->first_at || now_ns - counters->first_at < 3 * LOOK_STEP_NS;
	for (unsigned int i = 0; i < schedule->mux.event_count; i++) {
		const struct perf_event *detector = schedule->events[i]->detector;

		if (detector && !detector->why_not && !detector->ran_at)
			return true;
	}
	return false;
}

int perf_turns_look_for_traffic(void)
{
	bool any = true;
	int error = 0;

	try_enabling_once();
	for (int step = 0; step < MOST_LOOK_STEPS && any && !error; step++) {
		uint64_t now_ns = clock_now_ns();
		struct perf_box *box;

		any = false;
		STAILQ_FOREACH(box, &perf_machine.boxes, list) {
			if (!is_looking(box, now_ns))
				continue;
			if (!any)
				perf_sleep(LOOK_STEP_NS);
			any = true;
			if (perf_box_is_rotated(box->counting))
				perf_box_read(box, false);
			else
				take_turn(box, 0);
			error = error ?: perf_box_update(box);
			box->counting->turn_ns = DETECTOR_TURN_NS * 2;
			box->counting->turn_at = 0;
		}
	}
	return error;
}
