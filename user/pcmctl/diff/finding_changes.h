/* SPDX-License-Identifier: GPL-2.0-only */
/* Which findings of 'pcmctl diagnose' appeared or went between two recordings. */
#ifndef PCMCTL_DIFF_FINDING_CHANGES_H
#define PCMCTL_DIFF_FINDING_CHANGES_H

#include "device_changes.h"

/* Findings are listed in this order. Those before FINDING_STAYED count as changes. */
enum finding_fate {
	FINDING_APPEARED,
	FINDING_WORSE, /* a note has become a problem */
	FINDING_WENT,
	FINDING_BETTER,
	FINDING_STAYED,
	FINDING_UNCHECKED_BEFORE, /* the earlier recording lacks what its rule needs */
	FINDING_UNCHECKED_AFTER,
	FINDING_FATES,
};

/* A finding, as the later recording that has it words it. */
struct finding_change {
	enum finding_fate fate;
	const struct finding *finding;
};

/**
 * struct finding_changes - the findings of both recordings; it starts zeroed
 * @items: The findings by fate, and then with the likeliest cause first.
 * @count: How many those are.
 * @tally: How many have each fate.
 */
struct finding_changes {
	struct finding_change *items;
	size_t count;
	size_t tally[FINDING_FATES];
};

/* The result points into the findings. @devices says which endpoints are the same. */
void finding_changes_find(struct finding_changes *changes, const struct findings *before,
			  const struct findings *after, const struct device_changes *devices);

#endif
