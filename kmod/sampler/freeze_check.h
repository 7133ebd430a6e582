/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides when a socket is tested for a freeze. Both calls run on the socket's CPU. */
#ifndef PCMON_FREEZE_CHECK_H
#define PCMON_FREEZE_CHECK_H

#include "job.h"

/**
 * struct pcmon_freeze_check - the timing of a socket's freeze check
 * @socket: The socket.
 * @jobs: The list of the sampler's jobs, whose intervals decide how often a check is needed.
 * @wanted: Some box with a schedule can be frozen.
 * @due: The first timer call from this time on makes the check. No call is made for it alone.
 */
struct pcmon_freeze_check {
	struct pcmon_socket *socket;
	const struct list_head *jobs;
	bool wanted;
	u64 due;
};

/* Tests the socket. */
void pcmon_freeze_check_force(struct pcmon_freeze_check *check);

/* Tests the socket, unless the boxes' own readings will show a freeze anyway. */
void pcmon_freeze_check_run(struct pcmon_freeze_check *check, u64 now);

#endif
