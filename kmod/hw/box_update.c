// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing reserves a counter against perf or PCM, so we behave as a guest: take only idle counters,
 * believe a count only if its control is still ours after it was read, yield to whoever took it,
 * and never write a count or the box control.
 */

#include <linux/timekeeping.h>

#include "machine.h"
#include "sampler/box_schedule.h"
#include "registers.h"

#define WARY_NS (10ULL * NSEC_PER_SEC)
#define STUCK_NS (50 * NSEC_PER_MSEC)
#define EVENT_AND_UMASK GENMASK_ULL(15, 0)

/* One pass over a box, which reads its counters and leaves them counting a given group. */
struct visit {
	struct pcmon_box *box;
	struct pcmon_source *wanted[PCMON_MAX_COUNTERS];
	u64 wanted_filter;
	u64 wanted_filter_mask;
	u64 now;
	unsigned int rereads;
	enum pcmon_reason trouble; /* with the whole box */
	u64 filter;
	struct pcmon_counter seen[PCMON_MAX_COUNTERS];
	unsigned int started; /* mask of the counters that need a first reading */
	enum pcmon_reason refused[PCMON_MAX_COUNTERS]; /* why the wanted source is not on it */
};

/* Where one rival has been, more is likely to happen: the box is looked at more often for a while. */
static void grow_wary(struct pcmon_box *box, u64 now)
{
	if (!box->wary_until)
		pcmon_plan_outdated(box);
	box->wary_until = now + WARY_NS;
}

static bool is_rivals_doing(enum pcmon_reason reason)
{
	return reason == PCMON_REASON_REPROGRAMMED || reason == PCMON_REASON_FROZEN ||
	       reason == PCMON_REASON_IMPOSSIBLE_STEP;
}

static void read_count(struct visit *visit, unsigned int n, struct pcmon_counter *reading)
{
	const struct pcmon_box *box = visit->box;
	u64 before;
	int err;

	do {
		before = visit->now;
		err = pcmon_read_count(box, n, &reading->count);
		visit->now = ktime_get_ns();
	} while (visit->now - before > PCMON_PROMPT_READ_NS &&
		 visit->rereads++ < PCMON_VISIT_REREADS);
	reading->read_at = visit->now;
	if (box->type->gauge_valid & ~reading->count)
		err = -ENODATA;
	reading->spoilt = err ? PCMON_REASON_REGISTER_FAULT : PCMON_REASON_NONE;
}

static void read_filter(struct visit *visit)
{
	const struct pcmon_box *box = visit->box;
	unsigned int i;

	visit->filter = 0;
	for (i = 0; i < PCMON_MAX_FILTERS && box->layout.filters[i]; i++) {
		u64 half;

		if (box->type->access->read(box, box->layout.filters[i], sizeof(u32), &half))
			visit->trouble = PCMON_REASON_REGISTER_FAULT;
		else
			visit->filter |= (u64)lower_32_bits(half) << 32 * i;
	}
}

/* Finds out whether the filter keeps the bits that we have just set for the first time. */
static void prove_filter(struct visit *visit)
{
	struct pcmon_box_checks *checks = &visit->box->checks;

	if (!(visit->wanted_filter & ~checks->filter_proven))
		return;
	read_filter(visit);
	checks->filter_proven |= visit->wanted_filter & visit->filter;
	checks->filter_dropped |= visit->wanted_filter;
	checks->filter_dropped &= ~checks->filter_proven;
}

/* The bits that we set earlier go back to zero when no event needs them. */
static u64 filter_changes(const struct visit *visit)
{
	return (visit->filter ^ visit->wanted_filter) &
	       (visit->wanted_filter_mask | visit->box->filter_written);
}

