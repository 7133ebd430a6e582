// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns the readings of a box's groups into the totals of its events. See reading.h. */
#include <stdlib.h>

#include "free_running.h"
#include "reading.h"
#include "sysfs.h"
#include "util.h"

/* The events stay on the counters for this long after their detector's last traffic. */
#define HOLD_NS (10 * NS_IN_S)
/* An estimate is not stretched over a longer wait for a counter than this. */
#define STARVED_NS (500 * NS_IN_MS)
/* After this long, an estimate makes do with what other programs have left of a time slice. */
#define PATIENCE_NS (80 * NS_IN_MS)
/* Counts are scaled at least this often, which keeps the arithmetic in range. */
#define LONGEST_SPAN_NS (10 * NS_IN_S)
/*
 * The same while groups take turns. Over a whole sample, the time before another reader came would
 * weigh more than the time beside it.
 */
#define LONGEST_SHARED_SPAN_NS (50 * NS_IN_MS)
/*
 * Linux stops a box while it enables a group, and counts that as running time. An enabling that
 * seems to take longer than this was interrupted, unless it stops all boxes.
 */
#define LONGEST_STOP_NS (100 * NS_IN_US)
/* Each of its rotations stops the box too, so a rotated event has at most 199/200 of the time. */
#define ROTATION_LOSS 200
/* NTP can make the time of day run faster or slower than perf's by less than this share. */
#define CLOCKS_DIFFER 500
/* A stop lasts about this long, if a software clock has missed @ns of it; see measure_stops(). */
#define STOP_FOR_MISSED(ns) ((uint64_t)(ns)*5 / 2)
/* The length of a stop may be a quarter out, so an estimate waits for this many times as long. */
#define COUNTED_PER_STOPPED 25

