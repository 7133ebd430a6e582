// SPDX-License-Identifier: GPL-2.0-only
/* Puts the firings of a trigger into words. See firings.h. */
#include <inttypes.h>

#include "firings.h"
#include "util/json.h"
#include "wording.h"

#define LISTED_FIRINGS 20

struct firings reported_firings(const struct stats *stats)
{
	struct firings firings = *recording_firings(stats->recording);

	while (firings.count && firings.times_ns[firings.count - 1] > stats->end_ns)
		firings.count--;
	for (; firings.count && *firings.times_ns < stats->start_ns; firings.count--)
		firings.times_ns++;
	return firings;
}

void text_firings(struct text *text, const struct stats *stats)
{
	const struct recording_info *info = recording_info(stats->recording);
	struct firings firings = reported_firings(stats);
	size_t listed = firings.count;

	text_printf(text, "%s, ", info->trigger);
	if (!info->trigger_ns) {
		text_add(text, "never met");
		return;
	}
	if (firings.count > 1)
		text_printf(text, "%zu times: ", firings.count);
	text_add(text, firings.count ? "at " : "first at ");
	text_moment(text, stats, firings.count ? *firings.times_ns : info->trigger_ns);
	if (listed > LISTED_FIRINGS && !stats->list_all)
		listed = LISTED_FIRINGS;
	for (size_t i = 1; i < listed; i++) {
		text_add(text, ", ");
		text_moment(text, stats, firings.times_ns[i]);
	}
	if (listed < firings.count)
		text_printf(text, " and %zu more, which --all lists", firings.count - listed);
}

void firings_put_json(struct text *text, const char *key, const struct stats *stats)
{
	struct firings firings = reported_firings(stats);

	json_open(text, key, '[');
	for (size_t i = 0; i < firings.count; i++)
		json_put_double(text, NULL, stats_seconds(stats, firings.times_ns[i]));
	json_close(text, ']');
}

void text_recorded_time(struct text *text, const struct stats *stats)
{
	text_duration(text, stats->recorded_ns);
	if (!stats->breaks)
		return;
	text_printf(text, ", in %" PRIu64 " parts spread over ", stats->breaks + 1);
	text_duration(text, stats->end_ns - stats->start_ns);
}
