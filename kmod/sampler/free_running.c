// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares a stack's free-running counters with its programmed ones. A flow is the traffic of some
 * parts in one direction, which is what one set of free-running counters sees.
 */

#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "free_running.h"
#include "hw/registers.h"

/*
 * A baseline is kept for at least this long. Over the span of one fast sample, a real difference
 * could be smaller than the error of reading the counters one after another.
 */
#define BASELINE_NS (100 * NSEC_PER_MSEC)

/* The two kinds of counter agree if they differ by less than one part in this many. */
#define TOLERANCE 256

/* Whether the same free-running counters see the traffic of both events. */
static bool is_same_flow(const struct pcmon_hw_event *a, const struct pcmon_hw_event *b)
{
	return a->direction == b->direction && a->parts == b->parts;
}

/* Whether every event of this event's flow is either counted all the time or dormant. */
static bool is_flow_complete(const struct pcmon_box *box, const struct pcmon_schedule *schedule,
			     const struct pcmon_hw_event *hw_event)
{
	const struct cpudb_event *event;
	unsigned int i, missing = 0;

	for (event = box->type->events; event->metric; event++)
		missing += event->direction == hw_event->direction;
	for (i = 0; i < schedule->mux.event_count; i++)
		if (is_same_flow(schedule->hw_events[i], hw_event) &&
		    (schedule->mux.events[i].outcome == PCMON_STEADY ||
		     pcmon_schedule_is_dormant(schedule, i)))
			missing--;
	return hw_event->direction && !missing;
}

/* Whether none of the flow's events is counted, as on unattributed inputs. */
static bool is_flow_dormant(const struct pcmon_schedule *schedule,
			    const struct pcmon_hw_event *hw_event)
{
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++)
		if (is_same_flow(schedule->hw_events[i], hw_event) &&
		    !pcmon_schedule_is_dormant(schedule, i))
			return false;
	return true;
}

bool pcmon_free_running_can_attribute(const struct pcmon_schedule *schedule)
{
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++)
		if (pcmon_schedule_is_dormant(schedule, i) &&
		    is_flow_dormant(schedule, schedule->hw_events[i]))
			return false;
	return true;
}

bool pcmon_free_running_suffices(const struct pcmon_box *box, const struct pcmon_schedule *schedule)
{
	unsigned int i;

	if (!pcmon_box_can_omit_detectors(box) || READ_ONCE(box->free_running_disagreed) ||
	    pcmon_multiplex_rotates(&schedule->mux))
		return false;
	for (i = 0; i < schedule->mux.event_count; i++) {
		if (schedule->detectors[i] && READ_ONCE(schedule->detectors[i]->active))
			return false;
		if (pcmon_schedule_is_dormant(schedule, i) &&
		    !is_flow_complete(box, schedule, schedule->hw_events[i]))
			return false;
	}
	return true;
}

/* Reads both kinds of counter for the event's flow. Returns whether all could be read. */
static bool read_flow(const struct pcmon_box *box, const struct pcmon_hw_event *hw_event,
		      struct pcmon_flow_reading *reading)
{
	const struct pcmon_schedule *schedule = box->schedule;
	/* A link that has all of the stack's lanes is counted under the first part alone. */
	unsigned long parts = hw_event->parts == box->type->parts ? 1 : hw_event->parts;
	unsigned int i;

	*reading = (struct pcmon_flow_reading){};
	for_each_set_bit(i, &parts, BITS_PER_BYTE) {
		int offset = pcmon_free_running_offset(box, hw_event->direction, i);
		u64 count;

		if (box->access->read(box, offset, sizeof(u64), &count))
			return false;
		reading->free_running += count;
	}
	reading->time = ktime_get_ns();
	reading->skew = reading->time - box->sampled_at;

	for (i = 0; i < schedule->mux.event_count; i++) {
		if (is_same_flow(schedule->hw_events[i], hw_event) &&
		    !pcmon_schedule_is_dormant(schedule, i)) {
			reading->programmed += schedule->hw_events[i]->counts.totals.count;
			reading->disturbed += schedule->hw_events[i]->counts.totals.disturbed;
		}
	}
	return true;
}

