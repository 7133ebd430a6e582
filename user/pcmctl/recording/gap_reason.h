/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recognises a gap: a sample in which a multiplexed event was not counted, so that its counts are
 * in the next value. The reason text is all that marks a gap in a recording.
 */
#ifndef PCMCTL_RECORDING_GAP_REASON_H
#define PCMCTL_RECORDING_GAP_REASON_H

#include "model/frame.h"

#define GAP_REASON "not counted in this sample (multiplexed)"
/* Recordings that earlier releases wrote have this text for the same thing. */
#define EARLIER_GAP_REASON "it had no turn on a counter in this sample"

static inline bool is_gap(const struct pcmon_value *value)
{
	if (value->status != PCMON_STATUS_UNAVAILABLE || !value->reason)
		return false;
	return strcmp(value->reason, GAP_REASON) == 0 ||
	       strcmp(value->reason, EARLIER_GAP_REASON) == 0;
}

#endif
