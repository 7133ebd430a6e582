/* SPDX-License-Identifier: GPL-2.0-only */
/* All that 'pcmctl diff' knows of two recordings. */
#ifndef PCMCTL_DIFF_COMPARISON_H
#define PCMCTL_DIFF_COMPARISON_H

#include "figures.h"
#include "finding_changes.h"

/**
 * struct comparison - set the first two members, and zero the rest
 * @least_change: The smallest change of a figure that counts, as a share of its earlier mean.
 * @list_all: Unchanged, idle and redundant figures are listed too, as --all asks.
 * @sides: The recordings.
 * @findings: What became of each finding.
 * @devices: How the machines differ.
 * @figures: What became of each figure.
 */
struct comparison {
	double least_change;
	bool list_all;

	struct side sides[SIDES];
	struct finding_changes findings;
	struct device_changes devices;
	struct figures figures;
};

/* Reads and compares the recordings. Prints why it failed, and returns an exit status. */
int comparison_make(struct comparison *comparison, const char *const paths[SIDES]);
void comparison_release(struct comparison *comparison);

/* Returns how many findings appeared, went or changed their severity. */
size_t comparison_changed_findings(const struct comparison *comparison);

#endif
