/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The state of a box that is being counted: the events that subscriptions want, and their groups.
 *
 * The module's own code packs the events into event sets (kmod/math/multiplex.h), and each set is
 * one perf group. Such full groups get even shares of the time, which single events do not.
 *
 * - If the regular events fit into one set, one group is enabled at a time. The sampler switches
 *   groups a few times a second, to give each detector a turn.
 * - Otherwise the sampler switches them every few milliseconds, in random order. Linux's own rotation
 *   has a fixed order and period, with which periodic traffic would stay in step.
 * - That is left to Linux where the boxes of a sum are out of step with each other anyway, and on
 *   kernels that stop all boxes for each switch. All groups are then enabled. Where it matters, the
 *   sampler rests one now and then, as it does a box's only group beside another program's.
 */
#ifndef PCMON_PERF_COUNTING_H
#define PCMON_PERF_COUNTING_H

#include "kmod/math/counts.h"
#include "open.h"

/**
 * struct perf_event - one event on one box, which all the process's subscriptions share
 * @list: Its place in the box's list.
 * @config: Its config.
 * @filter: What the box's filter must hold in the bits of @filter_mask.
 * @filter_mask: The bits of the filter that matter to it.
 * @group_id: Events with the same id, unless it is 0, are in the same sets.
 * @limits: The counters that it may use.
 * @rate_bits: It gains at most 2^rate_bits a second.
 * @count_shift: 2^count_shift of the hardware's counts make one of its own.
 * @direction: Which way its data crosses a link, as enum cpudb_direction.
 * @users: How many users it has with each enum pcmon_priority.
 * @detector: If it has a user on demand, the event that notices its traffic.
 * @defect: Why it can never be counted, as in struct pcmon_series, or 0.
 * @why_not: Why it is not being counted, or 0.
 * @outcome: What the current schedule gives it, as enum pcmon_outcome.
 * @counts: What it has counted, by the box's clock.
 * @stopped_ns: For how much of the time in its totals the box was stopped, to change groups.
 * @unscaled_stops_ns: The same for the time that is not in the totals yet.
 * @ran_at: By the box's clock, the end of the latest reading in which it was on a counter, or 0.
 * @moved_at: The same for the latest reading in which it counted something.
 * @waiting_since: The same for the first reading since @ran_at in which its group was enabled, or 0.
 * @last_rate: Its counts in a ns, in the latest reading in which it ran for long enough to tell.
 * @active: It is a detector, and its events are being counted.
 * @active_until: By the box's clock, until when that lasts without more traffic.
 */
struct perf_event {
	STAILQ_ENTRY(perf_event) list;
	uint64_t config, filter, filter_mask;
	uint32_t group_id;
	struct perf_limits limits;
	uint8_t rate_bits, count_shift, direction;
	unsigned int users[PCMON_PRIORITIES];
	struct perf_event *detector;
	uint32_t defect, why_not;
	enum pcmon_outcome outcome;

	struct pcmon_counts counts;
	uint64_t stopped_ns, unscaled_stops_ns;
	uint64_t ran_at, moved_at, waiting_since;
	double last_rate;
	bool active;
	uint64_t active_until;
};

/**
 * struct perf_set - the group of one event set
 * @group: The group. It is empty if the set is never used.
 * @events: The event of each member, or NULL for a filler.
 * @enabled: The group is enabled.
 * @unread: It has been disabled since it was last read.
 * @enabled_ns: Its totals at that reading.
 * @running_ns: See @enabled_ns.
 * @values: See @enabled_ns.
 * @missed_ns: How much of @running_ns a software clock that leads the group has missed.
 * @stopped_ns: Time since then in which its box was stopped, although Linux counts it as running.
 * @socket_stopped_ns: The socket's stopped_ns, as far as @stopped_ns includes it.
 */
struct perf_set {
	struct event_group group;
	struct perf_event *events[PCMON_MAX_COUNTERS];
	bool enabled, unread;
	uint64_t enabled_ns, running_ns, values[PCMON_MAX_COUNTERS], missed_ns;
	uint64_t stopped_ns, socket_stopped_ns;
};

/**
 * struct perf_free_running - a stack's free-running counters, where they replace its detectors
 * @group: Each part's counter towards the host, and then each part's towards the device.
 * @excess: For each direction, what they have gained beyond the programmed counters.
 * @totals: For each direction, the sum of their latest values.
 * @first_skew_ns: How long the first reading of both kinds took, or 0 before it.
 * @first_at: When that was.
 */
struct perf_free_running {
	struct event_group group;
	int64_t excess[CPUDB_DIRECTIONS];
	uint64_t totals[CPUDB_DIRECTIONS];
	uint64_t first_skew_ns, first_at;
};

/**
 * struct perf_schedule - the event sets of a box
 * @mux: The sets, and their order.
 * @events: The event for each of the multiplexer's.
 * @sets: The group for each of its sets.
 * @switched: The regular events need several sets, and the sampler gives each its time slices.
 * @slice_from_ns: The running_ns of the enabled group when its time slice began.
 * @extensions: How often that time slice has been extended.
 * @resting: The group that has been disabled for a moment, or NULL.
 * @slice_ns: For how long Linux runs a group when it rotates them.
 * @has_on_demand: Some event is counted on demand.
 * @free_running: Its group is empty unless it replaces the detectors.
 */
struct perf_schedule {
	struct pcmon_multiplex mux;
	struct perf_event **events;
	struct perf_set *sets;
	bool switched;
	uint64_t slice_from_ns;
	unsigned int extensions;
	struct perf_set *resting;
	uint64_t slice_ns;
	bool has_on_demand;
	struct perf_free_running free_running;
};

/**
 * struct perf_counting - a box that some subscription uses
 * @events: The events that are wanted.
 * @schedule: The schedule, or NULL if none could be opened.
 * @needs_schedule: The schedule is out of date.
 * @retry_at: After a failure, the time before which no new schedule is tried.
 * @needs_detectors: The free-running counters have disagreed, and are not used again.
 * @clock: The time that the box has been counted for. It follows perf's times, so that an event
 *	which is always on a counter is counted for exactly this time.
 * @gap_ns: Time since the latest reading in which no group was enabled.
 * @read_at: The time of that reading.
 * @checked_at: The time just after the latest reading of all groups, or 0 if Linux rotates them.
 * @checked_clock: @clock at that reading.
 * @sampled_at: The sampler's time at the latest reading for a sample.
 * @contended: In that reading, another program's events took turns with ours.
 * @turn_at: When the sampler next attends to the box; see turns.h.
 * @turn_ns: The usual time between two turns, which starts short with each schedule.
 */
struct perf_counting {
	STAILQ_HEAD(, perf_event) events;
	struct perf_schedule *schedule;
	bool needs_schedule;
	uint64_t retry_at;
	bool needs_detectors;

	uint64_t clock, gap_ns, read_at, sampled_at;
	uint64_t checked_at, checked_clock;
	bool contended;
	uint64_t turn_at, turn_ns;
};

static inline unsigned int perf_set_count(const struct perf_schedule *schedule)
{
	return schedule->mux.regular + schedule->mux.spare;
}

/*
 * Adds a user to the event, for these IIO parts. A user on demand also uses the event's detector.
 * Returns NULL if memory is short.
 */
struct perf_event *perf_event_get(struct perf_box *box, const struct cpudb_event *table,
				  unsigned int parts, enum pcmon_priority priority);
void perf_event_put(struct perf_box *box, struct perf_event *event, enum pcmon_priority priority);
/* Frees the events that have no user. No schedule may have them. */
void perf_events_free_unused(struct perf_counting *counting);

#endif
