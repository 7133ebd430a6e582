// SPDX-License-Identifier: GPL-2.0-only
/*
 * A box's counters and controls. Counts are computed from the clock when they are read, so two
 * 32-bit reads of one counter can tear. Enable, reset and freeze bits work, and overflow does
 * nothing. An event that is not modelled counts 0, unless a test injects a rate for it.
 */
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "box.h"
#include "iio.h"
#include "machine.h"

#define CONTROL_EVENT GENMASK_ULL(7, 0)
#define CONTROL_UMASK GENMASK_ULL(15, 8)
#define CONTROL_EDGE BIT_ULL(18)
#define CONTROL_INVERT BIT_ULL(23)
#define CONTROL_USUAL (CONTROL_EVENT | CONTROL_UMASK | CONTROL_EDGE | CONTROL_INVERT)

/* Traffic is given in bytes, not cycles. For thresholds and edges the model assumes this shape. */
#define COUNTS_PER_BUSY_CYCLE 16
#define BUSY_CYCLES_PER_EDGE 4

static const struct sim_control_layout fixed_control = {
	.reset = BIT_ULL(19),
	.overflow = BIT_ULL(20),
	.enable = BIT_ULL(22),
	.lacks = CONTROL_USUAL,
};

static bool is_fixed(const struct sim_box_type *type, unsigned int index)
{
	return type->fixed_hz && index + 1 == type->counters;
}

bool sim_counter_takes_events(const struct sim_box_type *type, unsigned int index)
{
	return type->control && !is_fixed(type, index);
}

const struct sim_control_layout *sim_control_layout_of(const struct sim_box_type *type,
						       unsigned int index)
{
	return is_fixed(type, index) ? &fixed_control : type->control;
}

static u64 field(u64 word, u64 mask)
{
	return mask ? (word & mask) >> __ffs64(mask) : 0;
}

static u64 legal_bits(const struct sim_control_layout *layout)
{
	return (CONTROL_USUAL & ~layout->lacks) | layout->enable | layout->reset |
	       layout->overflow | layout->threshold | layout->parts | layout->classes |
	       layout->ninth_bit | layout->unmodelled | layout->other;
}

u64 sim_box_control_legal_bits(const struct sim_box_control_layout *layout)
{
	return layout->reset_controls | layout->reset_counters | layout->freeze | layout->other;
}

const struct sim_event_index *sim_index_events(const struct sim_box_type *type)
{
	struct sim_event_index *index = kzalloc(sizeof(*index), GFP_KERNEL);
	const struct sim_constraint *constraint;
	const struct sim_event *event;
	unsigned int i;

	if (!index)
		return NULL;
	for (event = type->events; sim_is_event(event); event++)
		index->events[(u8)event->code] |= BIT_ULL(event - type->events);
	for (constraint = type->constraints; constraint && constraint->counters; constraint++) {
		if (!index->constraints[constraint->code])
			index->constraints[constraint->code] = constraint;
	}
	for (i = 0; type->control && i < type->counters; i++)
		index->legal_bits[i] = legal_bits(sim_control_layout_of(type, i));
	return index;
}

bool sim_box_can_count(const struct sim_box *box, unsigned int index, u64 control)
{
	u8 code = field(control, CONTROL_EVENT);
	const struct sim_constraint *constraint = box->index->constraints[code];

	for (; constraint && constraint->counters; constraint++) {
		if (constraint->code == code &&
		    !(constraint->umask & ~field(control, CONTROL_UMASK)))
			return constraint->counters & BIT(index);
	}
	return true;
}

u64 sim_box_cycles(const struct sim_box *box)
{
	return sim_amount(box->clock_hz, box->socket->now);
}

