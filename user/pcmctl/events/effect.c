// SPDX-License-Identifier: GPL-2.0-only
/* Refuses an encoding that lacks a term it needs, or that has a term which the hardware ignores. */
#include <inttypes.h>

#include "event.h"
#include "words.h"

/* A umask of 0 selects nothing, so it is not held against a term. */
static bool applies(const struct term_rule *rule, uint64_t config)
{
	uint64_t mask = config & UMASK_BITS ? rule->mask : rule->mask & ~UMASK_BITS;

	return !((config ^ rule->config) & mask);
}

uint64_t event_filter_in_effect(const struct event *event)
{
	uint64_t bits = 0;

	for (const struct term_rule *rule = event->unit->rules; rule && rule->field; rule++) {
		const struct bit_field *field = unit_field(event->unit, rule->field);

		if (field && field->in_filter && applies(rule, event->config))
			bits |= field->mask;
	}
	return bits;
}

static uint64_t value_of(const struct event *event, const char *name)
{
	const struct bit_field *field = unit_field(event->unit, name);

	return (field->in_filter ? event->filter : event->config) & field->mask;
}

static bool refuse_ignored(const struct event *event, uint64_t ignored, struct text *why)
{
	const struct bit_field *field = unit_field_at(event->unit, 0);

	for (size_t i = 1; !field->in_filter || !(field->mask & ignored); i++)
		field = unit_field_at(event->unit, i);
	if (field->enables)
		return refuse(why, "the filter's %s has no effect without tid_en, so add that",
			      field->name);
	return refuse(why,
		      "the filter's %s has no effect on event %#" PRIx64 " with umask %#" PRIx64
		      ", so leave it out, or give it to the event that it is for",
		      field->name, event->config & CODE_BITS, (event->config & UMASK_BITS) >> 8);
}

static bool check_filter(const struct event *event, const char *separator, struct text *why)
{
	uint64_t ignored = event->filter & event->filter_given & ~event_filter_in_effect(event);

	if (ignored)
		return refuse_ignored(event, ignored, why);
	for (const struct term_rule *rule = event->unit->rules; rule && rule->field; rule++)
		if (rule->needed && (event->config & rule->mask) == rule->config &&
		    !value_of(event, rule->field))
			return refuse(why, "it counts nothing while its %s is 0, so add %s%s=N",
				      rule->field, separator, rule->field);
	return true;
}

/* Both act on the result of comparing with the threshold. A core's edge works without one. */
static bool check_threshold(const struct event *event, const char *separator, struct text *why)
{
	bool is_core = event->unit == &core_unit;
	const char *term = NULL;

	if (value_of(event, "inv") & event->config_given)
		term = "inv";
	else if (value_of(event, "edge") && !is_core)
		term = "edge";
	if (!term || value_of(event, "thresh"))
		return true;
	return refuse(why, "%s needs a threshold, so add %sthresh=N", term, separator);
}

static bool check_queue_filter(const struct event *event, struct text *why)
{
	if (!event_has_queue_filter(event))
		return true;
	if (!value_of(event, "rem") && !value_of(event, "loc"))
		return refuse(why, "its filter admits no target, so set rem, loc or both");
	if (!value_of(event, "nm") && !value_of(event, "not_nm"))
		return refuse(why, "its filter admits no memory, so set nm, not_nm or both");
	if (value_of(event, "all_op") && (value_of(event, "opc") || value_of(event, "opc1")))
		return refuse(why,
			      "an opcode has no effect beside all_op, so leave out one of them");
	return true;
}

static bool check_match_registers(const struct event *event, struct text *why)
{
	for (const uint8_t *code = event->unit->match_events; *code; code++)
		if ((event->config & CODE_BITS) == *code)
			return refuse(
				why,
				"it counts what the box's mask and match registers select, which the module does not program%s",
				event->unit->match_hint ? event->unit->match_hint : "");
	return true;
}

bool event_check_effect(const struct event *event, bool by_name, struct text *why)
{
	const char *separator = by_name ? ":" : "";

	return check_match_registers(event, why) && check_filter(event, separator, why) &&
	       check_queue_filter(event, why) && check_threshold(event, separator, why);
}
