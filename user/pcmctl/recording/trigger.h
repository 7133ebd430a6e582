/* SPDX-License-Identifier: GPL-2.0-only */
/* A condition on a metric, as in "port:inbound_write>10GB/s". */
#ifndef PCMCTL_RECORDING_TRIGGER_H
#define PCMCTL_RECORDING_TRIGGER_H

#include "gaps.h"

struct trigger {
	char scope[32]; /* empty for any */
	char metric[128];
	bool below;
	double threshold;
	bool is_share, has_unit; /* how the threshold was written */
	size_t field;

	struct gaps gaps; /* holds the samples in which a multiplexed value is still to come */
	struct row *found; /* a copy of the row that met the condition, without its devices */
};

int trigger_parse(struct trigger *trigger, const char *string);
/* Finds the metric among the fields that are shown. */
int trigger_bind(struct trigger *trigger, const struct field *fields, size_t field_count);
/* Refuses a bound trigger that no row of this layout could ever fire. */
int trigger_check_rows(const struct trigger *trigger, const struct frame *frame);
/*
 * Call it for each sample. Returns the last row that meets the condition, so a port rather than
 * its sums; or NULL. The row may be of an earlier sample, whose gaps this one has filled. It lasts
 * until the next call.
 */
const struct row *trigger_test(struct trigger *trigger, const struct frame *frame);
void trigger_release(struct trigger *trigger);

#endif
