/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stack's free-running counters need no programming, and count all the data that passes each part
 * in each direction. While they gain no more than the programmed counters, the dormant events have
 * no traffic, and no detector is needed. Once the two differ, the box uses detectors until its last
 * subscription ends.
 */
#ifndef PCMON_FREE_RUNNING_H
#define PCMON_FREE_RUNNING_H

#include "hw/box.h"

/*
 * Whether a schedule without detectors counts everything else that the free-running counters see.
 * This runs under the machine's lock.
 */
bool pcmon_free_running_suffices(const struct pcmon_box *box,
				 const struct pcmon_schedule *schedule);

/* These two run on the socket's CPU, straight after the box has been read. */
void pcmon_free_running_start(struct pcmon_box *box);
void pcmon_free_running_update(struct pcmon_box *box);

/*
 * Whether an excess can be credited to the right metric. Beyond a counted port's bytes, it is peer
 * traffic. On unattributed parts it could be of any metric, so the time in which it moved is
 * discarded, and frequent polls keep that time short.
 */
bool pcmon_free_running_can_attribute(const struct pcmon_schedule *schedule);

#endif