/* With a threshold, invert or edge, a counter counts cycles that meet a condition. */
static u64 conditioned(const struct sim_box *box, u64 control, u64 plain)
{
	u64 threshold = field(control, box->type->control->threshold);
	u64 busy = threshold > COUNTS_PER_BUSY_CYCLE ? 0 : plain / COUNTS_PER_BUSY_CYCLE;

	if (control & CONTROL_EDGE)
		return busy / BUSY_CYCLES_PER_EDGE;
	return control & CONTROL_INVERT ? sim_box_cycles(box) - busy : busy;
}

static noinline u64 derived_cycles(const struct sim_box *box, const struct sim_counter *counter,
				   const struct sim_event *event)
{
	if (event->traffic == SIM_HALF_CLOCK)
		return sim_box_cycles(box) / 2;
	return sim_amount(box->clock_hz, box->type->waited(box, counter, event));
}

static __always_inline u64 ungated_total(const struct sim_box *box,
					 const struct sim_counter *counter)
{
	const struct sim_box_type *type = box->type;
	u64 events, total = 0;

	if (is_fixed(type, counter - box->counters))
		return sim_amount(box->fixed_hz, box->socket->now);
	for (events = counter->events & ~box->idle_events; events; events &= events - 1) {
		const struct sim_event *event = &type->events[__ffs64(events)];

		if (sim_chosen(box->socket, event->choice) != event->option)
			continue;
		if (likely(event->traffic < SIM_CLOCK))
			total += type->seen(box, counter, event);
		else if (event->traffic == SIM_CLOCK)
			total += sim_box_cycles(box);
		else
			total += derived_cycles(box, counter, event);
	}
	if (type->control &&
	    counter->control & (type->control->threshold | CONTROL_EDGE | CONTROL_INVERT))
		return conditioned(box, counter->control, total);
	return total;
}

/* Returns what the counter would hold if it had always run with its present control. */
static u64 input_total(const struct sim_box *box, struct sim_counter *counter)
{
	u64 total =
		box->inexact ? sim_iio_inexact_total(box, counter) : ungated_total(box, counter);

	if (unlikely(box->socket->nr_injected))
		total += sim_injected_total(box, counter);
	if (box->gate == SIM_GATE_OPEN)
		return total;
	return mul_u64_u64_div_u64(total, box->gate, SIM_GATE_OPEN);
}

static bool should_run(const struct sim_box *box, const struct sim_counter *counter)
{
	const struct sim_box_type *type = box->type;

	if (!type->control)
		return true;
	if (box->frozen_globally || box->stopped || box->control & sim_box_freeze_bit(box))
		return false;
	return counter->control &
	       (sim_control_layout_of(type, counter - box->counters)->enable ?: U64_MAX);
}

static void set_running(const struct sim_box *box, struct sim_counter *counter, bool running)
{
	if (running && !counter->running)
		counter->value -= input_total(box, counter);
	else if (!running && counter->running)
		counter->value += input_total(box, counter);
	counter->running = running;
}

static void decode_free_running(const struct sim_box_type *type, unsigned int index,
				struct sim_counter *counter)
{
	const struct sim_event *event;

	counter->parts = BIT(index);
	for (event = type->events; sim_is_event(event); event++) {
		if (!event->channels || event->channels & counter->parts)
			counter->events |= BIT_ULL(event - type->events);
	}
}

/* An event on a counter that cannot count it counts nothing, and does not fault. */
static void decode(struct sim_box *box, unsigned int index)
{
	const struct sim_control_layout *layout = box->type->control;
	struct sim_counter *counter = &box->counters[index];
	u64 control = counter->control, code, classes, candidates;

	counter->events = 0;
	counter->umask = field(control, CONTROL_UMASK);
	if (!layout) {
		decode_free_running(box->type, index, counter);
		return;
	}
	counter->parts = field(control, layout->parts);
	if (control & layout->unmodelled || !sim_box_can_count(box, index, control))
		return;
	code = field(control, CONTROL_EVENT) | field(control, layout->ninth_bit) << 8;
	classes = field(control, layout->classes);
	for (candidates = box->index->events[(u8)code]; candidates; candidates &= candidates - 1) {
		const struct sim_event *event = &box->type->events[__ffs64(candidates)];

		if (!(event->umask & ~counter->umask) && event->code == code &&
		    !(event->classes & ~classes))
			counter->events |= BIT_ULL(__ffs64(candidates));
	}
}

