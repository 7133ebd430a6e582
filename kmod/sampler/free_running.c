// SPDX-License-Identifier: GPL-2.0-only

#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "free_running.h"
#include "hw/machine.h"
#include "box_schedule.h"

/* A baseline is kept at least this long, so that fast samples do not hide a small difference. */
#define BASELINE_NS (100 * NSEC_PER_MSEC)

/* They agree if they differ by less than one part in this many. */
#define TOLERANCE 256

/* Whether the same free-running counters see both sources' traffic. */
static bool is_same_flow(const struct pcmon_source *a, const struct pcmon_source *b)
{
	return a->direction == b->direction && a->parts == b->parts;
}

/* Whether each event of the source's flow is either counted all the time or dormant. */
static bool is_flow_complete(const struct pcmon_box *box, const struct pcmon_plan *plan,
			     const struct pcmon_source *source)
{
	const struct pcmon_event *event;
	unsigned int i, missing = 0;

	for (event = box->type->events; event->metric; event++)
		missing += event->direction == source->direction;
	for (i = 0; i < plan->schedule.demand_count; i++)
		if (is_same_flow(plan->sources[i], source) &&
		    (plan->schedule.demands[i].outcome == PCMON_STEADY ||
		     pcmon_plan_is_dormant(plan, i)))
			missing--;
	return source->direction && !missing;
}

/* Whether none of the flow's events is counted, as on unattributed inputs. */
static bool is_flow_dormant(const struct pcmon_plan *plan, const struct pcmon_source *source)
{
	unsigned int i;

	for (i = 0; i < plan->schedule.demand_count; i++)
		if (is_same_flow(plan->sources[i], source) && !pcmon_plan_is_dormant(plan, i))
			return false;
	return true;
}

bool pcmon_free_running_can_attribute(const struct pcmon_plan *plan)
{
	unsigned int i;

	for (i = 0; i < plan->schedule.demand_count; i++)
		if (pcmon_plan_is_dormant(plan, i) && is_flow_dormant(plan, plan->sources[i]))
			return false;
	return true;
}

bool pcmon_free_running_suffices(const struct pcmon_box *box, const struct pcmon_plan *plan)
{
	unsigned int i;

	if (!box->type->free_running || READ_ONCE(box->free_running_disagreed) ||
	    pcmon_schedule_rotates(&plan->schedule))
		return false;
	for (i = 0; i < plan->schedule.demand_count; i++) {
		if (plan->detectors[i] && READ_ONCE(plan->detectors[i]->active))
			return false;
		if (pcmon_plan_is_dormant(plan, i) &&
		    !is_flow_complete(box, plan, plan->sources[i]))
			return false;
	}
	return true;
}

/* Reads both kinds of counter for the source's flow. Returns whether all could be read. */
static bool read_flow(const struct pcmon_box *box, const struct pcmon_source *source,
		      struct pcmon_flow_reading *reading)
{
	const struct pcmon_free_running *counters = box->type->free_running;
	const struct pcmon_plan *plan = box->plan;
	u64 first = counters->first_msr[source->direction] + box->index * counters->unit_step;
	/* A link that has all the lanes counts under the first input alone. */
	unsigned long parts = source->parts == box->type->parts ? 1 : source->parts;
	unsigned int i;

	*reading = (struct pcmon_flow_reading){};
	for_each_set_bit(i, &parts, BITS_PER_BYTE) {
		u64 count;

		if (box->type->access->read(box, first + i - box->address, sizeof(u64), &count))
			return false;
		reading->free_running += count;
	}
	reading->time = ktime_get_ns();
	reading->skew = reading->time - box->sampled_at;

	for (i = 0; i < plan->schedule.demand_count; i++) {
		if (is_same_flow(plan->sources[i], source) && !pcmon_plan_is_dormant(plan, i)) {
			reading->programmed += plan->sources[i]->tally.totals.count;
			reading->disturbed += plan->sources[i]->tally.totals.disturbed;
		}
	}
	return true;
}

static void disagree(struct pcmon_box *box)
{
	WRITE_ONCE(box->free_running_disagreed, true);
	pcmon_plan_outdated(box);
}

/*
 * Compares what the two kinds of counter have gained on the source's flow. Returns whether that
 * proves that its dormant events had no traffic. If they had some, sets how much since they were
 * last settled.
 */
static bool compare(struct pcmon_box *box, struct pcmon_source *source, u64 *excess)
{
	const struct pcmon_free_running *counters = box->type->free_running;
	struct pcmon_flow_reading before = source->baseline, after;
	u64 programmed, most_a_ns, slack, span;
	s64 difference;

	if (!read_flow(box, source, &after)) {
		disagree(box);
		return false;
	}
	span = after.time - before.time;
	if (span >= BASELINE_NS || after.disturbed != before.disturbed)
		source->baseline = after;
	if (after.disturbed != before.disturbed)
		return false;

	programmed = after.programmed - before.programmed;
	difference = sign_extend64(after.free_running - before.free_running - programmed,
				   counters->width - 1);
	most_a_ns = counters->most_counts_a_ns + div64_u64(programmed, span ?: 1);
	slack = programmed / TOLERANCE + (before.skew + after.skew) * most_a_ns;
	if (abs(difference) <= slack) {
		box->free_running_tracked |= programmed > 2 * slack;
		return box->free_running_tracked;
	}

	disagree(box);
	if (difference > 0)
		*excess = mul_u64_u64_div_u64(
			difference, min(after.time - source->tally.settled_at, span), span);
	return false;
}

/* The first dormant source of each flow keeps the readings, and gets any peer-to-peer bytes. */
static bool is_first_of_flow(const struct pcmon_plan *plan, unsigned int n)
{
	unsigned int i;

	for (i = 0; i < n; i++)
		if (pcmon_plan_is_dormant(plan, i) &&
		    is_same_flow(plan->sources[i], plan->sources[n]))
			return false;
	return pcmon_plan_is_dormant(plan, n);
}

void pcmon_free_running_start(struct pcmon_box *box)
{
	struct pcmon_plan *plan = box->plan;
	unsigned int i;

	for (i = 0; i < plan->schedule.demand_count; i++)
		if (is_first_of_flow(plan, i) &&
		    !read_flow(box, plan->sources[i], &plan->sources[i]->baseline))
			disagree(box);
}

static void update_flow(struct pcmon_box *box, unsigned int first)
{
	struct pcmon_plan *plan = box->plan;
	u64 excess = 0;
	bool silent = compare(box, plan->sources[first], &excess);
	unsigned int i;

	for (i = first; i < plan->schedule.demand_count; i++) {
		struct pcmon_tally *tally = &plan->sources[i]->tally;

		if (!pcmon_plan_is_dormant(plan, i) ||
		    !is_same_flow(plan->sources[i], plan->sources[first]) ||
		    box->sampled_at <= tally->settled_at)
			continue;
		if (silent)
			pcmon_tally_add_exact(tally, 0, box->sampled_at);
		else if (excess && is_flow_dormant(plan, plan->sources[first]))
			pcmon_tally_disturb(tally, box->sampled_at, box->sampled_at,
					    PCMON_REASON_NOT_SCHEDULED);
		else
			pcmon_tally_add_estimate(tally, i == first ? excess : 0, box->sampled_at,
						 box->sampled_at - tally->settled_at - 1);
	}
}

void pcmon_free_running_update(struct pcmon_box *box)
{
	unsigned int i;

	for (i = 0; i < box->plan->schedule.demand_count; i++)
		if (is_first_of_flow(box->plan, i))
			update_flow(box, i);
}
