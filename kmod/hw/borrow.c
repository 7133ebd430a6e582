// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs and reads borrowed counters. It keeps the rules of box_update.c: it checks a control in
 * the same call in which it writes it, and leaves a counter to any program that takes it.
 */

#include <linux/timekeeping.h>

#include "borrow.h"
#include "registers.h"

/* The most accesses for one box: its state, each control and a count, a write and its read-back. */
#define TAKE_ACCESSES (1 + 2 * PCMON_MAX_COUNTERS + 2)

/**
 * struct visit - some work on several boxes, which may take more than one call of the socket's CPU
 * @loans: The loans.
 * @work: Does the work on one box, and returns whether it succeeded.
 * @part: The part to select.
 * @counts: Where the readings go.
 * @left: A mask of the boxes that are still to be visited.
 * @done: A mask of those on which the work succeeded.
 */
struct visit {
	struct pcmon_loans *loans;
	bool (*work)(struct visit *visit, struct pcmon_loan *loan);
	unsigned int part;
	struct pcmon_timed_count *counts;
	u32 left;
	u32 done;
};

static void visit_here(void *data)
{
	struct visit *visit = data;
	const struct pcmon_socket *socket = visit->loans->socket;
	u64 last_start = socket->accesses + PCMON_CALL_ACCESSES - TAKE_ACCESSES;

	while (visit->left && socket->accesses <= last_start) {
		unsigned int index = __ffs(visit->left);
		struct pcmon_loan *loan = &visit->loans->of_box[index];

		visit->left &= ~BIT(index);
		if (loan->box && visit->work(visit, loan))
			visit->done |= BIT(index);
	}
}

static u32 visit_boxes(struct visit *visit, u32 boxes)
{
	for (visit->left = boxes; visit->left;)
		pcmon_socket_call(visit->loans->socket, visit_here, visit);
	return visit->done;
}

static int read_timed(const struct pcmon_loan *loan, struct pcmon_timed_count *reading)
{
	int err = pcmon_read_count(loan->box, loan->counter, &reading->count);

	reading->time = ktime_get_ns();
	return err;
}

/* Whether the box's schedule needs this counter in any time slice. */
static bool is_in_schedule(const struct pcmon_box *box, unsigned int n)
{
	const struct pcmon_multiplex *mux = box->schedule ? &box->schedule->mux : NULL;
	unsigned int i;

	for (i = 0; mux && i < mux->regular + mux->spare; i++)
		if (mux->sets[i].event[n] != PCMON_NONE)
			return true;
	return box->counters[n].control;
}

static bool is_steady(const struct pcmon_box *box, unsigned int n)
{
	return box->schedule && box->schedule->mux.steady & BIT(n);
}

/* Whether the chosen counter, whose first reading has been taken, can be spared. */
static bool can_spare(const struct pcmon_loan *loan)
{
	const struct pcmon_counter *counter = &loan->box->counters[loan->counter];
	const struct pcmon_hw_event *hw_event = counter->hw_event;

	if (!hw_event || !is_steady(loan->box, loan->counter))
		return true;
	if (hw_event->counts.totals.count || loan->first.count != counter->count)
		return false;
	return loan->lending == PCMON_LEND_SILENT || hw_event->users[PCMON_PRIORITY_SPARE];
}

/* Chooses the highest of @counters that may be borrowed, and prefers one that is in no schedule. */
static bool choose_counter(struct pcmon_loan *loan, unsigned long counters)
{
	const struct pcmon_box *box = loan->box;
	unsigned long unused = 0, ours = 0;
	unsigned int n;
	u64 control;

	for_each_set_bit(n, &counters, box->layout.counters) {
		if (!is_in_schedule(box, n))
			unused |= BIT(n);
		else if (loan->lending != PCMON_LEND_IDLE)
			ours |= BIT(n);
	}
	while (unused | ours) {
		n = __fls(unused ?: ours);
		unused &= ~BIT(n);
		ours &= ~BIT(n);
		loan->counter = n;
		if (pcmon_read_control(box, n, &control))
			continue;
		if (box->counters[n].control ? control != box->counters[n].control :
					       !pcmon_is_idle(box, control))
			continue;
		if (!read_timed(loan, &loan->first) && can_spare(loan))
			return true;
	}
	return false;
}

/*
 * Gives the counter back to its event, if it has one. What it has counted meanwhile is not that
 * event's, and a multiplexed event's time slice is that much shorter.
 */
static void restore(struct pcmon_loan *loan)
{
	struct pcmon_box *box = loan->box;
	struct pcmon_counter *counter = &box->counters[loan->counter];
	struct pcmon_timed_count last;
	int err;

	loan->control = 0;
	err = pcmon_write_control(box, loan->counter, counter->control);
	if (!counter->hw_event)
		return;
	if (err || read_timed(loan, &last)) {
		pcmon_box_invalidate(box, PCMON_REASON_REGISTER_FAULT);
		return;
	}
	counter->count += last.count - loan->first.count;
	if (!is_steady(box, loan->counter)) {
		counter->read_at += last.time - loan->first.time;
		box->fast_counter_count = 0;

		/* The free-running counter ran on, so this slice cannot be compared with it. */
		pcmon_hw_event_stop_estimates(counter->hw_event);
		counter->ticks = 0;
	}
}

/* Whether the counter is borrowed, and no other program has taken it since. */
static bool is_held(struct pcmon_loan *loan)
{
	u64 control;

	if (!loan->control || pcmon_read_control(loan->box, loan->counter, &control))
		return false;
	if (control != loan->control)
		loan->control = 0;
	return loan->control;
}

static bool select_part(struct visit *visit, struct pcmon_loan *loan)
{
	const struct cpudb_event *event = visit->loans->event;
	const struct pcmon_box *box = loan->box;
	u64 control =
		event->config | BIT_ULL(box->type->parts_shift + visit->part) | box->type->enable;
	u64 kept;

	/* perf and PCM freeze a box while they program it, so a write now could overwrite theirs. */
	if (pcmon_box_trouble(box, true))
		return false;
	if (loan->control ? !is_held(loan) : !choose_counter(loan, event->counters ?: U8_MAX))
		return false;
	if (pcmon_write_control(box, loan->counter, control))
		return false;
	loan->control = control;

	/* A register that drops some bits counts something else, but must still be restored. */
	if (pcmon_read_control(box, loan->counter, &kept))
		return false;
	if (kept != control && !(kept & ~control))
		restore(loan);
	return kept == control;
}

u32 pcmon_loans_select(struct pcmon_loans *loans, unsigned int part)
{
	struct visit visit = { .loans = loans, .work = select_part, .part = part };

	return visit_boxes(&visit, BIT(PCMON_SEARCH_BOXES) - 1);
}

static bool read_one(struct visit *visit, struct pcmon_loan *loan)
{
	return !read_timed(loan, &visit->counts[loan->box->index]) && is_held(loan);
}

u32 pcmon_loans_read(struct pcmon_loans *loans, u32 boxes, struct pcmon_timed_count *counts)
{
	struct visit visit = { .loans = loans, .work = read_one, .counts = counts };

	return visit_boxes(&visit, boxes);
}

static bool return_one(struct visit *visit, struct pcmon_loan *loan)
{
	if (is_held(loan))
		restore(loan);
	loan->control = 0;
	return true;
}

void pcmon_loans_return(struct pcmon_loans *loans)
{
	struct visit visit = { .loans = loans, .work = return_one };

	visit_boxes(&visit, BIT(PCMON_SEARCH_BOXES) - 1);
}
