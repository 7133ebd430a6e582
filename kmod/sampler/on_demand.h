/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Events that are counted only while they have traffic.
 *
 * Most hosts have no peer-to-peer traffic, and none on the parts that no known port accounts for.
 * Counting those all the time would multiplex the inbound bytes for nothing. So such an event stays
 * dormant: it has no counter and reads as zero, while a detector looks for its traffic.
 *
 * A detector is an event that counts requests and not bytes, and can therefore use a counter that
 * the inbound bytes do not need. Once it counts something, its dormant events are scheduled like
 * any others, until they have been silent for a while. Where the free-running counters can show
 * that there is no such traffic, they replace the detectors; see free_running.h.
 */
#ifndef PCMON_ON_DEMAND_H
#define PCMON_ON_DEMAND_H

#include "hw/box.h"

/* How long a detector keeps a borrowed counter, once a schedule has run for a while. */
#define PCMON_DETECTOR_SLICE_NS (25 * NSEC_PER_MSEC)

/* All of these run on the socket's CPU. */

/* Call this after a box has been given a schedule or has lost it. */
void pcmon_on_demand_start(struct pcmon_box *box);

/* The earliest time at which a box of the socket needs a poll, or PCMON_NEVER. */
u64 pcmon_on_demand_next_poll(const struct pcmon_socket *socket);

/* The next two are only for a box whose schedule has events on demand. */

/* Reads or rotates the detectors, and sets when that is next due. The jitter is from 0 to 255. */
void pcmon_on_demand_poll(struct pcmon_box *box, u64 now, unsigned int jitter);

/* Brings the dormant events up to the present, after the box has been read for a sample. */
void pcmon_on_demand_sample(struct pcmon_box *box);

static inline bool pcmon_has_on_demand(const struct pcmon_box *box)
{
	return box->schedule && box->schedule->has_on_demand;
}

#endif
