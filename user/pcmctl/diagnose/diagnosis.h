/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A diagnosis applies the rules to each window, and remembers for each rule and subject how long it
 * held and what its worst window was. live.h and recorded.h feed it.
 */
#ifndef PCMCTL_DIAGNOSE_DIAGNOSIS_H
#define PCMCTL_DIAGNOSE_DIAGNOSIS_H

#include "cases.h"
#include "model/filter.h"

/**
 * struct diagnosis - set @observation's last three members and @filter, and zero the rest
 * @observation: What the rules read. Its @host must be up to date whenever a window ends.
 * @filter: The devices that the user asks about, or NULL for all.
 * @window: The frames since the last window ended.
 * @cases: What the rules have said so far.
 * @endpoint_count: How many endpoints the latest window had.
 */
struct diagnosis {
	struct observation observation;
	const struct filter *filter;
	struct window window;
	struct cases cases;
	size_t endpoint_count;
};

/* Fails if an argument of --device matches nothing in @snapshot. */
int diagnosis_check_filter(const struct diagnosis *diagnosis, const struct snapshot *snapshot);
/* Whether the window must be ended before @frame is added, because the rows have changed. */
bool diagnosis_ends_before(const struct diagnosis *diagnosis, const struct frame *frame);
/* Adds a frame. Returns whether the window is now about a second long, and so must be ended. */
bool diagnosis_add_frame(struct diagnosis *diagnosis, const struct frame *frame);
/* Ends the window now. A sliver is too noisy to judge, unless it is the first. */
void diagnosis_end_window(struct diagnosis *diagnosis);
/* Fills @findings, which must be zeroed, from the windows that have ended. */
void diagnosis_conclude(const struct diagnosis *diagnosis, struct findings *findings);
void diagnosis_release(struct diagnosis *diagnosis);

#endif
