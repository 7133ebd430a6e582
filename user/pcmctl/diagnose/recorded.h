/* SPDX-License-Identifier: GPL-2.0-only */
/* Diagnoses a recording. */
#ifndef PCMCTL_DIAGNOSE_RECORDED_H
#define PCMCTL_DIAGNOSE_RECORDED_H

#include "findings.h"
#include "model/filter.h"
#include "recording/span.h"

/*
 * Reads @span of the recording, and fills @findings, which must be zeroed. The recording must just
 * have been read through, since its second snapshot is at its end. @filter may be NULL. If @devices
 * is not NULL, it gets the last state of the machine. Returns an exit status.
 */
int diagnose_recording(struct recording *recording, const struct span *span,
		       const struct filter *filter, struct findings *findings,
		       struct snapshot *devices);

#endif
