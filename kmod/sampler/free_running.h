/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stack's free-running counters count all the data that passes each input in each direction. While
 * they gain no more than the programmed counters, the dormant events of on_demand.h have no traffic.
 * That costs no programmable counter, and misses no burst.
 *
 * They may be dead or gated, or have another unit than the table says. So at the first disagreement,
 * of either sign, the box goes over to detectors for as long as it has readers.
 */
#ifndef PCMON_FREE_RUNNING_H
#define PCMON_FREE_RUNNING_H

#include "hw/box.h"

/* Whether a plan without detectors counts all else that they count. Under the machine's lock. */
bool pcmon_free_running_suffices(const struct pcmon_box *box,
				 const struct pcmon_schedule *schedule);

/* On the sampler's CPU with interrupts off, right after the box has been read. */
void pcmon_free_running_start(struct pcmon_box *box);
void pcmon_free_running_update(struct pcmon_box *box);

/*
 * Bytes beyond a counted port's are its peer-to-peer bytes. On unattributed inputs they could be of
 * any metric, so there the time in which they moved is written off, and must be kept short.
 */
bool pcmon_free_running_can_attribute(const struct pcmon_schedule *schedule);

#endif
