// SPDX-License-Identifier: GPL-2.0-only
/* Writes figures, times and names for a report. See wording.h. */
#include "util/numbers.h"
#include "wording.h"

#define NAMED_DEVICES 2

void text_figure(struct text *text, double value, const char *unit)
{
	const char *divisor = strrchr(unit, '/');

	if (value < 0)
		text_char(text, '-');
	if (strcmp(unit, UNIT_RATIO) == 0)
		text_printf(text, "%.1f%%", 100 * fabs(value));
	else if (strcmp(unit, "s") == 0 && fabs(value) < 1)
		text_duration(text, llrint(fabs(value) * NS_PER_S));
	else if (strcmp(unit, UNIT_NS) == 0 && fabs(value) >= 999.5 && fabs(value) < 1e18)
		text_duration(text, llrint(fabs(value)));
	else if (divisor && strcmp(divisor, "/s") != 0)
		text_printf(text, "%.3g", fabs(value));
	else if (strlen(unit) <= 4)
		text_quantity(text, fabs(value), unit);
	else
		text_quantity(text, fabs(value), divisor ? divisor : "");
}

void text_marked_figure(struct text *text, double value, const char *unit, bool unverified,
			bool estimated)
{
	text_add(text, unverified ? "?" : "");
	text_figure(text, value, unit);
	text_add(text, estimated ? "~" : "");
}

void text_moment(struct text *text, const struct stats *stats, uint64_t ns)
{
	int decimals = recording_info(stats->recording)->interval_ns < 10 * NS_PER_MS ? 6 : 3;

	text_printf(text, "%.*f s", decimals, stats_seconds(stats, ns));
}

void text_share_of_time(struct text *text, const struct stats *stats, uint64_t ns)
{
	uint64_t whole_ns = stats->recorded_ns;
	double percent = 100 * (double)ns / (double)whole_ns;

	if (ns >= whole_ns)
		text_add(text, "throughout");
	else if (percent > 99.9)
		text_add(text, "for over 99.9% of the time");
	else if (percent < 0.001)
		text_add(text, "for under 0.001% of the time");
	else
		text_printf(text, "for %.3g%% of the time", percent);
}

void text_row_name(struct text *text, const struct row_stats *row_stats)
{
	size_t count = row_stats->seen_count;

	if (!count)
		text_add(text, row_stats->label);
	else if (count > NAMED_DEVICES)
		text_printf(text, "%zu devices at %s", count, row_stats->name);
	for (size_t i = 0; i < count && count <= NAMED_DEVICES; i++)
		text_printf(text, "%s%s", i ? " + " : "", device_label(&row_stats->seen[i].device));
}
