// SPDX-License-Identifier: GPL-2.0-only

#include <linux/random.h>
#include <linux/slab.h>

#include "free_running.h"
#include "hw/machine.h"
#include "on_demand.h"
#include "box_schedule.h"
#include "subscription/subscription.h"

#define RETRY_JIFFIES HZ

static void replan(struct work_struct *work)
{
	mutex_lock(&pcmon_machine.lock);
	pcmon_subscriptions_follow_traffic();
	pcmon_plans_update();
	pcmon_sources_sweep();
	mutex_unlock(&pcmon_machine.lock);
}

static DECLARE_DELAYED_WORK(replan_work, replan);

void pcmon_plan_outdated(struct pcmon_box *box)
{
	WRITE_ONCE(box->stale, true);
	queue_delayed_work(pcmon_machine.queue, &replan_work, 0);
}

/* The strongest claim that any user has, or -1 if there is no user. */
static int claim_on(const struct pcmon_source *source)
{
	int claim = PCMON_CLAIMS - 1;

	while (claim >= 0 && !source->users[claim])
		claim--;
	return claim;
}

static void change_users(struct pcmon_box *box, struct pcmon_source *source, enum pcmon_claim claim,
			 int change)
{
	int before = claim_on(source);

	source->users[claim] += change;
	if (claim_on(source) != before)
		WRITE_ONCE(box->stale, true);
}

unsigned int pcmon_event_counters(const struct pcmon_box_type *type,
				  const struct pcmon_event *event)
{
	const struct pcmon_constraint *constraint = type->constraints;
	unsigned int counters = (BIT(type->layout.counters) - 1) & (event->counters ?: U8_MAX);

	for (; constraint && constraint->counters; constraint++)
		if ((event->config & constraint->mask) == constraint->config)
			return counters & constraint->counters;
	return counters;
}

static struct pcmon_source *get_source(struct pcmon_box *box, const struct pcmon_event *event,
				       unsigned int parts, enum pcmon_claim claim)
{
	u64 part_fields = event->part_fields ?: BIT_ULL(box->type->parts_shift);
	u64 control = event->config | parts * part_fields | box->type->enable;
	/* Each port has its own bundle, since those of several would not fit the counters. */
	u32 bundle = event->bundle ? event->bundle | parts << 8 : 0;
	unsigned int count = 0, counters = pcmon_event_counters(box->type, event);
	struct pcmon_source *source;

	list_for_each_entry(source, &box->sources, list) {
		if (source->control == control && source->counters == counters &&
		    source->filter == event->filter && source->filter_mask == event->filter_mask &&
		    source->bundle == bundle)
			goto found;
		count += claim_on(source) >= 0;
	}
	if (count >= PCMON_MAX_DEMANDS)
		return ERR_PTR(-ENOSPC);
	source = kzalloc(sizeof(*source), GFP_KERNEL);
	if (!source)
		return ERR_PTR(-ENOMEM);
	source->control = control;
	source->word = control;
	if ((control >> box->type->parts_shift) & box->type->parts)
		source->word |= box->type->mark;
	source->filter = event->filter;
	source->filter_mask = event->filter_mask;
	source->bundle = bundle;
	source->counters = counters;
	list_add_tail(&source->list, &box->sources);
found:
	/* A raw event, which has neither, may have come first with the same control. */
	if (event->direction) {
		source->parts = parts;
		source->direction = event->direction;
	}
	change_users(box, source, claim, 1);
	return source;
}

/* An on-demand claim needs an event with a detector, and holds a spare claim on that. */
struct pcmon_source *pcmon_source_get(struct pcmon_box *box, const struct pcmon_event *event,
				      unsigned int parts, enum pcmon_claim claim)
{
	struct pcmon_source *source, *detector;

	if (claim != PCMON_CLAIM_ON_DEMAND)
		return get_source(box, event, parts, claim);

	detector = get_source(box, event->detector, parts, PCMON_CLAIM_SPARE);
	if (IS_ERR(detector))
		return detector;
	source = get_source(box, event, parts, claim);
	if (IS_ERR(source))
		change_users(box, detector, PCMON_CLAIM_SPARE, -1);
	else
		source->detector = detector;
	return source;
}

