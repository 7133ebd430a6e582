/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a part of a recording, with the gaps of its multiplexed values filled. */
#ifndef PCMCTL_RECORDING_SPAN_H
#define PCMCTL_RECORDING_SPAN_H

#include "reader.h"

/**
 * struct span - the part of a recording that --from and --to select
 * @from_ns: Its start, as a time since the start of the recording.
 * @to_ns: Its end, or UINT64_MAX.
 */
struct span {
	uint64_t from_ns, to_ns;
};

#define WHOLE_RECORDING ((const struct span){ .to_ns = UINT64_MAX })

/*
 * Calls @take with each frame that overlaps the span, after filling the frame's gaps (see gaps.h).
 * Stops when @take returns anything but 0, and returns that. Sets @origin_ns to the start of the
 * file's first sample.
 */
int span_read(struct recording *recording, const struct span *span, uint64_t *origin_ns,
	      int (*take)(void *context, const struct frame *frame), void *context);

#endif
