/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands that stop or slow the counters of some boxes. */
#ifndef XEONSIM_BOX_COMMANDS_H
#define XEONSIM_BOX_COMMANDS_H

#include "request.h"

void sim_set_clock(struct sim_request *request);
void sim_set_uncore_clock(struct sim_request *request);
void sim_set_memory_speed(struct sim_request *request);
void sim_set_gate(struct sim_request *request);
void sim_freeze(struct sim_request *request);
void sim_list_frozen(struct sim_request *request);

#endif