static void write_filter(struct visit *visit)
{
	struct pcmon_box *box = visit->box;
	u64 changes = filter_changes(visit);
	unsigned int i;

	for (i = 0; i < PCMON_MAX_FILTERS; i++) {
		u64 half = changes & (u64)U32_MAX << 32 * i;

		if (half &&
		    !box->type->access->write(box, box->layout.filters[i], sizeof(u32),
					      lower_32_bits((visit->filter ^ half) >> 32 * i)))
			visit->filter ^= half;
	}
	box->filter_written = visit->wanted_filter_mask;
	prove_filter(visit);
}

/* Why this source cannot be counting rightly at the moment, whatever its control says. */
static enum pcmon_reason trouble_for(const struct visit *visit, const struct pcmon_source *source)
{
	u64 compared = source->filter_mask & ~visit->box->checks.filter_dropped;

	if (!visit->trouble && (visit->filter ^ source->filter) & compared)
		return PCMON_REASON_REPROGRAMMED;
	return visit->trouble;
}

/* A counter that never rests is updated about once a millisecond. */
static bool is_stuck(struct pcmon_box *box, const struct pcmon_counter *before,
		     const struct pcmon_counter *seen)
{
	struct pcmon_box_checks *checks = &box->checks;

	if (before->count != checks->last_count)
		checks->advanced_at = before->read_at;
	if (seen->count != before->count)
		checks->advanced_at = seen->read_at;
	checks->last_count = seen->count;
	return seen->read_at - checks->advanced_at > STUCK_NS;
}

/* Works out what a counter has gained between two good readings, or why that is worthless. */
static enum pcmon_reason find_step(struct pcmon_box *box, const struct pcmon_counter *before,
				   const struct pcmon_counter *seen, u64 *step)
{
	const struct pcmon_source *source = before->source;
	unsigned int shift = box->type->count_shift;

	if (!pcmon_counter_step(before->count >> shift, seen->count >> shift,
				seen->read_at - before->read_at, box->layout.width - shift,
				source->checks.rate_bits, step))
		return PCMON_REASON_IMPOSSIBLE_STEP;
	if (box->type->never_rests && is_stuck(box, before, seen))
		return PCMON_REASON_STUCK;

	if (*step)
		box->checks.counted_since_test = true;
	else if (box->checks.in_doubt && box->socket->sampler.pulse.all_still)
		return PCMON_REASON_NO_CLOCK;

	/* A link that leads nowhere has a clock, but can carry nothing. */
	if (source->checks.link_capacity && box->checks.link_unused)
		*step = 0;
	return PCMON_REASON_NONE;
}

/* Credits a counter's source with a good step. */
static void credit(struct pcmon_box *box, unsigned int n, u64 step, u64 read_at)
{
	struct pcmon_source *source = box->counters[n].source;
	bool steady = box->plan->schedule.steady & BIT(n);
	u64 counted = read_at - box->counters[n].read_at;

	/* Silence on a box that may be frozen gives a zero, but with no coverage to speak of. */
	if (box->checks.in_doubt && steady && !step)
		counted = 1;
	pcmon_tally_add(&source->tally, step, counted);
	if (steady)
		pcmon_tally_settle(&source->tally, read_at);
	if (source->checks.altered || source->filter & box->checks.filter_dropped)
		pcmon_source_mark(source, read_at, PCMON_REASON_ALTERED);
}

/* Credits a counter's source with what it has gained, unless either end of that span is in doubt. */
static void account(struct visit *visit, unsigned int n, enum pcmon_reason control_trouble)
{
	struct pcmon_box *box = visit->box;
	struct pcmon_counter *counter = &box->counters[n];
	struct pcmon_tally *tally = &counter->source->tally;
	const struct pcmon_counter *seen = &visit->seen[n];
	enum pcmon_reason trouble, reason;
	u64 step = 0;

	trouble = control_trouble ?: seen->spoilt ?: trouble_for(visit, counter->source);
	reason = trouble ?: counter->spoilt;
	if (box->type->gauge)
		tally->level = (seen->count & box->type->gauge) >> __ffs64(box->type->gauge);
	else if (!reason)
		reason = find_step(box, counter, seen, &step);

	if (is_rivals_doing(reason))
		grow_wary(box, seen->read_at);
	if (reason)
		pcmon_tally_disturb(tally, counter->read_at, seen->read_at, reason);
	else
		credit(box, n, step, seen->read_at);
	counter->count = seen->count;
	counter->read_at = seen->read_at;
	counter->spoilt = trouble;
}

