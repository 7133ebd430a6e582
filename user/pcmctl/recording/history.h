/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps only the latest of a run of chunks, whose samples each stand alone. */
#ifndef PCMCTL_RECORDING_HISTORY_H
#define PCMCTL_RECORDING_HISTORY_H

#include "format.h"

/* Set the first two members and zero the rest. */
struct history {
	uint64_t span_ns;
	size_t most_bytes;

	size_t start; /* of what is kept, among the chunks */
	struct text layout; /* the topology and the layout of the first sample that is kept */
	uint64_t dropped_end_ns; /* of the last sample that was dropped */
};

/* Drops what is too old at tally->end_ns, or too much, but never the last rate. */
void history_trim(struct history *history, struct text *chunks, struct recorder_tally *tally);

#endif
