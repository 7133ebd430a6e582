/* SPDX-License-Identifier: GPL-2.0-only */
/* How long lines wait in the queues whose occupancy a box can count. */
#ifndef XEONSIM_LATENCY_H
#define XEONSIM_LATENCY_H

#include "request.h"

struct sim_device;

/* The time that a stream of lines spends in a queue. */
struct sim_wait {
	u64 ns; /* of each line */
	u64 earlier_lines, earlier_ns; /* when that was set */
};

/* The nanoseconds that the stream's first @lines have waited, added up. */
static inline u64 sim_waited(const struct sim_wait *wait, u64 lines)
{
	return wait->earlier_ns + (lines - wait->earlier_lines) * wait->ns;
}

static inline void sim_set_wait(struct sim_wait *wait, u64 lines, u64 ns)
{
	*wait = (struct sim_wait){ ns, lines, sim_waited(wait, lines) };
}

/* The two forms of the command `latency`. */
void sim_set_device_latency(struct sim_request *request, struct sim_device *device);
void sim_set_socket_latency(struct sim_request *request);

#endif
