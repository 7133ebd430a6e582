// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frozen box reads as zero traffic, and its freeze bit does not read back on every CPU. So a
 * sample also checks that the box is running. Either one of our counters moves between two reads,
 * or the box's clock advances while a spare counter counts it for a moment.
 *
 * A clock may also stand still because it does not work, or is switched off on an idle stack or an
 * empty memory channel. A failed check therefore only marks the box's values as disturbed. It
 * discards no count, and blames no other program.
 */

#include <linux/timekeeping.h>

#include "registers.h"
#include "self_check.h"

/* How often a silent box is checked when samples are closer together than PCMON_CHECK_EVERY_NS. */
#define SILENT_EVERY_NS (100 * NSEC_PER_MSEC)

/* Two tests that are this close together are taken to have seen the box in the same state. */
#define SAME_MOMENT_NS NSEC_PER_MSEC

#define EVENT_CODE GENMASK_ULL(7, 0)

/*
 * An event's limit must leave at least 2^5 seconds between wraps. With less, a cleared counter
 * would too often look like one that has wrapped.
 */
#define LEAST_WRAP_BITS 5

/* A counter that can be borrowed for a moment, because it is idle or its event is silent. */
struct spare {
	int number; /* negative if no such counter was found */
	u64 count;
};

static void mark_disturbed(struct pcmon_box *box, enum pcmon_reason reason)
{
	u64 now = ktime_get_ns();
	unsigned int i;

	for (i = 0; i < box->schedule->mux.event_count; i++)
		if (box->schedule->mux.events[i].time_slices)
			pcmon_hw_event_mark_disturbed(box->schedule->hw_events[i], now, reason);
}

/* Whether the current sample has read this counter, and found its control to be ours. */
static bool was_just_read(const struct pcmon_box *box, unsigned int n)
{
	const struct pcmon_counter *counter = &box->counters[n];

	return counter->hw_event && counter->control && counter->read_at >= box->sampled_at &&
	       !counter->invalid;
}

/* Looks for an idle counter, from the highest down, and gives up after reading @tries of them. */
static struct spare find_idle(const struct pcmon_box *box, unsigned int tries)
{
	struct spare spare;
	u64 control;

	for (spare.number = box->layout.counters - 1; spare.number >= 0 && tries; spare.number--) {
		if (box->counters[spare.number].control || box->foreign & BIT(spare.number))
			continue;
		if (!pcmon_read_control(box, spare.number, &control) &&
		    pcmon_is_idle(box, control) &&
		    !pcmon_read_count(box, spare.number, &spare.count))
			return spare;
		tries--;
	}
	return (struct spare){ .number = -1 };
}

/*
 * Picks the counter in the mask that has counted least. Borrowing it is least likely to lose a
 * count.
 */
static struct spare find_quietest(const struct pcmon_box *box, unsigned int counters)
{
	struct spare spare = { .number = -1 };
	u64 least = U64_MAX;
	unsigned int n;

	for (n = 0; n < box->layout.counters; n++) {
		const struct pcmon_counter *counter = &box->counters[n];

		if (counters & BIT(n) && counter->hw_event->counts.totals.count < least) {
			least = counter->hw_event->counts.totals.count;
			spare = (struct spare){ n, counter->count };
		}
	}
	return spare;
}

/*
 * Counts an event on a spare counter for a moment, and says whether it advanced. Without
 * @read_back, which costs an access, a register that ignores writes looks like an event that stands
 * still.
 */
static enum pcmon_test_result try_event(struct pcmon_box *box, struct spare *spare, u64 event,
					bool read_back)
{
	u64 control, before = spare->count;
	struct pcmon_counter *counter;

	if (spare->number < 0 || pcmon_write_control(box, spare->number, event))
		return PCMON_UNTESTED;
	counter = &box->counters[spare->number];
	if (read_back && !pcmon_read_control(box, spare->number, &control) && control != event) {
		/*
		 * Another program has just taken the counter, or it ignores writes. Leave it alone.
		 */
		counter->invalid = PCMON_REASON_REGISTER_FAULT;
		box->fast_counter_count = 0;
		spare->number = -1;
		return PCMON_UNTESTED;
	}
	if (pcmon_write_control(box, spare->number, counter->control) ||
	    pcmon_read_count(box, spare->number, &spare->count)) {
		pcmon_box_invalidate(box, PCMON_REASON_REGISTER_FAULT);
		spare->number = -1;
		return PCMON_UNTESTED;
	}

	/* What the test has counted must not be added to the counter's own event. */
	counter->count += spare->count - before;
	return spare->count != before ? PCMON_RUNNING : PCMON_STILL;
}

static enum pcmon_test_result test_clock(struct pcmon_box *box, struct spare *spare, bool read_back)
{
	enum pcmon_test_result result = try_event(box, spare, box->type->clock, read_back);

	if (result == PCMON_RUNNING) {
		box->checks.clock_has_run = true;
		box->checks.clock_is_dead = false;
	}
	return result;
}