void pcmon_source_put(struct pcmon_box *box, struct pcmon_source *source, enum pcmon_claim claim)
{
	if (claim == PCMON_CLAIM_ON_DEMAND)
		change_users(box, source->detector, PCMON_CLAIM_SPARE, -1);
	change_users(box, source, claim, -1);
}

void pcmon_sources_sweep(void)
{
	struct pcmon_source *source, *next;
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			list_for_each_entry_safe(source, next, &box->sources, list) {
				if (!source->planned && claim_on(source) < 0) {
					list_del(&source->list);
					kfree(source);
				}
			}
		}
	}
}

const struct pcmon_demand *pcmon_plan_demand(const struct pcmon_plan *plan,
					     const struct pcmon_source *source)
{
	unsigned int i;

	for (i = 0; i < plan->schedule.demand_count; i++)
		if (plan->sources[i] == source)
			return &plan->schedule.demands[i];
	return NULL;
}

static bool was_pinned(const struct pcmon_plan *plan, const struct pcmon_source *source)
{
	const struct pcmon_demand *demand = pcmon_plan_demand(plan, source);

	return demand && demand->claim == PCMON_CLAIM_PINNED && !plan->schedule.pins_broken;
}

static struct pcmon_demand demand_for(const struct pcmon_box *box,
				      const struct pcmon_source *source,
				      const struct pcmon_box_survey *survey)
{
	struct pcmon_demand demand = {
		.filter = source->filter,
		.filter_mask = source->filter_mask,
		.bundle = source->bundle,
		.counters = source->counters & ~survey->foreign,
		.claim = claim_on(source),
		.current_counter = PCMON_NONE,
	};
	unsigned int n;

	if (demand.claim == PCMON_CLAIM_ON_DEMAND && READ_ONCE(source->detector->active))
		demand.claim = PCMON_CLAIM_SHARED;

	/* Another agent on any counter may depend on the filter as it is. */
	if (survey->reason == PCMON_REASON_OFFLINE || (source->filter_mask && survey->foreign))
		demand.counters = 0;
	for (n = 0; n < PCMON_MAX_COUNTERS; n++)
		if (survey->sources[n] == source)
			demand.current_counter = n;

	/* A move loses counts, so a pin makes way only when another agent has come or gone. */
	if (demand.claim == PCMON_CLAIM_PINNED && demand.current_counter != PCMON_NONE &&
	    box->plan && box->plan->foreign == survey->foreign && was_pinned(box->plan, source))
		demand.counters &= BIT(demand.current_counter);
	return demand;
}

static struct pcmon_plan *alloc_plan(unsigned int count)
{
	struct pcmon_schedule *schedule;
	struct pcmon_plan *plan;
	size_t each = sizeof(plan->sources[0]) + sizeof(*plan->detectors) +
		      sizeof(*schedule->demands) + sizeof(*schedule->groups) +
		      2 * sizeof(*schedule->order);

	plan = kzalloc(size_add(sizeof(*plan), size_mul(count, each)), GFP_KERNEL);
	if (!plan)
		return NULL;
	schedule = &plan->schedule;
	plan->detectors = &plan->sources[count];
	schedule->demands = (void *)&plan->detectors[count];
	schedule->groups = (void *)&schedule->demands[count];
	schedule->order = (void *)&schedule->groups[count];
	schedule->random = get_random_u32() | 1;
	return plan;
}

static void set_detector_claims(struct pcmon_plan *plan, enum pcmon_claim claim)
{
	unsigned int i;

	for (i = 0; i < plan->schedule.demand_count; i++)
		if (claim_on(plan->sources[i]) == PCMON_CLAIM_SPARE)
			plan->schedule.demands[i].claim = claim;
}

