// SPDX-License-Identifier: GPL-2.0-only
/* Adds what each of the module's series has gained to its Prometheus counters. */
#include "totals.h"
#include "util/memory.h"

/* A series that has waited for longer than this is not merely waiting for a time slice. */
#define LONGEST_ROTATION_NS NS_PER_S

typedef void add_function(struct prom_series *prom_series, long double amount);

bool is_readable_at_scrape(const struct column_binding *binding)
{
	if (binding->column && binding->column->raw)
		return false;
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
	long double estimated = wanted - counted - invalid;

	/* All of a tracked event's bytes are estimates, and a few nanoseconds would print as 0. */
	if (estimated > 0 && coverage_is_tracked((double)(1 - estimated / wanted)))
		estimated = wanted - invalid;
	add(total->gaps[GAP_ESTIMATED], estimated / second);
	add(total->gaps[GAP_UNSCHEDULED], unscheduled / second);
	add(total->gaps[GAP_DISTURBED], (invalid - unscheduled) / second);
	if (!is_due_to_another_program(series->disturbance))
		add(total->gaps[GAP_FAULT], (invalid - unscheduled) / second);
}

static struct last_added as_added(const struct pcmon_series *series)
{
	return (struct last_added){ .figures = series->now,
				    .unscheduled_ns = series->unscheduled_ns };
}

/* Returns what to subtract from a series' figures. If they have gone down, it has restarted at 0. */
static const struct last_added *baseline(const struct last_added *last_added,
					 const struct pcmon_series *series)
{
	static const struct last_added nothing;

	if (series->before.wanted_ns < last_added->figures.wanted_ns ||
	    series->before.estimate < last_added->figures.estimate)
		return &nothing;
	return last_added;
}

static void add_gain(const struct total *total, const struct last_added *last_added,
		     const struct pcmon_series *series, long double counts, add_function *add)
{
	const struct pcmon_metric *metric = total->binding->metric;

	add(total->amount, counts * metric->scale_numerator / metric->scale_denominator);
	if (total->gaps[GAP_ESTIMATED])
		add_gaps(total, last_added, series, add);
}

/*
 * The estimate of a multiplexed event stands still while the event waits for its time slice. This
 * returns the counts that it has missed so far, at its latest rate.
 */
static long double missed_counts(const struct pcmon_series *series)
{
	long double wanted = series->now.wanted_ns - series->before.wanted_ns;
	long double counted = series->now.counted_ns - series->before.counted_ns;
	long double waiting =
		(long double)series->age_ns * series->counters - series->now.wanted_ns;

	if (counted >= wanted || series->now.disturbed_ns != series->before.disturbed_ns ||
	    waiting > (long double)LONGEST_ROTATION_NS * series->counters)
		return 0;
	return (series->now.estimate - series->before.estimate) * waiting / wanted;
}

/*
 * Adds a series of the scrape reader. Prometheus takes a counter to be current at the scrape, so
 * there the missed counts are added too. A counter must not fall, so any excess is repaid later.
 */
static void add_at_scrape(struct total *total, const struct pcmon_series *series, bool is_scrape)
{
	const struct last_added *last_added = baseline(&total->last_at_scrape, series);
	long double gain = series->now.estimate - last_added->figures.estimate;
	long double missed = missed_counts(series), counts;

	if (!is_scrape && missed > 0)
		missed = 0;
	counts = gain + missed - total->ahead;
	if (counts < 0)
		counts = 0;
	total->ahead += counts - gain;
	add_gain(total, last_added, series, counts, prom_series_add);
}

void totals_take_from_session(struct totals *totals, size_t position,
			      const struct pcmon_series *series)
{
	struct total *total = &totals->items[position];
	const struct last_added *last_added = baseline(&total->last_from_session, series);

	if (!totals->scrape_reader || !is_readable_at_scrape(total->binding))
		add_gain(total, last_added, series,
			 series->now.estimate - last_added->figures.estimate,
			 prom_series_add_gradually);
	total->last_from_session = as_added(series);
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
		add_at_scrape(total, series, sample->requested);
		total->last_at_scrape = as_added(series);
	}
}

void totals_clear(struct totals *totals)
{
	free(totals->items);
	totals->items = NULL;
	totals->count = 0;
}