static void note_foreign(struct pcmon_box *box, unsigned int n, bool foreign)
{
	if (!!(box->foreign & BIT(n)) != foreign) {
		box->foreign ^= BIT(n);
		pcmon_plan_outdated(box);
	}
}

/* Whether the register lost some bits of the source's control, but still counts its event. */
static bool keeps_the_event(const struct pcmon_box *box, const struct pcmon_source *source,
			    u64 kept)
{
	return kept && !(kept & ~source->word) &&
	       !((kept ^ source->word) & (EVENT_AND_UMASK | box->type->enable));
}

static enum pcmon_reason program(struct pcmon_box *box, unsigned int n, struct pcmon_source *source)
{
	struct pcmon_counter *counter = &box->counters[n];
	bool proven = counter->source && counter->control && source->proven;
	u64 kept;

	if (pcmon_write_control(box, n, source->word))
		return PCMON_REASON_REGISTER_FAULT;
	counter->control = source->word;
	if (proven)
		return PCMON_REASON_NONE;

	/* Locked or hidden registers drop writes, and would then count a convincing zero. */
	if (pcmon_read_control(box, n, &kept))
		return PCMON_REASON_REGISTER_FAULT;
	if (!source->proven && keeps_the_event(box, source, kept)) {
		/* Losing only the mark changes no count. */
		source->checks.altered = source->control & ~kept;
		source->word = kept;
		counter->control = kept;
	}
	if (kept == source->word) {
		source->proven = true;
		box->checks.takes_writes = true;
		counter->vanished = 0;
		return PCMON_REASON_NONE;
	}

	/* What is left of our word is still ours to clear. */
	counter->control = kept & ~source->word ? 0 : kept;
	return PCMON_REASON_REGISTER_FAULT;
}

/* Programs a counter that is idle or ours. */
static enum pcmon_reason take(struct visit *visit, unsigned int n, struct pcmon_source *source)
{
	enum pcmon_reason refusal;

	/* perf and PCM freeze a box while they program it, and we could overwrite them. */
	if (visit->trouble == PCMON_REASON_FROZEN)
		return visit->trouble;
	refusal = program(visit->box, n, source);

	/* It may be the mark that this CPU refuses, so the next visit goes without. */
	if (refusal && !source->proven)
		source->word = source->control;
	return refusal;
}

/* Returns whether the control was ours, and no longer is. */
static bool follow_control(struct pcmon_counter *counter, u64 control)
{
	if (counter->control && control != counter->control) {
		counter->vanished = control ? 0 : counter->control;
		counter->control = 0;
		return true;
	}
	if (counter->vanished && control) {
		if (control == counter->vanished)
			counter->control = control;
		counter->vanished = 0;
	}
	return false;
}

/*
 * Checks a control, then hands the counter to the source wanted there. The write follows the check
 * at once, since a rival that comes between them is overwritten.
 */
