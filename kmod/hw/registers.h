/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads and writes a box's counts and controls by counter number, on the socket's CPU. */
#ifndef PCMON_REGISTERS_H
#define PCMON_REGISTERS_H

#include <linux/time64.h>

#include "box.h"

/* A read that takes longer than this was interrupted, by an SMI for example. */
#define PCMON_PROMPT_READ_NS (15 * NSEC_PER_USEC)

static inline bool pcmon_is_idle(const struct pcmon_box *box, u64 control)
{
	return !(control & (box->type->enable ?: U64_MAX));
}

/* Free-running counters have no control register, and cannot be frozen. */
static inline bool pcmon_can_freeze(const struct pcmon_box *box)
{
	return box->layout.control_bytes;
}

/*
 * Whether a counter that moves on this box shows that the socket is not frozen. No source says that
 * a freeze stops the fixed counters, or a box that has no box control.
 */
static inline bool pcmon_stops_with_socket(const struct pcmon_box *box)
{
	return box->type->freeze && !cpudb_is_fixed_counter(box->type);
}

static inline int pcmon_read_count(const struct pcmon_box *box, unsigned int n, u64 *count)
{
	return box->access->read(box, box->layout.count + n * box->layout.count_step, sizeof(u64),
				 count);
}

/* Returns where the free-running counter of one of a stack's parts is, from the box control. */
static inline int pcmon_free_running_offset(const struct pcmon_box *box,
					    enum cpudb_direction direction, unsigned int part)
{
	return cpudb_box_msr(box->free_running->boxes[direction], box->index) +
	       part * box->free_running->part_step - box->address;
}

static inline int pcmon_read_control(const struct pcmon_box *box, unsigned int n, u64 *control)
{
	const struct cpudb_layout *layout = &box->layout;

	if (layout->control_bytes)
		return box->access->read(box, layout->control + n * layout->control_step,
					 layout->control_bytes, control);

	/* A free-running counter has no control, so it behaves as if our value were always kept. */
	*control = box->counters[n].control;
	return 0;
}

static inline int pcmon_write_control(const struct pcmon_box *box, unsigned int n, u64 control)
{
	const struct cpudb_layout *layout = &box->layout;

	if (!layout->control_bytes)
		return 0;
	return box->access->write(box, layout->control + n * layout->control_step,
				  layout->control_bytes, control);
}

static inline enum pcmon_reason pcmon_read_box_state(const struct pcmon_box *box)
{
	u64 control;

	if (!box->type->freeze)
		return PCMON_REASON_NONE;
	if (box->access->read(box, 0, sizeof(u32), &control))
		return PCMON_REASON_REGISTER_FAULT;
	if (control & box->type->freeze && !box->checks.freeze_bit_is_false)
		return PCMON_REASON_FROZEN;
	return PCMON_REASON_NONE;
}

/*
 * Says why none of the box's counts can be trusted at the moment, if there is a reason. This is the
 * one check behind both the fast path and a full update. A caller that has other evidence that the
 * box runs can save the read of the box control.
 */
static inline enum pcmon_reason pcmon_box_trouble(const struct pcmon_box *box, bool read_freeze_bit)
{
	if (box->socket->freeze.frozen && pcmon_can_freeze(box))
		return PCMON_REASON_FROZEN;
	return read_freeze_bit ? pcmon_read_box_state(box) : PCMON_REASON_NONE;
}

#endif