/*
 * A link that leads nowhere spends every cycle in the sleep state L1. So if the count of such
 * cycles stands still, the link leads to another socket.
 */
static void test_link(struct pcmon_box *box, struct spare *spare)
{
	if (box->checks.link_unused &&
	    try_event(box, spare, box->type->link_asleep, true) == PCMON_STILL)
		box->checks.link_unused = false;
}

static void record_test(struct pcmon_box *box, enum pcmon_test_result clock)
{
	box->checks.tested_at = ktime_get_ns();
	box->checks.clock_was_still = clock == PCMON_STILL;
	box->checks.counted_since_test = false;
}

/*
 * Whether one of our counters has moved since the sample read it. Those that have not are added to
 * the mask @still.
 */
static bool any_moves(const struct pcmon_box *box, bool read_all, unsigned int *still)
{
	bool moves = false;
	unsigned int n;
	u64 count;

	for (n = 0; n < box->layout.counters && (read_all || !moves); n++) {
		if (!was_just_read(box, n) || pcmon_read_count(box, n, &count))
			continue;
		if (count == box->counters[n].count)
			*still |= BIT(n);
		else
			moves = true;
	}
	return moves;
}

/*
 * Handles a box on which a counter moves, although its clock stood still in the latest test. If the
 * clock stands still even now, it does not work. If it runs, the box was frozen for a while.
 */
static void check_after_stillness(struct pcmon_box *box, struct spare *spare)
{
	struct pcmon_box_checks *checks = &box->checks;
	enum pcmon_test_result clock = PCMON_STILL;

	if (ktime_get_ns() - checks->tested_at > SAME_MOMENT_NS)
		clock = test_clock(box, spare, true);
	if (clock == PCMON_STILL)
		checks->clock_is_dead = true;
	else if (checks->in_doubt)
		mark_disturbed(box, PCMON_REASON_NO_CLOCK);
	checks->in_doubt = false;
	record_test(box, PCMON_UNTESTED);
}

static void check_by_clock(struct pcmon_box *box, struct spare *spare)
{
	struct pcmon_box_checks *checks = &box->checks;
	enum pcmon_test_result clock = test_clock(box, spare, true);
	bool was_in_doubt = checks->in_doubt;

	/*
	 * If the box has counted between two failed tests of a clock that never ran, the clock is
	 * dead.
	 */
	if (clock == PCMON_STILL && checks->clock_was_still && checks->counted_since_test &&
	    !checks->clock_has_run)
		checks->clock_is_dead = true;
	checks->in_doubt = clock == PCMON_STILL && !checks->clock_is_dead;
	if (checks->in_doubt || (was_in_doubt && !checks->clock_is_dead))
		mark_disturbed(box, PCMON_REASON_NO_CLOCK);
	if (clock == PCMON_RUNNING)
		test_link(box, spare);
	record_test(box, clock);
}

/*
 * perf and PCM freeze a box for a moment while they program it, so nothing is written the first
 * time that the freeze bit is found set. If it stays set, the clock is tested, because a write-only
 * bit may read as 1 on a box that runs.
 */
static void check_freeze_bit(struct pcmon_box *box)
{
	struct spare spare;

	if (box->checks.freeze_bit_was_set) {
		spare = find_idle(box, 1);
		if (test_clock(box, &spare, true) == PCMON_RUNNING &&
		    pcmon_read_box_state(box) == PCMON_REASON_FROZEN)
			box->checks.freeze_bit_is_false = true;
	}
	box->checks.freeze_bit_was_set = true;
}

/* Makes every check that applies. Returns true if the box has no traffic but is running. */
static bool check_fully(struct pcmon_box *box)
{
	struct pcmon_box_checks *checks = &box->checks;
	bool needs_spare =
		checks->link_unused || (checks->clock_was_still && !checks->clock_is_dead);
	unsigned int still = 0;
	bool moves = any_moves(box, needs_spare, &still);
	enum pcmon_reason state = moves ? PCMON_REASON_NONE : pcmon_read_box_state(box);
	struct spare spare;

	if (state) {
		if (still) {
			mark_disturbed(box, state);
			pcmon_box_invalidate(box, state);
		}
		if (state == PCMON_REASON_FROZEN)
			check_freeze_bit(box);
		return false;
	}
	checks->freeze_bit_was_set = false;
	if (moves && !needs_spare)
		return false;

	spare = find_idle(box, 1);
	if (spare.number < 0)
		spare = find_quietest(box, still);
	if (!moves)
		check_by_clock(box, &spare);
	else if (checks->clock_was_still)
		check_after_stillness(box, &spare);
	else
		test_link(box, &spare);
	return !moves && !checks->in_doubt;
}

/*
 * Checks the usual case, an idle box whose clock works, with as few register accesses as possible.
 */