static void hand_over(struct visit *visit, unsigned int n)
{
	struct pcmon_box *box = visit->box;
	struct pcmon_counter *counter = &box->counters[n];
	struct pcmon_source *wanted = visit->wanted[n];
	enum pcmon_reason check = PCMON_REASON_NONE, refusal;
	bool stays;
	u64 control;

	if (pcmon_read_control(box, n, &control)) {
		check = PCMON_REASON_REGISTER_FAULT;
		refusal = check;
	} else {
		if (follow_control(counter, control))
			check = PCMON_REASON_REPROGRAMMED;
		note_foreign(box, n, !counter->control && !pcmon_is_idle(box, control));
		refusal = box->foreign & BIT(n) ? PCMON_REASON_IN_USE : PCMON_REASON_NONE;
	}
	stays = wanted && wanted == counter->source && !check;
	if (!refusal && !stays) {
		if (wanted)
			refusal = take(visit, n, wanted);
		else if (counter->control && !pcmon_write_control(box, n, 0))
			counter->control = 0;
	}

	if (counter->source)
		account(visit, n, check);
	counter->source = refusal ? NULL : wanted;
	if (wanted)
		visit->refused[n] = refusal;
	if (counter->source && !stays)
		visit->started |= BIT(n);
}

static struct visit plan_visit(struct pcmon_box *box, const struct pcmon_plan *plan, u64 now)
{
	const struct pcmon_group *group = plan ? pcmon_schedule_turn(&plan->schedule) : NULL;
	struct visit visit = { .box = box, .now = now };
	unsigned int n;

	if (!group)
		return visit;
	for (n = 0; n < box->layout.counters; n++)
		if (group->demand[n] != PCMON_NONE)
			visit.wanted[n] = plan->sources[group->demand[n]];
	visit.wanted_filter = group->filter;
	visit.wanted_filter_mask = group->filter_mask;
	return visit;
}

/* The filter is everyone's, so it changes only once no other counter is seen to be taken. */
static void change_filter(struct visit *visit, unsigned int checked)
{
	struct pcmon_box *box = visit->box;
	unsigned int n;

	for (n = 0; n < box->layout.counters; n++)
		if (!(checked & BIT(n)) && !box->counters[n].control)
			hand_over(visit, n);
	if (box->foreign || visit->trouble == PCMON_REASON_REGISTER_FAULT)
		return;
	/* A frozen box is another's for now, but we do take our own bits back. */
	if (!visit->trouble || !visit->wanted_filter_mask)
		write_filter(visit);
}

/* Whether it has never answered although others of its type do, which an absent box would not. */
static bool seems_absent(const struct pcmon_box *box)
{
	const struct pcmon_box *other;

	if (!box->may_be_absent || box->checks.takes_writes)
		return false;
	list_for_each_entry(other, &box->socket->sampler.boxes, planned)
		if (other->checks.takes_writes && pcmon_type_counts_as(box->type, other->type))
			return true;
	return false;
}

/* A box that is probably absent must not take the value from every sum, so it gives a marked 0. */
static void write_off_refused(struct visit *visit, unsigned int n)
{
	struct pcmon_source *source = visit->wanted[n];
	u64 now = visit->now;

	if (visit->refused[n] == PCMON_REASON_REGISTER_FAULT && now > source->tally.settled_at &&
	    seems_absent(visit->box)) {
		pcmon_tally_add(&source->tally, 0, 1);
		pcmon_tally_settle(&source->tally, now);
		pcmon_source_mark(source, now, PCMON_REASON_REGISTER_FAULT);
	} else {
		pcmon_tally_disturb(&source->tally, now, now, visit->refused[n]);
	}
}

/* Takes the first reading of each counter that starts afresh, and writes off those that did not. */
static void finish_visit(struct visit *visit)
{
	struct pcmon_box *box = visit->box;
	unsigned int n;

	if (visit->started)
		visit->now = ktime_get_ns();
	for (n = 0; n < box->layout.counters; n++) {
		struct pcmon_counter *counter = &box->counters[n];

		if (visit->started & BIT(n)) {
			read_count(visit, n, counter);
			counter->spoilt = counter->spoilt ?: trouble_for(visit, counter->source);
		} else if (visit->refused[n]) {
			write_off_refused(visit, n);
		}
	}
}

/* This comes before any counter is accounted for, so that traffic never lacks its capacity. */
static void notice_link_traffic(struct visit *visit, unsigned int n)
{
	const struct pcmon_counter *counter = &visit->box->counters[n];
	const struct pcmon_counter *seen = &visit->seen[n];

	if (counter->source->checks.link_traffic && !counter->spoilt && !seen->spoilt &&
	    seen->count != counter->count)
		visit->box->checks.link_unused = false;
}

