/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/* Events for requests to memory that are in no view, and that pcmctl counts as raw events. */
#ifndef CPUDB_REQUEST_EVENTS_H
#define CPUDB_REQUEST_EVENTS_H

#include "cpudb.h"

/**
 * struct cpudb_home_requests - the reads and writes that arrive for a socket's own memory
 * @box_type: The boxes that count them.
 * @all: The control word for the requests of all sockets.
 * @local: The same for the requests that came from this socket.
 */
struct cpudb_home_requests {
	const char *box_type;
	uint64_t all, local;
};

/**
 * struct cpudb_read_misses - the cores' data reads that miss the last-level cache
 * @box_type: The boxes that count them.
 * @inserts: The control word for their number.
 * @occupancy: The control word for how many are waiting in each cycle. It needs counter 0.
 * @filter: The filter registers for both, as in struct cpudb_event.
 * @filter_mask: The bits of @filter that matter.
 */
struct cpudb_read_misses {
	const char *box_type;
	uint64_t inserts, occupancy;
	uint64_t filter, filter_mask;
};

/* The events of one CPU model. Each is NULL where pcmon knows none. */
struct cpudb_request_events {
	const struct cpudb_model *model;
	const struct cpudb_home_requests *home_requests;
	const struct cpudb_read_misses *read_misses;
};

/* Never returns NULL. An unknown model has no events. */
const struct cpudb_request_events *cpudb_find_request_events(const struct cpudb_model *model);

#endif
