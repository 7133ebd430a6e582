/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether another agent has frozen a whole socket's counters. */
#ifndef PCMON_PULSE_H
#define PCMON_PULSE_H

#include <linux/types.h>

#define PCMON_PULSE_SLICES 2

struct pcmon_box;
struct pcmon_sampler;
struct pcmon_socket;

struct pcmon_pulse {
	struct pcmon_box *slices[PCMON_PULSE_SLICES]; /* the cache's first and last, or NULL */
	bool wanted; /* a box in use can be frozen */
	u64 due; /* it is taken when the timer next runs after that */
	u64 moved_after; /* when a count was read that the next glance found higher */
	bool all_still; /* nothing that was tried on the socket moves */
	bool stopped; /* and a slice's clock has run before, so the socket was frozen */
};

/* Under the machine's lock. */
void pcmon_pulse_choose_slices(struct pcmon_socket *socket);

/* On the sampler's CPU, with interrupts off. At most 64 register accesses, and usually 2. */
void pcmon_pulse_take(struct pcmon_sampler *sampler);
void pcmon_pulse_renew(struct pcmon_sampler *sampler, u64 now);

#endif
