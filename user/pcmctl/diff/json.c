// SPDX-License-Identifier: GPL-2.0-only
/* Writes a comparison as one JSON object on one line. docs/reference/diff.md lists its keys. */
#include "formats.h"
#include "report/firings.h"
#include "util/json.h"

static const char *const side_names[SIDES] = { "before", "after" };

static const char *const fate_names[FINDING_FATES] = {
	[FINDING_APPEARED] = "appeared",
	[FINDING_WORSE] = "worse",
	[FINDING_WENT] = "went",
	[FINDING_BETTER] = "better",
	[FINDING_STAYED] = "stayed",
	[FINDING_UNCHECKED_BEFORE] = "unchecked-before",
	[FINDING_UNCHECKED_AFTER] = "unchecked-after",
};

static const char *const outcome_names[OUTCOMES] = {
	[OUTCOME_CHANGED] = "changed",
	[OUTCOME_UNCERTAIN] = "uncertain",
	[OUTCOME_TOO_SHORT] = "too-short",
	[OUTCOME_UNUSABLE] = "unusable",
	[OUTCOME_OTHER_INTERVAL] = "other-interval",
	[OUTCOME_ONLY_BEFORE] = "only-before",
	[OUTCOME_ONLY_AFTER] = "only-after",
	[OUTCOME_UNCHANGED] = "unchanged",
	[OUTCOME_IDLE] = "idle",
};

static void put_side(struct text *text, const char *key, const struct side *side)
{
	const struct recording_info *info = side_info(side);

	json_open(text, key, '{');
	json_put_string(text, "file", side->name);
	json_put_optional(text, "host", info->host);
	json_put_optional(text, "machine", info->machine);
	json_put_optional(text, "kernel", info->kernel);
	json_put_words(text, "views", info->views, ',');
	json_put_time(text, "time", side->stats.start_unix_ns);
	json_put_unsigned(text, "interval_ns", info->interval_ns);
	json_put_unsigned(text, "samples", side->stats.samples);
	json_put_double(text, "seconds", (double)side->stats.recorded_ns / NS_PER_S);
	json_put_optional(text, "trigger", info->trigger);
	if (*info->trigger)
		firings_put_json(text, "firings", &side->stats);
	json_put_flag(text, "cut_short", side->stats.cut_short);
	json_close(text, '}');
}

static void put_finding(struct text *text, const struct finding_change *change)
{
	json_open(text, NULL, '{');
	json_put_word(text, "change", fate_names[change->fate]);
	finding_put_members(text, change->finding);
	json_close(text, '}');
}

static void put_device_change(struct text *text, const struct device_change *change)
{
	json_open(text, NULL, '{');
	json_put_word(text, "change", change->what);
	device_put_json(text, "device", change->device);
	json_put_optional(text, "port", change->bridge);
	for (size_t side = 0; side < SIDES; side++)
		json_put_optional(text, side_names[side], change->values[side]);
	json_close(text, '}');
}

static void put_figure(struct text *text, const struct compared_figure *figure)
{
	const struct series *latest = figure->series[AFTER] ?: figure->series[BEFORE];
	bool inexact = false, unverified = false;

	json_open(text, NULL, '{');
	json_put_word(text, "outcome", outcome_names[figure->outcome]);
	json_put_string(text, "name", figure->row->name);
	json_put_string(text, "place", latest->row_stats->label);
	json_put_words(text, "devices", figure->row->addresses, ' ');
	json_put_string(text, "metric", figure->metric->name);
	json_put_string(text, "unit", figure->metric->unit);
	for (size_t side = 0; side < SIDES; side++) {
		json_put_double(text, side_names[side], figure->means[side]);
		inexact |= figure->series[side] && series_is_inexact(figure->series[side]);
		unverified |= figure->series[side] && figure->series[side]->unverified;
	}
	json_put_double(text, "margin", figure->margin);
	json_put_flag(text, "middle_half", figure->is_of_middle);
	json_put_flag(text, "inexact", inexact);
	json_put_flag(text, "unverified", unverified);
	json_put_flag(text, "redundant", figure->is_redundant);
	json_close(text, '}');
}

static void put_figures(struct text *text, const struct comparison *comparison)
{
	const struct figures *figures = &comparison->figures;

	json_open(text, "figures", '[');
	for (size_t i = 0; i < figures->count; i++)
		if (comparison->list_all || (figures->items[i].outcome < OUTCOME_UNCHANGED &&
					     !figures->items[i].is_redundant))
			put_figure(text, &figures->items[i]);
	json_close(text, ']');
	json_open(text, "outcomes", '{');
	for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++)
		json_put_unsigned(text, outcome_names[outcome], figures->tally[outcome]);
	json_close(text, '}');
}

void diff_as_json(struct text *text, const struct comparison *comparison)
{
	bool changed = comparison_changed_findings(comparison) || comparison->devices.count ||
		       comparison->figures.tally[OUTCOME_CHANGED];

	json_open(text, NULL, '{');
	json_key(text, "changed");
	text_add(text, changed ? "true" : "false");
	for (size_t side = 0; side < SIDES; side++)
		put_side(text, side_names[side], &comparison->sides[side]);
	json_open(text, "findings", '[');
	for (size_t i = 0; i < comparison->findings.count; i++)
		put_finding(text, &comparison->findings.items[i]);
	json_close(text, ']');
	json_open(text, "devices", '[');
	for (size_t i = 0; i < comparison->devices.count; i++)
		put_device_change(text, &comparison->devices.items[i]);
	json_close(text, ']');
	json_put_optional(text, "not_recorded", comparison->devices.caveat);
	put_figures(text, comparison);
	json_close_line(text);
}
