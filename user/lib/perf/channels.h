/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds out whether Linux reads the memory channels at the right addresses, and has started the UBOX. */
#ifndef PCMON_PERF_CHANNELS_H
#define PCMON_PERF_CHANNELS_H

#include "machine.h"

/*
 * Marks all channels of this one's socket and type as defective if it does not, unless they have been
 * judged. Returns 0 or an error.
 */
int perf_channels_check(struct perf_box *channel);

/* Marks a box whose type starts stopped as defective if it still is. Returns 0 or an error. */
int perf_stopped_box_check(struct perf_box *box);

#endif