static uint64_t lesser(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t greater(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

uint64_t perf_box_switch(struct perf_box *box, struct perf_set *off, struct perf_set *on)
{
	uint64_t start_ns = clock_now_ns(), middle_ns = start_ns, took_ns;

	if (off) {
		event_group_disable(&off->group);
		off->enabled = false;
		off->unread = true;
		middle_ns = clock_now_ns();
		box->counting->gap_ns += middle_ns - start_ns;
	}
	if (!on)
		return 0;
	on->socket_stopped_ns = box->socket->stopped_ns;
	perf_enable_group(box, &on->group);
	on->enabled = true;
	took_ns = clock_now_ns() - middle_ns;
	if (!perf_machine.enable_stops_all)
		on->stopped_ns += lesser(took_ns, LONGEST_STOP_NS);
	return took_ns;
}

void perf_box_time_rotation(const struct perf_box *box, uint64_t enabling_ns)
{
	struct perf_box *alike;

	if (perf_machine.enable_stops_all || enabling_ns >= (box->rotation_ns ?: LONGEST_STOP_NS))
		return;
	STAILQ_FOREACH(alike, &perf_machine.boxes, list)
		if (alike->socket == box->socket && alike->type == box->type)
			alike->rotation_ns = enabling_ns;
}

void perf_schedule_free(struct perf_schedule *schedule)
{
	if (!schedule)
		return;
	for (unsigned int i = 0; schedule->sets && i < perf_set_count(schedule); i++)
		event_group_close(&schedule->sets[i].group);
	event_group_close(&schedule->free_running.group);
	free(schedule->mux.events);
	free(schedule->mux.sets);
	free(schedule->mux.order);
	free(schedule->events);
	free(schedule->sets);
	free(schedule);
}

/**
 * struct span - what one reading of a box has found
 * @enabled_ns: For how long its groups were enabled, added up.
 * @waited: Some group was enabled and not running.
 */
struct span {
	uint64_t enabled_ns;
	bool waited;
};

/* Stands for the end of the reading in an event's times, until the box's clock has advanced. */
#define THIS_READING UINT64_MAX

static void add_gain(struct perf_box *box, struct perf_event *event, uint64_t gain,
		     uint64_t counted_ns)
{
	/* A link that leads nowhere may still have a clock. */
	if (event->group_id == CPUDB_GROUP_LINK_CAPACITY && box->link_unused)
		gain = 0;
	else if (gain && event->config != (box->type->clock & ~box->type->enable))
		box->link_unused = false;
	pcmon_counts_add(&event->counts, gain, counted_ns);
	box->counting->schedule->free_running.excess[event->direction] -= (int64_t)gain;
	if (counted_ns)
		event->ran_at = THIS_READING;
	if (counted_ns >= PERF_LEAST_RUNNING_NS / 4)
		event->last_rate = (double)gain / (double)counted_ns;
	if (gain)
		event->moved_at = THIS_READING;
}

/* Returns the usual length of the stops in this running time, if Linux rotates the groups. */
static uint64_t rotations_in(const struct perf_box *box, uint64_t running_ns)
{
	return running_ns * box->rotation_ns / box->counting->schedule->slice_ns;
}

/*
 * Whenever any program changes a box's groups, Linux stops the box, takes the running group off it and
 * puts one back. It counts all that as running time. A software clock that leads the group misses
 * the first half, and the second takes as many register accesses, and tries the waiting groups too.
 * Our own enabling finds no group to take off, so its length is known only from the system call's.
 */
static uint64_t measure_stops(const struct perf_box *box, struct perf_set *set, uint64_t clock_ns,
			      uint64_t enabled_ns, uint64_t running_ns)
{
	int64_t missed_ns = (int64_t)(set->running_ns - clock_ns - set->missed_ns);
	uint64_t stopped_ns =
		greater(set->stopped_ns, missed_ns > 0 ? STOP_FOR_MISSED(missed_ns) : 0);

	/* The clock also runs whenever Linux tries the group in vain, which hides other stops. */
	if (running_ns < enabled_ns)
		stopped_ns = greater(stopped_ns, rotations_in(box, running_ns));
	/* Otherwise it is ahead only because it was read late, and the next reading makes up for that. */
	if (running_ns < enabled_ns || missed_ns > 0)
		set->missed_ns += missed_ns;
	if (running_ns)
		set->stopped_ns = 0;
	return lesser(stopped_ns, running_ns / 2);
}

/* Without that clock, only our own stops and the usual length of Linux's rotations are known. */
static uint64_t guess_stops(const struct perf_box *box, struct perf_set *set, uint64_t enabled_ns,
			    uint64_t running_ns)
{
	const struct perf_schedule *schedule = box->counting->schedule;
	uint64_t stopped_ns = set->stopped_ns;

	stopped_ns += set->enabled ? box->socket->stopped_ns - set->socket_stopped_ns : 0;
	set->socket_stopped_ns = box->socket->stopped_ns;
	set->stopped_ns = 0;
	if (running_ns < enabled_ns || pcmon_multiplex_rotates(&schedule->mux))
		return rotations_in(box, running_ns);
	return lesser(stopped_ns, running_ns / 2);
}

/* Returns false if the group has broken up or stands still, as when its socket goes offline. */
static bool read_set(struct perf_box *box, struct perf_set *set, uint64_t elapsed_ns,
		     struct span *span)
{
	unsigned int timed = perf_box_has_own_traffic(box);
	uint64_t enabled_ns, running_ns, stopped_ns, gain;
	struct event_group_reading reading;

	if (event_group_read(&set->group, &reading))
		return false;
	enabled_ns = reading.enabled_ns - set->enabled_ns;
	running_ns = reading.running_ns - set->running_ns;
	set->enabled_ns = reading.enabled_ns;
	set->running_ns = reading.running_ns;
	span->enabled_ns += enabled_ns;
	span->waited |= running_ns < enabled_ns;

	if (timed)
		stopped_ns = measure_stops(box, set, reading.values[0], enabled_ns, running_ns);
	else
		stopped_ns = guess_stops(box, set, enabled_ns, running_ns);
	set->unread = false;

	for (unsigned int i = 0; timed + i < set->group.count; i++) {
		struct perf_event *event = set->events[i];
		uint64_t before = set->values[i];

		if (!event)
			continue;
		set->values[i] = reading.values[timed + i] >> event->count_shift;
		event->unscaled_stops_ns += stopped_ns;
		if (running_ns)
			event->waiting_since = 0;
		else if (enabled_ns && !event->waiting_since)
			event->waiting_since = box->counting->clock;
		if (pcmon_counter_gain(before, set->values[i], enabled_ns, 64, event->rate_bits,
				       &gain))
			add_gain(box, event, gain, running_ns - stopped_ns);
		else
			pcmon_counts_discard(&event->counts, box->counting->clock + enabled_ns,
					     PCMON_REASON_IMPOSSIBLE_STEP);
	}
	return enabled_ns || !set->enabled || elapsed_ns < NS_IN_MS;
}

static void read_gauge(const struct perf_box *box)
{
	long limit = perf_sysfs_number("%s_crit", box->gauge_path);
	long temperature = perf_sysfs_number("%s_input", box->gauge_path);
	struct perf_event *event;

	STAILQ_FOREACH(event, &box->counting->events, list) {
		event->why_not = limit < 0 || temperature < 0 ? PCMON_REASON_REGISTER_FAULT : 0;
		event->counts.level = limit > temperature ? (limit - temperature) / 1000 : 0;
		if (!event->why_not)
			pcmon_counts_add_exact(&event->counts, 0, box->counting->clock);
	}
}

static void lose_schedule(struct perf_counting *counting)
{
	struct perf_event *event;

	perf_schedule_free(counting->schedule);
	counting->schedule = NULL;
	counting->needs_schedule = true;
	STAILQ_FOREACH(event, &counting->events, list) {
		event->why_not = event->defect ?: PCMON_REASON_OFFLINE;
		event->counts.count = 0;
		event->counts.counted = 0;
	}
}

/*
 * When a box's CPU goes offline, Linux stops the groups for a while without counting that time, and
 * then enables them all on another CPU. So the time is added, and the groups are opened afresh.
 */
static void check_clock(struct perf_counting *counting, uint64_t now_ns)
{
	uint64_t elapsed_ns = now_ns - counting->checked_at;
	uint64_t gain_ns = counting->clock - counting->checked_clock;

	if (counting->checked_at && gain_ns + NS_IN_MS + elapsed_ns / CLOCKS_DIFFER < elapsed_ns) {
		counting->clock += elapsed_ns - gain_ns;
		counting->needs_schedule = true;
	}
	counting->checked_clock = counting->clock;
	counting->checked_at = clock_now_ns();
}

/* Reads the groups, and advances the box's clock. */
static void read_groups(struct perf_box *box, bool for_sample, uint64_t now_ns)
{
	struct perf_counting *counting = box->counting;
	struct perf_schedule *schedule = counting->schedule;
	bool rotated = schedule->switched || perf_box_is_rotated(counting), valid = true;
	/* A turn has just enabled the next group, which has nothing to tell yet. */
	bool all = for_sample || !pcmon_multiplex_rotates_slowly(&schedule->mux);
	uint64_t elapsed_ns = now_ns - counting->read_at;
	struct span span = { 0 };
	struct perf_event *event;

	for (unsigned int i = 0; i < perf_set_count(schedule) && valid; i++)
		if (schedule->sets[i].unread || (schedule->sets[i].enabled && all))
			valid = read_set(box, &schedule->sets[i], elapsed_ns, &span);
	if (!valid)
		lose_schedule(counting);
	if (!valid || rotated || !perf_set_count(schedule)) {
		counting->clock += elapsed_ns;
	} else {
		counting->clock += span.enabled_ns + counting->gap_ns;
		STAILQ_FOREACH(event, &counting->events, list)
			event->unscaled_stops_ns += counting->gap_ns;
	}
	counting->gap_ns = 0;
	if (!valid || rotated)
		counting->checked_at = 0;
	else if (all)
		check_clock(counting, now_ns);
	if (span.enabled_ns)
		counting->contended =
			valid && span.waited && !pcmon_multiplex_rotates(&schedule->mux);
}

/* Asks for a new schedule when a detector's traffic has begun, or has been over for HOLD_NS. */
static void follow_traffic(struct perf_counting *counting, const struct perf_event *event)
{
	struct perf_event *detector = event->detector;
	uint64_t moved_at =
		event->moved_at > detector->moved_at ? event->moved_at : detector->moved_at;

	if (moved_at == counting->clock)
		detector->active_until = counting->clock + HOLD_NS;
	if (detector->active == (counting->clock < detector->active_until))
		return;
	detector->active = !detector->active;
	counting->needs_schedule = true;
}

static bool is_starved(const struct perf_counting *counting, const struct perf_event *event)
{
	return event->waiting_since && counting->clock - event->waiting_since > STARVED_NS;
}

/*
 * While its detector is silent, a dormant event counts as zero: exactly if the detector is always on
 * a counter, and otherwise as an estimate. Between samples, that goes only as far as the detector's
 * latest turn. Traffic that its next turn finds may have begun at any time since then.
 */
static void credit_silence(const struct perf_counting *counting, struct perf_event *event,
			   bool for_sample)
{
	const struct perf_schedule *schedule = counting->schedule;
	const struct perf_event *detector = event->detector;
	struct pcmon_counts *counts = &event->counts;
	bool watched = schedule->free_running.group.count;
	uint64_t now = counting->clock;

	if (detector->active || (watched ? counting->needs_detectors : detector->why_not))
		pcmon_counts_invalidate(counts, now, now, PCMON_REASON_NOT_SCHEDULED);
	else if (!watched && is_starved(counting, detector))
		pcmon_counts_discard(counts, now, PCMON_REASON_IN_USE);
	else if (watched || (detector->outcome == PCMON_STEADY && !counting->contended &&
			     !pcmon_multiplex_rotates(&schedule->mux)))
		pcmon_counts_add_exact(counts, 0, now);
	else if (detector->ran_at == now || (for_sample && detector->ran_at))
		pcmon_counts_add_estimate(counts, 0, now,
					  (now - counts->scaled_until) /
						  (perf_set_count(schedule) + 1));
}

/*
 * The start of a time slice has the box's stop in it, and the end does not. So while groups take
 * turns, an estimate waits for about a whole slice.
 */
static bool has_counted_enough(const struct perf_counting *counting, const struct perf_event *event,
			       uint64_t span_ns)
{
	const struct perf_schedule *schedule = counting->schedule;
	uint64_t counted_ns = event->counts.counted, slice_ns;

	if (!schedule || span_ns > STARVED_NS)
		return true;
	/* What comes before the first sample is in none, and must not linger. */
	if (counting->sampled_at && span_ns < PATIENCE_NS &&
	    event->unscaled_stops_ns * COUNTED_PER_STOPPED > counted_ns)
		return false;
	if ((schedule->switched || !pcmon_multiplex_rotates(&schedule->mux)) &&
	    counted_ns >= span_ns / 2)
		return true;
	slice_ns = schedule->slice_ns;
	if (schedule->switched)
		slice_ns = span_ns < PATIENCE_NS ? PERF_SHORTEST_SLICE_NS : PERF_LEAST_RUNNING_NS;
	return counted_ns >= slice_ns - slice_ns / 8;
}

/* The rest of a time slice that a sample has cut must not be mixed with the next slice. */
static bool is_within_slice(const struct perf_counting *counting, const struct perf_event *event)
{
	return counting->schedule && counting->schedule->switched &&
	       event->counts.counted >= (counting->clock - event->counts.scaled_until) / 2;
}

static void scale(const struct perf_box *box, struct perf_event *event, bool rotated)
{
	struct pcmon_counts *counts = &event->counts;
	uint64_t now = box->counting->clock, span_ns = now - counts->scaled_until;
	uint64_t most_ns = rotated ? span_ns - span_ns / ROTATION_LOSS : span_ns;
	uint64_t counted_ns = counts->counted, rest_ns = box->type->longest_rest_ms * NS_IN_MS;

	if (rest_ns && now - event->moved_at > rest_ns) {
		pcmon_counts_discard(counts, now, PCMON_REASON_STUCK);
	} else if (!counted_ns && (span_ns > STARVED_NS || is_starved(box->counting, event))) {
		pcmon_counts_discard(counts, now, PCMON_REASON_IN_USE);
	} else if (has_counted_enough(box->counting, event, span_ns)) {
		pcmon_counts_scale(counts, now);
		counts->totals.counted -= counted_ns - lesser(counted_ns, most_ns);
	}
}

static void settle(const struct perf_box *box, bool for_sample)
{
	struct perf_counting *counting = box->counting;
	bool rotated = counting->schedule && pcmon_multiplex_rotates(&counting->schedule->mux);
	uint64_t longest_ns =
		rotated || counting->contended ? LONGEST_SHARED_SPAN_NS : LONGEST_SPAN_NS;
	uint64_t now = counting->clock;
	struct perf_event *event;

	STAILQ_FOREACH(event, &counting->events, list) {
		event->ran_at = lesser(event->ran_at, now);
		event->moved_at = lesser(event->moved_at, now);
	}
	STAILQ_FOREACH(event, &counting->events, list)
		if (event->detector)
			follow_traffic(counting, event);
	STAILQ_FOREACH(event, &counting->events, list) {
		if (event->counts.scaled_until >= now)
			continue;
		if (event->why_not)
			pcmon_counts_discard(&event->counts, now, event->why_not);
		else if (event->outcome == PCMON_DORMANT && event->detector && counting->schedule)
			credit_silence(counting, event, for_sample);
		else if (for_sample || is_within_slice(counting, event) ||
			 now - event->counts.scaled_until > longest_ns)
			scale(box, event, rotated);
		if (event->counts.scaled_until == now) {
			event->stopped_ns += event->unscaled_stops_ns;
			event->unscaled_stops_ns = 0;
		}
	}
}

void perf_box_read(struct perf_box *box, bool for_sample)
{
	struct perf_counting *counting = box->counting;
	uint64_t now_ns = clock_now_ns();

	if (counting->schedule)
		read_groups(box, for_sample, now_ns);
	else
		counting->clock += now_ns - counting->read_at;
	counting->read_at = now_ns;
	if (box->gauge_path)
		read_gauge(box);
	if (counting->schedule && counting->schedule->free_running.group.count &&
	    !perf_free_running_agree(&counting->schedule->free_running, now_ns)) {
		counting->needs_detectors = true;
		counting->needs_schedule = true;
	}
	settle(box, for_sample);
}