/*
 * Visits the counters that are in use, but for those skipped, and leaves the plan's turn on them.
 * Returns whether it had to program any.
 */
static bool visit_box(struct pcmon_box *box, const struct pcmon_plan *plan, unsigned int skipped,
		      u64 now)
{
	struct visit visit = plan_visit(box, plan, now);
	unsigned int n, due = box->foreign;

	box->calm_count = 0;
	if (box->socket->sampler.offline)
		return false;
	for (n = 0; n < box->layout.counters; n++) {
		if (skipped & BIT(n))
			continue;
		if (box->counters[n].source) {
			read_count(&visit, n, &visit.seen[n]);
			notice_link_traffic(&visit, n);
		}
		if (box->counters[n].control || box->counters[n].vanished || visit.wanted[n])
			due |= BIT(n);
	}
	visit.trouble = pcmon_read_box_trouble(box);
	if (visit.trouble == PCMON_REASON_FROZEN)
		grow_wary(box, visit.now);
	if (visit.wanted_filter_mask | box->filter_written)
		read_filter(&visit);

	for (n = 0; n < box->layout.counters; n++) {
		struct pcmon_counter *counter = &box->counters[n];

		if (due & BIT(n))
			hand_over(&visit, n);
		else if (counter->source)
			counter->spoilt = counter->spoilt ?: trouble_for(&visit, counter->source);
	}
	if (filter_changes(&visit))
		change_filter(&visit, due);
	if (box->foreign)
		box->filter_written = 0;
	finish_visit(&visit);
	return visit.started;
}

static const struct pcmon_counter *counter_of(const struct pcmon_box *box,
					      const struct pcmon_source *source)
{
	unsigned int n;

	for (n = 0; n < box->layout.counters; n++)
		if (box->counters[n].source == source)
			return &box->counters[n];
	return NULL;
}

static enum pcmon_reason why_unplaced(const struct pcmon_box *box, enum pcmon_outcome outcome)
{
	static const enum pcmon_reason reasons[] = {
		[PCMON_NO_COUNTER] = PCMON_REASON_IN_USE,
		[PCMON_LOCKED_OUT] = PCMON_REASON_PINNED,
		[PCMON_LEFT_OUT] = PCMON_REASON_NOT_SCHEDULED,
	};

	if (outcome != PCMON_LEFT_OUT && (box->plan->offline || box->socket->sampler.offline))
		return PCMON_REASON_OFFLINE;
	return reasons[outcome];
}

static void write_off_unplaced(struct pcmon_box *box)
{
	struct pcmon_plan *plan = box->plan;
	u64 now = ktime_get_ns();
	unsigned int i;

	for (i = 0; i < plan->schedule.demand_count; i++) {
		enum pcmon_reason reason = why_unplaced(box, plan->schedule.demands[i].outcome);

		if (reason)
			pcmon_tally_disturb(&plan->sources[i]->tally, now, now, reason);
	}
}

/*
 * Brings the estimates of the sources that take turns up to date. That is left to the end of a
 * round, where every instant has had the same chance to be seen. Doing it with each sample would
 * weigh traffic by its distance from the sample's deadline.
 */
void pcmon_box_settle(struct pcmon_box *box)
{
	struct pcmon_plan *plan = box->plan;
	u64 now = ktime_get_ns();
	unsigned int i;

	for (i = 0; plan && i < plan->schedule.demand_count; i++) {
		const struct pcmon_counter *counter = counter_of(box, plan->sources[i]);

		pcmon_tally_settle(&plan->sources[i]->tally, counter ? counter->read_at : now);
	}
}

