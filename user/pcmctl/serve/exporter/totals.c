// SPDX-License-Identifier: GPL-2.0-only
/* Adds what each of the module's series has gained to its Prometheus counters. */
#include "totals.h"
#include "util/memory.h"

typedef void add_function(struct prom_series *prom_series, long double amount);

bool is_readable_at_scrape(const struct column_binding *binding)
{
	return !(binding->metric->flags & (PCMON_METRIC_SENSITIVE | PCMON_METRIC_GAUGE));
}

/*
 * Finds a total. They are mostly in the order of a sample's series, so the search begins at @start.
 */
static struct total *find(const struct totals *totals, size_t field, uint32_t node, size_t start)
{
	for (size_t tried = 0; tried < totals->count; tried++) {
		struct total *total = &totals->items[(start + tried) % totals->count];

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

static bool is_due_to_another_program(uint32_t reason)
{
	return reason == PCMON_REASON_IN_USE || reason == PCMON_REASON_REPROGRAMMED ||
	       reason == PCMON_REASON_FROZEN || reason == PCMON_REASON_IMPOSSIBLE_STEP;
}

static void add_gaps(const struct total *total, const struct last_added *last_added,
		     const struct pcmon_series *series, add_function *add)
{
	long double second = (long double)NS_PER_S * series->counters;
	long double wanted = series->now.wanted_ns - last_added->figures.wanted_ns;
	long double counted = series->now.counted_ns - last_added->figures.counted_ns;
	long double invalid = series->now.disturbed_ns - last_added->figures.disturbed_ns;
	long double unscheduled = series->unscheduled_ns - last_added->unscheduled_ns;

	add(total->gaps[GAP_ESTIMATED], (wanted - counted - invalid) / second);
	add(total->gaps[GAP_UNSCHEDULED], unscheduled / second);
	add(total->gaps[GAP_DISTURBED], (invalid - unscheduled) / second);
	if (!is_due_to_another_program(series->disturbance))
		add(total->gaps[GAP_FAULT], (invalid - unscheduled) / second);
}

static void add_gain(const struct total *total, const struct last_added *last_added,
		     const struct pcmon_series *series, add_function *add)
{
	static const struct last_added nothing;
	const struct pcmon_metric *metric = total->binding->metric;
	long double counts;

	/* If the figures have gone down, the series has restarted from 0. */
	if (series->before.wanted_ns < last_added->figures.wanted_ns ||
	    series->before.estimate < last_added->figures.estimate)
		last_added = &nothing;
	counts = series->now.estimate - last_added->figures.estimate;
	add(total->amount, counts * metric->scale_numerator / metric->scale_denominator);
	if (total->gaps[GAP_ESTIMATED])
		add_gaps(total, last_added, series, add);
}

void totals_take_from_session(struct totals *totals, size_t position,
			      const struct pcmon_series *series)
{
	struct total *total = &totals->items[position];

	if (!totals->scrape_reader || !is_readable_at_scrape(total->binding))
		add_gain(total, &total->last_from_session, series, prom_series_add_gradually);
	total->last_from_session = (struct last_added){ .figures = series->now,
							.unscheduled_ns = series->unscheduled_ns };
}

void totals_take_at_scrape(struct totals *totals, const struct pcmon_sample *sample,
			   const size_t *fields)
{
	size_t start = 0;

	for (size_t i = 0; i < sample->series_count; i++) {
		const struct pcmon_series *series = sample->series[i];
		struct total *total = find(totals, fields[series->request], series->node, start);

		if (!total)
			continue;
		start = total - totals->items + 1;
		add_gain(total, &total->last_at_scrape, series, prom_series_add);
		total->last_at_scrape =
			(struct last_added){ .figures = series->now,
					     .unscheduled_ns = series->unscheduled_ns };
	}
}

void totals_clear(struct totals *totals)
{
	free(totals->items);
	totals->items = NULL;
	totals->count = 0;
}
