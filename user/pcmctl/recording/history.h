/* SPDX-License-Identifier: GPL-2.0-only */
/* The latest samples, which are kept in memory as chunks while a trigger is awaited. */
#ifndef PCMCTL_RECORDING_HISTORY_H
#define PCMCTL_RECORDING_HISTORY_H

#include "model/frame.h"

/**
 * struct history - which of the encoder's chunks are kept; it starts zeroed
 * @span_ns: How much time to keep.
 * @max_bytes: How many bytes of chunks to keep at most.
 * @start: The offset of the first kept chunk.
 * @layout: The topology and layout chunks of the first kept sample, if they lay before @start.
 * @samples: The number of kept samples.
 * @lost: The number of samples that were lost among them.
 * @start_ns: The start of the first.
 * @dropped_end_ns: The end of the last sample that was dropped, or 0.
 * @shortened: @max_bytes made the history shorter than @span_ns.
 *
 * The samples must all be standalone, so that any of them can be the first to be written.
 */
struct history {
	uint64_t span_ns;
	size_t max_bytes;

	size_t start;
	struct text layout;
	uint64_t samples, lost, start_ns;
	uint64_t dropped_end_ns;
	bool shortened;
};

/* Starts an empty history. The chunks of any earlier one must have been written. */
void history_begin(struct history *history, uint64_t span_ns, size_t max_bytes);
/*
 * Takes the sample of rates that was just appended to @chunks. Drops the oldest samples until the
 * rest are within the history's span and size, but always keeps this one.
 */
void history_add(struct history *history, struct text *chunks, const struct frame *frame);
/* Drops all samples of rates. */
void history_clear(struct history *history, const struct text *chunks);

#endif