/* The counters of the detectors that take turns. A sample has no use for them. */
static unsigned int rotating_detectors(const struct pcmon_box *box)
{
	const struct pcmon_schedule *schedule = &box->plan->schedule;
	const struct pcmon_group *group = pcmon_schedule_turn(schedule);
	unsigned int n, counters = 0;

	for (n = 0; pcmon_schedule_rotates(schedule) && n < box->layout.counters; n++)
		if (group->demand[n] != PCMON_NONE &&
		    schedule->demands[group->demand[n]].claim == PCMON_CLAIM_SPARE)
			counters |= BIT(n);
	return counters & ~schedule->steady;
}

void pcmon_box_sample(struct pcmon_box *box, u64 now)
{
	if (!box->plan)
		return;
	box->sampled_at = now;
	if (!box->calm_count || box->socket->sampler.offline || !pcmon_box_glance(box, now)) {
		bool programmed = visit_box(box, box->plan, rotating_detectors(box),
					    box->calm_count ? ktime_get_ns() : now);

		/* Both together could exceed the register accesses that one timer call may make. */
		if (now >= box->checks.due && !programmed)
			pcmon_checks_run(box, false);
		pcmon_box_find_calm(box);
	}
	if (box->plan->has_unplaced || box->socket->sampler.offline)
		write_off_unplaced(box);
}

void pcmon_box_rotate(struct pcmon_box *box, u64 now)
{
	bool round_ended = pcmon_schedule_advance(&box->plan->schedule);

	visit_box(box, box->plan, box->plan->schedule.steady, now);
	if (round_ended)
		pcmon_box_settle(box);
}

/* Closes the books of the old plan and starts the new one, which may be NULL. */
void pcmon_box_install(struct pcmon_box *box, struct pcmon_plan *plan)
{
	struct pcmon_sampler *sampler = &box->socket->sampler;
	u64 now = ktime_get_ns();
	unsigned int i;

	if (box->plan)
		write_off_unplaced(box);
	if (plan && pcmon_can_freeze(box) && now >= sampler->pulse.due)
		pcmon_pulse_take(sampler);
	if (plan) {
		pcmon_checks_prepare(box, plan);
		now = ktime_get_ns();
	}
	for (i = 0; plan && i < plan->schedule.demand_count; i++)
		if (!plan->sources[i]->planned)
			plan->sources[i]->tally.settled_at = now;

	box->sampled_at = now;
	box->foreign = plan ? plan->foreign : 0;
	visit_box(box, plan, 0, now);
	pcmon_box_settle(box);
	box->plan = plan;
	if (!plan) {
		memset(box->counters, 0, sizeof(box->counters));
		box->wary_until = 0;
	}

	/* A source that starts on a counter is wanted from that instant, and so is exact. */
	for (i = 0; i < box->layout.counters; i++) {
		struct pcmon_counter *counter = &box->counters[i];

		if (counter->source && !counter->source->planned)
			counter->source->tally.settled_at = counter->read_at;
	}
	if (plan && box->checks.clock_was_still && !box->checks.clock_is_dead)
		pcmon_checks_run(box, false);
}

/* Gives the counters back while the socket's registers can still be reached. */
void pcmon_box_release(struct pcmon_box *box)
{
	if (!box->plan)
		return;
	visit_box(box, NULL, 0, ktime_get_ns());
	pcmon_box_settle(box);
}

/*
 * Makes the next visit write off what the counters have gained since the last. The sources that
 * wait for their turn lose the round so far.
 */
void pcmon_box_spoil(struct pcmon_box *box, enum pcmon_reason reason)
{
	u64 now = ktime_get_ns();
	unsigned int n;

	box->calm_count = 0;
	for (n = 0; n < box->layout.counters; n++)
		box->counters[n].spoilt = reason;
	for (n = 0; box->plan && n < box->plan->schedule.demand_count; n++)
		if (!counter_of(box, box->plan->sources[n]))
			pcmon_tally_discard(&box->plan->sources[n]->tally, now, reason);
}
