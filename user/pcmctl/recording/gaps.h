/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Fills the gaps of multiplexed values. Such a value comes once a rotation, and is the mean over
 * that rotation. The samples in between have none. Samples are therefore held back until each value
 * is known, and each value is spread over the time that it stands for.
 */
#ifndef PCMCTL_RECORDING_GAPS_H
#define PCMCTL_RECORDING_GAPS_H

#include "gap_reason.h"

/* The caller sets the first three members and zeroes the rest. */
struct gaps {
	/* Gets each frame in order. A result other than 0 is passed back to the caller. */
	int (*take)(void *context, const struct frame *frame);
	void *context;
	/*
	 * Pass a sample on as soon as each shown row has a value. That is sooner, but less
	 * accurate.
	 */
	bool hurried;

	struct held_layout *layout; /* the layout of the latest frame */
	struct held_sample *oldest, *latest;
	size_t held_bytes;
	uint64_t end_ns; /* the end of the latest sample of rates */
};

/* Whether a value that was passed on may stand for several samples, which then all have it. */
bool may_be_spread(const struct pcmon_value *value);
/* Takes the next frame, and passes on every frame that is now complete. */
int gaps_add(struct gaps *gaps, const struct frame *frame);
/* Passes on the frames that are still held, with each cell's last value in its last gap. */
int gaps_flush(struct gaps *gaps);
void gaps_release(struct gaps *gaps);

#endif
