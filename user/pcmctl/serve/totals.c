// SPDX-License-Identifier: GPL-2.0-only
#include "totals.h"

bool is_readable_on_demand(const struct recipe *recipe)
{
	return !(recipe->metric->flags & (PCMON_METRIC_SENSITIVE | PCMON_METRIC_GAUGE));
}

/* Totals are mostly in the order of the series, so the search starts at @hint. */
static struct total *find(const struct totals *totals, size_t field, uint32_t node, size_t hint)
{
	for (size_t tried = 0; tried < totals->count; tried++) {
		struct total *total = &totals->items[(hint + tried) % totals->count];

		if (total->field == field && total->node == node)
			return total;
	}
	return NULL;
}

size_t totals_find_or_add(struct totals *totals, size_t field, uint32_t node)
{
	const struct total *found = find(totals, field, node, 0);

	if (found)
		return found - totals->items;
	totals->items = reallocate(totals->items, totals->count + 1, sizeof(struct total));
	totals->items[totals->count] = (struct total){ .field = field, .node = node };
	return totals->count++;
}

/* Returns what the series has gained since @taken, and moves @taken up to it. */
static struct pcmon_figures take_gain(struct pcmon_figures *taken,
				      const struct pcmon_series *series)
{
	const struct pcmon_figures *now = &series->now;
	struct pcmon_figures gain = *now;
	bool restarted = series->before.wanted_ns < taken->wanted_ns ||
			 series->before.estimate < taken->estimate;

	if (!restarted) {
		gain.estimate -= taken->estimate;
		gain.wanted_ns -= taken->wanted_ns;
		gain.counted_ns -= taken->counted_ns;
		gain.disturbed_ns -= taken->disturbed_ns;
	}
	*taken = *now;
	return gain;
}

static void add_gain(const struct total *total, const struct pcmon_figures *gain, uint32_t counters,
		     void (*add)(struct entry *entry, long double amount))
{
	const struct pcmon_metric *metric = total->recipe->metric;
	long double second = (long double)NS_PER_S * counters;

	add(total->amount,
	    (long double)gain->estimate * metric->scale_numerator / metric->scale_denominator);
	if (!total->estimated)
		return;
	add(total->estimated,
	    ((long double)gain->wanted_ns - gain->counted_ns - gain->disturbed_ns) / second);
	add(total->disturbed, gain->disturbed_ns / second);
}

void totals_take_from_feed(struct totals *totals, size_t position,
			   const struct pcmon_series *series)
{
	struct total *total = &totals->items[position];
	struct pcmon_figures gain = take_gain(&total->taken_from_feed, series);

	if (!totals->on_demand || !is_readable_on_demand(total->recipe))
		add_gain(total, &gain, series->counters, entry_add_gradually);
}

void totals_take_on_demand(struct totals *totals, const struct pcmon_sample *sample,
			   const size_t *fields)
{
	size_t hint = 0;

	for (size_t i = 0; i < sample->series_count; i++) {
		const struct pcmon_series *series = sample->series[i];
		struct total *total = find(totals, fields[series->request], series->node, hint);
		struct pcmon_figures gain;

		if (!total)
			continue;
		hint = total - totals->items + 1;
		gain = take_gain(&total->taken_on_demand, series);
		add_gain(total, &gain, series->counters, entry_add);
	}
}

void totals_clear(struct totals *totals)
{
	free(totals->items);
	totals->items = NULL;
	totals->count = 0;
}
