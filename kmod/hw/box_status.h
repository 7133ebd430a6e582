/* SPDX-License-Identifier: GPL-2.0-only */
/* Who has which of a box's counters at the moment. */
#ifndef PCMON_BOX_STATUS_H
#define PCMON_BOX_STATUS_H

#include "box.h"

/**
 * struct pcmon_box_status - what a box's control registers hold
 * @held: A mask of the counters that are ours.
 * @foreign: A mask of the counters that another program has.
 * @hw_events: The event on each counter that is ours.
 * @reason: Why the box cannot count, if it is frozen, faulty or offline.
 */
struct pcmon_box_status {
	unsigned int held;
	unsigned int foreign;
	const struct pcmon_hw_event *hw_events[PCMON_MAX_COUNTERS];
	enum pcmon_reason reason;
};

/* This runs in process context, under the machine's lock. */
struct pcmon_box_status pcmon_box_status(struct pcmon_box *box);

#endif
