/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A trigger is a condition on a metric, such as "port:inbound_write>10GB/s". A function that
 * returns int prints why it failed, and returns an exit status.
 */
#ifndef PCMCTL_RECORDING_TRIGGER_H
#define PCMCTL_RECORDING_TRIGGER_H

#include "gaps.h"

/**
 * struct trigger - a condition, and the state of testing it
 * @scope: The scope of the rows that can fire it, or empty for any.
 * @metric: The metric's name.
 * @below: It fires below the threshold, and not above it.
 * @threshold: The threshold, in the metric's unit.
 * @is_share: The threshold was written as a percentage.
 * @has_unit: It was written with a unit or a prefix.
 * @field: The metric's position among the fields, once trigger_bind() has found it.
 * @gaps: Holds the samples in which a multiplexed value is still to come.
 * @found: A copy of the row that last met the condition, without its devices.
 * @met_ns: The end of the sample in which it did.
 * @disarmed: The trigger has fired, and the condition has not been false since.
 * @fired: It fired during the current call of trigger_test().
 */
struct trigger {
	char scope[32];
	char metric[128];
	bool below;
	double threshold;
	bool is_share, has_unit;
	size_t field;

	struct gaps gaps;
	struct row *found;
	uint64_t met_ns;
	bool disarmed, fired;
};

/* Fills @trigger from "[SCOPE:]METRIC>VALUE", or the same with '<'. */
int trigger_parse(struct trigger *trigger, const char *string);
/*
 * Finds the trigger's metric among the shown fields, and checks that the threshold suits its unit.
 */
int trigger_bind(struct trigger *trigger, const struct field *fields, size_t field_count);
/* Fails if no row of the frame's layout could ever fire the trigger. Call trigger_bind() first. */
int trigger_check_rows(const struct trigger *trigger, const struct frame *frame);
/*
 * Tests a sample, and must be called for every one. Returns the last row that meets the condition,
 * which favours a port over its sums, or NULL. The row may belong to an earlier sample, whose gaps
 * this one has filled. It is valid until the next call.
 *
 * After it has returned a row, it returns another only once the condition has been false.
 */
const struct row *trigger_test(struct trigger *trigger, const struct frame *frame);
void trigger_release(struct trigger *trigger);

#endif