/* The detectors get counters only if the free-running counters cannot do their work. */
static void build_schedule(const struct pcmon_box *box, struct pcmon_plan *plan)
{
	if (plan->has_on_demand && box->type->free_running) {
		set_detector_claims(plan, PCMON_CLAIM_ON_DEMAND);
		pcmon_schedule_build(&plan->schedule);
		plan->uses_free_running = pcmon_free_running_suffices(box, plan);
		if (plan->uses_free_running) {
			plan->polls_rarely = pcmon_free_running_can_attribute(plan);
			return;
		}
		set_detector_claims(plan, PCMON_CLAIM_SPARE);
	}
	pcmon_schedule_build(&plan->schedule);
}

static int prepare_box(struct pcmon_box *box)
{
	struct pcmon_schedule *schedule;
	struct pcmon_box_survey survey;
	struct pcmon_source *source;
	unsigned int i, count = 0;
	struct pcmon_plan *plan;

	list_for_each_entry(source, &box->sources, list)
		count += claim_on(source) >= 0;
	if (!count)
		return 0;
	if (count > PCMON_MAX_DEMANDS)
		return -ENOSPC;
	plan = alloc_plan(count);
	if (!plan)
		return -ENOMEM;

	schedule = &plan->schedule;
	survey = pcmon_box_survey(box);
	plan->foreign = survey.foreign;
	plan->offline = survey.reason == PCMON_REASON_OFFLINE;
	list_for_each_entry(source, &box->sources, list) {
		if (claim_on(source) < 0)
			continue;
		plan->sources[schedule->demand_count] = source;
		if (source->users[PCMON_CLAIM_ON_DEMAND]) {
			plan->detectors[schedule->demand_count] = source->detector;
			plan->has_on_demand = true;
		}
		schedule->demands[schedule->demand_count++] = demand_for(box, source, &survey);
	}
	build_schedule(box, plan);
	for (i = 0; i < count; i++)
		plan->has_unplaced |=
			!schedule->demands[i].turns &&
			(schedule->demands[i].outcome != PCMON_DORMANT || plan->offline);
	box->next_plan = plan;
	return 0;
}

/* Makes the next plan of each stale box. After a failure, commit or abandon what was made. */
int pcmon_plans_prepare(void)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;
	int result = 0;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			int err;

			if (!READ_ONCE(box->stale))
				continue;
			WRITE_ONCE(box->stale, false);
			err = prepare_box(box);
			if (err) {
				WRITE_ONCE(box->stale, true);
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

	if (pcmon_has_on_demand(box)) {
		pcmon_box_sample(box, ktime_get_ns());
		pcmon_on_demand_sample(box);
	}
	pcmon_box_install(box, box->next_plan);
	pcmon_on_demand_start(box);
	pcmon_sampler_box_changed(&box->socket->sampler, box);
}

static void mark_planned(struct pcmon_plan *plan, bool planned)
{
	unsigned int i;

	for (i = 0; plan && i < plan->schedule.demand_count; i++)
		plan->sources[i]->planned = planned;
}

void pcmon_plans_commit(void)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			struct pcmon_plan *old = box->plan;

			if (!box->prepared)
				continue;
			if (old || box->next_plan)
				pcmon_sampler_call(&socket->sampler, install_here, box);
			mark_planned(old, false);
			mark_planned(box->plan, true);
			kfree(old);
			box->next_plan = NULL;
			box->prepared = false;
		}
	}
}

void pcmon_plans_abandon(void)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			if (box->prepared)
				WRITE_ONCE(box->stale, true);
			kfree(box->next_plan);
			box->next_plan = NULL;
			box->prepared = false;
		}
	}
}

void pcmon_plans_update(void)
{
	if (pcmon_plans_prepare())
		queue_delayed_work(pcmon_machine.queue, &replan_work, RETRY_JIFFIES);
	pcmon_plans_commit();
}

/* Once no subscription is left, and so no plan. */
void pcmon_plans_exit(void)
{
	cancel_delayed_work_sync(&replan_work);
}
