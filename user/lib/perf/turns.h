/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a box needs between samples. In a turn, the sampler reads its detectors, and switches to its
 * next group or rests one; see counting.h.
 */
#ifndef PCMON_PERF_TURNS_H
#define PCMON_PERF_TURNS_H

#include "counting.h"

/* Gives each box that is due its turn. Returns when the next is due. */
uint64_t perf_turns_take(uint64_t now_ns);

/*
 * Lets each new detector run once, so that traffic which is flowing already is counted from the
 * start. That takes a few milliseconds. Returns 0 or an error.
 */
int perf_turns_look_for_traffic(void);

/* Reads a box for the sample at this time, unless another subscription has just done so. */
void perf_box_sample(struct perf_box *box, uint64_t now_ns);

#endif
