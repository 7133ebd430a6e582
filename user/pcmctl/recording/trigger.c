// SPDX-License-Identifier: GPL-2.0-only
/* Parses the condition of 'pcmctl record --trigger', and tests each sample against it. */
#include <ctype.h>
#include <stdio.h>

#include "trigger.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/parse.h"

/* Copies a word without the spaces around it. Returns false if it is empty or does not fit. */
static bool copy_word(char *word, size_t size, const char *start, const char *end)
{
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	return start < end &&
	       (size_t)snprintf(word, size, "%.*s", (int)(end - start), start) < size;
}

int trigger_parse(struct trigger *trigger, const char *string)
{
	const char *sign = strpbrk(string, "<>");
	const char *colon = sign ? memchr(string, ':', sign - string) : NULL;
	char threshold[64];

	*trigger = (struct trigger){ .below = sign && *sign == '<' };
	/* What is too long for a scope can only be the start of a raw event's name. */
	if (colon && (size_t)(colon - string) >= sizeof(trigger->scope))
		colon = NULL;
	if (!sign || (colon && !copy_word(trigger->scope, sizeof(trigger->scope), string, colon)) ||
	    !copy_word(trigger->metric, sizeof(trigger->metric), colon ? colon + 1 : string,
		       sign) ||
	    !copy_word(threshold, sizeof(threshold), sign + 1, strchr(sign, '\0')) ||
	    !parse_quantity(threshold, &trigger->threshold))
		return fail_usage(
			"--trigger takes a metric, > or <, and a value, in quotes as in 'inbound_write>10GB/s', not '%s'",
			string);
	trigger->is_share = strchr(threshold, '%');
	trigger->has_unit = isalpha((unsigned char)threshold[strlen(threshold) - 1]);
	return 0;
}

static int check_unit(const struct trigger *trigger, const struct field *field)
{
	bool ratio = field_is_ratio(field);

	if (ratio && trigger->has_unit)
		return fail_usage("%s is a ratio: give --trigger a value such as 80%% or 0.8",
				  field->name);
	if (!ratio && trigger->is_share)
		return fail_usage("%s is in %s, so --trigger cannot take a percentage of it",
				  field->name, field->rate_unit);
	return 0;
}

/* The name of a raw event may have a colon, as "cycles:u" does. It then starts with no scope. */
static void rejoin_name(struct trigger *trigger, const struct field *fields, size_t field_count)
{
	char *whole = format_string("%s:%s", trigger->scope, trigger->metric);

	for (size_t i = 0; i < field_count; i++)
		if (strcmp(fields[i].name, whole) == 0 &&
		    copy_word(trigger->metric, sizeof(trigger->metric), whole, strchr(whole, '\0')))
			*trigger->scope = '\0';
	free(whole);
}

int trigger_bind(struct trigger *trigger, const struct field *fields, size_t field_count)
{
	struct text known = { 0 };

	rejoin_name(trigger, fields, field_count);
	for (trigger->field = 0; trigger->field < field_count; trigger->field++) {
		const struct field *field = &fields[trigger->field];

		if (field->shown && strcmp(field->name, trigger->metric) == 0)
			return check_unit(trigger, field);
	}
	for (size_t i = 0; i < field_count; i++)
		if (fields[i].shown)
			text_add_item(&known, ", ", fields[i].name);
	fail_usage("--trigger names '%s', which is not recorded: choose from %s", trigger->metric,
		   text_string(&known));
	text_free(&known);
	return EXIT_USAGE;
}

static bool is_in_scope(const struct trigger *trigger, const struct row *row)
{
	return !*trigger->scope || strcmp(row->scope, trigger->scope) == 0;
}

int trigger_check_rows(const struct trigger *trigger, const struct frame *frame)
{
	const char *reason = NULL;

	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];
		const struct cell *cell = &row->cells[trigger->field];

		if (!cell->present || row->inputs_only || !is_in_scope(trigger, row))
			continue;
		if (cell->value.status != PCMON_STATUS_UNAVAILABLE ||
		    cell->initial.status != PCMON_STATUS_UNAVAILABLE)
			return 0;
		reason = cell->initial.reason;
	}
	if (reason)
		return fail("--trigger could never fire, since %s is unavailable: %s",
			    trigger->metric, reason);
	return fail_usage("--trigger could never fire, since no %s%srow has %s", trigger->scope,
			  *trigger->scope ? " " : "", trigger->metric);
}

static const struct row *find_row(const struct trigger *trigger, const struct frame *frame)
{
	for (size_t i = frame->row_count; i--;) {
		const struct row *row = frame->rows[i];
		const struct cell *cell = &row->cells[trigger->field];

		if ((trigger->below ? cell->value.value < trigger->threshold :
				      cell->value.value > trigger->threshold) &&
		    cell->present && cell->value.status != PCMON_STATUS_UNAVAILABLE && row->shown &&
		    is_in_scope(trigger, row))
			return row;
	}
	return NULL;
}

/* Fires the trigger if it is armed. The frame may be temporary, so the row is copied. */
static void note_met(struct trigger *trigger, const struct frame *frame, const struct row *row)
{
	size_t size = sizeof(*row) + frame->field_count * sizeof(struct cell);

	trigger->found = memcpy(reallocate(trigger->found, 1, size), row, size);
	trigger->found->parent = NULL;
	trigger->found->devices = NULL;
	trigger->found->device_count = 0;
	trigger->met_ns = frame->end_ns;
	trigger->fired |= !trigger->disarmed;
	trigger->disarmed = true;
}

/* Whether the row that last met the condition has no value now, and so may still meet it. */
static bool may_still_hold(const struct trigger *trigger, const struct frame *frame)
{
	const struct row *found = trigger->found;

	for (size_t i = 0; found && i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];

		if (row->node == found->node && row->socket == found->socket &&
		    strcmp(row->name, found->name) == 0)
			return row->shown &&
			       row->cells[trigger->field].value.status == PCMON_STATUS_UNAVAILABLE;
	}
	return false;
}

/*
 * Tests a frame whose gaps have been filled. Such frames come late, so one may be from before the
 * condition was last met. Only one firing is reported at a time, so none re-arms in that same call.
 */
static int test_frame(void *context, const struct frame *frame)
{
	struct trigger *trigger = context;
	const struct row *row;

	if (trigger->fired || (trigger->found && frame->end_ns <= trigger->met_ns))
		return 0;
	row = find_row(trigger, frame);
	if (row)
		note_met(trigger, frame, row);
	else if (trigger->disarmed && !may_still_hold(trigger, frame))
		trigger->disarmed = false;
	return 0;
}

const struct row *trigger_test(struct trigger *trigger, const struct frame *frame)
{
	/* Test the values that are known now, without waiting for the gaps of other rows. */
	const struct row *row = find_row(trigger, frame);

	trigger->fired = false;
	if (row)
		note_met(trigger, frame, row);
	trigger->gaps.take = test_frame;
	trigger->gaps.context = trigger;
	trigger->gaps.hurried = true;
	gaps_add(&trigger->gaps, frame);
	if (!trigger->fired)
		return NULL;
	return row ?: trigger->found;
}

void trigger_release(struct trigger *trigger)
{
	gaps_release(&trigger->gaps);
	free(trigger->found);
}