static void disagree(struct pcmon_box *box)
{
	WRITE_ONCE(box->free_running_disagreed, true);
	pcmon_box_request_schedule(box);
}

/*
 * Compares what the two kinds of counter have gained on the event's flow. Returns true if that
 * proves that the flow's dormant events had no traffic. If they had some, @excess is set to the
 * counts since they were last brought up to date.
 */
static bool compare(struct pcmon_box *box, struct pcmon_hw_event *hw_event, u64 *excess)
{
	const struct cpudb_free_running *counters = box->free_running;
	struct pcmon_flow_reading before = hw_event->baseline, after;
	u64 programmed, most_a_ns, slack, span;
	s64 difference;

	if (!read_flow(box, hw_event, &after)) {
		disagree(box);
		return false;
	}
	span = after.time - before.time;
	if (span >= BASELINE_NS || after.disturbed != before.disturbed)
		hw_event->baseline = after;
	if (after.disturbed != before.disturbed)
		return false;

	programmed = after.programmed - before.programmed;
	difference = sign_extend64(after.free_running - before.free_running - programmed,
				   counters->width - 1);
	most_a_ns = BIT(counters->rate_bits - PCMON_SECOND_BITS) + div64_u64(programmed, span ?: 1);
	slack = programmed / TOLERANCE + (before.skew + after.skew) * most_a_ns;
	if (abs(difference) <= slack) {
		box->free_running_tracked |= programmed > 2 * slack;
		return box->free_running_tracked;
	}

	disagree(box);
	if (difference > 0 && span)
		*excess = mul_u64_u64_div_u64(
			difference, min(box->sampled_at - hw_event->counts.scaled_until, span),
			span);
	return false;
}

/* The first dormant event of each flow keeps the baseline, and is credited with any excess. */
static bool is_first_of_flow(const struct pcmon_schedule *schedule, unsigned int n)
{
	unsigned int i;

	for (i = 0; i < n; i++)
		if (pcmon_schedule_is_dormant(schedule, i) &&
		    is_same_flow(schedule->hw_events[i], schedule->hw_events[n]))
			return false;
	return pcmon_schedule_is_dormant(schedule, n);
}

void pcmon_free_running_start(struct pcmon_box *box)
{
	struct pcmon_schedule *schedule = box->schedule;
	unsigned int i;

	for (i = 0; i < schedule->mux.event_count; i++) {
		struct pcmon_hw_event *hw_event = schedule->hw_events[i];

		hw_event->keeps_baseline = is_first_of_flow(schedule, i);
		if (hw_event->keeps_baseline && !read_flow(box, hw_event, &hw_event->baseline))
			disagree(box);
	}
}

static void update_flow(struct pcmon_box *box, unsigned int first)
{
	struct pcmon_schedule *schedule = box->schedule;
	u64 excess = 0;
	bool silent = !box->accesses_used_up && compare(box, schedule->hw_events[first], &excess);
	unsigned int i;

	for (i = first; i < schedule->mux.event_count; i++) {
		struct pcmon_counts *counts = &schedule->hw_events[i]->counts;

		if (!pcmon_schedule_is_dormant(schedule, i) ||
		    !is_same_flow(schedule->hw_events[i], schedule->hw_events[first]) ||
		    box->sampled_at <= counts->scaled_until)
			continue;
		if (excess)
			schedule->hw_events[i]->excess_at = box->sampled_at;
		if (silent)
			pcmon_counts_add_exact(counts, 0, box->sampled_at);
		else if (excess && is_flow_dormant(schedule, schedule->hw_events[first]))
			pcmon_counts_invalidate(counts, box->sampled_at, box->sampled_at,
						PCMON_REASON_NOT_SCHEDULED);
		else
			pcmon_counts_add_estimate(counts, i == first ? excess : 0, box->sampled_at,
						  box->sampled_at - counts->scaled_until - 1);
	}
}

void pcmon_free_running_update(struct pcmon_box *box)
{
	unsigned int i;

	for (i = 0; i < box->schedule->mux.event_count; i++)
		if (box->schedule->hw_events[i]->keeps_baseline)
			update_flow(box, i);
}
