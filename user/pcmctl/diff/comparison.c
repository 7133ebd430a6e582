// SPDX-License-Identifier: GPL-2.0-only
/* Reads both recordings, and runs each part of the comparison. */
#include "comparison.h"

int comparison_make(struct comparison *comparison, const char *const paths[SIDES])
{
	struct side *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];
	int status = side_open(before, paths[BEFORE]);

	if (!status)
		status = side_open(after, paths[AFTER]);
	if (!status)
		status = side_measure(before, after);
	if (!status)
		status = side_measure(after, before);
	if (status)
		return status;
	device_changes_find(&comparison->devices, &before->devices, &after->devices);
	finding_changes_find(&comparison->findings, &before->findings, &after->findings,
			     &comparison->devices);
	figures_compare(&comparison->figures, comparison->sides, comparison->least_change);
	return 0;
}

void comparison_release(struct comparison *comparison)
{
	free(comparison->figures.items);
	free(comparison->findings.items);
	device_changes_release(&comparison->devices);
	side_release(&comparison->sides[BEFORE]);
	side_release(&comparison->sides[AFTER]);
}

size_t comparison_changed_findings(const struct comparison *comparison)
{
	size_t count = 0;

	for (enum finding_fate fate = 0; fate < FINDING_STAYED; fate++)
		count += comparison->findings.tally[fate];
	return count;
}
