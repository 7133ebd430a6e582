/* SPDX-License-Identifier: GPL-2.0-only */
/* Rates that a test gives to exact events, for the many events that the model knows nothing of. */
#ifndef XEONSIM_INJECTED_H
#define XEONSIM_INJECTED_H

#include "box.h"
#include "request.h"

#define SIM_MAX_INJECTED 32 /* a socket */

struct sim_injected {
	char boxes[SIM_BOX_NAME_SIZE]; /* the name of one box, or of a type */
	u64 config;
	u64 filter, filter_mask; /* what these bits of the box's first filter must be */
	struct sim_flow flow;
};

/* The caller holds the socket's lock. */
u64 sim_injected_total(const struct sim_box *box, const struct sim_counter *counter);
void sim_set_box_event(struct sim_request *request);

#endif
