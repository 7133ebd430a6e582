/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells the user, once for each effect, when the module's CPU budget has made the samples worse
 * than they were asked to be.
 */
#ifndef PCMCTL_SESSION_BUDGET_NOTES_H
#define PCMCTL_SESSION_BUDGET_NOTES_H

#include "model/frame.h"

/*
 * Prints a note if the sample is the first with a slowed period, and one if it is the first with
 * coarse peaks. @noted_flags holds the flags of the earlier samples, and gains this one's.
 */
void note_slowing(const struct pcmon_sample *sample, const struct pcmon_info *info,
		  uint32_t *noted_flags);

#endif
