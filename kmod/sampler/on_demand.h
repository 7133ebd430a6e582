/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Events that are counted only while they have traffic.
 *
 * Most hosts have no peer-to-peer traffic, and none on the inputs that no port accounts for. To
 * count those all the time would multiplex the inbound bytes for nothing. So such an event stays
 * dormant, on no counter, while a detector looks for its traffic. A detector is an event that counts
 * requests and not bytes, and can therefore use a counter that the inbound bytes do not need. Once
 * it counts something, the dormant events are scheduled like any other, until all have been silent
 * for a while.
 *
 * Where the free-running counters can show that there is no such traffic, they replace the detectors.
 */
#ifndef PCMON_ON_DEMAND_H
#define PCMON_ON_DEMAND_H

#include "hw/box.h"

/* The shortest time for which a detector keeps a counter, once a plan is no longer new. */
#define PCMON_DETECTOR_SLICE_NS (25 * NSEC_PER_MSEC)

/* All on the sampler's CPU, with interrupts off. */

/* After any plan has been installed or taken away. */
void pcmon_on_demand_start(struct pcmon_box *box);

/* The earliest time at which a box of the socket needs a poll, or PCMON_NEVER. */
u64 pcmon_on_demand_next_poll(const struct pcmon_socket *socket);

/* The next two are only for a box whose plan has on-demand events. */

/* Reads or rotates the detectors, and sets when that is next due. The jitter is from 0 to 255. */
void pcmon_on_demand_poll(struct pcmon_box *box, u64 now, unsigned int jitter);

/* After the box has been read for a sample: brings the dormant events' figures up to the present. */
void pcmon_on_demand_sample(struct pcmon_box *box);

static inline bool pcmon_has_on_demand(const struct pcmon_box *box)
{
	return box->schedule && box->schedule->has_on_demand;
}

#endif