static bool silent_box_runs(struct pcmon_box *box)
{
	unsigned int n, counters = 0;
	struct spare spare;

	if (box->checks.clock_was_still || box->contended_until)
		return false;
	for (n = 0; n < box->layout.counters; n++)
		if (was_just_read(box, n))
			counters |= BIT(n);
	spare = find_idle(box, 1);
	if (spare.number < 0)
		spare = find_quietest(box, counters);
	return test_clock(box, &spare, false) == PCMON_RUNNING;
}

void pcmon_self_check_run(struct pcmon_box *box, bool silent)
{
	struct pcmon_box_checks *checks = &box->checks;
	u64 now = box->sampled_at;

	if (!box->type->clock) {
		checks->due = PCMON_NEVER;
	} else if (box->socket->offline || box->socket->freeze.frozen) {
		checks->due = now;
	} else if (checks->in_doubt && now < checks->tested_at + PCMON_CHECK_EVERY_NS) {
		mark_disturbed(box, PCMON_REASON_NO_CLOCK);
	} else if ((silent && silent_box_runs(box)) || check_fully(box)) {
		checks->due = now + SILENT_EVERY_NS;
	} else if (checks->in_doubt) {
		/* Each sample of such a box must be marked, which only a full update does. */
		checks->due = now;
		box->fast_counter_count = 0;
	} else {
		checks->due = now + PCMON_CHECK_EVERY_NS;
	}
}

/*
 * Reads one of our counters twice. If it stands still, it becomes the spare. Unlike any_moves(),
 * this can be called outside a sample.
 */
static enum pcmon_test_result find_own(const struct pcmon_box *box, struct spare *spare)
{
	u64 control, first;
	int n;

	for (n = box->layout.counters - 1; n >= 0; n--) {
		if (!box->counters[n].control)
			continue;
		if (pcmon_read_control(box, n, &control) || control != box->counters[n].control ||
		    pcmon_read_count(box, n, &first) || pcmon_read_count(box, n, &spare->count))
			return PCMON_UNTESTED;
		if (spare->count != first)
			return PCMON_RUNNING;
		spare->number = n;
		return PCMON_STILL;
	}
	return PCMON_UNTESTED;
}

enum pcmon_test_result pcmon_self_check_test(struct pcmon_box *box)
{
	struct spare spare;

	if (!box->type->clock || pcmon_read_box_state(box))
		return PCMON_UNTESTED;
	spare = find_idle(box, PCMON_MAX_COUNTERS);
	if (spare.number < 0 && find_own(box, &spare) == PCMON_RUNNING)
		return PCMON_RUNNING;
	return test_clock(box, &spare, true);
}

/*
 * Sets the limit on an event's rate, and notes what it says about a link. An event whose code is in
 * the type's table gets that entry's limit. Any other is a raw event and may be an occupancy, so it
 * gets the highest limit that the counter's width allows.
 */
static void describe_hw_event(const struct pcmon_box *box, struct pcmon_hw_event *hw_event)
{
	const struct cpudb_box_type *type = box->type->counts_as ?: box->type;
	struct pcmon_event_checks *checks = &hw_event->checks;
	const struct cpudb_event *event;

	checks->rate_bits = min(CPUDB_OCCUPANCY_RATE_BITS, box->layout.width - LEAST_WRAP_BITS);
	checks->link_capacity = hw_event->group_id == CPUDB_GROUP_LINK_CAPACITY;
	for (event = type->events; event->metric; event++) {
		if (!((event->config ^ hw_event->control) & EVENT_CODE))
			checks->rate_bits = event->rate_bits ?: type->rate_bits;
		if (event->detector &&
		    !((event->detector->config ^ hw_event->control) & EVENT_CODE))
			checks->rate_bits = type->rate_bits;
		if (type->link_asleep && (event->config | type->enable) == hw_event->control)
			checks->link_traffic = hw_event->control != type->clock;
	}
}

/* Tests the clock of a box before its first schedule, while its counters are still idle. */
static void test_unused_box(struct pcmon_box *box)
{
	enum pcmon_test_result clock = PCMON_UNTESTED;
	struct spare spare;

	if (!box->socket->offline && !pcmon_box_trouble(box, true)) {
		spare = find_idle(box, PCMON_MAX_COUNTERS);
		clock = test_clock(box, &spare, true);
		if (clock == PCMON_RUNNING)
			test_link(box, &spare);
	}
	record_test(box, clock);
	box->checks.in_doubt = false;
	box->checks.due = 0;
}

void pcmon_self_check_prepare(struct pcmon_box *box, const struct pcmon_schedule *schedule)
{
	unsigned int i;

	box->checks.rate_bits = 0;
	for (i = 0; i < schedule->mux.event_count; i++) {
		struct pcmon_hw_event *hw_event = schedule->hw_events[i];

		if (!hw_event->scheduled)
			describe_hw_event(box, hw_event);
		box->checks.rate_bits = max(box->checks.rate_bits, hw_event->checks.rate_bits);
	}
	if (!box->schedule && box->type->clock)
		test_unused_box(box);
}