u64 sim_box_read_counter(struct sim_box *box, unsigned int index)
{
	struct sim_counter *counter = &box->counters[index];
	u64 value = counter->value + (counter->running ? input_total(box, counter) : 0);

	return value & (U64_MAX >> (64 - box->type->width));
}

void sim_box_write_counter(struct sim_box *box, unsigned int index, u64 value)
{
	struct sim_counter *counter = &box->counters[index];

	counter->value = value;
	counter->running = false;
	set_running(box, counter, should_run(box, counter));
}

void sim_box_write_control(struct sim_box *box, unsigned int index, u64 control)
{
	const struct sim_control_layout *layout = sim_control_layout_of(box->type, index);
	struct sim_counter *counter = &box->counters[index];

	set_running(box, counter, false);
	if (control & layout->reset)
		counter->value = 0;
	counter->control = control & box->index->legal_bits[index] & ~layout->reset;
	decode(box, index);
	set_running(box, counter, should_run(box, counter));
}

void sim_box_apply_freeze(struct sim_box *box)
{
	unsigned int i;

	for (i = 0; i < box->type->counters; i++)
		set_running(box, &box->counters[i], should_run(box, &box->counters[i]));
}

void sim_box_pause(struct sim_box *box)
{
	unsigned int i;

	for (i = 0; i < box->type->counters; i++)
		set_running(box, &box->counters[i], false);
}

/* The counters keep what they counted under the old filter. */
void sim_box_write_filter(struct sim_box *box, unsigned int index, u64 filter)
{
	sim_box_pause(box);
	box->filters[index] = filter & (box->type->filter_bits[index] ?: U64_MAX);
	sim_box_apply_freeze(box);
}

u64 sim_box_read_box_control(const struct sim_box *box)
{
	if (sim_chosen(box->socket, SIM_CHOICE_FREEZE_BIT) == SIM_FREEZE_BIT_WRITE_ONLY)
		return box->control & ~sim_box_freeze_bit(box);
	return box->control;
}

void sim_box_write_box_control(struct sim_box *box, u64 control)
{
	const struct sim_box_control_layout *layout = box->type->box_control;
	unsigned int i;

	box->control = control & (layout->freeze | layout->other);
	for (i = 0; i < box->type->counters; i++) {
		if (control & layout->reset_controls)
			sim_box_write_control(box, i, 0);
		if (control & layout->reset_counters)
			sim_box_write_counter(box, i, 0);
	}
	sim_box_apply_freeze(box);
}

void sim_box_clear(struct sim_box *box)
{
	unsigned int i;

	box->frozen_globally = false;
	box->stopped = box->type->starts_stopped;
	box->control = 0;
	memset(box->filters, 0, sizeof(box->filters));
	for (i = 0; i < box->type->counters; i++) {
		box->counters[i].control = 0;
		decode(box, i);
		sim_box_write_counter(box, i, 0);
	}
}

/* Makes the box idle. Its counts start at arbitrary values, which are the same in every run. */
void sim_box_reset(struct sim_box *box)
{
	u64 seed = (box->socket->id << 16) + (box - box->socket->boxes) * SIM_MAX_COUNTERS + 1;
	unsigned int i;

	box->fault = box->boot_fault;
	box->clock_hz = box->type->clock_hz;
	box->fixed_hz = box->type->fixed_hz;
	box->gate = SIM_GATE_OPEN;
	box->link_state = SIM_LINK_UP;
	sim_box_clear(box);
	for (i = 0; i < box->type->counters; i++)
		sim_box_write_counter(box, i, (seed + i) * GOLDEN_RATIO_64 >> 16);
}
